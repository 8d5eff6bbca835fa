/** @import { Color, DataTexture, Material, Sphere } from "three" */
/** @import { Bake } from "./bake.js" */
/** @import { Play } from "./playback.js" */
/** @typedef {(part: InstancedMesh<any, Material>, crowd: Crowd) => void} Animator Makes a part's material play. */
/** Instances of one bake, drawn with one call for each material. Playing costs the CPU nothing from frame to frame. */
export class Crowd extends Group<import("three").Object3DEventMap> {
    /**
     * The instances stand on a grid and loop the first clip, out of step.
     * @param {Bake} bake
     * @param {number} count The most instances that it will have.
     * @param {Animator} animate `animateWithGlsl` for a `WebGLRenderer`, or `animateWithTsl` for a `WebGPURenderer`.
     */
    constructor(bake: Bake, count: number, animate: Animator);
    /** @type {InstancedMesh<any, Material>[]} A mesh for each material. They share their instances. */
    parts: InstancedMesh<any, Material>[];
    /** @type {DataTexture} For shaders: six texels for each instance. */
    playheads: DataTexture;
    /** For shaders: the time in microseconds, as its lower and upper 32 bits. */
    clock: Uint32Array<ArrayBuffer>;
    bake: Bake;
    set time(seconds: number);
    /** Seconds on the crowd's clock. Set it once a frame. */
    get time(): number;
    set drawn(count: number);
    /** How many instances are drawn, from the first. */
    get drawn(): number;
    /**
     * Crossfades an instance to a clip.
     * @param {number} index @param {string | number} clip Its name or number. @param {Play} [play]
     */
    play(index: number, clip: string | number, play?: Play): void;
    /** Goes on from the same pose at another speed. @param {number} index @param {number} speed */
    setSpeed(index: number, speed: number): void;
    /** Whether an instance's last request was a one-shot that has ended. @param {number} index */
    hasFinished(index: number): boolean;
    /** Places an instance. @param {number} index @param {Matrix4} matrix */
    setMatrixAt(index: number, matrix: Matrix4): void;
    /**
     * Multiplies an instance's colour.
     * @param {number} index @param {Color} color @param {string} [material] The name of the only material to tint.
     */
    setColorAt(index: number, color: Color, material?: string): void;
    /**
     * Draws with a material of your own, which is changed so that it plays this crowd.
     * @param {Material} material @param {string} [replaced] The name of the only material to replace.
     */
    setMaterial(material: Material, replaced?: string): void;
    #private;
}
/**
 * Makes a part's material play.
 */
export type Animator = (part: InstancedMesh<any, Material>, crowd: Crowd) => void;
import { Group } from "three";
import { InstancedMesh } from "three";
import type { Material } from "three";
import type { DataTexture } from "three";
import type { Bake } from "./bake.js";
import type { Play } from "./playback.js";
import { Matrix4 } from "three";
import type { Color } from "three";
