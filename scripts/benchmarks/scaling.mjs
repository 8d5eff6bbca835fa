// How the time of a whole bake grows when one side of a model is ten times larger.
import fs from "node:fs";
import path from "node:path";
import { SCRATCH, build, printTable, timeBake } from "../lib/measure.mjs";
import { tube } from "../lib/synthetic.mjs";

const { vat } = build();
const model = path.join(SCRATCH, "tube.glb");
const USUAL = { vertices: 10_000, frames: 100, clips: 2, joints: 40, targets: 4 };

/** @param {import("../lib/synthetic.mjs").Size} size */
function time(size) {
  fs.writeFileSync(model, tube(size));
  return [timeBake(vat, model, "--fps", "30", "--lods", "0").ms, timeBake(vat, model).ms];
}

const usual = time(USUAL);
const rows = Object.entries(USUAL).map(([side, count]) => {
  const [plain, byDefault] = time({ ...USUAL, [side]: 10 * count });
  return { "Ten times the": side, "Times as long": plain / usual[0], "With no options": byDefault / usual[1] };
});
printTable("growth", `Growth from ${JSON.stringify(USUAL)}, which takes ${usual[0].toFixed(1)} ms at 30 fps with no levels`, rows);
