import { aboutX, aboutZ, compose, NO_ROTATION } from "./math.mjs";

/** @import { Quat, Transform, Vec3 } from "./math.mjs" */
/**
 * @typedef {Transform & { name: string, parent?: string }} Joint
 * @typedef {{ suffix: "L" | "R", sign: number }} Side
 * @typedef {Record<string, Partial<Transform>>} Pose What differs from rest, by joint name.
 */

/** @type {Side[]} */
export const SIDES = [
  { suffix: "L", sign: 1 },
  { suffix: "R", sign: -1 },
];

export const UPPER_ARM_LENGTH = 0.22;
export const FOREARM_LENGTH = 0.23;
export const THIGH_LENGTH = 0.27;
export const SHIN_LENGTH = 0.27;
export const ANKLE_HEIGHT = 0.13;
export const ANTENNA_SEGMENT = 0.07;
export const HIP_SOCKET = [0.12, -0.04, 0];
export const HIPS_HEIGHT = ANKLE_HEIGHT + SHIN_LENGTH + THIGH_LENGTH - HIP_SOCKET[1];

/** @type {(name: string, parent: string | undefined, translation: Vec3, rotation?: Quat) => Joint} */
const joint = (name, parent, translation, rotation = NO_ROTATION) => ({
  name,
  parent,
  translation,
  rotation,
});

/** Parents come before their children. Limbs hang along their joint's -Y. */
export const JOINTS = [
  joint("Hips", undefined, [0, HIPS_HEIGHT, 0]),
  joint("Spine", "Hips", [0, 0.09, 0]),
  joint("Chest", "Spine", [0, 0.12, 0]),
  joint("Head", "Chest", [0, 0.29, 0]),
  joint("Antenna", "Head", [0, 0.45, -0.02], aboutX(-6)),
  joint("AntennaTip", "Antenna", [0, ANTENNA_SEGMENT, 0]),
  ...SIDES.flatMap(({ suffix, sign }) => [
    joint(`UpperArm.${suffix}`, "Chest", [sign * 0.26, 0.16, 0], aboutZ(sign * 25)),
    joint(`Forearm.${suffix}`, `UpperArm.${suffix}`, [0, -UPPER_ARM_LENGTH, 0]),
    joint(`Hand.${suffix}`, `Forearm.${suffix}`, [0, -FOREARM_LENGTH, 0]),
    joint(`Thigh.${suffix}`, "Hips", HIP_SOCKET.with(0, sign * HIP_SOCKET[0])),
    joint(`Shin.${suffix}`, `Thigh.${suffix}`, [0, -THIGH_LENGTH, 0]),
    joint(`Foot.${suffix}`, `Shin.${suffix}`, [0, -SHIN_LENGTH, 0]),
  ]),
];

/** @param {string} name */
export function jointIndex(name) {
  const index = JOINTS.findIndex((candidate) => candidate.name === name);
  if (index < 0) throw new Error(`no joint named ${name}`);
  return index;
}

/** @param {string} name @param {Pose} [pose] @returns {Transform} */
export function worldTransform(name, pose = {}) {
  const posed = { ...JOINTS[jointIndex(name)], ...pose[name] };
  return posed.parent ? compose(worldTransform(posed.parent, pose), posed) : posed;
}
