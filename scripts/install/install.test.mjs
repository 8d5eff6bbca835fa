// What a newcomer does, outside the checkout: install the command, bake, export, and write a game from the guides.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { appendFileSync, cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { projectFiles, read, sample, scratch, TARGET } from "../manual/pages.mjs";

const CRATES = ["vat-core", "vat-runtime", "vat-cli"];
const SOLDIER = resolve("../shared/assets/Soldier.glb");
const [MODEL, STEM, CLIP] = existsSync(SOLDIER) ? [SOLDIER, "Soldier", "Run"] : [resolve("testdata/robot.glb"), "robot", "run"];
const VERSION = read("Cargo.toml").match(/^version = "(.*)"/m)?.[1];

const outside = mkdtempSync(join(tmpdir(), "vat-install-"));
after(() => rmSync(outside, { recursive: true }));
const pictures = scratch("installed");
const repository = join(outside, "repository");
const VAT_REPOSITORY = pathToFileURL(repository).href;

/** A shell in a folder, whose `vat` is the one installed in `home`. @param {string} home @param {string} cwd */
const shell = (home, cwd) => (/** @type {string} */ script) => {
  const env = {
    ...process.env,
    PATH: join(home, "bin") + delimiter + process.env.PATH,
    CARGO_INSTALL_ROOT: home,
    // With the checkout's folder and its setting, most other crates are compiled already.
    CARGO_TARGET_DIR: TARGET,
    CARGO_PROFILE_DEV_DEBUG: "false",
    CARGO_INCREMENTAL: "0",
    VAT_REPOSITORY,
    MODEL,
  };
  const { status, stdout, stderr } = spawnSync("bash", ["-euo", "pipefail", "-c", script], { cwd, env, encoding: "utf8" });
  assert.equal(status, 0, `${script}\n${stderr}`);
  return stdout;
};

// The files as they are now, committed or not.
for (const file of projectFiles()) cpSync(file, join(repository, file));
shell(outside, repository)("git init -q && git add -A && git -c user.name=test -c user.email=test commit -qm copy --no-gpg-sign");

/** An empty picture compresses to far less. @param {string} file @param {string} name */
function keepPicture(file, name) {
  cpSync(file, join(pictures, `${name}.png`));
  const bytes = readFileSync(file);
  assert.ok(bytes.length > 30_000, `${name} has ${bytes.length} bytes; see ${pictures}`);
  return bytes;
}

/** @param {string} home @param {string} origin */
function useCommand(home, origin) {
  const run = shell(home, home);
  assert.equal(run("command -v vat").trim(), join(home, "bin/vat"));
  // One clip, since this build is not optimised.
  const bake = `vat bake "$MODEL" --clip ${CLIP}`;
  run(`${bake} --lods 0 && vat verify baked/${STEM}.vat.json "$MODEL" --max-error 1%`);
  run(`vat preview baked/${STEM}.vat.json --count 6 --size 480x270`);
  keepPicture(join(home, "crowd.png"), `${origin} preview`);

  run(`${bake} --target three -o three && ${bake} --target godot -o godot && ${bake} --target openvat --player unity -o openvat`);
  assert.equal(read(join(home, "three/vat-three/crowd.js")), read("vat-cli/engines/three/crowd.js"));
  assert.equal(read(join(home, "godot/vat_player/crowd.gd")), read("vat-cli/engines/godot/crowd.gd"));
  const { animations } = JSON.parse(read(join(home, `openvat/${STEM}_vat/${STEM}-remap_info.json`)));
  assert.deepEqual(Object.keys(animations), [CLIP]);
}

/** Follows the runtime's guide. @param {string} home @param {string} origin @param {(manifest: string) => string} adapt */
function writeGame(home, origin, adapt) {
  const game = join(home, "my_game");
  mkdirSync(join(game, "src"), { recursive: true });
  cpSync("testdata/robot.glb", join(home, "vat/testdata/robot.glb"));
  // The versions of other crates that are compiled already.
  cpSync("Cargo.lock", join(game, "Cargo.lock"));
  writeFileSync(join(game, "Cargo.toml"), adapt(sample("docs/runtime.md", "[package]")));
  writeFileSync(join(game, "src/main.rs"), sample("docs/runtime.md", "fn main"));
  shell(home, game)(sample("docs/runtime.md", "vat bake ../vat/"));
  return keepPicture(join(game, "crowd.png"), `${origin} game`);
}

/** Goes on with the guide to build scripts. @param {string} home */
function addBuildScript(home) {
  const game = join(home, "my_game");
  for (const made of ["baked", "crowd.png"]) rmSync(join(game, made), { recursive: true });
  cpSync("testdata/robot.glb", join(game, "assets/robot.glb"));
  appendFileSync(join(game, "Cargo.toml"), sample("docs/build-scripts.md", "[build-dependencies]"));
  const options = sample("docs/build-scripts.md", "Embed::new");
  writeFileSync(join(game, "build.rs"), sample("docs/build-scripts.md", "build::embed").replace(/}\n$/, `${options}}\n`));
  const guard = `
    mod guard { include!(concat!(env!("OUT_DIR"), "/guard.rs")); }
    let guard = Bake::from_bytes(guard::MANIFEST, guard::FILES)?;
    println!("{:?} {} {}", guard.animation().encoding, guard::clips::WAVE, guard::sockets::HAND_R);\n`;
  const main = read(join(game, "src/main.rs"));
  writeFileSync(join(game, "src/main.rs"), main.replace(/let model = .*\n *let walk = .*\n/, sample("docs/build-scripts.md", "mod robot") + guard));
  assert.equal(shell(home, game)("cargo run"), "Bones 2 0\n");
  return keepPicture(join(game, "crowd.png"), "build script");
}

test("from the packages", async (context) => {
  const home = join(outside, "packages");
  await context.test("each has its licences and its README", () => {
    // Installing them below is the verification.
    shell(home, repository)(`cargo package --locked --no-verify --target-dir '${home}' -p ${CRATES.join(" -p ")}`);
    for (const name of CRATES) {
      mkdirSync(join(home, "vat", name), { recursive: true });
      shell(home, home)(`tar xf package/${name}-${VERSION}.crate --strip-components=1 -C vat/${name}`);
      for (const file of ["LICENSE-MIT", "LICENSE-APACHE"]) assert.equal(read(join(home, "vat", name, file)), read(file));
      assert.match(read(join(home, "vat", name, "README.md")), new RegExp(`^# ${name}\n`));
    }
  });
  await context.test("the command installs", () => {
    // A package asks the registry for its siblings, and must get these.
    const patches = ["vat-core", "vat-runtime"].map((name) => `${name}.path = "vat/${name}"\n`);
    mkdirSync(join(home, ".cargo"));
    writeFileSync(join(home, ".cargo/config.toml"), `[patch.crates-io]\n${patches.join("")}`);
    shell(home, join(home, "vat/vat-cli"))("cargo update --workspace");
    shell(home, join(home, "vat"))(`cargo install --locked --path vat-cli` + " --debug");
  });
  await context.test("it bakes, previews and exports", () => useCommand(home, "packages"));
  await context.test("the guides' game draws the same from files and from a build script", () => {
    assert.ok(writeGame(home, "packages", (manifest) => manifest).equals(addBuildScript(home)), `see ${pictures}`);
  });
});

test("from git", async (context) => {
  const home = join(outside, "git");
  mkdirSync(home);
  await context.test("the command installs", () => {
    const quickly = " --debug --config profile.dev.package.vat-core.opt-level=0";
    shell(home, home)(`cargo install --locked --git "$VAT_REPOSITORY" vat-cli` + quickly);
  });
  await context.test("it bakes, previews and exports", () => useCommand(home, "git"));
  await context.test("the guide's game draws", () => {
    writeGame(home, "git", (manifest) => manifest.replace(/path = ".*?"/, `git = "${VAT_REPOSITORY}"`));
  });
});
