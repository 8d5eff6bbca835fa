// The baker beside a three.js baker at 30 frames a second: speed, size and memory.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { SCRATCH, build, models, nameOf, peer, printTable, publish, report, run, timeBake } from "../lib/measure.mjs";
import { bars } from "../lib/plot.mjs";

const { vat, stages } = build();
const cores = os.availableParallelism();
const avx512 = fs.existsSync("/proc/cpuinfo") && fs.readFileSync("/proc/cpuinfo", "utf8").includes("avx512_vbmi2");
const rust = run("rustc", "--version").split(" ")[1];
report("machine", `Measured on ${cores} cores of an ${os.cpus()[0].model}${avx512 ? " with" : " without"} AVX-512, under ${os.type()}, with Rust ${rust}.`);

/** @type {Record<string, string | number>[][]} */
const [speeds, sizes, threads] = [[], [], []];
const skinned = ["Soldier.glb", "Knight.glb", "BrainStem/BrainStem.gltf"];
for (const model of models(...skinned, "RobotExpressive.glb", "Plane.glb", "MorphStressTest.gltf", "Horse.glb")) {
  const three = peer("three", model)?.bake_ms ?? NaN;
  const plain = [model, "--fps", "30", "--lods", "0"];
  const [bake, withLevels] = [timeBake(vat, ...plain), timeBake(vat, model, "--fps", "30")];
  /** @type {(...flags: string[]) => number} */
  const kernel = (...flags) => JSON.parse(run(stages, model, ...flags)).kernel;
  const best = kernel();
  speeds.push({
    Model: nameOf(model),
    "three.js, ms": three,
    "Kernel, ms": best,
    "Kernel, times faster": three / best,
    ...(avx512 && { "With AVX2": three / kernel("avx2") }),
    "Process, ms": bake.ms,
    "Process, times faster": three / bake.ms,
    "With levels, ms": withLevels.ms,
    "With levels, times faster": three / withLevels.ms,
  });

  const memory = path.join(SCRATCH, "memory");
  run("time", "-f", "%M", "-o", memory, vat, "bake", model, "--fps", "30", "-o", SCRATCH);
  const vertexFrames = bake.vertices * bake.frames;
  sizes.push({
    Model: nameOf(model),
    Vertices: bake.vertices,
    Frames: bake.frames,
    "GPU bytes a vertex a frame": bake.texture_bytes / vertexFrames,
    "All files, MB": withLevels.file_bytes / 1e6,
    "All files, % of 8 bytes": (100 * withLevels.file_bytes) / (8 * vertexFrames),
    "Peak memory, MB": (Number(fs.readFileSync(memory, "utf8")) * 1024) / 1e6,
  });

  const counts = [1, 2, 4, 8, 16, 32].filter((count) => count <= cores);
  const times = counts.map((count) => [count, timeBake(vat, ...plain, "--threads", String(count)).ms]);
  threads.push({ Model: nameOf(model), ...Object.fromEntries(times.map(([count, ms]) => [`${count}, ms`, ms])) });
}
printTable("speed", "Speed: the kernel on one thread, and the whole process on every core", speeds);
printTable("size", "Size and memory", sizes);
printTable("threads", "The whole process by number of threads", threads);

const series = [
  { name: "Kernel, one thread", color: "#999", column: "Kernel, times faster" },
  { name: "Process, --lods 0", color: "#1769c2", column: "Process, times faster" },
  { name: "Process, with levels", color: "#d9600b", column: "With levels, times faster" },
];
const groups = speeds.map((row) => ({ name: String(row.Model), values: series.map(({ column }) => Number(row[column])) }));
publish("performance.svg", () => bars("Times faster than a three.js baker, at 30 frames a second", series, groups));
