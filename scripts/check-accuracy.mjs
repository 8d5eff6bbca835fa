// Holds `--max-error`, the manifest's bounds and `vat verify` against three.js, between frames.
// Usage: node scripts/check-accuracy.mjs VAT MODEL... It needs ../shared/oracle.
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { SCRATCH, SHARED, nameOf, run } from "./lib/measure.mjs";

const oracle = (/** @type {string} */ file) => import(pathToFileURL(path.join(SHARED, "oracle", file)).href);
const [{ loadModel }, { compare, fromObj, fromPose }] = await Promise.all([oracle("pose.mjs"), oracle("compare.mjs")]);

/** The limit, as a share of the diagonal. */
const LIMIT = 0.01;
/** Rounding to 16 bits, which a sweep of the reference alone does not see. */
const ROUNDING = 2e-5;
const [CLIPS, POSES, SWEEP] = [2, 2, 16];
/** Vertices that the reference may pose in one sweep. A longer clip is swept in part, round the worst time too. */
const BUDGET = 1e6;

/** @typedef {{ name: string, duration: number, frames: number, error: number, jumps?: { time: number }[] }} Clip */

let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;

/**
 * The worst error of blending the reference's own poses between two of a clip's frames.
 * @param {(time: number) => Float64Array} pose
 * @param {Clip} clip
 * @param {number} interval
 */
function sweep(pose, { duration, frames, jumps = [] }, interval) {
  const [start, end] = [interval, interval + 1].map((frame) => (duration * frame) / Math.max(1, frames - 1));
  const cuts = [start, ...jumps.map((jump) => jump.time).filter((time) => time > start && time <= end), end];
  let worst = 0;
  for (let piece = 0; piece + 1 < cuts.length; piece++) {
    // Just inside the piece, so that each end is on this side of a jump.
    const [from, to] = [cuts[piece] * (1 + 1e-6), cuts[piece + 1] * (1 - 1e-6)];
    if (to <= from) continue;
    const [first, last] = [pose(from), pose(frames > 1 ? to : from)];
    const steps = SWEEP * Math.ceil(Math.min(8, 10 * (to - from)));
    for (let step = 1; step < steps; step++) {
      const now = pose(from + ((to - from) * step) / steps);
      const miss = (/** @type {number} */ at) => now[at] - first[at] - ((last[at] - first[at]) * step) / steps;
      for (let at = 0; at < now.length; at += 3) worst = Math.max(worst, Math.sqrt(miss(at) ** 2 + miss(at + 1) ** 2 + miss(at + 2) ** 2));
    }
  }
  return worst;
}

/**
 * @param {string} vat
 * @param {string} file
 */
async function check(vat, file) {
  const model = await loadModel(file);
  const diagonal = model.diagonal();
  const { manifest } = JSON.parse(run(vat, "bake", file, "-o", SCRATCH, "--json", "--lods", "0", "--max-error", String(LIMIT * diagonal)));
  /** @type {Clip[]} */
  const clips = JSON.parse(fs.readFileSync(manifest, "utf8")).clips;
  const verified = JSON.parse(run(vat, "verify", manifest, file, "--json", "--max-error", String(LIMIT * diagonal))).clips;
  for (const [index, { name, error }] of clips.entries()) {
    const measured = verified[index].max_position_error;
    if (error < measured || error > 2 * measured + ROUNDING * diagonal) throw new Error(`${name}: the bound is ${error}, and verify finds ${measured}`);
  }

  const ratios = [];
  for (const index of new Set(Array.from({ length: CLIPS }, () => Math.floor(random() * clips.length)))) {
    const clip = clips[index];
    for (const time of Array.from({ length: POSES }, () => random() * clip.duration)) {
      const got = fromObj(run(vat, "pose", manifest, "--clip", clip.name, "--time", String(time)));
      const { problem } = compare(fromPose(model.pose(index, time)), got, { diagonal, position: LIMIT, degrees: 180 });
      if (problem) throw new Error(`${clip.name} at ${time} s: ${problem}`);
    }
    const { max_position_error: measured, worst_position: { time } } = verified[index];
    const intervals = Math.max(1, clip.frames - 1);
    const swept = Array.from({ length: intervals }, (_, interval) => interval).filter(() => random() * intervals * SWEEP * model.vertices < BUDGET);
    swept.push(Math.min(intervals - 1, Math.floor((time / clip.duration) * intervals) || 0));
    const worst = Math.max(...swept.map((interval) => sweep((at) => model.pose(index, at).positions, clip, interval)));
    if (Math.abs(measured - worst) > 0.1 * worst + ROUNDING * diagonal) throw new Error(`${clip.name}: verify finds ${measured}, and a sweep ${worst}`);
    if (worst > 10 * ROUNDING * diagonal) ratios.push((measured / worst).toFixed(3));
  }
  return `verify over sweep: ${ratios.join(" ") || "only rounding"}`;
}

const [vat, ...files] = process.argv.slice(2);
let failed = 0;
for (const file of files) {
  try {
    console.log(`ok    ${nameOf(file).padEnd(30)} ${await check(vat, file)}`);
  } catch (error) {
    console.log(`FAIL  ${nameOf(file).padEnd(30)} ${error}`);
    failed++;
  }
}
console.log(`${files.length - failed} passed, ${failed} failed`);
process.exitCode = failed || !files.length ? 1 : 0;
