// The helmet, in the space of the `Head` joint.

import { aboutZ } from "./math.mjs";
import { lathe, outline, pair, pebble, place, stitch } from "./shapes.mjs";

/** @import { Surfaces } from "./materials.mjs" */

const RADII = [0.305, 0.23, 0.245];
const CENTRE_HEIGHT = 0.225;
const SQUARENESS = 3;
const VISOR_DROP = 0.012;

/** The point `lift` metres in front of the helmet, at `x` and `y` from the middle of the visor.
 * @param {number} x @param {number} y @param {number} lift */
export function onVisor(x, y, lift) {
  const height = y - VISOR_DROP;
  const remainder = 1 - Math.abs(x / RADII[0]) ** SQUARENESS - Math.abs(height / RADII[1]) ** SQUARENESS;
  return [x, CENTRE_HEIGHT + height, RADII[2] * remainder ** (1 / SQUARENESS) + lift];
}

/** @param {number[][]} profile Pairs of size (1 is the glass's edge) and lift, from the outside in. */
function visorRings(profile) {
  const edge = outline(32, 3.4);
  return stitch(
    profile.map(([size, lift]) =>
      size === 0
        ? [onVisor(0, 0, lift)]
        : edge.map(([x, y]) => onVisor(x * size * 0.232, y * size * 0.152, lift)),
    ),
  );
}

/** @returns {Surfaces} */
export function buildHelmet() {
  /** @param {number[][]} profile */
  const ears = (profile) => pair(place(lathe(profile, 16), [0.285, CENTRE_HEIGHT - 0.01, 0], aboutZ(-90)));
  const antennaMount = lathe([[0.058, -0.008], [0.052, 0.012], [0.03, 0.026], [0, 0.028]], 12);
  return {
    Paint: [place(pebble(RADII, 32, SQUARENESS), [0, CENTRE_HEIGHT, 0])],
    Visor: [visorRings([[1, 0.006], [0.87, 0.007], [0.68, 0.007], [0.4, 0.007], [0, 0.007]])],
    Accent: ears([[0.098, 0], [0.098, 0.04], [0.086, 0.06], [0.055, 0.064]]),
    Metal: [
      visorRings([[1.085, -0.008], [1.07, 0.014], [1.02, 0.016], [0.985, 0.002]]),
      ...ears([[0.058, 0.058], [0.052, 0.076], [0.03, 0.085], [0, 0.087]]),
      place(antennaMount, [0, CENTRE_HEIGHT + RADII[1], -0.02]),
    ],
  };
}
