import { Box3, DataTexture, RGBAIntegerFormat, RGIntegerFormat, Sphere, UnsignedIntType } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { readPng } from "./png.js";

/** @import { BufferGeometry, Material, Mesh } from "three" */
/**
 * @typedef {object} Clip
 * @property {string} name
 * @property {number} duration Seconds.
 * @property {{ name: string, time: number }[]} [events]
 *
 * @typedef {object} Bake A loaded bake, which any number of crowds may share.
 * @property {Clip[]} clips
 * @property {Box3} bounds Holds every vertex in every frame.
 * @property {{ geometry: BufferGeometry, material: Material }[]} parts Each has the attribute `vatLookup`.
 * @property {number} columns
 * @property {DataTexture} texels Row after row, two channels to a word.
 * @property {DataTexture} table The clips, as shaders read them.
 * @property {() => void} dispose Frees what it has on the GPU.
 */

const VERSION = 1;
/** What WebGPU guarantees, and nearly every WebGL 2 device has. */
const LARGEST_SIDE = 8192;

/**
 * @param {string | URL} url A `.vat.json` from `vat bake --target three`.
 * @param {GLTFLoader} [loader]
 * @returns {Promise<Bake>}
 */
export async function loadBake(url, loader = new GLTFLoader()) {
  const address = new URL(url, globalThis.document?.baseURI ?? location.href);
  try {
    const manifest = await (await download(address)).json();
    if (manifest.version > VERSION) throw new Error(`format version ${manifest.version} needs a newer player`);
    if (manifest.export?.target !== "three") throw new Error("bake it with --target three");
    const [scene, texels] = await Promise.all([
      readFile(address, manifest.mesh).then(async (glb) => (await loader.parseAsync(glb, "")).scene),
      readTexels(address, manifest),
    ]);
    const bounds = new Box3().setFromArray([...manifest.bounds.min, ...manifest.bounds.max]);
    const parts = scene.getObjectsByProperty("type", "Mesh").map((mesh) => toPart(/** @type {Mesh} */ (mesh), bounds));
    const table = readTable(manifest.export.clip_table);
    const dispose = () => {
      const maps = parts.flatMap(({ material }) => Object.values(material).filter((value) => value?.isTexture));
      for (const held of [texels, table, ...maps, ...parts.flatMap(Object.values)]) held.dispose();
    };
    return { clips: manifest.clips, bounds, parts, columns: manifest.columns, texels, table, dispose };
  } catch (cause) {
    throw new Error(`${address}: ${cause instanceof Error ? cause.message : cause}`, { cause });
  }
}

/**
 * A texture for a list of entries of two or four words. Its width is a power of two.
 * @param {number} entries @param {2 | 4} words
 */
export function wordTexture(entries, words) {
  const width = 2 ** Math.ceil(Math.log2(Math.max(entries, 1)) / 2);
  if (width > LARGEST_SIDE) {
    throw new RangeError(`${entries} texels do not fit one texture; lower --fps, or choose fewer clips with --clip`);
  }
  const height = Math.max(Math.ceil(entries / width), 1);
  const data = new Uint32Array(width * height * words);
  const format = words === 2 ? RGIntegerFormat : RGBAIntegerFormat;
  const texture = new DataTexture(data, width, height, format, UnsignedIntType);
  texture.needsUpdate = true;
  return { texture, data, view: new DataView(data.buffer) };
}

/** @param {URL} url */
async function download(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${response.status} for ${url}`);
  return response;
}

/** @param {URL} manifest @param {{ file: string, bytes: number, crc32: number }} stored */
async function readFile(manifest, { file, bytes, crc32 }) {
  // With the checksum in the address, no cache can pair this manifest with an earlier bake's file.
  const contents = await (await download(new URL(`${encodeURIComponent(file)}?${crc32}`, manifest))).arrayBuffer();
  if (contents.byteLength !== bytes) throw new Error(`${file} belongs to another bake; bake the model again`);
  return contents;
}

/** Joins the pages, whose lines are bands of columns, each with all its rows. @param {URL} url @param {any} manifest */
async function readTexels(url, { columns, rows, texture: { width, page_height: pageHeight, pages } }) {
  const { texture, data } = wordTexture(columns * rows, 2);
  const lines = Math.ceil(columns / width) * rows;
  const readPage = async (/** @type {any} */ page, /** @type {number} */ number) => {
    const top = number * pageHeight;
    await readPng(await readFile(url, page), width, Math.min(pageHeight, lines - top), (y, line) => {
      const first = Math.floor((top + y) / rows) * width;
      const start = (((top + y) % rows) * columns + first) * 2;
      const words = Math.min(width, columns - first) * 2;
      for (let word = 0; word < words; word++) data[start + word] = line.getUint32(word * 4);
    });
  };
  await Promise.all(pages.map(readPage));
  return texture;
}

/** @param {string} hex */
function readTable(hex) {
  const { texture, view } = wordTexture(hex.length / 32, 4);
  for (let at = 0; at < hex.length; at += 8) view.setUint32(at / 2, parseInt(hex.slice(at, at + 8), 16));
  return texture;
}

/** @param {Mesh} mesh @param {Box3} bounds */
function toPart({ geometry, material }, bounds) {
  geometry.setAttribute("vatLookup", geometry.getAttribute("uv1")).deleteAttribute("uv1");
  geometry.boundingBox = bounds;
  geometry.boundingSphere = bounds.getBoundingSphere(new Sphere());
  return { geometry, material: /** @type {Material} */ (material) };
}
