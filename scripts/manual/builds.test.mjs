// The manual's samples for Make, Cargo and glTF.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { vat } from "../engine-tests/fixtures.mjs";
import { GlbWriter } from "../lib/glb.mjs";
import { read, sample, scratch, TARGET } from "./pages.mjs";

/** Gives all that it printed. @param {string} cwd @param {string} command @param {...string} args */
function run(cwd, command, ...args) {
  const env = { ...process.env, PATH: join(TARGET, "debug") + delimiter + process.env.PATH, CARGO_TARGET_DIR: join(cwd, "target") };
  const { status, stdout, stderr } = spawnSync(command, args, { cwd, env, encoding: "utf8" });
  assert.equal(status, 0, stderr);
  return stdout + stderr;
}

/** A triangle that slides for a second. @param {object} animation More of the animation's keys. */
function triangle(animation) {
  const glb = new GlbWriter("vat tests");
  const node = glb.addNode({ mesh: glb.addMesh({ primitives: [{ positions: [0, 0, 0, 1, 0, 0, 0, 1, 0], indices: [0, 1, 2] }] }) });
  glb.addAnimation({ ...animation, channels: [{ node, path: "translation", times: [0, 1], values: [0, 0, 0, 1, 0, 0] }] });
  return glb.toBytes();
}

test("the Make rule bakes when the model is newer, and only then", () => {
  const folder = scratch("make");
  const model = join(folder, "models/a.glb");
  mkdirSync(join(folder, "models"));
  writeFileSync(model, triangle({}));
  writeFileSync(join(folder, "Makefile"), sample("docs/baking.md", "-include"));
  const bakes = () => run(folder, "make", "baked/a.vat.json").includes("vat bake");
  assert.deepEqual([bakes(), bakes()], [true, false]);
  assert.equal(read(join(folder, "baked/a.d")), "baked/a.vat.json: models/a.glb\n");
  utimesSync(join(folder, "baked/a.vat.json"), 1, 1);
  assert.ok(bakes());
});

test("events in an animation's extras reach the manifest", () => {
  const folder = scratch("events");
  const animation = JSON.parse(sample("docs/baking.md", "extras"));
  writeFileSync(join(folder, "a.glb"), triangle(animation));
  vat("bake", join(folder, "a.glb"), "-o", folder);
  const [{ events }] = JSON.parse(read(join(folder, "a.vat.json"))).clips;
  assert.ok(events.length > 0);
  assert.deepEqual(events, animation.extras.events);
});

test("the profile line optimises build scripts", () => {
  const folder = scratch("profile");
  const rest = '[package]\nname = "a"\nedition = "2024"\n[lib]\npath = "lib.rs"\n[workspace]\n';
  writeFileSync(join(folder, "Cargo.toml"), sample("docs/build-scripts.md", "build-override") + rest);
  writeFileSync(join(folder, "build.rs"), "fn main() {}");
  writeFileSync(join(folder, "lib.rs"), "");
  for (const profile of ["dev", "release"]) {
    assert.match(run(folder, "cargo", "check", "-v", "--profile", profile), /build_script_build .*opt-level=3/);
  }
});
