// The decoder for WebGPURenderer, on either of its backends. It follows the GLSL one, which has the explanations.

import * as TSL from "three/tsl";
import { Vector4 } from "three";

/** @import { DataTexture } from "three" */
/** @import { Node } from "three/webgpu" */
/** @import { Animator, Crowd } from "./crowd.js" */

// The declarations of TSL do not follow unsigned integers through its operators.
/** @typedef {any} Value */
const {
  attribute,
  Break,
  float,
  Fn,
  If,
  instancedMesh,
  instanceIndex,
  int,
  ivec2,
  Loop,
  mix,
  normalLocal,
  positionLocal,
  select,
  step,
  textureLoad,
  uint,
  uintBitsToFloat,
  uniform,
  uvec2,
  uvec4,
  vec2,
  vec3,
} = /** @type {Record<string, Value>} */ (TSL);

const LAP = 2 ** 32;
const [ONCE, PING_PONG] = [1, 2];

/** @param {Value} word */
const high = (word) => word.shiftRight(uint(16));
/** @param {Value} word */
const low = (word) => word.bitAnd(uint(0xffff));
/** @param {Value} wide */
const toFloat = (wide) => float(wide.y).mul(LAP).add(float(wide.x));
/** @param {Value} words */
const toVector = (words) => vec3(uintBitsToFloat(words.x), uintBitsToFloat(words.y), uintBitsToFloat(words.z));

/** @param {DataTexture} texture @param {Value} entry */
function fetchEntry(texture, entry) {
  const index = entry.toVar();
  const at = ivec2(int(index.bitAnd(uint(texture.width - 1))), int(index.shiftRight(uint(Math.log2(texture.width)))));
  return uvec4(textureLoad(texture, at)).toVar();
}

/** @param {Value} a @param {Value} b */
function multiplyHigh(a, b) {
  const middle = high(a)
    .mul(low(b))
    .add(high(low(a).mul(low(b))))
    .toVar();
  const carried = low(a).mul(high(b)).add(low(middle));
  return high(a).mul(high(b)).add(high(middle)).add(high(carried));
}

/** @param {Value} rate @param {Value} offset @param {Value} mode @param {Value} elapsed */
function phaseOf(rate, offset, mode, elapsed) {
  const wholeLaps = rate.x.mul(elapsed.y).add(rate.y.mul(elapsed.x));
  const place = offset.add(multiplyHigh(rate.x, elapsed.x)).add(wholeLaps).toVar();
  If(mode.equal(uint(PING_PONG)), () => {
    const backwards = uint(0).sub(place.shiftRight(uint(31)));
    place.assign(place.shiftLeft(uint(1)).bitXor(backwards));
  }).ElseIf(mode.equal(uint(ONCE)), () => {
    const lapsPerTick = float(int(rate.y)).add(float(rate.x).div(LAP)).div(LAP);
    const lap = float(offset)
      .sub(float(place))
      .div(LAP)
      .add(lapsPerTick.mul(toFloat(elapsed)))
      .toVar();
    If(lap.abs().greaterThan(0.5), () => {
      place.assign(select(lap.lessThan(0), uint(0), uint(LAP - 1)));
    });
  });
  return place;
}

/** @param {Value} direction */
function unit(direction) {
  const vector = direction.toVar();
  const squared = vector.dot(vector).toVar();
  return select(squared.greaterThan(1e-30), vector.mul(squared.inverseSqrt()), vec3(0, 0, 1));
}

/** @param {Value} code */
function unpackNormal(code) {
  const square = vec2(float(code.shiftRight(uint(8))), float(code.bitAnd(uint(255))))
    .sub(128)
    .div(127)
    .toVar();
  const z = float(1).sub(square.x.abs()).sub(square.y.abs()).toVar();
  return vec3(square.sub(step(vec2(0), square).mul(2).sub(1).mul(z.negate().max(0))), z).normalize();
}

/** @param {Crowd["bake"]} bake @param {Value} clip @param {Value} phase @param {Value} column */
function sample({ table, texels, columns }, clip, phase, column) {
  const [corner, size, spans] = [0, 1, 2].map((entry) => fetchEntry(table, clip.mul(uint(3)).add(uint(entry))));
  const row = corner.w.add(multiplyHigh(phase, size.w)).toVar();
  const rows = uvec2(row, row.add(size.w.min(uint(1)))).toVar();
  const weight = float(phase.mul(size.w)).div(LAP).toVar();
  Loop(spans.x.lessThan(spans.y), () => {
    const middle = spans.x.add(spans.y).shiftRight(uint(1)).toVar();
    const span = fetchEntry(table, middle);
    If(span.x.lessThanEqual(phase), () => {
      rows.assign(span.zw);
      weight.assign(float(phase.sub(span.x)).div(float(span.y)));
      spans.x.assign(middle.add(uint(1)));
    }).Else(() => {
      spans.y.assign(middle);
    });
  });
  const [a, b] = [rows.x, rows.y].map((own) => fetchEntry(texels, own.mul(uint(columns)).add(column)));
  const steps = (/** @type {Value} */ texel) => vec3(float(high(texel.x)), float(low(texel.x)), float(high(texel.y)));
  return {
    position: toVector(corner).add(mix(steps(a), steps(b), weight).div(65535).mul(toVector(size))),
    normal: unit(mix(unpackNormal(low(a.y)), unpackNormal(low(b.y)), weight)),
  };
}

/** The clock in quarters, each of which a float holds exactly. @param {Uint32Array} clock */
function clockNode(clock) {
  const quarters = uniform(new Vector4());
  quarters.onObjectUpdate(() =>
    quarters.value.set(clock[0] & 0xffff, clock[0] >>> 16, clock[1] & 0xffff, clock[1] >>> 16),
  );
  const join = (/** @type {Value} */ lower, /** @type {Value} */ upper) =>
    uint(lower).bitOr(uint(upper).shiftLeft(uint(16)));
  return uvec2(join(quarters.x, quarters.y), join(quarters.z, quarters.w));
}

/**
 * A vertex before `instanceMatrix`, for a node material of your own. Call it inside a `Fn`.
 * @param {Crowd} crowd
 * @param {Node} [column] The vertex's, unless given.
 * @param {Node} [instance] The one being drawn, unless given.
 * @returns {{ position: Node<"vec3">, normal: Node<"vec3"> }}
 */
export function vatPose(crowd, column, instance = instanceIndex) {
  const lookup = attribute("vatLookup", "vec2");
  const ownColumn = uint(
    column ??
      uint(lookup.y.add(0.5))
        .mul(uint(1024))
        .add(uint(lookup.x.add(0.5))),
  ).toVar();
  const [now, first] = [clockNode(crowd.clock).toVar(), uint(instance).mul(uint(6)).toVar()];
  const [position, normal, left] = [vec3(0).toVar(), vec3(0).toVar(), float(1).toVar()];
  Loop({ end: 3, name: "head" }, (/** @type {{ head: Value }} */ { head }) => {
    const [timing, rest] = [0, 1].map((part) => fetchEntry(crowd.playheads, first.add(uint(head.mul(2).add(part)))));
    const [elapsed, share] = [uvec2(0).toVar(), float(0).toVar()];
    If(now.y.greaterThan(timing.y).or(now.y.equal(timing.y).and(now.x.greaterThanEqual(timing.x))), () => {
      elapsed.assign(now.sub(timing.xy).sub(uvec2(uint(0), uint(now.x.lessThan(timing.x)))));
      share.assign(
        uintBitsToFloat(rest.z)
          .add(uintBitsToFloat(rest.w).mul(toFloat(elapsed)))
          .min(1),
      );
    });
    const weight = select(head.equal(2), left, left.mul(share)).toVar();
    If(weight.greaterThan(0), () => {
      const pose = sample(crowd.bake, low(rest.y), phaseOf(timing.zw, rest.x, high(rest.y), elapsed), ownColumn);
      position.addAssign(pose.position.mul(weight));
      normal.addAssign(pose.normal.mul(weight));
    });
    left.subAssign(weight);
    If(left.lessThanEqual(0), () => {
      Break();
    });
  });
  return { position, normal: unit(normal) };
}

/** @type {WeakMap<Crowd, Node>} One node a crowd, so that materials which are alike share a shader. */
const positionNodes = new WeakMap();

/** Makes a material play, and its shadows too. @type {Animator} */
export const animateWithTsl = (part, crowd) => {
  const place = (/** @type {Value} */ builder) => {
    const pose = vatPose(crowd);
    positionLocal.assign(pose.position);
    if (builder.hasGeometryAttribute("normal")) normalLocal.assign(pose.normal);
    // three.js places the instance before it asks for a position, so that is done again.
    instancedMesh(builder.object);
    return positionLocal;
  };
  if (!positionNodes.has(crowd)) positionNodes.set(crowd, Fn(place)());
  Object.assign(part.material, { positionNode: positionNodes.get(crowd), needsUpdate: true });
};
