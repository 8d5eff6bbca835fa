// The manual's samples for three.js and Godot, in those engines.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROBOT, vat } from "../engine-tests/fixtures.mjs";
import { openBrowser } from "../lib/browser.mjs";
import { sample, scratch } from "./pages.mjs";

test("the three.js sample waves at its place, by the renderer's clock", async (context) => {
  const folder = scratch("three");
  vat("bake", ROBOT, "--target", "three", "-o", join(folder, "crowd"));
  const game = `
    import * as THREE from "three";
    const [renderer, scene, camera] = [new THREE.WebGLRenderer(), new THREE.Scene(), new THREE.PerspectiveCamera()];
    camera.position.set(2, 1, 3);
    ${sample("docs/engines.md", "loadCrowd")}
    // A software GPU would take seconds over all of them.
    crowd.drawn = 1;
    export async function watch() {
      const atFirst = crowd.hasFinished(0);
      for (let frame = 0; frame < 2000 && !crowd.hasFinished(0); frame++) await new Promise(requestAnimationFrame);
      const [x] = crowd.parts[0].instanceMatrix.array.slice(12);
      return { finished: [atFirst, crowd.hasFinished(0)], x, triangles: renderer.info.render.triangles };
    }`;
  writeFileSync(join(folder, "game.js"), game);
  const browser = await openBrowser(folder);
  context.after(browser.close);
  const { triangles } = JSON.parse(vat("inspect", join(folder, "crowd/robot.vat.json"), "--json"));
  assert.deepEqual(await browser.call("game.js", "watch"), { finished: [false, true], x: 2, triangles });
});

test("the Godot sample places, tints and plays its crowd", () => {
  const folder = scratch("godot");
  vat("bake", ROBOT, "--target", "godot", "-o", join(folder, "crowds"));
  const files = {
    "project.godot": 'config_version=5\n[rendering]\nrenderer/rendering_method="gl_compatibility"\n',
    "game.gd": `extends Node3D\n${sample("docs/engines.md", "@onready")}`,
    "watch.gd": `extends SceneTree
func _initialize() -> void:
	var game := preload("game.gd").new()
	var crowd = preload("crowds/robot.vat.tscn").instantiate()
	game.add_child(crowd)
	root.add_child(game)
	await process_frame
	var at_first: bool = crowd.has_finished(0)
	crowd.time += 10
	var mesh: MultiMesh = crowd.multimesh
	prints("saw", mesh.instance_count, mesh.get_instance_transform(0).origin, mesh.get_instance_color(0), at_first, crowd.has_finished(0))
	quit()
`,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const env = { ...process.env, XDG_CONFIG_HOME: join(folder, ".home"), XDG_DATA_HOME: join(folder, ".home") };
  const godot = (/** @type {string[]} */ ...args) => {
    const command = ["-a", "godot", "--path", folder, "--audio-driver", "Dummy", ...args];
    const { status, stdout, stderr } = spawnSync("xvfb-run", command, { encoding: "utf8", timeout: 200_000, env });
    assert.ok(status === 0 && !(stdout + stderr).includes("ERROR"), stdout + stderr);
    return stdout;
  };
  godot("--headless", "--import");
  assert.match(godot("-s", "watch.gd"), /saw 1000 \(2.0, 0.0, 0.0\) \(1.0, 0.0, 0.0, 1.0\) false true/);
});
