// Headless Chromium on a local server, for the tests and benchmarks of the three.js player.

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { delimiter, extname, join, normalize } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

/** @import { AddressInfo } from "node:net" */

const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));
/** Without a GPU, a WebGPU canvas stays blank unless it has all of these. */
const SOFTWARE = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
];
/** @type {Record<string, string>} */
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".json": "application/json" };
const IMPORTS = {
  three: "/node_modules/three/build/three.module.js",
  "three/webgpu": "/node_modules/three/build/three.webgpu.js",
  "three/tsl": "/node_modules/three/build/three.tsl.js",
  "three/addons/": "/node_modules/three/examples/jsm/",
  "vat-three": "/three/vat-three/index.js",
  "vat-three/tsl": "/three/vat-three/tsl.js",
};
const BLANK = `<!doctype html><link rel="icon" href="data:,">
<script type="importmap">${JSON.stringify({ imports: IMPORTS })}</script>`;

export function launchChromium() {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const found = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!found) throw new Error("no chromium on the PATH; install it, or name a browser in CHROMIUM");
  return chromium.launch({ executablePath: found, args: ["--disable-quic", ...SOFTWARE] });
}

/** @param {string} folder */
async function serve(folder) {
  const server = createServer(async (request, response) => {
    const path = normalize(decodeURIComponent(new URL(request.url ?? "/", "http://localhost").pathname));
    const root = /^\/(node_modules|scripts|testdata)\//.test(path) ? REPOSITORY : folder;
    const body = path === "/" ? BLANK : await readFile(join(root, path)).catch(() => undefined);
    response.writeHead(body ? 200 : 404, {
      "Content-Type": TYPES[path === "/" ? ".html" : extname(path)] ?? "application/octet-stream",
      // An isolated page gets a precise timer.
      "Cross-Origin-Opener-Policy": "same-origin",
      "Cross-Origin-Embedder-Policy": "require-corp",
    });
    response.end(body);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(undefined)));
  return server;
}

/** Serves `folder`, whose subfolder `three` holds bakes for three.js. @param {string} folder */
export async function openBrowser(folder) {
  const browser = await launchChromium();
  const server = await serve(folder);
  const origin = `http://127.0.0.1:${/** @type {AddressInfo} */ (server.address()).port}`;

  /** A page, and its errors and warnings so far. It can reach no other server. @param {string} path */
  async function open(path) {
    const page = await browser.newPage({ viewport: { width: 640, height: 400 } });
    /** @type {string[]} */
    const problems = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (message) => {
      const isTrouble = ["error", "warning"].includes(message.type()) && !message.text().includes("GPU stall");
      if (isTrouble) problems.push(message.text());
    });
    await page.route(
      (url) => url.protocol.startsWith("http") && url.origin !== origin,
      (route) => route.abort(),
    );
    await page.goto(origin + path);
    return { page, problems };
  }

  /**
   * Calls a module's function in a new page. Any error or warning there fails the call.
   * @param {string} module Its path from the repository. @param {string} name @param {...unknown} values
   * @returns {Promise<any>}
   */
  async function call(module, name, ...values) {
    const { page, problems } = await open("/");
    const run = async (/** @type {string} */ json) => {
      const { module, name, values } = JSON.parse(json);
      return JSON.stringify(await (await import(`/${module}`))[name](...values));
    };
    const result = await page.evaluate(run, JSON.stringify({ module, name, values })).finally(() => page.close());
    if (problems.length > 0) throw new Error(problems.join("\n").slice(0, 4000));
    return JSON.parse(result);
  }

  const close = () => browser.close().finally(() => server.close());
  return { open, call, close, version: browser.version() };
}
