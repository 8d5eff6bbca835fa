import { loadBake } from "./bake.js";
import { Crowd } from "./crowd.js";
import { animateWithGlsl } from "./webgl.js";

/** @import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js" */
/** @typedef {import("./bake.js").Bake} Bake */
/** @typedef {import("./playback.js").Play} Play */

export { loadBake, Crowd, animateWithGlsl };
export { decoderGlsl, decoderUniforms } from "./webgl.js";

/**
 * Loads a bake and makes a crowd of it. The instances stand on a grid and loop the first clip, out of step.
 * @param {string | URL} url The bake's `.vat.json`.
 * @param {object} options
 * @param {object} options.renderer The `WebGLRenderer` or `WebGPURenderer` that will draw it.
 * @param {number} options.count The most instances that it will have.
 * @param {GLTFLoader} [options.loader] One of your own, for a model with KTX2 images.
 */
export async function loadCrowd(url, { renderer, count, loader }) {
  // Imported only when needed, because TSL brings all of three/webgpu with it.
  const animate =
    "isWebGPURenderer" in renderer ? import("./tsl.js").then((tsl) => tsl.animateWithTsl) : animateWithGlsl;
  const [bake, animator] = await Promise.all([loadBake(url, loader), animate]);
  return new Crowd(bake, count, animator);
}
