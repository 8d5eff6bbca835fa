// Every line of the manual's shell blocks and of the examples in `--help`, run as it is written.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, cpSync, existsSync, mkdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { ROBOT, vat } from "../engine-tests/fixtures.mjs";
import { openDesktop } from "../viewer/desktop.mjs";
import { BLOCKS, commandsIn, PAGES, read, scratch, TARGET } from "./pages.mjs";

const BUILT = join(TARGET, "debug");

/**
 * Commands that are a test, a benchmark or an install, each with the files that must run or define it.
 * @type {[RegExp, (found: string[]) => [file: string, text: string][]][]}
 */
const ELSEWHERE = [
  [/^scripts\/test$/, () => [[".ci/run", "\nscripts/test\n"]]],
  [/^scripts\/test ([\w ]+)$/, ([, steps]) => steps.split(" ").map((step) => ["scripts/test", `step_${step}()`])],
  [/^scripts\/fuzz \d+$/, () => [["scripts/test", "scripts/fuzz "]]],
  [/^scripts\/build-web( --release)?$/, () => [["scripts/test", "scripts/build-web"]]],
  [/^(?:\w+=\S+ )*scripts\/bench (\w+)/, ([, suite]) => [[`scripts/benchmarks/${suite}.mjs`, "import"]]],
  [/^VAT_MODEL=.* cargo test -p vat-runtime (\w+) /, ([, name]) => [["vat-runtime/tests/runtime/sockets.rs", name]]],
  [/^cargo install --locked --path vat-cli --no-default-features$/, () => [[".ci/run", "--release --locked --no-default-features"]]],
  [/^cargo install .*/, ([line]) => [["scripts/install/install.test.mjs", `\`${line}\``]]],
  [/^(cargo run|vat bake \.\.\/vat\/.*)$/, () => [["scripts/install/install.test.mjs", '"vat bake ../vat/"']]],
];

const desktop = await openDesktop(640, 400);
after(desktop.end);

/** What the pages take for granted: the robot under several names, and its bake. */
const given = scratch("given");
mkdirSync(join(given, "testdata"));
for (const name of ["robot", "hero", "walk", "run", "testdata/robot"]) copyFileSync(ROBOT, join(given, `${name}.glb`));
vat("bake", ROBOT, "-o", join(given, "baked"));

/** @typedef {{ cwd: string, env: NodeJS.ProcessEnv }} Place */

/**
 * Runs a command that goes on until it is stopped, and stops it once its first output has been checked.
 * @param {string} line @param {Place} place @param {(output: string) => unknown} check
 */
async function whileRunning(line, place, check) {
  const child = spawn("bash", ["-c", `exec ${line}`], { ...place, timeout: 180_000 });
  let stderr = "";
  child.stderr.on("data", (text) => (stderr += text));
  const ended = once(child, "close").then(() => []);
  try {
    const [output] = await Promise.race([once(child.stdout, "data"), ended]);
    assert.ok(output, stderr);
    await check(String(output));
  } finally {
    child.kill();
    await ended;
  }
}

/** @param {string} line @param {Place} place */
async function run(line, place) {
  for (const [pattern, places] of ELSEWHERE) {
    const found = line.match(pattern);
    if (found) return places(found).forEach(([file, text]) => assert.ok(read(file).includes(text), `${file} lacks ${text}`));
  }
  if (line.startsWith("vat view ")) {
    return whileRunning(`${line} --json --size 640x400`, place, (frame) => assert.match(frame, /"error":null/));
  }
  if (line.startsWith("python3 -m http.server ")) {
    return whileRunning(`${line} --bind 127.0.0.1 0`, place, async (greeting) => {
      const page = await fetch(`http://127.0.0.1:${greeting.match(/port (\d+)/)?.[1]}/`);
      assert.match(await page.text(), /robot\.vat\.json/);
    });
  }
  // The workspace's build of the same program, since Cargo would compile wgpu again for one package's features.
  const built = line
    .replace(/^cargo run -p vat-runtime --example (\w+) --/, `'${BUILT}/examples/$1'`)
    .replace(/^cargo run -p (vat-example-[\w-]+)$/, `'${BUILT}/$1'`);
  const { status, stderr } = spawnSync("bash", ["-euo", "pipefail", "-c", built], { ...place, encoding: "utf8" });
  assert.equal(status, 0, stderr);
  const output = line.match(/ (?:-o|>) (\S+)/)?.[1];
  assert.ok(!output || existsSync(join(place.cwd, output)), `it wrote no ${output}`);
}

/** Drawing is slow and leaves nothing that a later command needs, so each such line runs once. */
const drawn = new Set();

/** @param {string} name @param {string[]} lines */
function testLines(name, lines) {
  test(name, async (context) => {
    assert.notEqual(lines.length, 0, "there are no examples");
    const cwd = scratch(name.replace(/\W+/g, "-"));
    cpSync(given, cwd, { recursive: true });
    const env = { ...desktop.env, HOME: cwd, PATH: BUILT + delimiter + process.env.PATH, PYTHONUNBUFFERED: "1" };
    for (const line of lines.filter((line) => !drawn.has(line))) {
      if (/^vat (view|preview) /.test(line)) drawn.add(line);
      await context.test(line, () => run(line, { cwd, env }));
    }
  });
}

for (const page of PAGES) {
  const blocks = BLOCKS.filter((block) => block.page === page && block.language === "sh");
  if (blocks.length > 0) testLines(page, blocks.flatMap(({ code }) => commandsIn(code)));
}

/** @type {string[]} */
const names = vat("--help").split("Commands:")[1].split("\n\n")[0].match(/(?<=^ {2})(?!help)\w+/gm) ?? [];
assert.ok(names.includes("view"));
for (const command of [[], ...names.map((name) => [name])]) {
  const examples = vat(...command, "--help").split("\nExamples:\n")[1] ?? "";
  testLines(["vat", ...command, "--help"].join(" "), commandsIn(examples.replace(/^ +/gm, "")));
}
