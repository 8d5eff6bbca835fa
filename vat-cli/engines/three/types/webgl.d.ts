/** What `decoderGlsl` reads. @param {Crowd} crowd @returns {Record<string, IUniform>} */
export function decoderUniforms({ bake: { texels, table, columns }, playheads, clock }: Crowd): Record<string, IUniform>;
/** @import { IUniform, Material } from "three" */
/** @import { Animator, Crowd } from "./crowd.js" */
/**
 * For a `ShaderMaterial`, with `decoderUniforms`. `vat_animate(vat_column(vatLookup), uint(gl_InstanceID), vatClock)`
 * gives a `VatPose` with the vertex's `position` and `normal` before `instanceMatrix`.
 * @type {string}
 */
export const decoderGlsl: string;
/** Makes one of three.js's own materials play, and its shadows too. @type {Animator} */
export const animateWithGlsl: Animator;
import type { Crowd } from "./crowd.js";
import type { IUniform } from "three";
import type { Animator } from "./crowd.js";
