// Every command, target and library call on inputs of each kind and size, beside its floor: a program that only reads
// the same files and writes as many bytes.
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { OUTPUT, ROOT, SCRATCH, SHARED, build, buildViewer, nameOf, peer, printTable, run, timeProcess } from "../lib/measure.mjs";
import { tube } from "../lib/synthetic.mjs";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  // Patterns that choose rows and columns.
  options: { inputs: { type: "string", default: "" }, calls: { type: "string", default: "" } },
});
const { vat, library } = build();
const KEPT = path.join(SCRATCH, "kept");

const USUAL = { vertices: 8000, frames: 60, clips: 4, joints: 40, targets: 0 };
const TINY = { vertices: 300, frames: 20, clips: 1, joints: 4, targets: 0 };
/** @type {Record<string, import("../lib/synthetic.mjs").Size>} */
const TUBES = {
  "Skinned, tiny": TINY,
  Skinned: USUAL,
  "Skinned, ×10": { ...USUAL, vertices: 80_000 },
  "Morphed, tiny": { ...TINY, joints: 0, targets: 2 },
  Morphed: { ...USUAL, joints: 0, targets: 8 },
  "Morphed, ×10": { ...USUAL, joints: 0, targets: 8, vertices: 80_000 },
  "Rigid, tiny": { ...TINY, rigid: true },
  Rigid: { ...USUAL, rigid: true },
  "Rigid, ×10": { ...USUAL, rigid: true, vertices: 80_000, joints: 400 },
  "30 clips": { ...USUAL, clips: 30, frames: 20 },
  "300 clips": { ...USUAL, clips: 300, frames: 20 },
  "10 materials": { ...USUAL, materials: 10 },
  "100 materials": { ...USUAL, materials: 100 },
  "9 MB of images": { ...USUAL, materials: 3, images: 3 },
  "90 MB of images": { ...USUAL, materials: 30, images: 30 },
};

/** @param {string} name @param {Uint8Array} bytes */
function save(name, bytes) {
  fs.writeFileSync(path.join(SCRATCH, name), bytes);
  return path.join(SCRATCH, name);
}

/** @returns {[string, () => string[]][]} Each row's name, and what makes its models. */
function inputs() {
  /** @type {(model: string) => [string, () => string[]]} */
  const named = (model) => [nameOf(model), () => [model]];
  if (positionals.length) return positionals.map(named);
  const compressed = ["Astronaut-draco.glb", "derived/Wolf-meshopt.glb"].map((name) => path.join(SHARED, "assets", name));
  const robot = fs.readFileSync(path.join(ROOT, "testdata", "robot.glb"));
  /** @type {[string, () => string[]][]} */
  const tubes = Object.entries(TUBES).map(([name, size]) => [name, () => [save("tube.glb", tube(size))]]);
  const batch = () => Array.from({ length: 200 }, (_, copy) => save(`${copy}.glb`, robot));
  return [...tubes, ...compressed.filter(fs.existsSync).map(named), ["200 robots", batch]];
}

/** @param {string} folder */
function filesIn(folder) {
  const entries = fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true, withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isFile()).map((entry) => path.join(entry.parentPath, entry.name));
}

/** A command's time, and that of its floor. @param {string[]} read @param {string[]} command */
function beside(read, ...command) {
  const ms = timeProcess(...command);
  const write = filesIn(OUTPUT).map((file) => fs.statSync(file).size);
  return { ms, floor: timeProcess(library, "floor", OUTPUT, save("list.json", Buffer.from(JSON.stringify({ read, write })))) };
}

/** @type {Record<string, string[]>} */
const BAKES = {
  bake: [],
  "--lods 0": ["--lods", "0"],
  bones: ["--encoding", "bones"],
  exr: ["--format", "exr"],
  "--max-error": ["--max-error", "1%"],
  three: ["--target", "three"],
  godot: ["--target", "godot"],
  openvat: ["--target", "openvat", "--player", "bevy"],
};
/** @type {(name: string) => boolean} */
const isWanted = (name) => new RegExp(values.calls).test(name);
const viewer = isWanted("preview") ? buildViewer() : "";

/** @param {string[]} models */
function measure(models) {
  const [model] = models;
  const read = models.length > 1 ? models : sourcesOf(model);
  /** @type {Record<string, () => { ms: number, floor: number }>[]} */
  const [bakes, others] = [{}, {}];
  for (const [name, flags] of Object.entries(BAKES)) bakes[name] = () => beside(read, vat, "bake", ...models, "-o", OUTPUT, ...flags);
  if (models.length > 1) return [{ bake: bakes.bake, "--lods 0": bakes["--lods 0"], bones: bakes.bones }, others];

  fs.rmSync(KEPT, { recursive: true, force: true });
  const { manifest } = JSON.parse(run(vat, "bake", model, "-o", KEPT, "--json"));
  const baked = filesIn(KEPT);
  others["inspect model"] = () => beside(read, vat, "inspect", model);
  others["inspect bake"] = () => beside(baked, vat, "inspect", manifest);
  others.pose = () => beside(baked, vat, "pose", manifest, "-o", path.join(OUTPUT, "pose.obj"));
  others.verify = () => beside([...read, ...baked], vat, "verify", manifest, model);
  others.preview = () => beside(baked, viewer, "preview", manifest, "--count", "1", "-o", path.join(OUTPUT, "crowd.png"));
  /** @type {Record<string, { ms: number, floor: number }> | undefined} */
  let calls;
  for (const name of ["Scene::bake", "Bake::open", "build::embed"]) {
    others[name] = () => (calls ??= JSON.parse(run(library, model, OUTPUT)))[name];
  }
  return [bakes, others];
}

/** A model, and what lies beside a `.gltf`. @param {string} model */
function sourcesOf(model) {
  if (!model.endsWith(".gltf")) return [model];
  const { buffers = [], images = [] } = JSON.parse(fs.readFileSync(model, "utf8"));
  const named = [...buffers, ...images].filter(({ uri }) => uri && !uri.startsWith("data:"));
  return [model, ...named.map(({ uri }) => path.join(path.dirname(model), decodeURIComponent(uri))).filter(fs.existsSync)];
}

/** @param {() => { ms: number, floor: number }} time */
function cell(time) {
  try {
    const { ms, floor } = time();
    return `${Number(ms.toPrecision(2)).toLocaleString("en")} (${(ms / floor).toFixed(ms < 10 * floor ? 1 : 0)})`;
  } catch (error) {
    if (!String(error).includes("over the limit")) throw error;
    return "too large";
  }
}

/** @type {Record<string, string | number>[][]} */
const tables = [[], []];
for (const [name, make] of inputs().filter(([name]) => new RegExp(values.inputs).test(name))) {
  console.error(name);
  const models = make();
  for (const [table, calls] of measure(models).entries()) {
    const cells = Object.entries(calls).filter(([call]) => isWanted(call)).map(([call, time]) => [call, cell(time)]);
    if (cells.length) tables[table].push({ Input: name, ...Object.fromEntries(cells) });
  }
  if (isWanted("three.js") && models.length === 1) {
    const ours = timeProcess(vat, "bake", models[0], "-o", OUTPUT, "--fps", "30", "--lods", "0");
    Object.assign(tables[0].at(-1) ?? {}, { "Times three.js": (peer("three", models[0], 1)?.bake_ms ?? NaN) / ours });
  }
}
for (const [table, title] of ["Baking", "The other commands, and the library"].entries()) {
  if (tables[table].length) printTable(`interfaces ${table + 1}`, `${title}: milliseconds (and times the floor)`, tables[table]);
}
