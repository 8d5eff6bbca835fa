// `--target three` in a real browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { openBrowser } from "../lib/browser.mjs";
import { checkAnswers, difference, ODD_NAME, percent, prepare, ROBOT, vat } from "./fixtures.mjs";

const PAGES = "scripts/engine-tests/browser";
/** The share of pixels that may differ: the edges of shapes that are a thousandth of the model apart. */
const ALIKE = 0.002;

const { folder, lopsided, odd, table, clips } = prepare("three", ODD_NAME);
vat("bake", odd, lopsided, ROBOT, "--target", "three", "-o", join(folder, "three"));
vat("bake", lopsided, "--target", "three", "--max-texture-size", "50", "-o", join(folder, "paged"));
vat("bake", lopsided, "-o", join(folder, "native"));
const browser = await openBrowser(folder);
after(browser.close);

for (const [renderer, bakes] of [
  ["webgl", "three"],
  ["webgl", "paged"],
  ["webgpu", "three"],
  ["fallback", "three"],
]) {
  test(`the ${renderer} decoder follows the Rust rule (${bakes})`, async (context) => {
    const answers = await browser.call(`${PAGES}/probe.js`, "answer", renderer, `/${bakes}/lopsided.vat.json`, table);
    context.diagnostic(checkAnswers(table, answers));
  });
}

const SCENES = [
  {
    name: "lopsided",
    source: "/lopsided.glb",
    shots: [
      ["x", 0.43],
      ["y", 0.52],
      ["z", 0.9],
      ["jump", 0.45],
    ],
  },
  {
    name: "robot",
    source: "/testdata/robot.glb",
    shots: [
      ["run", 0.21],
      ["dance", 1.37],
    ],
  },
];
for (const { name, source, shots } of SCENES) {
  test(`the ${name} model looks as three.js animates it, shadows included, in both renderers`, async (context) => {
    /** @type {Record<string, Buffer>} */
    const pixels = {};
    for (const renderer of ["webgl", "webgpu"]) {
      const taken = await browser.call(
        `${PAGES}/pictures.js`,
        "take",
        renderer,
        `/three/${name}.vat.json`,
        source,
        shots,
      );
      assert.equal(taken.draws, taken.materials);
      for (const [label, { png, rgba }] of Object.entries(taken.pictures)) {
        writeFileSync(join(folder, `${name} ${renderer} ${label}.png`), Buffer.from(png, "base64"));
        pixels[`${renderer} ${label}`] = Buffer.from(rgba, "base64");
      }
    }
    const compare = (/** @type {string} */ a, /** @type {string} */ b, /** @type {boolean} */ alike) => {
      const share = difference(pixels[a], pixels[b]);
      context.diagnostic(`${a} against ${b}: ${percent(share)}`);
      assert.ok(alike ? share < ALIKE : share > 2 * ALIKE, `${a} against ${b}: ${percent(share)}; see ${folder}`);
    };
    for (const renderer of ["webgl", "webgpu"]) {
      for (const [shot] of [...shots, ["restyled"]]) compare(`${renderer} ${shot}`, `${renderer} ${shot} source`, true);
      for (const fault of ["a frame late", "no sun shadow", "no lamp shadow", "not receiving"]) {
        compare(`${renderer} ${fault}`, `${renderer} ${shots[0][0]} source`, false);
      }
    }
    for (const [clip] of shots) compare(`webgl ${clip}`, `webgpu ${clip}`, true);
  });
}

test("the page shows the crowd with no CDN, and odd names stay text", async () => {
  for (const renderer of ["WebGL", "WebGPU"]) {
    const { page, problems } = await browser.open(`/three/index.html?count=9&renderer=${renderer}`);
    await page.locator("output", { hasNotText: "Loading" }).waitFor();
    assert.equal(await page.textContent("output"), "Drawing 9 in 2 calls");
    const values = (/** @type {string} */ selector) =>
      page.locator(`${selector} option`).evaluateAll((all) => all.map((option) => option.textContent));
    assert.deepEqual(
      await values("[name=bake]"),
      [ODD_NAME, "lopsided", "robot"].map((stem) => `${stem}.vat.json`),
    );
    assert.deepEqual((await values("#clip")).slice(1), clips);
    await page.selectOption("#clip", clips[4]);
    const png = await page.screenshot({ path: join(folder, `page ${renderer}.png`) });
    await page.close();
    assert.deepEqual(problems, []);
    assert.ok((await browser.call(`${PAGES}/pictures.js`, "orangeShare", png.toString("base64"))) > 0.005);
  }
});

test("bounds hold every frame, and mistakes are refused with their reason", async () => {
  const found = await browser.call(`${PAGES}/misuse.js`, "attempt");
  const { bounds } = JSON.parse(readFileSync(join(folder, "three/lopsided.vat.json"), "utf8"));
  assert.deepEqual(
    found.box,
    [bounds.min, bounds.max].map(([x, y, z]) => [x + 100, y, z]),
  );
  assert.ok(found.spheres.every((/** @type {number} */ x) => Math.abs(x - 100) < 1));
  const reasons = [
    /--target three/,
    /no clip "fly" among \["x"/,
    /no instance 1 /,
    /speed must be/,
    /no mode/,
    /one crowd/,
  ];
  reasons.forEach((reason, index) => assert.match(found.errors[index], reason));
});

test("npm packs the player, and TypeScript knows its types", () => {
  const project = join(folder, "project");
  const installed = join(project, "node_modules/vat-three");
  const run = (/** @type {string} */ command, /** @type {string[]} */ args) =>
    execFileSync(command, args, { cwd: project, encoding: "utf8", stdio: "pipe" }).trim();
  mkdirSync(installed, { recursive: true });
  run("tar", [
    "xf",
    run("npm", ["pack", "--offline", join(folder, "three/vat-three")]),
    "--strip-components=1",
    "-C",
    installed,
  ]);
  writeFileSync(
    join(project, "game.mts"),
    `
    import { loadCrowd } from "vat-three";
    export { vatPose } from "vat-three/tsl";
    const crowd = await loadCrowd("robot.vat.json", { renderer: {}, count: 9 });
    crowd.play(0, "run", { mode: "ping-pong" });
    // @ts-expect-error
    crowd.play(0, "run", { mode: "bounce" });`,
  );
  const tsc = resolve("node_modules/.bin/tsc");
  run(tsc, [
    "--strict",
    "--skipLibCheck",
    "--module",
    "nodenext",
    "--target",
    "es2023",
    "--types",
    "three",
    "game.mts",
  ]);
  run("node", ["--input-type=module", "-e", `await import("vat-three"); await import("vat-three/tsl");`]);

  run(tsc, ["-p", resolve("vat-cli/engines/three"), "--outDir", "fresh"]);
  for (const file of readdirSync(join(installed, "types"))) {
    const [shipped, fresh] = [join(installed, "types", file), join(project, "fresh", file)].map((path) =>
      readFileSync(path, "utf8"),
    );
    assert.equal(shipped, fresh, `${file} is out of date; run: npm run types`);
  }
});
