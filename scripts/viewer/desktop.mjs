// Runs `vat view` on a display of its own, and works it as a user does.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { tmpdir } from "node:os";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { connectTo } from "./x11.mjs";

/**
 * @typedef {{ milliseconds: number, file: string, loads: number, error: string | null, count: number, paused: boolean,
 *   selected: number | null, playing: { clip: string, time: number, weight: number }[],
 *   figures: { adapter: string, draws: number, levels: number[] | null, culled: number | null, triangles: number | null,
 *     cpu_ms: number, gpu_ms: number | null, render_scale: number, detail_bias: number } }} Frame
 */

/** Only a viewer that hangs takes this long, however busy the machine. */
const PATIENCE_MS = 180_000;

/** A display with no window manager, on which a window of its size fills it. @param {number} width @param {number} height */
export async function openDesktop(width, height) {
  const flags = ["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", `${width}x${height}x24`];
  const server = spawn("Xvfb", flags, { stdio: ["ignore", "pipe", "ignore"] });
  const ended = once(server, "exit").then(() => []);
  const [display] = await Promise.race([once(createInterface(server.stdout), "line"), ended]);
  if (!display) throw new Error("Xvfb did not start");
  const x11 = await connectTo(Number(display));
  // Mesa prints an error of its own where there is no runtime folder.
  const env = { XDG_RUNTIME_DIR: tmpdir(), ...process.env, DISPLAY: `:${display}`, WINIT_X11_SCALE_FACTOR: "1" };
  /** @param {...(string | number)} args */
  const xdotool = (...args) => execFileSync("xdotool", args.map(String), { env, encoding: "utf8" });
  /** @type {import("node:child_process").ChildProcess[]} */
  const started = [server];

  /** Resolves at the first frame with a crowd in it. @param {string} vat @param {...string} args */
  async function view(vat, ...args) {
    // One that a failed test left open would take the keys.
    started.slice(0, -1).forEach((child) => child.kill());
    const began = performance.now();
    const viewer = spawn(vat, ["view", ...args, "--json", "--size", `${width}x${height}`], { env });
    started.unshift(viewer);
    const exit = once(viewer, "close");
    /** @type {Frame[]} */
    const frames = [];
    let stderr = "";
    createInterface(viewer.stdout).on("line", (line) => frames.push(JSON.parse(line)));
    const waited = once(viewer.stdout, "data").then(() => performance.now() - began);
    viewer.stderr.on("data", (text) => (stderr += text));

    /** @template T @param {string} what @param {() => T | Promise<T>} look */
    async function until(what, look) {
      for (const deadline = Date.now() + PATIENCE_MS; ; await setTimeout(20)) {
        const found = await look();
        if (found) return found;
        if (Date.now() > deadline || viewer.exitCode !== null || viewer.signalCode) {
          throw new Error(`never saw ${what}; the last frame was ${JSON.stringify(frames.at(-1))}\n${stderr}`);
        }
      }
    }
    const first = await until("a frame", () => frames[0]);
    const window = Number(xdotool("search", "--all", "--pid", viewer.pid ?? 0, "--name", " - vat$"));
    xdotool("windowfocus", window);
    const screenshot = () => x11.screenshot(width, height);

    return {
      first,
      /** Milliseconds from the start of the process to that frame. */
      waited: await waited,
      frames,
      xdotool,
      screenshot,
      stderr: () => stderr,
      /** @param {number} x @param {number} y */
      click: (x, y) => xdotool("mousemove", x, y, "click", 1),
      /** A slider needs a frame with the button down. @template T @param {readonly number[]} at @param {() => Promise<T>} wait */
      hold(at, wait) {
        xdotool("mousemove", ...at, "mousedown", 1);
        return wait().finally(() => xdotool("mouseup", 1));
      },
      /** @param {string} file */
      drop: (file) => x11.drop(window, file),
      /** Waits until the newest frame is as wanted. @param {string} what @param {(frame: Frame) => unknown} wanted */
      frame: (what, wanted) => until(what, () => frames.slice(-1).find(wanted)),
      /** @param {string} what @param {(picture: import("./x11.mjs").Picture) => unknown} wanted */
      picture: (what, wanted) => until(what, async () => [await screenshot()].find(wanted)),
      /** Gives the exit status. */
      async close() {
        await x11.close(window);
        return (await exit)[0];
      },
    };
  }

  function end() {
    x11.end();
    started.forEach((child) => child.kill());
  }
  return { env, view, end };
}
