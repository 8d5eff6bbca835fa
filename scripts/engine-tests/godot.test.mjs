// `--target godot` in real Godot: a fresh project, the importer, and then scripts that draw.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { readPng } from "../../vat-cli/engines/three/png.js";
import { checkAnswers, difference, ODD_NAME, percent, prepare, ROBOT, vat } from "./fixtures.mjs";
import { outline } from "./outline.mjs";

/** Not at the project's root, since nothing may depend on where the folder is put. */
const BAKES = "some folder/crowds";
/** Godot cannot import a file with a double quote in its name, so vat refuses those. */
const NAME = ODD_NAME.replaceAll('"', "");
const SIDE = 256;
const FRAME = 1 / 30;

const { folder, lopsided, odd, table, clips } = prepare("godot", NAME);
const project = join(folder, "project");
const bake = () => {
  vat("bake", odd, ROBOT, "--target", "godot", "-o", join(project, BAKES));
  // Narrow enough to cut the robot's columns into bands.
  vat("bake", ROBOT, "--clip", "run", "--max-texture-size", "1000", "--target", "godot", "-o", join(project, "banded"));
};
cpSync("scripts/engine-tests/godot", project, { recursive: true });
for (const source of [ROBOT, lopsided]) {
  copyFileSync(source, join(project, basename(source)));
  // Tangents for parts with no UVs would print errors, and levels of detail would change the shadows.
  const params = "meshes/ensure_tangents=false\nmeshes/generate_lods=false";
  const settings = `[remap]\nimporter="scene"\nimporter_version=1\n[params]\n${params}\n`;
  writeFileSync(join(project, `${basename(source)}.import`), settings);
}
bake();

/** Godot's exit status ignores errors in scripts, so its output decides. @param {string[]} args */
function godot(...args) {
  const display = args.includes("--headless") ? [] : ["xvfb-run", "-a"];
  const [command, ...rest] = [...display, "godot", "--path", project, "--audio-driver", "Dummy", ...args];
  const home = Object.fromEntries(["CONFIG", "DATA"].map((kind) => [`XDG_${kind}_HOME`, join(folder, "home")]));
  const run = spawnSync(command, rest, { encoding: "utf8", timeout: 100_000, env: { ...process.env, ...home } });
  const output = `${run.error ?? ""}${run.stderr}${run.stdout}`.replace(/^.*(% \]|DONE).*\n/gm, "");
  assert.ok(run.status === 0 && !output.includes("ERROR"), output.slice(0, 6000));
}

const SUBJECTS = [
  {
    bake: `${BAKES}/${NAME}`,
    source: "lopsided.glb",
    shots: [
      ["x", 0.43],
      ["y", 0.52],
      ["z", 0.9],
      ["jump", 0.45],
    ],
  },
  {
    bake: `${BAKES}/robot`,
    source: "robot.glb",
    shots: [
      ["run", 0.21],
      ["dance", 1.37],
    ],
  },
  { bake: "banded/robot", source: "robot.glb", shots: [["run", 0.5]] },
];
// The camera looks along -Z at a square of this side, with the model turned so that no axis is hidden.
const VIEW = { side: SIDE, size: 2.6, lift: 0.7, yaw: 0.6, pitch: 0.3 };
writeFileSync(join(project, "job.txt"), JSON.stringify({ out: folder, table, subjects: SUBJECTS, view: VIEW }));
godot("--headless", "--import");
godot("--rendering-method", process.env.GODOT_RENDERER ?? "gl_compatibility", "-s", "report.gd");
const report = JSON.parse(readFileSync(join(folder, "report.json"), "utf8"));
const read = (/** @type {string} */ name) => readFileSync(join(folder, name));

test("the texels read back as the native bake has them", async () => {
  // Two pixels a texel, so this size gives the same bands.
  vat("bake", lopsided, ROBOT, "--lods", "0", "--max-texture-size", "4096", "-o", join(folder, "native"));
  for (const [index, stem] of ["lopsided", "robot"].entries()) {
    const { width, page_height: height } = JSON.parse(read(`native/${stem}.vat.json`).toString()).texture;
    const native = Buffer.alloc(width * height * 8);
    await readPng(new Uint8Array(read(`native/${stem}.vat.png`)).buffer, width, height, (y, line) => {
      native.set(new Uint8Array(line.buffer, line.byteOffset), y * line.byteLength);
    });
    assert.ok(read(`${index} texels.bin`).equals(native), stem);
  }
});

test("the importer keeps every vertex, and names stay text", () => {
  SUBJECTS.forEach(({ bake }, index) => {
    const { vertices, primitives } = JSON.parse(vat("inspect", join(project, `${bake}.vat.json`), "--json"));
    assert.deepEqual(report.meshes[index], { vertices, surfaces: primitives, whole_lookups: vertices });
  });
  assert.deepEqual(report.clips, clips);
});

test("the decoder follows the Rust rule", (context) => context.diagnostic(checkAnswers(table, report.answers)));

test("the outline is that of vat pose, and not that of the next frame", (context) => {
  SUBJECTS.forEach(({ bake, shots }, index) => {
    for (const [clip, time] of shots) {
      const drawn = read(`${index} ${clip}.bin`).filter((_, at) => at % 4 === 3);
      const [right, late] = [0, FRAME].map((delay) => {
        const obj = vat(
          "pose",
          join(project, `${bake}.vat.json`),
          "--clip",
          `${clip}`,
          "--time",
          `${Number(time) + delay}`,
        );
        const wanted = outline(obj, VIEW);
        return wanted.filter((covered, at) => covered !== drawn[at] >> 7).length / wanted.filter(Boolean).length;
      });
      context.diagnostic(
        `${index} ${clip}: ${percent(right)} of the outline differs, and ${percent(late)} a frame late`,
      );
      assert.ok(right < 0.004 && late > 0.008, `${bake} ${clip}: ${percent(right)}, ${percent(late)}; see ${folder}`);
    }
  });
});

test("materials, normals and shadows look as Godot shows the source", (context) => {
  // Not the lopsided model: Godot draws the source's flat part black, for want of normals.
  ["1 run", "2 run"].forEach((name) => {
    const share = difference(read(`${name}.bin`), read(`${name} source.bin`));
    context.diagnostic(`${name}: ${percent(share)}`);
    assert.ok(share < 0.003, `${name}: ${percent(share)}; see ${folder}`);
  });
});

test("the example scene shows a crowd that moves", () => {
  assert.ok(difference(read("example 0.bin"), read("example 1.bin")) > 0.005);
});

test("baking again keeps what Godot added to the import settings", () => {
  const settings = () => ["glb", "png"].map((ending) => read(`project/${BAKES}/robot.vat.${ending}.import`).toString());
  const before = settings();
  bake();
  assert.deepEqual(settings(), before);
  assert.match(before[0], /uid:/);
});
