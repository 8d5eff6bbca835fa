// Models of any size, for measuring how time grows with each side of one.
import { GlbWriter } from "./glb.mjs";
import { encodePng } from "./png.mjs";

/**
 * @typedef {object} Size
 * @property {number} vertices
 * @property {number} frames In each clip, at 30 a second.
 * @property {number} clips
 * @property {number} joints With none, the tube is not skinned.
 * @property {number} targets Morph targets, which each move every vertex all the time.
 * @property {number} [materials] Each has a stretch of the tube.
 * @property {number} [images] How many of the materials have an image of 3 MB.
 * @property {boolean} [rigid] Each stretch is a mesh on a joint, with no skin.
 */

const AROUND = 50;

/**
 * @param {number} count
 * @param {(index: number) => number[]} numbers
 */
const flat = (count, numbers) => Array.from({ length: count }, (_, index) => numbers(index)).flat();

/** @param {Size} size */
export function tube({ vertices, frames, clips, joints, targets, materials = 1, images = 0, rigid = false }) {
  const rings = vertices / AROUND;
  /** @type {(vertex: number) => number} */
  const height = (vertex) => Math.floor(vertex / AROUND) / rings;
  /** @type {(vertex: number, radius: number, y: number) => number[]} */
  const outward = (vertex, radius, y) => {
    const angle = (2 * Math.PI * vertex) / AROUND;
    return [radius * Math.cos(angle), y, radius * Math.sin(angle)];
  };
  const glb = new GlbWriter("vat benchmarks");
  const stretches = rigid ? joints : materials;
  const image = images && encodePng({ width: 1024, height: 1024, pixel: (x, y) => [x & 255, y & 255, (x ^ y) & 255] }, 0);
  const primitives = Array.from({ length: stretches }, (_, stretch) => {
    const [first, end] = [stretch, stretch + 1].map((at) => AROUND * Math.round((at * (rings - 1)) / stretches));
    const count = end + AROUND - first;
    /** @type {(numbers: (vertex: number) => number[]) => number[]} */
    const each = (numbers) => flat(count, (at) => numbers(first + at));
    const texture = image && stretch < images ? { baseColorTexture: { index: glb.addTexture(image) } } : {};
    return {
      material: stretch < materials ? glb.addMaterial({ pbrMetallicRoughness: { roughnessFactor: stretch / stretches, ...texture } }) : 0,
      positions: each((vertex) => outward(vertex, 0.1, height(vertex) - (rigid ? height(first) : 0))),
      normals: each((vertex) => outward(vertex, 1, 0)),
      indices: flat(count - AROUND - 1, (at) => [at, at + AROUND, at + 1, at + 1, at + AROUND, at + AROUND + 1]),
      ...(image && { uvs: each((vertex) => [(vertex % AROUND) / AROUND, height(vertex)]) }),
      ...(joints && !rigid && {
        joints: each((vertex) => [0, 1, 0, 0].map((step) => Math.floor(height(vertex) * (joints - 1)) + step)),
        weights: each((vertex) => [(height(vertex) * (joints - 1)) % 1].flatMap((up) => [1 - up, up, 0, 0])),
      }),
      ...(targets && {
        targets: Array.from({ length: targets }, (_, target) => ({
          positions: each((vertex) => outward(vertex, (0.05 / targets) * Math.sin(target + 9 * height(vertex)), 0)),
          normals: each((vertex) => [0, (0.4 / targets) * Math.cos(target + 9 * height(vertex)), 0]),
        })),
      }),
    };
  });

  /** @type {number[]} */
  const chain = [];
  while (chain.length < joints) {
    const mesh = rigid ? glb.addMesh({ primitives: [primitives[chain.length]] }) : undefined;
    chain.push(glb.addNode({ mesh, parent: chain.at(-1), translation: [0, chain.length && 1 / (joints - 1), 0] }));
  }
  const inverseBindMatrices = flat(joints, (joint) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -joint / (joints - 1), 0, 1]);
  const skin = joints && !rigid ? glb.addSkin({ name: "Spine", joints: chain, inverseBindMatrices }) : undefined;
  const node = rigid ? chain[0] : glb.addNode({ mesh: glb.addMesh({ name: "Tube", primitives }), skin });

  const times = flat(frames, (frame) => [frame / 30]);
  for (let clip = 0; clip < clips; clip++) {
    /** @type {(frame: number, phase: number) => number} */
    const wave = (frame, phase) => Math.sin(clip + frame / 9 + phase);
    /** @type {import("./glb.mjs").Channel[]} */
    const channels = chain.map((node, joint) => {
      const turns = flat(frames, (frame) => [wave(frame, (3 * joint) / joints) / joints]);
      return { node, path: "rotation", times, values: turns.flatMap((turn) => [0, 0, Math.sin(turn), Math.cos(turn)]) };
    });
    const weights = flat(frames, (frame) => flat(targets, (target) => [wave(frame, target)]));
    if (targets) channels.push({ node, path: "weights", times, values: weights });
    glb.addAnimation({ name: `clip ${clip}`, channels });
  }
  return glb.toBytes();
}
