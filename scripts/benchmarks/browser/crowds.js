// Both kinds of crowd in one scene and loop. Only the page's thread is timed.

import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import { loadCrowd } from "vat-three";
import "vat-three/tsl";
import { createRenderer } from "../../engine-tests/browser/renderers.js";

/** @import { Kind } from "../../engine-tests/browser/renderers.js" */
/** @typedef {{ root: THREE.Object3D, advance: (seconds: number) => void, move: (index: number, x: number) => void }} Cast */

// Few frames, because a software GPU takes seconds over thousands of draws.
const [WARM_UP, FRAMES, LEAST_MILLISECONDS] = [2, 3, 700];

/** @param {Kind} kind @param {number} count */
export const baked = (kind, count) =>
  measure(kind, count, async (renderer) => {
    const crowd = await loadCrowd("/three/model.vat.json", { renderer, count });
    const matrix = new THREE.Matrix4();
    for (let index = 0; index < count; index++) crowd.play(index, index % crowd.bake.clips.length, { fade: 0 });
    return {
      root: crowd,
      advance: (seconds) => void (crowd.time += seconds),
      move: (index, x) => crowd.setMatrixAt(index, matrix.makeTranslation(x, 0, 0)),
    };
  });

/** @param {Kind} kind @param {number} count */
export const skinned = (kind, count) =>
  measure(kind, count, async () => {
    const { scene, animations } = await new GLTFLoader().loadAsync("/model.glb");
    // Otherwise each clone would skin all its vertices on the CPU, to find its bounds.
    scene.traverse((object) => Object.assign(object, { frustumCulled: false, boundingSphere: new THREE.Sphere() }));
    const actors = Array.from({ length: count }, () => clone(scene));
    const mixers = actors.map((actor, index) => {
      const mixer = new THREE.AnimationMixer(actor);
      mixer.clipAction(animations[index % animations.length]).play().time = index / count;
      return mixer;
    });
    return {
      root: new THREE.Group().add(...actors),
      advance: (seconds) => mixers.forEach((mixer) => mixer.update(seconds)),
      move: (index, x) => actors[index].position.setX(x),
    };
  });

/** @param {Kind} kind @param {number} count @param {(renderer: object) => Promise<Cast>} create */
async function measure(kind, count, create) {
  const renderer = await createRenderer(kind, 64, 64);
  const start = performance.now();
  const { root, advance, move } = await create(renderer);
  const load = performance.now() - start;

  // Each draw keeps one triangle. That costs the page the same, and a software GPU then takes no core from it.
  root.traverse((object) => object instanceof THREE.Mesh && object.geometry.setDrawRange(0, 3));
  const scene = new THREE.Scene().add(root, new THREE.DirectionalLight());
  const camera = new THREE.OrthographicCamera(-1e4, 1e4, 1e4, -1e4, -1e4, 1e4);
  const median = async (/** @type {number} */ movers, /** @type {number} */ frames) => {
    const times = [];
    for (const end = performance.now() + LEAST_MILLISECONDS; times.length < frames || performance.now() < end; ) {
      await new Promise(requestAnimationFrame);
      const begun = performance.now();
      advance(1 / 60);
      for (let index = 0; index < movers; index++) move(index, index + times.length);
      renderer.render(scene, camera);
      times.push(performance.now() - begun);
      await finish(renderer);
    }
    return times.sort((a, b) => a - b)[times.length >> 1];
  };
  await median(count, WARM_UP);
  return { load, frame: await median(0, FRAMES), moving: await median(count, FRAMES) };
}

/** Waits for the GPU, so that no frame is held up by the one before. @param {any} renderer */
function finish(renderer) {
  if (renderer.backend) return renderer.backend.device.queue.onSubmittedWorkDone();
  const gl = renderer.getContext();
  gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
}
