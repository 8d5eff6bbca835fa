// How the time of a whole bake grows when one side of a model is ten times larger.
import fs from "node:fs";
import path from "node:path";
import { SCRATCH, build, peer, printTable, timeBake } from "../lib/measure.mjs";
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
printTable(`Growth from ${JSON.stringify(USUAL)}, which takes ${usual[0].toFixed(1)} ms at 30 fps with no levels`, rows);

const kinds = { Skinned: { ...USUAL, targets: 0 }, "16 dense morph targets": { ...USUAL, joints: 0, targets: 16 } };
const ratios = Object.entries(kinds).map(([kind, size]) => {
  const [[ms], three] = [time(size), peer("three", model)?.bake_ms ?? NaN];
  return { Tube: kind, "three.js, ms": three, "Process, ms": ms, "Times faster": three / ms };
});
printTable("The same tube, moved in two ways", ratios);
