// What the tests of both engines share: the command, the models, and the table of playback cases.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";

/**
 * @typedef {{ at: number, speed: number } | { at: number, clip: number, options: object }} Step
 * @typedef {{ position: number[], normal: number[], finished: boolean }} Answer
 * @typedef {{ clocks: number[], cases: { steps: Step[], expected: Answer[] }[] }} Table
 */

const TARGET = resolve(process.env.CARGO_TARGET_DIR ?? "target");
export const ROBOT = resolve("testdata/robot.glb");
/** No file name can hold the slash of a closing tag, but an open comment breaks a script too. */
export const ODD_NAME = `a "b" 'c' <!--<script> #%?& 走る-noimp`;

/** @param {...string} args */
export const vat = (...args) =>
  execFileSync(join(TARGET, "debug/vat"), args, { encoding: "utf8", stdio: "pipe", maxBuffer: 1e8 });

/** Makes a folder, which stays so that its pictures can be looked at. @param {string} name @param {string} oddName */
export function prepare(name, oddName) {
  const folder = join(TARGET, "engine-tests", name);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  execFileSync(join(TARGET, "debug/examples/playback_cases"), [folder]);
  const [lopsided, odd] = ["lopsided", oddName].map((stem) => join(folder, `${stem}.glb`));
  copyFileSync(lopsided, odd);
  /** @type {Table} */
  const table = JSON.parse(readFileSync(join(folder, "cases.json"), "utf8"));
  /** @type {string[]} */
  const clips = JSON.parse(vat("inspect", lopsided, "--json")).clips.map((/** @type {any} */ clip) => clip.name);
  return { folder, lopsided, odd, table, clips };
}

/** @param {Table} table @param {Answer[][]} answers For each clock, each case's. */
export function checkAnswers({ clocks, cases }, answers) {
  const distance = (/** @type {number[]} */ a, /** @type {number[]} */ b) => Math.hypot(...a.map((x, i) => x - b[i]));
  let worst = 0;
  cases.forEach(({ steps, expected }, index) => {
    expected.forEach((wanted, clock) => {
      const found = answers[clock][index];
      const miss = distance(wanted.position, found.position);
      const agrees = miss < 2e-5 && distance(wanted.normal, found.normal) < 1e-3 && wanted.finished === found.finished;
      assert.ok(agrees, JSON.stringify({ index, clock: clocks[clock], steps, wanted, found }));
      worst = Math.max(worst, miss);
    });
  });
  return `${cases.length} cases at ${clocks.length} clocks, at most ${worst.toExponential(1)} off`;
}

/** The share of pixels in which some channel differs visibly. @param {Uint8Array} a @param {Uint8Array} b RGBA. */
export function difference(a, b) {
  assert.equal(a.length, b.length);
  let count = 0;
  for (let at = 0; at < a.length; at += 4) {
    count += Number([0, 1, 2].some((channel) => Math.abs(a[at + channel] - b[at + channel]) > 20));
  }
  return count / (a.length / 4);
}

/** @param {number} share */
export const percent = (share) => `${(share * 100).toFixed(3)}%`;
