// Samples a clip into looping keys, and adds the antenna's lag.

import { EXPRESSION_NAMES } from "./face.mjs";
import { add, arc, invert, multiply, scale, subtract, transformPoint } from "./math.mjs";
import { solvePose } from "./posing.mjs";
import { jointIndex, JOINTS, worldTransform } from "./skeleton.mjs";

/** @import { Channel } from "../lib/glb.mjs" */
/** @import { Clip } from "./clips.mjs" */
/** @import { Pose } from "./skeleton.mjs" */

const KEYS_PER_SECOND = 30;
const ANTENNA_LAG_KEYS = 3;
const ANTENNA_SLACK = 0.55;

/** Bends `name` towards where it pointed a moment ago.
 * @param {Pose[]} poses One loop. @param {string} name @returns {Pose[]} */
function trail(poses, name) {
  const tip = [0, 0.15, 0];
  const rest = JOINTS[jointIndex(name)].rotation;
  return poses.map((pose, key) => {
    const earlier = poses[(key + poses.length - ANTENNA_LAG_KEYS) % poses.length];
    const earlierTip = transformPoint(worldTransform(name, earlier), tip);
    const drag = subtract(transformPoint(invert(worldTransform(name, pose)), earlierTip), tip);
    return { ...pose, [name]: { rotation: multiply(rest, arc(tip, add(tip, scale(drag, ANTENNA_SLACK)))) } };
  });
}

/**
 * @param {Clip} clip
 * @param {number[]} jointNodes In the order of `JOINTS`.
 * @param {number} faceNode
 */
export function keyClip({ name, frames, controls, events }, jointNodes, faceNode) {
  const loop = Array.from({ length: frames }, (_, key) => controls(key / frames));
  const poses = ["Antenna", "AntennaTip"].reduce(trail, loop.map(solvePose));
  const times = Array.from({ length: frames + 1 }, (_, key) => key / KEYS_PER_SECOND);

  /** The last key is a copy of the first, so the loop closes exactly.
   * @type {(node: number, path: Channel["path"], keys: number[][]) => Channel} */
  const channel = (node, path, keys) => ({ node, path, times, values: [...keys, keys[0]].flat() });

  const jointChannels = JOINTS.flatMap((joint, index) =>
    /** @type {const} */ (["translation", "rotation"])
      .filter((path) => poses[0][joint.name][path])
      .map((path) => channel(jointNodes[index], path, poses.map((pose) => pose[joint.name][path] ?? joint[path]))),
  );
  const weights = loop.map(({ face }) => EXPRESSION_NAMES.map((expression) => face[expression] ?? 0));
  return {
    name,
    channels: [...jointChannels, channel(faceNode, "weights", weights)],
    extras: events && {
      events: events.map((event) => ({ name: event.name, time: (event.phase * frames) / KEYS_PER_SECOND })),
    },
  };
}
