// Smooth surfaces stitched from rings of points.

import {
  add, cross, NO_ROTATION, normalize, spread, subtract, TAU, transformPoint,
} from "./math.mjs";

/** @import { Quat, Vec3 } from "./math.mjs" */
/**
 * @typedef {object} Shape
 * @property {Vec3[]} positions
 * @property {number[][]} triangles Counter-clockwise from outside.
 * @property {number[][]} [uvs]
 * @property {number[][]} [joints]
 * @property {number[][]} [weights]
 */

/** A point on the unit superellipse: a circle at `squareness` 2, nearly a square at 6.
 * @param {number} angle Radians. @param {number} squareness */
export function superellipse(angle, squareness) {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const radius = (Math.abs(cos) ** squareness + Math.abs(sin) ** squareness) ** (-1 / squareness);
  return [cos * radius, sin * radius];
}

/** @param {number} sides @param {number} squareness */
export const outline = (sides, squareness) =>
  Array.from({ length: sides }, (_, side) => superellipse((TAU * side) / sides, squareness));

/** Joins closed rings, each counter-clockwise seen from the next. A ring of one point is a pole.
 * @param {Vec3[][]} rings @returns {Shape} */
export function stitch(rings) {
  const triangles = [];
  let start = 0;
  for (let row = 0; row + 1 < rings.length; row++) {
    const [lower, upper] = [rings[row].length, rings[row + 1].length];
    for (let side = 0; side < Math.max(lower, upper); side++) {
      const [a, b] = [side, side + 1].map((index) => start + (index % lower));
      const [d, c] = [side, side + 1].map((index) => start + lower + (index % upper));
      if (lower > 1) triangles.push([a, b, c]);
      if (upper > 1) triangles.push([a, c, d]);
    }
    start += lower;
  }
  return { positions: rings.flat(), triangles };
}

/** Turns a profile about Y.
 * @param {number[][]} profile Pairs of radius and height, from the bottom up.
 * @param {number} sides @param {number} [squareness] */
export function lathe(profile, sides, squareness = 2) {
  const section = outline(sides, squareness);
  return stitch(
    profile.map(([radius, y]) =>
      radius === 0 ? [[0, y, 0]] : section.map(([u, v]) => [u * radius, y, -v * radius]),
    ),
  );
}

/** A superellipsoid. `sides` is even.
 * @param {Vec3} radii @param {number} sides @param {number} [squareness] */
export function pebble(radii, sides, squareness = 2) {
  const latitudes = spread(-TAU / 4, TAU / 4, sides / 2 + 1).slice(1, -1);
  const profile = [[0, -1], ...latitudes.map((angle) => superellipse(angle, squareness)), [0, 1]];
  return stretch(lathe(profile, sides, squareness), radii);
}

/** @param {number} radius @param {number} sides */
export const ball = (radius, sides) => pebble([radius, radius, radius], sides);

/** Hangs from the origin. `reach` is the distance between the centres of its round ends.
 * @param {number} radius @param {number} reach @param {number} sides */
export function capsule(radius, reach, sides) {
  const cap = [[1, 0], [0.87, 0.5], [0.5, 0.87], [0, 1]];
  const bottom = cap.map(([across, up]) => [across * radius, -reach - up * radius]).reverse();
  return lathe([...bottom, ...cap.map(([across, up]) => [across * radius, up * radius])], sides);
}

/** An open, corrugated tube along Y.
 * @param {{ radius: number, bottom: number, top: number, ribs: number, sides: number }} size */
export function hose({ radius, bottom, top, ribs, sides }) {
  const heights = spread(bottom, top, 2 * ribs + 1);
  return lathe(heights.map((y, ring) => [ring % 2 ? radius : radius * 0.9, y]), sides);
}

/** An open band about Y that bulges by `bulge`, to wrap round something of `radius`.
 * @param {{ radius: number, height: number, bulge: number, sides: number }} size */
export function band({ radius, height, bulge, sides }) {
  const profile = [[-1, -0.5], [1, -0.4], [1, 0.4], [-1, 0.5]];
  return lathe(profile.map(([out, up]) => [radius + out * bulge, up * height]), sides);
}

/** @type {(shape: Shape, move: (point: Vec3) => Vec3) => Shape} */
export const warp = (shape, move) => ({ ...shape, positions: shape.positions.map(move) });

/** @type {(shape: Shape, factors: Vec3) => Shape} */
export const stretch = (shape, factors) =>
  warp(shape, (point) => point.map((value, axis) => value * factors[axis]));

/** @type {(shape: Shape, translation: Vec3, rotation?: Quat) => Shape} */
export const place = (shape, translation, rotation = NO_ROTATION) =>
  warp(shape, (point) => transformPoint({ translation, rotation }, point));

/** Swaps left and right.
 * @type {(shape: Shape) => Shape} */
export const mirror = (shape) => ({
  ...stretch(shape, [-1, 1, 1]),
  triangles: shape.triangles.map((corners) => corners.toReversed()),
});

/** @type {(shape: Shape) => Shape[]} */
export const pair = (shape) => [shape, mirror(shape)];

/** The shapes must all have the same attributes.
 * @param {Shape[]} shapes @returns {Shape} */
export function merge(shapes) {
  let vertexCount = 0;
  const triangles = shapes.flatMap((shape) => {
    const start = vertexCount;
    vertexCount += shape.positions.length;
    return shape.triangles.map((corners) => corners.map((corner) => start + corner));
  });
  /** @param {"uvs" | "joints" | "weights"} name */
  const joined = (name) => shapes[0][name] && shapes.flatMap((shape) => shape[name] ?? []);
  return {
    positions: shapes.flatMap((shape) => shape.positions),
    triangles,
    uvs: joined("uvs"),
    joints: joined("joints"),
    weights: joined("weights"),
  };
}

/** Weighted by area, so that broad faces stay flat and their bevels take the curve.
 * @param {Shape} shape */
export function smoothNormals({ positions, triangles }) {
  const sums = positions.map(() => [0, 0, 0]);
  for (const corners of triangles) {
    const [a, b, c] = corners.map((corner) => positions[corner]);
    const normal = cross(subtract(b, a), subtract(c, a));
    for (const corner of corners) sums[corner] = add(sums[corner], normal);
  }
  return sums.map(normalize);
}
