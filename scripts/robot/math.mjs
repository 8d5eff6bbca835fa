// Metres and degrees. Y is up, the robot faces +Z, and its left is +X.

/**
 * @typedef {number[]} Vec3
 * @typedef {number[]} Quat x, y, z, w
 * @typedef {{ translation: Vec3, rotation: Quat }} Transform
 */

export const TAU = 2 * Math.PI;
export const DEGREE = Math.PI / 180;
export const NO_ROTATION = [0, 0, 0, 1];

/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const add = (a, b) => a.map((value, axis) => value + b[axis]);
/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const subtract = (a, b) => a.map((value, axis) => value - b[axis]);
/** @type {(vector: Vec3, factor: number) => Vec3} */
export const scale = (vector, factor) => vector.map((value) => value * factor);
/** @type {(a: Vec3, b: Vec3) => number} */
export const dot = (a, b) => a.reduce((sum, value, axis) => sum + value * b[axis], 0);
/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const cross = ([ax, ay, az], [bx, by, bz]) => [
  ay * bz - az * by,
  az * bx - ax * bz,
  ax * by - ay * bx,
];
/** @type {(vector: number[]) => number} */
export const length = (vector) => Math.sqrt(dot(vector, vector));
/** @type {(vector: number[]) => number[]} */
export const normalize = (vector) => scale(vector, 1 / length(vector));

/** @type {(from: number, to: number, amount: number) => number} */
export const mix = (from, to, amount) => from + (to - from) * amount;

/** @type {(from: number, to: number, value: number) => number} */
export function smoothstep(from, to, value) {
  const t = Math.min(Math.max((value - from) / (to - from), 0), 1);
  return t * t * (3 - 2 * t);
}

/** `count` evenly spaced numbers, both ends included.
 * @type {(from: number, to: number, count: number) => number[]} */
export const spread = (from, to, count) =>
  Array.from({ length: count }, (_, index) => mix(from, to, index / (count - 1)));

/** @type {(axis: Vec3) => (degrees: number) => Quat} */
const about = (axis) => (degrees) => {
  const half = (degrees * DEGREE) / 2;
  return [...scale(axis, Math.sin(half)), Math.cos(half)];
};
export const aboutX = about([1, 0, 0]);
export const aboutY = about([0, 1, 0]);
export const aboutZ = about([0, 0, 1]);

/** The last rotation applies first.
 * @type {(...rotations: Quat[]) => Quat} */
export const multiply = (...rotations) =>
  rotations.reduce(([ax, ay, az, aw], [bx, by, bz, bw]) => [
    aw * bx + ax * bw + ay * bz - az * by,
    aw * by - ax * bz + ay * bw + az * bx,
    aw * bz + ax * by - ay * bx + az * bw,
    aw * bw - ax * bx - ay * by - az * bz,
  ]);

/** @type {(rotation: Quat) => Quat} */
export const conjugate = ([x, y, z, w]) => [-x, -y, -z, w];

/** @type {(rotation: Quat, vector: Vec3) => Vec3} */
export const rotate = (rotation, vector) =>
  multiply(rotation, [...vector, 0], conjugate(rotation)).slice(0, 3);

/** The shortest rotation between two directions that are not opposite.
 * @type {(from: Vec3, to: Vec3) => Quat} */
export const arc = (from, to) =>
  normalize([...cross(from, to), length(from) * length(to) + dot(from, to)]);

/** @type {(transform: Transform, point: Vec3) => Vec3} */
export const transformPoint = ({ translation, rotation }, point) =>
  add(translation, rotate(rotation, point));

/** @type {(parent: Transform, child: Transform) => Transform} */
export const compose = (parent, child) => ({
  translation: transformPoint(parent, child.translation),
  rotation: multiply(parent.rotation, child.rotation),
});

/** @type {(transform: Transform) => Transform} */
export const invert = ({ translation, rotation }) => ({
  translation: rotate(conjugate(rotation), scale(translation, -1)),
  rotation: conjugate(rotation),
});

/** Column-major.
 * @type {(transform: Transform) => number[]} */
export const toMatrix = ({ translation, rotation }) =>
  [
    [...rotate(rotation, [1, 0, 0]), 0],
    [...rotate(rotation, [0, 1, 0]), 0],
    [...rotate(rotation, [0, 0, 1]), 0],
    [...translation, 1],
  ].flat();
