// What a crowd costs the CPU each frame, and the time from bytes to a first frame beside the three.js baker.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

/**
 * @typedef {{ model: string, encoding: string, bake: number, first_frame_loaded: number, first_frame_baked: number,
 *   gpu_bytes: number, three_bake?: number }} StartUp
 * @typedef {{ adapter: string, unchanged: { count: number, vat: number }[],
 *   moving: { count: number, vat: number, plain: number }[], start_up: StartUp[] }} Figures
 */

const root = fileURLToPath(new URL("../..", import.meta.url));
const { values, positionals } = parseArgs({ allowPositionals: true, options: { json: { type: "boolean" } } });
const usual = ["testdata/robot.glb", "../shared/assets/Soldier.glb", "../shared/assets/Knight.glb"];
const models = positionals.length
  ? positionals.map((model) => resolve(model))
  : usual.map((model) => resolve(root, model)).filter(existsSync);

/** @param {string} command @param {string[]} args */
const json = (command, args) =>
  JSON.parse(execFileSync(command, args, { cwd: root, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] }));

/** @type {Figures} */
const figures = json("cargo", ["bench", "--locked", "-q", "-p", "vat-runtime", "--bench", "runtime", "--", ...models]);
const baseline = resolve(root, "../shared/oracle/bench-three.mjs");
for (const row of figures.start_up.filter(({ encoding }) => encoding === "vertices" && existsSync(baseline))) {
  row.three_bake = json(process.execPath, [baseline, row.model, "--runs", "3"]).bake_ms;
}

/** @param {number} value */
const short = (value) => Number(value.toPrecision(3));
if (values.json) {
  console.log(JSON.stringify(figures));
} else {
  console.log(`Milliseconds of CPU time for a frame, on ${figures.adapter}`);
  console.table([
    ...figures.unchanged.map(({ count, vat }) => ({ instances: count, moving: "none", vat: short(vat) })),
    ...figures.moving.map(({ count, vat, plain }) => ({
      instances: count,
      moving: "all",
      vat: short(vat),
      "plain upload": short(plain),
      ratio: short(vat / plain),
    })),
  ]);
  console.log("Milliseconds from bytes to a first frame, and to bake in-process");
  console.table(
    figures.start_up.map((row) => ({
      model: basename(row.model),
      encoding: row.encoding,
      "GPU MB": short(row.gpu_bytes / 1e6),
      "loaded frame": short(row.first_frame_loaded),
      "baked frame": short(row.first_frame_baked),
      bake: short(row.bake),
      ...(row.three_bake && { "three.js": row.three_bake, "times faster": short(row.three_bake / row.bake) }),
    })),
  );
}
