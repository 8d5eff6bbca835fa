// One lit pass over a field of characters: standing still, played the usual way, and played by vat in full and culled.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";

import { ROOT, SHARED, nameOf, printTable } from "../lib/measure.mjs";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    json: { type: "boolean" },
    count: { type: "string", multiple: true, default: ["10000"] },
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
 * @returns {{ adapter: string, count: number, ms: Record<string, number | null> }}
 */
function measure(model, count) {
  const pictures = values.pictures ? [path.resolve(values.pictures, `${nameOf(model)}-${count}`)] : [];
  const bench = ["bench", "--locked", "-q", "-p", "vat-runtime", "--bench", "draw", "--"];
  const args = [...bench, path.resolve(model), count, values.encoding, ...pictures];
  return JSON.parse(execFileSync("cargo", args, { cwd: ROOT, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] }));
}

for (const model of positionals.length ? positionals : unnamed) {
  const runs = values.count.map((count) => measure(model, count));
  if (values.json) {
    for (const run of runs) console.log(JSON.stringify({ model: nameOf(model), ...run }));
    continue;
  }
  const names = ["still", "reference", "vat", "vat_culled", "bones", "bones_culled"];
  const rows = runs.map(({ count, ms }) => ({
    instances: count,
    ...Object.fromEntries(names.map((name) => [name, ms[name] ?? NaN])),
    "reference / vat_culled": (ms.reference ?? NaN) / (ms.vat_culled ?? NaN),
  }));
  printTable(`${nameOf(model)}: milliseconds a frame on ${runs[0].adapter}`, rows);
}
