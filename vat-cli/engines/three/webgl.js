// The decoder for WebGLRenderer.

import { MeshDepthMaterial, MeshDistanceMaterial } from "three";
import decoder from "./decoder.js";

/** @import { IUniform, Material } from "three" */
/** @import { Animator, Crowd } from "./crowd.js" */

/**
 * For a `ShaderMaterial`, with `decoderUniforms`. `vat_animate(vat_column(vatLookup), uint(gl_InstanceID), vatClock)`
 * gives a `VatPose` with the vertex's `position` and `normal` before `instanceMatrix`.
 * @type {string}
 */
export const decoderGlsl = /* glsl */ `
uniform highp usampler2D vatTexels, vatTable, vatPlayheads;
uniform highp uint vatColumns;
uniform highp uvec2 vatClock;
uniform highp uvec3 vatShifts;

ivec2 vat_address(uint index, uint shift) {
  return ivec2(index & ((1u << shift) - 1u), index >> shift);
}
uvec4 vat_texel(uint row, uint column) {
  uvec2 words = texelFetch(vatTexels, vat_address(row * vatColumns + column, vatShifts.x), 0).xy;
  return uvec4(words.x >> 16u, words.x & 65535u, words.y >> 16u, words.y & 65535u);
}
uvec4 vat_table(uint entry) {
  return texelFetch(vatTable, vat_address(entry, vatShifts.y), 0);
}
uvec4 vat_words(uint instance, uint part) {
  return texelFetch(vatPlayheads, vat_address(instance * 6u + part, vatShifts.z), 0);
}
${decoder}`;

/** What `decoderGlsl` reads. @param {Crowd} crowd @returns {Record<string, IUniform>} */
export function decoderUniforms({ bake: { texels, table, columns }, playheads, clock }) {
  return {
    vatTexels: { value: texels },
    vatTable: { value: table },
    vatPlayheads: { value: playheads },
    vatColumns: { value: columns },
    vatClock: { value: clock },
    vatShifts: { value: [texels, table, playheads].map(({ width }) => Math.log2(width)) },
  };
}

/** @type {WeakMap<Material, Crowd>} */
const owners = new WeakMap();

/** Makes one of three.js's own materials play, and its shadows too. @type {Animator} */
export const animateWithGlsl = (part, crowd) => {
  part.customDepthMaterial ??= new MeshDepthMaterial();
  part.customDistanceMaterial ??= new MeshDistanceMaterial();
  for (const material of [part.material, part.customDepthMaterial, part.customDistanceMaterial]) {
    if (!owners.has(material)) patch(material, crowd);
    if (owners.get(material) !== crowd) throw new Error("a material can play only one crowd; clone it first");
  }
};

/** @param {Material} material @param {Crowd} crowd */
function patch(material, crowd) {
  owners.set(material, crowd);
  const [ownPatch, ownKey] = [material.onBeforeCompile, material.customProgramCacheKey()];
  material.onBeforeCompile = (shader, renderer) => {
    ownPatch.call(material, shader, renderer);
    if (shader.vertexShader.includes(decoderGlsl)) return;
    Object.assign(shader.uniforms, decoderUniforms(crowd));
    const pose = "VatPose vatPose = vat_animate(vat_column(vatLookup), uint(gl_InstanceID), vatClock);";
    shader.vertexShader = shader.vertexShader
      .replace(/void\s+main\s*\(\s*\)\s*\{/, (main) => `attribute vec2 vatLookup;\n${decoderGlsl}\n${main}\n${pose}`)
      .replace("#include <beginnormal_vertex>", "$&\nobjectNormal = vatPose.normal;")
      .replace("#include <begin_vertex>", "$&\ntransformed = vatPose.position;");
  };
  material.customProgramCacheKey = () => `vat ${ownKey}`;
  material.needsUpdate = true;
}
