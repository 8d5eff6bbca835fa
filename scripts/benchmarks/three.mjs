// In a browser, a crowd of 1,000 beside as many SkinnedMesh clones: the CPU's time for a frame, and the time to load.
import fs from "node:fs";
import path from "node:path";
import { openBrowser } from "../lib/browser.mjs";
import { build, models, nameOf, printTable, run, SCRATCH } from "../lib/measure.mjs";

const COUNT = 1000;
const vat = process.env.VAT ?? build().vat;
const browser = await openBrowser(SCRATCH);
const [frames, loads] = /** @type {Record<string, string | number>[][]} */ ([[], []]);
try {
  for (const file of models("Fox.glb", "Soldier.glb")) {
    const model = nameOf(file);
    const source = path.join(SCRATCH, "model.glb");
    fs.copyFileSync(file, source);
    const baked = JSON.parse(
      run(vat, "bake", source, "--target", "three", "-o", path.join(SCRATCH, "three"), "--json"),
    );
    for (const renderer of ["webgl", "webgpu"]) {
      const measure = (/** @type {string} */ name) =>
        browser.call("scripts/benchmarks/browser/crowds.js", name, renderer, COUNT);
      const [ours, clones] = [await measure("baked"), await measure("skinned")];
      frames.push({
        model,
        renderer,
        vat: ours.frame,
        "vat, all moving": ours.moving,
        clones: clones.frame,
        "times less": clones.frame / ours.frame,
        "times less, moving": clones.moving / ours.moving,
      });
      loads.push({
        model,
        renderer,
        vat: ours.load,
        clones: clones.load,
        "times less": clones.load / ours.load,
        "bake MB": baked.file_bytes / 1e6,
        "source MB": fs.statSync(source).size / 1e6,
      });
    }
  }
} finally {
  await browser.close();
}

if (process.argv.includes("--json")) {
  console.log(JSON.stringify({ browser: browser.version, count: COUNT, frames, loads }));
} else {
  printTable(
    "three frames",
    `Milliseconds of the page's thread for a frame of ${COUNT} characters, in Chromium ${browser.version}`,
    frames,
  );
  printTable("three loads", `Milliseconds from a local address to ${COUNT} playing characters`, loads);
}
