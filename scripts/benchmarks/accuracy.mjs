// Error against size, what knowing the error costs, and the bone encoding beside Babylon.js's baker.
import fs from "node:fs";
import { SCRATCH, build, models, nameOf, peer, printTable, publish, run, timeBake } from "../lib/measure.mjs";
import { plot } from "../lib/plot.mjs";

const { vat, stages } = build();

/**
 * A bake's size, and its worst error by `vat verify` as a percentage of the model's diagonal.
 * @param {string} model
 * @param {...string} options
 */
function measure(model, ...options) {
  const bake = JSON.parse(run(vat, "bake", model, "-o", SCRATCH, "--json", "--lods", "0", ...options));
  /** @type {{ max_position_error: number }[]} */
  const clips = JSON.parse(run(vat, "verify", bake.manifest, model, "--json")).clips;
  /** @type {{ min: number[], max: number[] }} */
  const { min, max } = JSON.parse(fs.readFileSync(bake.manifest, "utf8")).bounds;
  const error = Math.max(...clips.map((clip) => clip.max_position_error));
  const percent = (100 * error) / Math.hypot(...max.map((high, axis) => high - min[axis]));
  return { frames: Number(bake.frames), error, x: bake.texture_bytes / 1e6, y: percent };
}

/** @type {Record<string, string | number>[][]} */
const [errors, costs, bones] = [[], [], []];
const panels = models("RobotExpressive.glb", "Fox.glb", "Soldier.glb", "Knight.glb", "CesiumMan/CesiumMan.gltf", "EnemyLarge.glb").map((model) => {
  const fixed = ["24", "30", "60"].map((fps) => ({ ...measure(model, "--fps", fps), label: fps }));
  const limit = String(fixed[2].error);
  const [byDefault, limited] = [measure(model), [4, 2, 1].map((times) => measure(model, "--max-error", String(times * fixed[2].error)))];
  const cell = (/** @type {{ frames: number, y: number }} */ { frames, y }) => `${y.toPrecision(2)}% in ${frames}`;
  errors.push({
    Model: nameOf(model),
    ...Object.fromEntries(fixed.map((bake) => [`\`--fps ${bake.label}\``, cell(bake)])),
    Default: cell(byDefault),
    "`--max-error` at the error of 60": cell(limited[2]),
  });

  const [whole, search] = [timeBake(vat, model, "--lods", "0", "--threads", "1"), timeBake(vat, model, "--lods", "0", "--max-error", limit)];
  const sameSize = timeBake(vat, model, "--lods", "0", "--fps", String((60 * search.frames) / fixed[2].frames));
  const knowing = JSON.parse(run(stages, model, "auto")).error;
  costs.push({
    Model: nameOf(model),
    "Default bake on one thread, ms": whole.ms,
    "Knowing the error adds, %": (100 * knowing) / (whole.ms - knowing),
    "`--max-error`, ms": search.ms,
    "Times a plain bake of that size": search.ms / sameSize.ms,
  });
  return {
    title: nameOf(model),
    series: [
      { name: "--fps", color: "#777", joined: true, points: fixed },
      { name: "--max-error", color: "#1769c2", joined: true, points: limited },
      { name: "default", color: "#d9600b", joined: false, points: [byDefault] },
    ],
  };
});
printTable("errors", "The worst error, as a share of the diagonal, in so many frames", errors);
printTable("costs", "What accuracy costs", costs);
publish("accuracy.svg", () => plot(panels, ["texture, MB", "worst error, % of diagonal"]));

for (const model of models("Soldier.glb", "Knight.glb")) {
  const [bake, babylon] = [timeBake(vat, model, "--fps", "30", "--lods", "0", "--encoding", "bones"), peer("babylon", model)];
  const packing = JSON.parse(run(stages, model, "bones")).kernel;
  bones.push({
    Model: nameOf(model),
    "Texture, MB": bake.texture_bytes / 1e6,
    "Times smaller than 32 bytes": (32 * bake.vertices * bake.frames) / bake.texture_bytes,
    "% of Babylon's": (100 * bake.texture_bytes) / (babylon?.bytes ?? NaN),
    "Sampling and packing, ms": packing,
    "Times faster than Babylon": (babylon?.bake_ms ?? NaN) / packing,
    "Process, ms": bake.ms,
  });
}
printTable("bones", "The bone encoding at 30 frames a second", bones);
