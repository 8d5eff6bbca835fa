// The performances. Each is a function of phase, which runs from 0 to 1 over one loop.

import { mix, smoothstep, TAU } from "./math.mjs";

/** @import { Controls, Foot } from "./posing.mjs" */
/** @import { Side } from "./skeleton.mjs" */
/**
 * @typedef {object} Clip
 * @property {string} name
 * @property {number} frames The length of one loop.
 * @property {(phase: number) => Controls} controls
 * @property {{ name: string, phase: number }[]} [events]
 *
 * @typedef {object} Gait
 * @property {number} stance The share of the loop that a foot spends on the floor.
 * @property {number} front Where the foot lands.
 * @property {number} back Where it leaves the floor.
 * @property {number} clearance
 * @property {number} strikePitch
 * @property {number} pushPitch
 */

/** @param {number} turns */
const sin = (turns) => Math.sin(TAU * turns);
/** @param {number} turns */
const cos = (turns) => Math.cos(TAU * turns);

/** 1 from `start` to `end`, easing from and to 0 over `ease` on either side.
 * @type {(phase: number, start: number, end: number, ease: number) => number} */
const hold = (phase, start, end, ease) =>
  smoothstep(start - ease, start, phase) - smoothstep(end, end + ease, phase);

/** The right side runs half a loop behind the left.
 * @type {(phase: number, side: Side) => number} */
const sidePhase = (phase, { sign }) => (sign > 0 ? phase : (phase + 0.5) % 1);

const FOOTSTEPS = [
  { name: "step.L", phase: 0 },
  { name: "step.R", phase: 0.5 },
];

/** A foot that lands at phase 0. On the floor it moves back at a constant speed, so it stays
 * planted when the robot is moved forward at that speed.
 * @param {number} phase @param {Gait} gait @returns {Foot} */
function stride(phase, { stance, front, back, clearance, strikePitch, pushPitch }) {
  const out = 0.125;
  if (phase <= stance) {
    const t = phase / stance;
    const pitch = strikePitch * smoothstep(0.3, 0, t) + pushPitch * smoothstep(0.5, 1.25, t);
    return { out, forward: mix(front, back, t), pitch, splay: 3 };
  }
  const t = (phase - stance) / (1 - stance);
  // A Hermite curve whose ends move with the floor.
  const floorSlope = ((back - front) * (1 - stance)) / stance;
  const forward = mix(back, front, smoothstep(0, 1, t)) + floorSlope * t * (1 - t) * (1 - 2 * t);
  const push = pushPitch * smoothstep(0.5, 1.25, phase / stance);
  const pitch = mix(push, strikePitch, smoothstep(0.2, 0.95, t));
  return { out, forward, lift: clearance * sin(t / 2) ** 1.5, pitch, splay: 3 };
}

/** @type {Gait} */
const WALK = { stance: 0.6, front: 0.24, back: -0.32, clearance: 0.06, strikePitch: -20, pushPitch: 42 };
/** @type {Gait} */
const RUN = { stance: 0.34, front: 0.19, back: -0.36, clearance: 0.2, strikePitch: -10, pushPitch: 62 };

/** @param {number} phase @returns {Controls} */
function idle(phase) {
  const glance = hold(phase, 0.2, 0.36, 0.13) - hold(phase, 0.62, 0.8, 0.15);
  return {
    shift: [0.022 * sin(phase), -0.022 + 0.008 * cos(2 * phase), 0],
    hips: { roll: 2.5 * sin(phase), yaw: 3 * glance },
    torso: { pitch: 2 * sin(2 * phase), roll: -4 * sin(phase - 0.05), yaw: 5 * glance },
    head: { pitch: -2 + 2 * sin(2 * phase - 0.15), yaw: 18 * glance, roll: 4 * sin(phase - 0.1) },
    arm: ({ sign }) => ({
      swing: -3 + 3 * sign * sin(phase - 0.1),
      raise: 17 + 2 * cos(2 * phase - 0.15),
      elbow: 22 + 4 * sin(2 * phase - 0.2),
      wrist: 5 * sin(2 * phase - 0.3),
    }),
    foot: () => ({ out: 0.15, splay: 10 }),
    face: { blink: hold(phase, 0.48, 0.5, 0.03) + hold(phase, 0.92, 0.93, 0.03) },
  };
}

/** @param {number} phase @returns {Controls} */
const walk = (phase) => ({
  shift: [0.022 * sin(phase - 0.03), -0.027 - 0.015 * cos(2 * (phase - 0.03)), 0],
  hips: { yaw: -9 * cos(phase), roll: 3 * sin(phase), pitch: 2 },
  torso: { yaw: 18 * cos(phase - 0.02), roll: -5 * sin(phase), pitch: 2 + 2 * cos(2 * phase - 0.2) },
  head: { yaw: -7 * cos(phase - 0.04), roll: 3.5 * sin(phase - 0.1), pitch: -4 + 2 * cos(2 * phase - 0.35) },
  arm: (side) => {
    const own = sidePhase(phase, side);
    return {
      swing: -3 - 30 * cos(own - 0.03),
      raise: 16,
      elbow: 32 - 18 * cos(own - 0.1),
      wrist: -10 * cos(own - 0.18),
    };
  },
  foot: (side) => stride(sidePhase(phase, side), WALK),
  face: {},
});

/** @param {number} phase @returns {Controls} */
const run = (phase) => ({
  shift: [0.012 * sin(phase + 0.08), -0.04 - 0.042 * cos(2 * (phase - 0.15)), 0.02],
  hips: { yaw: -11 * cos(phase + 0.08), roll: 3 * sin(phase + 0.08), pitch: 9 },
  torso: { yaw: 26 * cos(phase + 0.06), roll: -4 * sin(phase + 0.05), pitch: 7 + 3 * cos(2 * phase - 0.4) },
  head: { yaw: -12 * cos(phase + 0.05), pitch: -13 + 3 * cos(2 * phase - 0.55) },
  arm: (side) => {
    const own = sidePhase(phase, side);
    return {
      swing: -8 - 48 * cos(own + 0.06),
      raise: 20,
      elbow: 82 - 16 * cos(own),
      wrist: -10 * cos(own - 0.1),
    };
  },
  foot: (side) => stride(sidePhase(phase, side), RUN),
  face: { surprise: 0.55 + 0.25 * cos(2 * phase - 0.3) },
});

/** @param {number} phase @returns {Controls} */
const wave = (phase) => ({
  shift: [0.03 + 0.012 * sin(phase), -0.026 + 0.008 * cos(3 * phase), 0],
  hips: { roll: 2, yaw: 4 },
  torso: { roll: -9 + 2 * sin(3 * phase - 0.1), pitch: -2 },
  head: { roll: -6 + 3 * sin(phase), pitch: -4 + 2 * cos(3 * phase - 0.15), yaw: -7 },
  arm: ({ suffix }) =>
    suffix === "R"
      ? {
          swing: 10,
          raise: 100 + 7 * sin(3 * phase + 0.08),
          twist: 80,
          elbow: 48 + 20 * sin(3 * phase),
          wrist: 20 * sin(3 * phase - 0.15),
        }
      : { swing: -6, raise: 24 + 2 * sin(3 * phase - 0.2), elbow: 26 },
  foot: () => ({ out: 0.15, splay: 12 }),
  face: { smile: hold(phase, 0.12, 0.52, 0.07), wink: hold(phase, 0.76, 0.88, 0.06) },
});

/** Two bars of pointing at the sky with alternate hands, then one with both up.
 * @param {number} phase @returns {Controls} */
function dance(phase) {
  const bar = 3 * phase;
  const sway = sin(bar);
  const cheer = hold(phase, 0.66, 0.9, 0.1);
  return {
    shift: [0.07 * sway, -0.075 - 0.035 * cos(2 * bar), 0],
    hips: { roll: 8 * sway, yaw: 12 * sin(bar - 0.08) },
    torso: { roll: -17 * sin(bar - 0.05), yaw: -20 * sin(bar - 0.1), pitch: 2 + 5 * cos(2 * bar - 0.1) },
    head: { roll: 12 * sin(bar - 0.12), yaw: 8 * sway, pitch: -5 + 7 * cos(2 * bar - 0.25) },
    arm: ({ sign }) => {
      const up = 0.5 - 0.5 * sign * sin(bar - 0.03);
      return {
        swing: mix(mix(5, 18, up), 12, cheer),
        raise: mix(mix(32, 122, up), mix(114, 120, up), cheer),
        twist: mix(mix(-15, 75, up), 80, cheer),
        elbow: mix(mix(95, 18, up ** 2), 32 + 16 * cos(2 * bar - 0.1), cheer),
        wrist: 14 * cos(2 * bar - 0.25),
      };
    },
    foot: ({ sign }) => {
      const free = Math.max(0, -sign * sway) ** 2;
      return { out: 0.17 + 0.05 * free ** 2, lift: 0.07 * free ** 2, pitch: 22 * free, splay: 14 };
    },
    face: { smile: hold(phase, 0.08, 0.5, 0.05) + hold(phase, 0.76, 0.93, 0.05), surprise: hold(phase, 0.61, 0.66, 0.05) },
  };
}

/** @type {Clip[]} */
export const CLIPS = [
  { name: "idle", frames: 90, controls: idle },
  { name: "walk", frames: 30, controls: walk, events: FOOTSTEPS },
  { name: "run", frames: 22, controls: run, events: FOOTSTEPS },
  { name: "wave", frames: 54, controls: wave },
  { name: "dance", frames: 84, controls: dance },
];
