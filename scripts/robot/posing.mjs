// Turns an animator's controls into joint transforms, with inverse kinematics for the legs.

import {
  aboutX, aboutY, aboutZ, add, arc, conjugate, DEGREE, length, multiply, rotate, subtract,
} from "./math.mjs";
import { SOLE } from "./parts.mjs";
import { HIPS_HEIGHT, SHIN_LENGTH, SIDES, THIGH_LENGTH, worldTransform } from "./skeleton.mjs";

/** @import { Expression } from "./face.mjs" */
/** @import { Transform, Vec3 } from "./math.mjs" */
/** @import { Pose, Side } from "./skeleton.mjs" */
/**
 * @typedef {object} Lean
 * @property {number} [pitch] Bows forward.
 * @property {number} [yaw] Turns to the robot's left.
 * @property {number} [roll] Tips to the robot's right.
 *
 * @typedef {object} Arm The same numbers on both sides give mirrored poses.
 * @property {number} [swing] Forward.
 * @property {number} [raise] Out to the side.
 * @property {number} [twist] Outward: at 90 a raised arm shows its palm.
 * @property {number} [elbow]
 * @property {number} [wrist] Towards the thumb.
 *
 * @typedef {object} Foot
 * @property {number} out Distance from the centre line.
 * @property {number} [forward]
 * @property {number} [lift] Height of the sole's lowest point.
 * @property {number} [pitch] Raises the heel, or the toe if negative.
 * @property {number} [splay] Turns the toe out.
 *
 * @typedef {object} Controls
 * @property {Vec3} shift Of the hips, from rest.
 * @property {Lean} hips
 * @property {Lean} torso Shared between the spine and the chest.
 * @property {Lean} head
 * @property {(side: Side) => Arm} arm
 * @property {(side: Side) => Foot} foot
 * @property {Partial<Record<Expression, number>>} face
 */

const USUAL_SPLAY = 6;

/** @param {Lean} lean */
const leanRotation = ({ pitch = 0, yaw = 0, roll = 0 }, share = 1) =>
  multiply(aboutY(yaw * share), aboutX(pitch * share), aboutZ(roll * share));

/** @param {Side} side @param {Arm} arm @returns {Pose} */
const poseArm = ({ suffix, sign }, { swing = 0, raise = 0, twist = 0, elbow = 0, wrist = 0 }) => ({
  [`UpperArm.${suffix}`]: {
    rotation: multiply(aboutX(-swing), aboutZ(sign * raise), aboutY(sign * twist)),
  },
  [`Forearm.${suffix}`]: { rotation: aboutX(-elbow) },
  [`Hand.${suffix}`]: { rotation: aboutX(-wrist) },
});

/** Rolls the boot over its lowest point, so that it neither sinks nor skids.
 * @param {Side} side @param {Foot} foot @returns {Transform} */
function placeAnkle({ sign }, { out, forward = 0, lift = 0, pitch = 0, splay = USUAL_SPLAY }) {
  const [tilt, heading] = [aboutX(pitch), aboutY(sign * splay)];
  const pivot = SOLE.positions.reduce((a, b) => (rotate(tilt, b)[1] < rotate(tilt, a)[1] ? b : a));
  const [, tiltedY, tiltedZ] = rotate(tilt, pivot);
  return {
    translation: add([sign * out, lift, forward], rotate(heading, [0, -tiltedY, pivot[2] - tiltedZ])),
    rotation: multiply(heading, tilt),
  };
}

/** The angle between sides `a` and `b` of a triangle.
 * @type {(a: number, b: number, opposite: number) => number} */
const cornerAngle = (a, b, opposite) => Math.acos((a * a + b * b - opposite * opposite) / (2 * a * b)) / DEGREE;

/** @param {Side} side @param {Foot} foot @param {Pose} trunk @returns {Pose} */
function poseLeg(side, foot, trunk) {
  const { suffix, sign } = side;
  const ankle = placeAnkle(side, foot);
  const toAnkle = subtract(ankle.translation, worldTransform(`Thigh.${suffix}`, trunk).translation);
  const reach = length(toAnkle);
  if (reach > THIGH_LENGTH + SHIN_LENGTH) {
    throw new RangeError(`Foot.${suffix} is out of reach at ${reach.toFixed(3)} m; lower the hips`);
  }
  const thigh = multiply(
    arc([0, -1, 0], toAnkle),
    aboutY(sign * (foot.splay ?? USUAL_SPLAY)),
    aboutX(-cornerAngle(THIGH_LENGTH, reach, SHIN_LENGTH)),
  );
  const knee = aboutX(180 - cornerAngle(THIGH_LENGTH, SHIN_LENGTH, reach));
  return {
    [`Thigh.${suffix}`]: { rotation: multiply(conjugate(worldTransform("Hips", trunk).rotation), thigh) },
    [`Shin.${suffix}`]: { rotation: knee },
    [`Foot.${suffix}`]: { rotation: multiply(conjugate(multiply(thigh, knee)), ankle.rotation) },
  };
}

/** @param {Controls} controls @returns {Pose} */
export function solvePose({ shift, hips, torso, head, arm, foot }) {
  const trunk = {
    Hips: { translation: add([0, HIPS_HEIGHT, 0], shift), rotation: leanRotation(hips) },
    Spine: { rotation: leanRotation(torso, 0.5) },
    Chest: { rotation: leanRotation(torso, 0.5) },
    Head: { rotation: leanRotation(head) },
  };
  const limbs = SIDES.flatMap((side) => [poseArm(side, arm(side)), poseLeg(side, foot(side), trunk)]);
  return Object.assign({}, trunk, ...limbs);
}
