// Writes the model that the frozen bakes were made from: node scripts/frozen/stalk.mjs FILE
// It is simple enough for vat-core/tests/baker/frozen.rs to work its poses out by hand.
import { writeFileSync } from "node:fs";
import { GlbWriter } from "../lib/glb.mjs";

const [AROUND, RINGS] = [8, 7];
const vertices = Array.from({ length: AROUND * RINGS }, (_, index) => {
  const angle = (2 * Math.PI * index) / AROUND;
  return { x: Math.cos(angle), y: Math.floor(index / AROUND) / (RINGS - 1), z: Math.sin(angle) };
});
const indices = vertices.slice(AROUND).flatMap((_, at) => {
  const next = at - (at % AROUND) + ((at + 1) % AROUND);
  return [at, at + AROUND, next, next, at + AROUND, next + AROUND];
});

const glb = new GlbWriter("vat tests");
const mesh = glb.addMesh({
  primitives: [{
    positions: vertices.flatMap(({ x, y, z }) => [x / 10, y, z / 10]),
    normals: vertices.flatMap(({ x, z }) => [x, 0, z]),
    joints: vertices.flatMap(({ y }) => [0, Math.sign(y), 0, 0]),
    weights: vertices.flatMap(({ y }) => [1 - y, y, 0, 0]),
    targets: [{ positions: vertices.flatMap(({ x }) => [x / 10, 0, 0]), normals: vertices.flatMap(() => [0, 0.5, 0]) }],
    indices,
  }],
});
const foot = glb.addNode({ name: "foot" });
const knee = glb.addNode({ name: "knee", parent: foot, translation: [0, 0.5, 0] });
glb.addNode({ name: "bud", parent: knee, translation: [0, 0.5, 0] });
const inverseBindMatrices = [0, -0.5].flatMap((y) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, y, 0, 1]);
const stalk = glb.addNode({ name: "stalk", mesh, skin: glb.addSkin({ joints: [foot, knee], inverseBindMatrices }) });

const [times, half] = [[0, 1], Math.SQRT1_2];
glb.addAnimation({
  name: "bend",
  channels: [{ node: knee, path: "rotation", times, values: [0, 0, 0, 1, 0, 0, half, half] }],
  extras: { events: [{ name: "creak", time: 0.5 }] },
});
glb.addAnimation({ name: "swell", channels: [{ node: stalk, path: "weights", times, values: [0, 1] }] });
const slips = [0, 0.25, 0.25].flatMap((x) => [x, 0.5, 0]);
glb.addAnimation({
  name: "slip",
  channels: [{ node: knee, path: "translation", times: [0, 0.3137, 1], values: slips, interpolation: "STEP" }],
});
glb.addAnimation({
  name: "walk",
  channels: [
    { node: foot, path: "translation", times, values: [0, 0, 0, 0.5, 0, 2] },
    { node: foot, path: "rotation", times, values: [0, 0, 0, 1, 0, half, 0, half] },
  ],
});
writeFileSync(process.argv[2], glb.toBytes());
