// The glowing eyes and mouth, and the expressions they morph into.

import { onVisor } from "./head.mjs";
import { spread } from "./math.mjs";
import { merge } from "./shapes.mjs";

/** @import { Shape } from "./shapes.mjs" */
/**
 * @typedef {object} Feature An oval on the visor.
 * @property {number} y
 * @property {number} halfWidth
 * @property {number} halfHeight
 * @property {number} arch How far its ends hang below its middle.
 *
 * @typedef {{ leftEye: Feature, rightEye: Feature, mouth: Feature }} Look
 * @typedef {keyof typeof EXPRESSIONS} Expression
 */

const EYE_OFFSET = 0.1;
const OPEN_EYE = { y: 0.028, halfWidth: 0.043, halfHeight: 0.062, arch: 0 };
const SHUT_EYE = { y: 0.005, halfWidth: 0.052, halfHeight: 0.009, arch: -0.012 };
const HAPPY_EYE = { y: 0.052, halfWidth: 0.056, halfHeight: 0.019, arch: 0.046 };
const WIDE_EYE = { y: 0.038, halfWidth: 0.058, halfHeight: 0.07, arch: 0 };
const MOUTH = { y: -0.084, halfWidth: 0.046, halfHeight: 0.01, arch: -0.02 };
const GRIN = { y: -0.074, halfWidth: 0.068, halfHeight: 0.029, arch: -0.04 };
const GASP = { y: -0.082, halfWidth: 0.026, halfHeight: 0.029, arch: 0 };

const NEUTRAL = { leftEye: OPEN_EYE, rightEye: OPEN_EYE, mouth: MOUTH };
const EXPRESSIONS = {
  blink: { ...NEUTRAL, leftEye: SHUT_EYE, rightEye: SHUT_EYE },
  smile: { leftEye: HAPPY_EYE, rightEye: HAPPY_EYE, mouth: GRIN },
  surprise: { leftEye: WIDE_EYE, rightEye: WIDE_EYE, mouth: GASP },
  wink: { ...NEUTRAL, leftEye: HAPPY_EYE, mouth: GRIN },
};

export const EXPRESSION_NAMES = /** @type {Expression[]} */ (Object.keys(EXPRESSIONS));

/** Built from upright columns, so that no amount of arch can turn a triangle over.
 * @param {number} centreX @param {Feature} feature @returns {Shape} */
function oval(centreX, { y, halfWidth, halfHeight, arch }) {
  // The ends stop short of a point, where the triangles would have no area and so no normal.
  const angles = spread(0.16, Math.PI - 0.16, 13);
  const rows = [-1, 0, 1];
  const positions = angles.flatMap((angle) =>
    rows.map((row) => {
      const [across, up] = [-Math.cos(angle), Math.sin(angle)];
      const lift = 0.011 + (row === 0 ? 0.004 * up : 0);
      return onVisor(centreX + across * halfWidth, y + row * up * halfHeight - arch * across ** 2, lift);
    }),
  );
  const triangles = angles.slice(1).flatMap((_, column) =>
    [0, 1].flatMap((row) => {
      const left = column * rows.length + row;
      const right = left + rows.length;
      return [[left, right, right + 1], [left, right + 1, left + 1]];
    }),
  );
  return { positions, triangles };
}

/** @param {Look} look */
const draw = ({ leftEye, rightEye, mouth }) =>
  merge([oval(EYE_OFFSET, leftEye), oval(-EYE_OFFSET, rightEye), oval(0, mouth)]);

export const buildFace = () => ({
  neutral: draw(NEUTRAL),
  expressions: EXPRESSION_NAMES.map((name) => draw(EXPRESSIONS[name])),
});
