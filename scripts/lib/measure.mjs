// What the baker's benchmarks and checks share: building, timing and printing.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
/** Real models and the peers' bakers, which are not part of this repository. */
export const SHARED = path.join(ROOT, "..", "shared");

export const SCRATCH = fs.mkdtempSync(path.join(os.tmpdir(), "vat-bench-"));
process.on("exit", () => fs.rmSync(SCRATCH, { recursive: true, force: true }));

/**
 * Runs a program and returns what it printed. Its warnings are shown only if it fails.
 * @param {string} program
 * @param {...string} args
 */
export function run(program, ...args) {
  return execFileSync(program, args, { encoding: "utf8", maxBuffer: 1 << 28, stdio: ["ignore", "pipe", "pipe"] });
}

/** Builds targets of the command's package for release, and returns what finds their paths. @param {...string} targets */
function buildRelease(...targets) {
  const flags = ["--release", ...targets, "--message-format=json"];
  const messages = run("cargo", "build", `--manifest-path=${ROOT}/Cargo.toml`, "--package=vat-cli", ...flags).trim().split("\n");
  const built = messages.map((line) => JSON.parse(line)).filter((message) => message.executable);
  /** @type {(name: string) => string} */
  const find = (name) => built.find((message) => message.target.name === name).executable;
  return find;
}

/** Builds the command and the two timers, and returns their paths. */
export function build() {
  const find = buildRelease("--no-default-features", "--bin=vat", "--bench=stages", "--bench=library");
  const keep = (/** @type {string} */ name) => {
    // A build with other features has the same path.
    fs.copyFileSync(find(name), path.join(SCRATCH, name));
    return path.join(SCRATCH, name);
  };
  return { vat: keep("vat"), stages: keep("stages"), library: keep("library") };
}

/** The path of the command with its window: the one that VAT names, or else a new build. */
export const buildViewer = () => process.env.VAT ?? buildRelease("--bin=vat")("vat");

/**
 * The models named on the command line, or else these shared ones, or else the robot.
 * @param {...string} shared
 */
export function models(...shared) {
  const named = process.argv.slice(2).filter((arg) => !arg.startsWith("--"));
  if (named.length) return named;
  return fs.existsSync(SHARED) ? shared.map((name) => path.join(SHARED, "assets", name)) : [`${ROOT}/testdata/robot.glb`];
}

/**
 * A peer's report on a model at 30 frames a second, or nothing where the peers are absent.
 * @param {"three" | "babylon"} name
 * @param {string} model
 * @param {number} runs
 * @returns {{ bake_ms: number, bytes: number } | undefined}
 */
export function peer(name, model, runs = 3) {
  const script = path.join(SHARED, "oracle", `bench-${name}.mjs`);
  if (!fs.existsSync(script)) return undefined;
  return JSON.parse(run("node", script, model, ...(name === "three" ? ["--runs", String(runs)] : [])));
}

/** Where timed commands write. It is removed before each run. */
export const OUTPUT = path.join(SCRATCH, "baked");

/**
 * The median time of a whole process in milliseconds, over half a second of runs. The last one's files stay.
 * @param {...string} command
 */
export function timeProcess(...command) {
  const [times, start] = [path.join(SCRATCH, "times.json"), performance.now()];
  run(command[0], ...command.slice(1));
  const runs = Math.min(30, Math.max(2, Math.round(500 / (performance.now() - start))));
  /** @type {(words: string[]) => string} */
  const quote = (words) => words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
  run("hyperfine", "--shell=none", `--runs=${runs}`, `--export-json=${times}`, "--prepare", quote(["rm", "-rf", OUTPUT]), quote(command));
  return JSON.parse(fs.readFileSync(times, "utf8")).results[0].median * 1000;
}

/**
 * Bakes into an empty folder. Gives the median time of the whole process, and the bake's report.
 * @param {string} vat
 * @param {...string} args
 * @returns {{ ms: number, frames: number, vertices: number, error: number, texture_bytes: number, file_bytes: number, manifest: string }}
 */
export function timeBake(vat, ...args) {
  const command = ["bake", ...args, "-o", OUTPUT];
  return { ...JSON.parse(run(vat, ...command, "--json")), ms: timeProcess(vat, ...command) };
}

/**
 * Under `scripts/bench --write`, saves a file in the manual.
 * @param {string} name
 * @param {(old: string) => string} make
 */
export function publish(name, make) {
  const file = path.join(ROOT, "docs", name);
  if (process.env.VAT_BENCH_WRITE) fs.writeFileSync(file, make(fs.existsSync(file) ? fs.readFileSync(file, "utf8") : ""));
}

/**
 * Prints a paragraph, and publishes it in place of the one under the comment `<!-- id -->` in the manual.
 * @param {string} id
 * @param {string} text
 */
export function report(id, text) {
  console.log(text);
  const paragraph = new RegExp(`(<!-- ${id} -->\\n\\n)(?:.+\\n)+`);
  for (const page of ["performance.md", "accuracy.md"]) publish(page, (old) => old.replace(paragraph, (_, mark) => `${mark}${text}\n`));
}

/**
 * Reports a Markdown table. Numbers get three digits, and one that could not be measured a dash.
 * @param {string} id
 * @param {string} title
 * @param {Record<string, string | number>[]} rows
 */
export function printTable(id, title, rows) {
  /** @type {(cell: string | number) => string} */
  const show = (cell) => {
    if (typeof cell === "string") return cell;
    return Number.isNaN(cell) ? "-" : cell.toLocaleString("en", { maximumSignificantDigits: Number.isInteger(cell) ? 21 : 3 });
  };
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const rule = columns.map((column) => (/^[a-z]/i.test(show(rows[0][column] ?? NaN)) ? "---" : "---:"));
  const lines = [columns, rule, ...rows.map((row) => columns.map((column) => show(row[column] ?? NaN)))];
  console.log(`\n${title}\n`);
  report(id, lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n"));
}

/** @param {string} model */
export const nameOf = (model) => path.parse(model).name;
