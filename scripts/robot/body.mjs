// The skinned mesh: torso, arms and legs.

import { aboutX, smoothstep } from "./math.mjs";
import { ball, band, hose, lathe, outline, pebble, place, stitch, stretch, warp } from "./shapes.mjs";
import {
  FOREARM_LENGTH, jointIndex, SHIN_LENGTH, SIDES, THIGH_LENGTH, UPPER_ARM_LENGTH, worldTransform,
} from "./skeleton.mjs";

/** @import { Surfaces } from "./materials.mjs" */
/** @import { Shape } from "./shapes.mjs" */
/** @import { Side } from "./skeleton.mjs" */

/** Makes a function that skins a shape modelled in the space of `root`, by the height of each vertex.
 * @param {string} root
 * @param {{ joint: string, from: number, to: number }[]} handovers At most three: over this span
 *   of heights, the joint takes over from the ones before it.
 * @returns {(shape: Shape) => Shape} */
function chain(root, handovers) {
  const { translation, rotation } = worldTransform(root);
  const indices = [root, ...handovers.map(({ joint }) => joint)].map(jointIndex);
  return (shape) => {
    const weights = shape.positions.map(([, y]) => {
      const shares = [1, 0, 0, 0];
      handovers.forEach(({ from, to }, link) => {
        shares[link + 1] = shares[link] * smoothstep(from, to, y);
        shares[link] -= shares[link + 1];
      });
      return shares;
    });
    // glTF wants joint 0 in every slot that has no weight.
    const joints = weights.map((shares) => shares.map((share, slot) => (share ? indices[slot] : 0)));
    return { ...place(shape, translation, rotation), joints, weights };
  };
}

/** @param {number} radius @returns {Shape} */
function badge(radius) {
  const rim = outline(16, 2).map(([x, y]) => [x * radius, y * radius, 0]);
  const disc = stitch([rim, [[0, 0, 0.006]]]);
  const uvs = disc.positions.map(([x, y]) => [0.5 + x / radius / 2, 0.5 - y / radius / 2]);
  return { ...disc, uvs };
}

/** @returns {Surfaces} */
function torso() {
  const skin = chain("Hips", [
    { joint: "Spine", from: 0.02, to: 0.16 },
    { joint: "Chest", from: 0.1, to: 0.28 },
    { joint: "Head", from: 0.46, to: 0.53 },
  ]);
  const chest = warp(pebble([0.225, 0.165, 0.175], 24, 2.7), ([x, y, z]) => [x * (1 + 0.6 * y), y, z]);
  const pelvis = lathe(
    [[0, -0.125], [0.07, -0.118], [0.14, -0.085], [0.188, -0.03], [0.198, 0.02], [0.19, 0.05]],
    20,
  );
  const belt = band({ radius: 0.178, height: 0.045, bulge: 0.024, sides: 20 });
  const waist = hose({ radius: 0.165, bottom: 0.04, top: 0.22, ribs: 4, sides: 16 });
  const neck = hose({ radius: 0.08, bottom: 0.43, top: 0.55, ribs: 3, sides: 12 });
  const collar = band({ radius: 0.095, height: 0.035, bulge: 0.022, sides: 16 });
  const bezel = band({ radius: 0.077, height: 0.04, bulge: 0.011, sides: 16 });
  const oval = [1, 1, 0.8];
  return {
    Paint: [place(chest, [0, 0.3, 0]), stretch(pelvis, oval)].map(skin),
    Rubber: [stretch(waist, oval), neck].map(skin),
    Accent: [place(stretch(belt, oval), [0, 0.05, 0])].map(skin),
    Metal: [place(collar, [0, 0.465, 0]), place(bezel, [0, 0.315, 0.17], aboutX(90))].map(skin),
    Badge: [place(badge(0.075), [0, 0.315, 0.183])].map(skin),
  };
}

/** @param {Side} side @returns {Surfaces} */
function arm({ suffix }) {
  const elbow = -UPPER_ARM_LENGTH;
  const wrist = elbow - FOREARM_LENGTH;
  const skin = chain(`UpperArm.${suffix}`, [
    { joint: `Forearm.${suffix}`, from: elbow + 0.09, to: elbow - 0.08 },
  ]);
  const gauntlet = lathe(
    [[0, 0.012], [0.066, 0.012], [0.082, 0.026], [0.083, 0.07], [0.07, 0.125], [0.056, 0.152], [0.035, 0.158]],
    14,
  );
  const cuff = band({ radius: 0.079, height: 0.032, bulge: 0.008, sides: 14 });
  return {
    Paint: [ball(0.088, 14), place(gauntlet, [0, wrist, 0])].map(skin),
    Rubber: [hose({ radius: 0.05, bottom: elbow - 0.1, top: -0.05, ribs: 7, sides: 10 })].map(skin),
    Accent: [place(cuff, [0, wrist + 0.04, 0])].map(skin),
  };
}

/** @param {Side} side @returns {Surfaces} */
function leg({ suffix }) {
  const knee = -THIGH_LENGTH;
  const ankle = knee - SHIN_LENGTH;
  const skin = chain(`Thigh.${suffix}`, [
    { joint: `Shin.${suffix}`, from: knee + 0.1, to: knee - 0.1 },
    { joint: `Foot.${suffix}`, from: ankle + 0.05, to: ankle },
  ]);
  const thigh = lathe(
    [[0.045, -0.175], [0.074, -0.168], [0.087, -0.14], [0.092, -0.07], [0.085, -0.01], [0.055, 0.035], [0, 0.05]],
    14,
  );
  const greave = lathe(
    [[0.04, 0.045], [0.086, 0.045], [0.099, 0.062], [0.096, 0.11], [0.083, 0.16], [0.07, 0.18], [0.045, 0.185]],
    14,
  );
  return {
    Paint: [thigh, place(greave, [0, ankle, 0])].map(skin),
    Rubber: [
      hose({ radius: 0.062, bottom: knee - 0.11, top: knee + 0.11, ribs: 6, sides: 10 }),
      place(ball(0.07, 10), [0, ankle + 0.015, 0]),
    ].map(skin),
  };
}

export const buildBody = () => [torso(), ...SIDES.map(arm), ...SIDES.map(leg)];
