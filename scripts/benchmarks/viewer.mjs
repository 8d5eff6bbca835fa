// The time from starting `vat view` to the first finished frame of its crowd, on a virtual display.
import { buildViewer, models, nameOf, printTable } from "../lib/measure.mjs";
import { openDesktop } from "../viewer/desktop.mjs";

const RUNS = 3;
/** @param {number[]} numbers */
const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

const vat = buildViewer();
const desktop = await openDesktop(1280, 760);
const rows = [];
let adapter = "";
try {
  for (const model of models("Soldier.glb", "Knight.glb", "Fox.glb")) {
    const [firsts, laters] = [[], []].map(() => /** @type {number[]} */ ([]));
    for (let run = 0; run < RUNS; run++) {
      const viewer = await desktop.view(vat, model);
      await viewer.frame("four frames", () => viewer.frames.length > 3);
      firsts.push(viewer.waited);
      laters.push(viewer.frames[3].milliseconds - viewer.frames[2].milliseconds);
      adapter = viewer.first.figures.adapter;
      await viewer.close();
    }
    rows.push({ model: nameOf(model), "first frame": median(firsts), "later frame": median(laters) });
  }
} finally {
  desktop.end();
}
if (process.argv.includes("--json")) console.log(JSON.stringify({ adapter, ms: rows }));
else printTable("viewer", `Milliseconds to show 340 characters in a window, on ${adapter}`, rows);
