// What a crowd costs the CPU each frame, and the time from bytes to a first frame beside the three.js baker.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { ROOT, nameOf, peer, printTable } from "../lib/measure.mjs";

/**
 * @typedef {{ model: string, encoding: string, bake: number, first_frame_loaded: number, first_frame_baked: number,
 *   gpu_bytes: number, three_bake?: number }} StartUp
 * @typedef {{ adapter: string, unchanged: { count: number, vat: number }[],
 *   moving: { count: number, vat: number, plain: number }[], start_up: StartUp[] }} Figures
 */

const { values, positionals } = parseArgs({ allowPositionals: true, options: { json: { type: "boolean" } } });
const usual = ["testdata/robot.glb", "../shared/assets/Soldier.glb", "../shared/assets/Knight.glb"];
const models = positionals.length
  ? positionals.map((model) => resolve(model))
  : usual.map((model) => resolve(ROOT, model)).filter(existsSync);

/** @param {string} command @param {string[]} args */
const json = (command, args) =>
  JSON.parse(execFileSync(command, args, { cwd: ROOT, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] }));

/** @type {Figures} */
const figures = json("cargo", ["bench", "--locked", "-q", "-p", "vat-runtime", "--bench", "runtime", "--", ...models]);
for (const row of figures.start_up.filter(({ encoding }) => encoding === "vertices")) row.three_bake = peer("three", row.model)?.bake_ms;

if (values.json) {
  console.log(JSON.stringify(figures));
} else {
  printTable("frames", `Milliseconds of CPU time for a frame, on ${figures.adapter}`, [
    ...figures.unchanged.map(({ count, vat }) => ({ Instances: count, Moving: "none", vat })),
    ...figures.moving.map(({ count, vat, plain }) => ({ Instances: count, Moving: "all", vat, "Plain upload": plain, Ratio: vat / plain })),
  ]);
  const rows = figures.start_up.map((row) => ({
    Model: nameOf(row.model),
    Encoding: row.encoding,
    "GPU MB": row.gpu_bytes / 1e6,
    "First frame, loaded": row.first_frame_loaded,
    "First frame, baked": row.first_frame_baked,
    "Bake alone": row.bake,
    "three.js": row.three_bake ?? NaN,
    "Times faster": (row.three_bake ?? NaN) / row.bake,
  }));
  printTable("start", "Milliseconds from bytes to a first frame, and to bake in-process", rows);
}
