/**
 * A vertex before `instanceMatrix`, for a node material of your own. Call it inside a `Fn`.
 * @param {Crowd} crowd
 * @param {Node} [column] The vertex's, unless given.
 * @param {Node} [instance] The one being drawn, unless given.
 * @returns {{ position: Node<"vec3">, normal: Node<"vec3"> }}
 */
export function vatPose(crowd: Crowd, column?: Node, instance?: Node): {
    position: Node<"vec3">;
    normal: Node<"vec3">;
};
/** Makes a material play, and its shadows too. @type {Animator} */
export const animateWithTsl: Animator;
export type Value = any;
import type { Crowd } from "./crowd.js";
import type { Node } from "three/webgpu";
import type { Animator } from "./crowd.js";
