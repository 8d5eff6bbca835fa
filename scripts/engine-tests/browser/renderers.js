import { WebGLRenderer } from "three";
import { WebGPURenderer } from "three/webgpu";

/** @typedef {"webgl" | "webgpu" | "fallback"} Kind The last is `WebGPURenderer` on WebGL 2. */

/** @param {Kind} kind @param {number} width @param {number} height */
export async function createRenderer(kind, width, height) {
  const renderer =
    kind === "webgl" ? new WebGLRenderer() : await new WebGPURenderer({ forceWebGL: kind === "fallback" }).init();
  if (kind === "webgpu" && !("backend" in renderer && "isWebGPUBackend" in renderer.backend)) {
    throw new Error("this browser has no WebGPU");
  }
  renderer.setSize(width, height);
  return renderer;
}
