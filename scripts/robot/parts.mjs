// The rigid parts, each modelled in the space of the joint it rides on.

import { buildHelmet } from "./head.mjs";
import { aboutX, aboutZ, multiply, smoothstep } from "./math.mjs";
import { ball, band, capsule, lathe, mirror, pair, pebble, place, warp } from "./shapes.mjs";
import { ANKLE_HEIGHT, ANTENNA_SEGMENT, SIDES } from "./skeleton.mjs";

/** @import { Surfaces } from "./materials.mjs" */
/** @import { Shape } from "./shapes.mjs" */

/** @param {number[][]} profile Pairs of size (1 is the sole's edge) and height above the floor. */
const bootLayer = (profile) =>
  warp(lathe(profile, 20, 2.7), ([x, y, z]) => {
    // The top leans back to meet the ankle, which leaves a round toe in front.
    const forward = 0.055 - 0.045 * smoothstep(0.09, 0.19, y);
    return [x * (0.104 + 0.008 * z), y - ANKLE_HEIGHT, forward + z * 0.175];
  });

export const SOLE = bootLayer([[0, 0], [0.92, 0], [1, 0.012], [1, 0.036], [0.9, 0.046]]);

/** @returns {Surfaces} */
const boot = () => ({
  Paint: [bootLayer([[0.94, 0.055], [0.92, 0.09], [0.82, 0.124], [0.64, 0.15], [0.36, 0.166], [0, 0.17]])],
  Accent: [bootLayer([[0.97, 0.036], [0.975, 0.056], [0.92, 0.064]])],
  Rubber: [SOLE],
});

/** The palm faces the body and the thumb points forward.
 * @param {number} sign @returns {Surfaces} */
function glove(sign) {
  /** @param {Shape} shape */
  const handed = (shape) => (sign > 0 ? shape : mirror(shape));
  const fingers = [-1, 0, 1].map((slot) => {
    const splay = multiply(aboutX(-11 * slot), aboutZ(-18));
    return place(capsule(0.023, slot === 0 ? 0.062 : 0.052, 8), [0, -0.095, 0.04 * slot], splay);
  });
  const thumb = place(capsule(0.024, 0.05, 8), [-0.01, -0.045, 0.05], multiply(aboutX(-58), aboutZ(-20)));
  return {
    Rubber: [place(pebble([0.042, 0.066, 0.068], 12, 2.5), [0, -0.048, 0])],
    Metal: [...fingers, thumb].map(handed),
  };
}

/** @returns {Surfaces} */
function backpack() {
  /** @param {Shape} shape @param {number} y */
  const onTanks = (shape, y) => pair(place(shape, [0.082, y, -0.255]));
  const nozzle = lathe([[0, -0.03], [0.042, -0.05], [0.055, -0.052], [0.047, -0.015], [0.03, 0.015]], 12);
  return {
    Rubber: [place(pebble([0.15, 0.115, 0.06], 12, 3.5), [0, 0.085, -0.175])],
    Paint: onTanks(capsule(0.072, 0.14, 14), 0.16),
    Accent: onTanks(band({ radius: 0.072, height: 0.05, bulge: 0.006, sides: 14 }), 0.11),
    Metal: onTanks(nozzle, -0.045),
  };
}

/** @returns {{ name: string, joint: string, surfaces: Surfaces }[]} */
export function buildParts() {
  const stalk = place(capsule(0.011, ANTENNA_SEGMENT, 6), [0, ANTENNA_SEGMENT, 0]);
  const bulb = place(ball(0.042, 12), [0, ANTENNA_SEGMENT + 0.005, 0]);
  return [
    { name: "Helmet", joint: "Head", surfaces: buildHelmet() },
    { name: "Stalk", joint: "Antenna", surfaces: { Metal: [stalk] } },
    { name: "Bulb", joint: "AntennaTip", surfaces: { Metal: [stalk], Accent: [bulb] } },
    { name: "Backpack", joint: "Chest", surfaces: backpack() },
    ...SIDES.flatMap(({ suffix, sign }) => [
      { name: `Glove.${suffix}`, joint: `Hand.${suffix}`, surfaces: glove(sign) },
      { name: `Boot.${suffix}`, joint: `Foot.${suffix}`, surfaces: boot() },
    ]),
  ];
}
