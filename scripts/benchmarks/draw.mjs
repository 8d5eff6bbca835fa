// One lit pass over a field of characters: standing still, played the usual way, and played by vat in full and culled.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";

import { ROOT, SHARED, nameOf, printTable, report } from "../lib/measure.mjs";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    json: { type: "boolean" },
    count: { type: "string", multiple: true },
    // Without it, `vat` is the vertex encoding and `bones` the other.
    encoding: { type: "string", default: "vertices,bones" },
    pictures: { type: "string" },
  },
});
const usual = ["Soldier", "RobotExpressive", "Knight"].map((name) => path.join(SHARED, "assets", `${name}.glb`));
const unnamed = fs.existsSync(SHARED) ? usual : [path.join(ROOT, "testdata", "robot.glb")];

/**
 * @param {string} model
 * @param {string} count
 * @returns {{ adapter: string, count: number, triangles: number, ms: Record<string, number | null>,
 *   drawn: Record<string, { triangles: number }>, beside_vat?: Record<string, Record<string, number>> }}
 */
function measure(model, count) {
  const pictures = values.pictures ? [path.resolve(values.pictures, `${nameOf(model)}-${count}`)] : [];
  const bench = ["bench", "--locked", "-q", "-p", "vat-runtime", "--bench", "draw", "--"];
  const args = [...bench, path.resolve(model), count, values.encoding, ...pictures];
  return JSON.parse(execFileSync("cargo", args, { cwd: ROOT, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] }));
}

const counts = values.count ?? (positionals.length || values.json ? ["10000"] : ["1000", "10000", "100000"]);
/** @type {Record<string, string | number>[][]} */
const [times, looks] = [[], []];
let adapter = "";
for (const model of positionals.length ? positionals : unnamed) {
  for (const count of counts) {
    const run = measure(model, count);
    if (values.json) console.log(JSON.stringify({ model: nameOf(model), ...run }));
    const [row, alike] = [{ Model: nameOf(model), Instances: run.count }, run.beside_vat?.vat_culled];
    const ms = (/** @type {string} */ name) => run.ms[name] ?? NaN;
    const names = ["still", "reference", "vat", "vat_culled", "bones", "bones_culled"];
    times.push({
      ...row,
      ...Object.fromEntries(names.map((name) => [`\`${name}\``, ms(name)])),
      "`vat` / `reference`": ms("vat") / ms("reference"),
      "`reference` / `vat_culled`": ms("reference") / ms("vat_culled"),
      "Million triangles, culled": run.drawn.vat_culled.triangles / 1e6,
    });
    if (alike) {
      const { covered, strays, mean_difference, far_off } = alike;
      looks.push({ ...row, "Covered pixels": covered, Strays: strays, "Mean difference, of 255": mean_difference, "Over 64, %": 100 * far_off });
    }
    adapter = run.adapter;
  }
}
if (!values.json) {
  report("adapter", `Every figure is from the adapter \`${adapter}\`.`);
  printTable("draw", "Milliseconds a frame", times);
  if (looks.length) printTable("looks", "The culled picture beside the full one", looks);
}
