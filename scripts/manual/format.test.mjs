// A decoder written from docs/format.md alone, formula by formula. It must agree with `vat pose` on the frozen bakes.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { crc32 } from "node:zlib";
import { readPng } from "../../vat-cli/engines/three/png.js";
import { vat } from "../engine-tests/fixtures.mjs";
import { read, sample } from "./pages.mjs";

const FOLDER = "testdata/frozen/v1";
const { abs, cos, floor, hypot, min, sin } = Math;

/** @typedef {number[]} Vector */
/** @type {(...terms: [number, Vector][]) => Vector} */
const sum = (...terms) => terms[0][1].map((_, i) => terms.reduce((total, [weight, vector]) => total + weight * vector[i], 0));
/** @type {(a: Vector, b: Vector) => number} */
const dot = (a, b) => a.reduce((total, x, i) => total + x * b[i], 0);
/** @type {(a: Vector, b: Vector) => Vector} */
const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];
const normalize = (/** @type {Vector} */ vector) => sum([1 / hypot(...vector), vector]);
const sign = (/** @type {number} */ x) => (x < 0 ? -1 : 1);

/** Fails when a formula changes, until the code below it follows. @param {string} page @param {string} text @param {number} checksum */
function transcribes(page, text, checksum) {
  test(`the formula with "${text}" is the one that is tested`, () => assert.equal(crc32(sample(page, text)), checksum));
}

transcribes("docs/format.md", "step = duration", 2423682032);
/** @param {any} clip @param {number} time */
function rowsAt({ frames, first_frame, duration, jumps = [] }, time) {
  if (frames === 1) return [first_frame, first_frame, 0];
  const [t, step] = [min(Math.max(time, 0), duration), duration / (frames - 1)];
  const k = min(floor(t / step), frames - 2);
  let [t0, row0, t1, row1] = [k * step, first_frame + k, k * step + step, first_frame + k + 1];
  const last = jumps.findLast((/** @type {any} */ jump) => jump.time <= t);
  const first = jumps.find((/** @type {any} */ jump) => jump.time > t);
  if (last?.time >= t0) [t0, row0] = [last.time, last.after];
  if (first?.time <= t1) [t1, row1] = [first.time, first.before];
  return [row0, row1, t1 === t0 ? 0 : (t - t0) / (t1 - t0)];
}

transcribes("docs/format.md", "page_height", 2316017595);
/** @param {any} manifest */
async function readTexels({ columns, rows, texture: { width, page_height, pages } }) {
  /** @type {DataView[][]} */
  const images = pages.map(() => []);
  for (const [page, { file }] of pages.entries()) {
    const height = min(page_height, Math.ceil(columns / width) * rows - page * page_height);
    await readPng(new Uint8Array(readFileSync(`${FOLDER}/${file}`)).buffer, width, height, (y, line) => {
      images[page][y] = new DataView(line.buffer.slice(line.byteOffset, line.byteOffset + line.byteLength));
    });
  }
  return (/** @type {number} */ column, /** @type {number} */ row) => {
    const line = floor(column / width) * rows + row;
    return [0, 2, 4, 6].map((at) => images[floor(line / page_height)][line % page_height].getUint16((column % width) * 8 + at));
  };
}

transcribes("docs/format.md", "clip.bounds.min", 3417697825);
/** @param {Vector} texel @param {any} clip */
function unpackVertex(texel, { bounds }) {
  const position = [0, 1, 2].map((i) => bounds.min[i] + (texel[i] / 65535) * (bounds.max[i] - bounds.min[i]));
  let [u, v] = [(floor(texel[3] / 256) - 128) / 127, ((texel[3] % 256) - 128) / 127];
  const z = 1 - abs(u) - abs(v);
  if (z < 0) [u, v] = [(1 - abs(v)) * sign(u), (1 - abs(u)) * sign(v)];
  return [...position, ...normalize([u, v, z])];
}

transcribes("docs/format.md", "signed(c)", 3402049179);
const signed = (/** @type {number} */ channel) => (channel - 32768) / 32767;
/** @param {Vector} texel @param {number} i @param {number} scale @param {any} clip */
const unpackBone = ([r, g, b, a], i, scale, { bone_bounds: bounds }) => [
  ...[r, g, b].map((channel) => signed(channel) * scale),
  bounds.min[i] + (a / 65535) * (bounds.max[i] - bounds.min[i]),
];

transcribes("docs/format.md", "influence.weight", 3307979277);
/**
 * @param {number} entry @param {any} skinning @param {(accessor: number) => Vector[]} list
 * @param {Vector[][]} matrices Each bone's rows. @param {Vector} weights
 */
function skin(entry, { positions, normals, morphs, influence_starts, influences, bones }, list, matrices, weights) {
  const own = (/** @type {number} */ starts, /** @type {number} */ items) => list(items).slice(list(starts)[entry][0], list(starts)[entry + 1][0]);
  const shares = own(morphs.starts, morphs.positions).map((offset) => weights[offset[3]]);
  const [p, n] = [[positions, morphs.positions], [normals, morphs.normals]].map(([rest, offsets]) =>
    own(morphs.starts, offsets).reduce((total, offset, i) => sum([1, total], [shares[i], offset]), list(rest)[entry].slice(0, 3)),
  );
  let [position, blended] = [[0, 0, 0], Array(9).fill(0)];
  for (const [bone, weight] of own(influence_starts, influences)) {
    const local = [...sum([1, p], [-1, list(bones)[bone]]), 1];
    position = sum([1, position], [weight, matrices[bone].map((row) => dot(row, local))]);
    blended = sum([1, blended], [weight, [0, 1, 2].flatMap((column) => matrices[bone].map((row) => row[column]))]);
  }
  const [a, b, c] = [0, 3, 6].map((at) => blended.slice(at, at + 3));
  const normal = sum([n[0], cross(b, c)], [n[1], cross(c, a)], [n[2], cross(a, b)]);
  return [...position, ...sum([sign(dot(a, cross(b, c))), normal])];
}

transcribes("docs/format.md", "cos(turn)", 1865376538);
/** @type {(p: Vector, root: Vector) => Vector} */
const putBack = ([x, y, z], [alongX, alongZ, turn]) => [x * cos(turn) + z * sin(turn) + alongX, y, z * cos(turn) - x * sin(turn) + alongZ];

/** A glb's extras, and its tightly packed 32-bit accessors. @param {string} file */
function readMesh(file) {
  const bytes = readFileSync(`${FOLDER}/${file}`);
  const end = 20 + bytes.readUInt32LE(12);
  const { accessors, bufferViews, extras } = JSON.parse(bytes.subarray(20, end).toString());
  const list = (/** @type {number} */ accessor) => {
    const { bufferView, byteOffset = 0, componentType, count, type } = accessors[accessor];
    const [start, size] = [end + 8 + (bufferViews[bufferView].byteOffset ?? 0) + byteOffset, Number(type.at(-1)) || 1];
    const number = (/** @type {number} */ at) => bytes[componentType === 5126 ? "readFloatLE" : "readUInt32LE"](start + 4 * at);
    return Array.from({ length: count }, (_, item) => Array.from({ length: size }, (_, i) => number(item * size + i)));
  };
  return { extras, list };
}

for (const name of ["vertices-png", "vertices-paged", "bones-png"]) {
  test(`the formulas decode ${name} as vat does`, async () => {
    const path = `${FOLDER}/${name}.vat.json`;
    const manifest = JSON.parse(read(path));
    const [texel, { extras, list }] = [await readTexels(manifest), readMesh(manifest.mesh.file)];
    for (const clip of manifest.clips) {
      for (const time of [-1, 0.3, 0.4, 0.9, 2]) {
        const [row0, row1, weight] = rowsAt(clip, time);
        const mix = (/** @type {(row: number) => Vector} */ at) => sum([1 - weight, at(row0)], [weight, at(row1)]);
        const decode = (/** @type {number} */ column) => {
          if (manifest.encoding === "vertices") return mix((row) => unpackVertex(texel(column, row), clip));
          const matrices = list(extras.skinning.bones).map(([, , , scale], bone) =>
            [0, 1, 2].map((i) => mix((row) => unpackBone(texel(3 * bone + i, row), i, scale, clip))),
          );
          return skin(column, extras.skinning, list, matrices, mix((row) => texel(3 * matrices.length, row).map(signed)));
        };
        const root = mix((row) => list(extras.root_motion)[row]);
        const lines = vat("pose", path, "--clip", clip.name, "--time", `${time}`, "--with-root-motion").split("\n");
        const [positions, normals] = ["v ", "vn "].map((kind) =>
          lines.filter((line) => line.startsWith(kind)).map((line) => line.split(" ").slice(1).map(Number)),
        );
        assert.equal(positions.length, 56);
        positions.forEach((position, column) => {
          const found = decode(column);
          const placed = [...putBack(found, root), ...putBack(normalize(found.slice(3)), [0, 0, root[2]])];
          const miss = hypot(...sum([1, placed], [-1, [...position, ...normals[column]]]));
          assert.ok(miss < 1e-5, `${clip.name} at ${time}: column ${column} is ${miss} off`);
        });
      }
    }
  });
}
