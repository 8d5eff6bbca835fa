// Works the real window of `vat view`, as cargo built it, on a virtual display.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { encodePng } from "../lib/png.mjs";
import { tube } from "../lib/synthetic.mjs";
import { openDesktop } from "./desktop.mjs";

/** @typedef {import("./x11.mjs").Picture} Picture */

const target = process.env.CARGO_TARGET_DIR ?? "target";
const [vat, robot] = [resolve(target, "debug/vat"), resolve("testdata/robot.glb")];
const folder = mkdtempSync(join(tmpdir(), "vat-view-"));
const desktop = await openDesktop(860, 420);
after(() => {
  desktop.end();
  rmSync(folder, { recursive: true });
});

// Places in a window of that size. Areas are left, top, right and bottom.
const [TOP_OF_STAGE, STAGE, TEXTURE] = [
  [280, 0, 680, 110],
  [280, 120, 680, 390],
  [700, 50, 850, 410],
];
const AT = /** @type {const} */ ({
  robot: [481, 215],
  wave: [40, 264],
  midway: [500, 409],
  mostCharacters: [187, 35],
  bounds: [16, 117],
  sockets: [85, 117],
});

/** @param {number[]} area @param {(x: number, y: number) => boolean} counts */
function count([left, top, right, bottom], counts) {
  let found = 0;
  for (let y = top; y < bottom; y++) for (let x = left; x < right; x++) found += Number(counts(x, y));
  return found;
}
/** @param {Picture} picture @param {number[]} area @param {number[]} color */
const pixelsOf = (picture, area, color) =>
  count(area, (x, y) => picture.pixel(x, y).every((value, channel) => Math.abs(value - color[channel]) < 6));
/** @param {Picture} a @param {Picture} b */
const changed = (a, b) => count(STAGE, (x, y) => Math.abs(a.pixel(x, y)[1] - b.pixel(x, y)[1]) > 20);
/** @param {Picture} picture @param {(red: number, green: number, blue: number) => boolean} counts */
const onStage = (picture, counts) => count(STAGE, (x, y) => counts(.../** @type {[0, 0, 0]} */ (picture.pixel(x, y))));
/** The floor, its shadows and the sky are all lighter than the robot's joints. @param {Picture} picture */
const hasRobot = (picture) => {
  const dark = onStage(picture, (_, __, blue) => blue < 90);
  return dark > 200 && dark < 20_000;
};
/** Left beside the build, to look at. @param {string} name @param {Picture} picture */
const keep = (name, picture) => writeFileSync(join(target, `viewer-${name}.png`), encodePng(picture, 1));
const [SELECTED, FAILED] = [
  [255, 225, 0],
  [150, 25, 25],
];

test("a character is clicked and redirected, and outlives a broken save", async () => {
  const model = join(folder, "robot.glb");
  copyFileSync(robot, model);
  const viewer = await desktop.view(vat, model, "--count", "1", "--lods", "0");
  const idle = await viewer.picture("the robot", hasRobot);
  assert.equal(pixelsOf(idle, TEXTURE, SELECTED), 0);

  viewer.click(...AT.robot);
  await viewer.frame("a selection", (frame) => frame.selected === 0);
  await viewer.picture("its cursor in the texture", (picture) => pixelsOf(picture, TEXTURE, SELECTED) > 100);
  viewer.click(...AT.wave);
  await viewer.frame("the new clip alone", ({ playing }) => playing.length === 1 && playing[0].clip === "wave");
  assert.ok(viewer.frames.some(({ playing }) => playing.map(({ clip }) => clip).join() === "wave,idle"), "no crossfade");

  viewer.xdotool("key", "Right");
  const stepped = await viewer.frame("a pause", (frame) => frame.paused);
  viewer.xdotool("key", "Right");
  const next = await viewer.frame("a step", (frame) => frame.playing[0].time !== stepped.playing[0].time);
  viewer.xdotool("key", "Left");
  await viewer.frame("a step back", (frame) => frame !== next && Math.abs(frame.playing[0].time - stepped.playing[0].time) < 1e-4);
  await viewer.hold(AT.midway, () => viewer.frame("the middle", ({ playing }) => Math.abs(playing[0].time - 0.9) < 0.3));
  const waving = await viewer.picture("another pose", (picture) => changed(picture, idle) > 1000);
  keep("selected", waving);

  writeFileSync(model, readFileSync(robot).subarray(0, 5000));
  const broken = await viewer.frame("the error", (frame) => frame.error);
  const warned = await viewer.picture("the error", (picture) => pixelsOf(picture, TOP_OF_STAGE, FAILED) > 3000);
  keep("broken", warned);
  assert.match(broken.error ?? "", /robot\.glb/);
  assert.equal(broken.loads, 1);
  assert.ok(hasRobot(warned), "the last good crowd has gone");

  copyFileSync(robot, model);
  const mended = await viewer.frame("the new bake", (frame) => frame.loads === 2);
  assert.deepEqual([mended.error, mended.selected, mended.playing[0].clip], [null, 0, "wave"]);
  await viewer.picture("no error", (picture) => pixelsOf(picture, TOP_OF_STAGE, FAILED) === 0 && hasRobot(picture));

  assert.equal(await viewer.close(), 0);
  assert.match(viewer.stderr(), /^error: .*robot\.glb/m);
});

test("the views for checking show a coarse bake's error, and a dropped bake opens", async () => {
  const viewer = await desktop.view(vat, robot, "--count", "1", "--clip", "wave", "--fps", "4", "--socket", "Hand.R");
  const plain = await viewer.picture("the robot", hasRobot);
  /** @param {string} name @param {number} more @param {Parameters<typeof onStage>[1]} counts */
  async function see(name, more, counts) {
    keep(name, await viewer.picture(name, (picture) => onStage(picture, counts) > onStage(plain, counts) + more));
  }
  viewer.xdotool("key", "space");
  viewer.click(...AT.bounds);
  await see("bounds", 200, (red, green, blue) => blue > red + 60 && green < 130);
  viewer.click(...AT.sockets);
  await see("sockets", 5, (red, green, blue) => red + blue < 40 && green > 230);
  // A control that has the focus leaves the letters alone.
  viewer.xdotool("key", "Tab");
  const tabbed = viewer.frames.length;
  await viewer.frame("the focus move", () => viewer.frames.length > tabbed + 2);
  viewer.xdotool("key", "v");
  await see("normals", 2000, (red, green, blue) => blue > 220 && red + green < 330);
  viewer.xdotool("key", "v");
  await viewer.picture("the full mesh's grey", (picture) => onStage(picture, (r, g, b) => r === g && g === b) > 2000);
  viewer.xdotool("key", "v");
  await see("error", 200, (red, green, blue) => red > 140 && green + blue < 100);

  execFileSync(vat, ["bake", robot, "--clip", "run", "--lods", "0", "-o", folder], { stdio: "ignore" });
  const bake = join(folder, "robot.vat.json");
  await viewer.drop(bake);
  assert.equal((await viewer.frame("the dropped bake", (frame) => frame.file === bake)).playing[0].clip, "run");
  assert.equal(await viewer.close(), 0);
});

test("100,000 characters take no more draws than 340", async () => {
  // So many robots would keep a software adapter busy for too long.
  const model = join(folder, "tube.glb");
  writeFileSync(model, tube({ vertices: 100, frames: 10, clips: 2, joints: 0, targets: 1 }));
  const viewer = await desktop.view(vat, model);
  /** @param {number} count */
  const counted = (count) =>
    viewer.frame(`${count} characters counted`, ({ figures: { levels, culled } }) => levels?.reduce((a, b) => a + b, culled ?? 0) === count);
  const few = await counted(340);
  const many = await viewer.hold(AT.mostCharacters, () => counted(100_000));
  assert.ok(few.figures.draws > 2);
  assert.equal(many.figures.draws, few.figures.draws);
  assert.equal(await viewer.close(), 0);
});

test("with no display, no adapter or no model, one message says what to do", () => {
  /** @type {[string, NodeJS.ProcessEnv, RegExp][]} */
  const cases = [
    [robot, { DISPLAY: undefined }, /no display.*vat preview/],
    // No native build has this backend.
    [robot, { WGPU_BACKEND: "webgpu" }, /mesa-vulkan-drivers/],
    [join(folder, "missing.glb"), {}, /missing\.glb/],
  ];
  for (const [file, changes, hint] of cases) {
    const { status, stderr } = spawnSync(vat, ["view", file], { env: { ...desktop.env, ...changes }, encoding: "utf8" });
    assert.equal(status, 1, stderr);
    assert.equal(stderr.match(/^error: /gm)?.length, 1, stderr);
    assert.match(stderr, hint);
  }
});
