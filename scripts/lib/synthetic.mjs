// A tube of any size, for measuring how time grows with each side of a model.
import { GlbWriter } from "./glb.mjs";

/**
 * @typedef {object} Size
 * @property {number} vertices
 * @property {number} frames In each clip, at 30 a second.
 * @property {number} clips
 * @property {number} joints With none, the tube is not skinned.
 * @property {number} targets Morph targets, which each move every vertex all the time.
 */

const AROUND = 50;

/**
 * @param {number} count
 * @param {(index: number) => number[]} numbers
 */
const flat = (count, numbers) => Array.from({ length: count }, (_, index) => numbers(index)).flat();

/** @param {Size} size */
export function tube({ vertices, frames, clips, joints, targets }) {
  const rings = vertices / AROUND;
  /** @type {(vertex: number) => number} */
  const height = (vertex) => Math.floor(vertex / AROUND) / rings;
  /** @type {(vertex: number, radius: number, y: number) => number[]} */
  const outward = (vertex, radius, y) => {
    const angle = (2 * Math.PI * vertex) / AROUND;
    return [radius * Math.cos(angle), y, radius * Math.sin(angle)];
  };
  const glb = new GlbWriter("vat benchmarks");
  const mesh = glb.addMesh({
    name: "Tube",
    primitives: [{
      positions: flat(vertices, (vertex) => outward(vertex, 0.1, height(vertex))),
      normals: flat(vertices, (vertex) => outward(vertex, 1, 0)),
      indices: flat(vertices - AROUND - 1, (at) => [at, at + AROUND, at + 1, at + 1, at + AROUND, at + AROUND + 1]),
      ...(joints && {
        joints: flat(vertices, (vertex) => [0, 1, 0, 0].map((step) => Math.floor(height(vertex) * (joints - 1)) + step)),
        weights: flat(vertices, (vertex) => [(height(vertex) * (joints - 1)) % 1].flatMap((up) => [1 - up, up, 0, 0])),
      }),
      ...(targets && {
        targets: Array.from({ length: targets }, (_, target) => ({
          positions: flat(vertices, (vertex) => outward(vertex, (0.05 / targets) * Math.sin(target + 9 * height(vertex)), 0)),
          normals: flat(vertices, (vertex) => [0, (0.4 / targets) * Math.cos(target + 9 * height(vertex)), 0]),
        })),
      }),
    }],
  });

  /** @type {number[]} */
  const chain = [];
  while (chain.length < joints) chain.push(glb.addNode({ parent: chain.at(-1), translation: [0, chain.length && 1 / (joints - 1), 0] }));
  const inverseBindMatrices = flat(joints, (joint) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -joint / (joints - 1), 0, 1]);
  const node = glb.addNode({ mesh, ...(joints && { skin: glb.addSkin({ name: "Spine", joints: chain, inverseBindMatrices }) }) });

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
