/**
 * Loads a bake and makes a crowd of it. The instances stand on a grid and loop the first clip, out of step.
 * @param {string | URL} url The bake's `.vat.json`.
 * @param {object} options
 * @param {object} options.renderer The `WebGLRenderer` or `WebGPURenderer` that will draw it.
 * @param {number} options.count The most instances that it will have.
 * @param {GLTFLoader} [options.loader] One of your own, for a model with KTX2 images.
 */
export function loadCrowd(url: string | URL, { renderer, count, loader }: {
    renderer: object;
    count: number;
    loader?: GLTFLoader | undefined;
}): Promise<Crowd>;
export type Bake = import("./bake.js").Bake;
export type Play = import("./playback.js").Play;
import type { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { Crowd } from "./crowd.js";
import { loadBake } from "./bake.js";
import { animateWithGlsl } from "./webgl.js";
export { loadBake, Crowd, animateWithGlsl };
export { decoderGlsl, decoderUniforms } from "./webgl.js";
