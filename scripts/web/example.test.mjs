// Runs the web example, as scripts/build-web built it, in Chromium on both APIs.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, extname, join } from "node:path";
import { test } from "node:test";
import { launchChromium } from "../lib/browser.mjs";

const site = join(process.env.CARGO_TARGET_DIR ?? "target", "web");
/** @type {Record<string, string>} */
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };

/** Serves the site's own files on a free port of this machine. */
async function serve() {
  const server = createServer(async (request, response) => {
    const name = basename(new URL(request.url ?? "", "http://localhost").pathname);
    const body = await readFile(join(site, name)).catch(() => null);
    response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(name)] ?? "application/octet-stream" });
    response.end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

/**
 * The canvas's RGBA pixels. The picture is also left beside the site, to look at.
 * @param {import("playwright-core").Page} page @param {string} url @param {string} api @param {number} time
 * @returns {Promise<number[]>}
 */
async function picture(page, url, api, time) {
  await page.goto(`${url}?api=${api.toLowerCase()}&time=${time}`);
  const status = await page.getByText(/Drawn|Failed/).textContent({ timeout: 120_000 });
  assert.equal(status, `Drawn with ${api}`);
  // The worker's frame reaches the screen some time after its message reaches the page.
  for (let attempt = 0; attempt < 20; attempt++) {
    const png = await page.locator("canvas").screenshot({ path: `${site}-${api}-${time}.png`, timeout: 120_000 });
    /** @type {number[]} */
    const pixels = await page.evaluate(`(async () => {
      const image = await createImageBitmap(await (await fetch("data:;base64,${png.toString("base64")}")).blob());
      const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
      context.drawImage(image, 0, 0);
      return context.getImageData(0, 0, image.width, image.height).data;
    })()`);
    if (pixels.some((value) => value < 255)) return pixels;
  }
  assert.fail(`the ${api} canvas stays blank`);
}

/** The share of channels that differ visibly. @param {number[]} a @param {number[]} b */
const difference = (a, b) => a.filter((value, at) => Math.abs(value - b[at]) > 8).length / a.length;

test("a crowd baked in a worker moves, and looks the same on WebGL2 and WebGPU", async (context) => {
  const server = await serve();
  context.after(() => server.close());
  const browser = await launchChromium();
  context.after(() => browser.close());
  const page = await browser.newPage();
  /** @type {string[]} */
  const errors = [];
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));

  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const url = `http://127.0.0.1:${port}/index.html`;
  const month = 30 * 24 * 3600;
  const webgl = await picture(page, url, "WebGL2", month);
  const webgpu = await picture(page, url, "WebGPU", month);
  const later = await picture(page, url, "WebGPU", month + 0.3);
  assert.deepEqual(errors, []);
  assert.ok(difference(webgl, webgpu) < 0.001, `the APIs differ by ${difference(webgl, webgpu)}`);
  assert.ok(difference(webgpu, later) > 0.02, `the frames differ by only ${difference(webgpu, later)}`);
});
