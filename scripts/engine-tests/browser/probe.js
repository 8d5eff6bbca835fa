// Runs the table of playback cases through a decoder. Each case is a pixel for its position and one for its normal.

import * as THREE from "three";
import { Fn, screenCoordinate, select, uint, vec4 } from "three/tsl";
import { NodeMaterial } from "three/webgpu";
import { decoderGlsl, decoderUniforms, loadCrowd } from "vat-three";
import { vatPose } from "vat-three/tsl";
import { createRenderer } from "./renderers.js";

/** @import { Crowd } from "vat-three" */
/** @import { Table } from "../fixtures.mjs" */

/** @param {Crowd} crowd */
const glslProbe = (crowd) =>
  new THREE.ShaderMaterial({
    uniforms: decoderUniforms(crowd),
    vertexShader: "void main() { gl_Position = vec4(position, 1.0); }",
    fragmentShader: `${decoderGlsl}
      void main() {
        uint x = uint(gl_FragCoord.x);
        VatPose pose = vat_animate(x / 2u % vatColumns, x / 2u, vatClock);
        gl_FragColor = vec4(x % 2u == 0u ? pose.position : pose.normal, 1.0);
      }`,
  });

/** @param {Crowd} crowd */
function tslProbe(crowd) {
  const material = new NodeMaterial();
  material.fragmentNode = Fn(() => {
    const x = uint(screenCoordinate.x);
    const { position, normal } = vatPose(crowd, x.div(uint(2)).mod(uint(crowd.bake.columns)), x.div(uint(2)));
    return vec4(select(x.mod(uint(2)).equal(uint(0)), position, normal), 1);
  })();
  return material;
}

/** @param {import("./renderers.js").Kind} kind @param {string} url @param {Table} table */
export async function answer(kind, url, { clocks, cases }) {
  const renderer = await createRenderer(kind, 1, 1);
  const crowd = await loadCrowd(url, { renderer, count: cases.length });
  cases.forEach(({ steps }, index) => {
    for (const step of steps) {
      crowd.time = step.at;
      if ("speed" in step) crowd.setSpeed(index, step.speed);
      else crowd.play(index, step.clip, step.options);
    }
  });

  const width = cases.length * 2;
  const target = new THREE.WebGLRenderTarget(width, 1, {
    type: THREE.FloatType,
    magFilter: THREE.NearestFilter,
    minFilter: THREE.NearestFilter,
  });
  const quad = new THREE.Mesh(new THREE.PlaneGeometry(2, 2), kind === "webgl" ? glslProbe(crowd) : tslProbe(crowd));
  const answers = [];
  for (const clock of clocks) {
    crowd.time = clock;
    renderer.setRenderTarget(target);
    renderer.render(quad, new THREE.OrthographicCamera(-1, 1, 1, -1, -1, 1));
    const pixels = await (renderer instanceof THREE.WebGLRenderer
      ? renderer.readRenderTargetPixelsAsync(target, 0, 0, width, 1, new Float32Array(width * 4))
      : renderer.readRenderTargetPixelsAsync(target, 0, 0, width, 1));
    const vector = (/** @type {number} */ x) => [...pixels.subarray(x * 4, x * 4 + 3)];
    answers.push(
      cases.map((_, at) => ({ position: vector(2 * at), normal: vector(2 * at + 1), finished: crowd.hasFinished(at) })),
    );
  }
  return answers;
}
