import { Group, InstancedBufferAttribute, InstancedMesh, Matrix4, Vector3 } from "three";
import { wordTexture } from "./bake.js";
import { Playback, PLAYBACK_BYTES, ticks } from "./playback.js";

/** @import { Color, DataTexture, Material, Sphere } from "three" */
/** @import { Bake } from "./bake.js" */
/** @import { Play } from "./playback.js" */
/** @typedef {(part: InstancedMesh<any, Material>, crowd: Crowd) => void} Animator Makes a part's material play. */

/** Instances of one bake, drawn with one call for each material. Playing costs the CPU nothing from frame to frame. */
export class Crowd extends Group {
  /** @type {InstancedMesh<any, Material>[]} A mesh for each material. They share their instances. */
  parts;
  /** @type {DataTexture} For shaders: six texels for each instance. */
  playheads;
  /** For shaders: the time in microseconds, as its lower and upper 32 bits. */
  clock = new Uint32Array(2);
  #time = 0;
  #now = 0n;
  #playbacks;
  #words;
  #animate;
  /** @type {Sphere | null} */
  #sphere = null;

  /**
   * The instances stand on a grid and loop the first clip, out of step.
   * @param {Bake} bake
   * @param {number} count The most instances that it will have.
   * @param {Animator} animate `animateWithGlsl` for a `WebGLRenderer`, or `animateWithTsl` for a `WebGPURenderer`.
   */
  constructor(bake, count, animate) {
    super();
    if (!Number.isInteger(count) || count < 1) throw new RangeError(`a crowd needs 1 instance or more, not ${count}`);
    this.bake = bake;
    this.#animate = animate;
    ({ texture: this.playheads, view: this.#words } = wordTexture((count * PLAYBACK_BYTES) / 16, 4));
    this.#playbacks = Array.from({ length: count }, (_, index) => new Playback(bake.clips, index));
    const matrices = new InstancedBufferAttribute(new Float32Array(count * 16), 16);
    this.parts = bake.parts.map(({ geometry, material }) => {
      const part = new InstancedMesh(geometry, material.clone(), 0);
      Object.assign(part, {
        name: material.name,
        count,
        instanceMatrix: matrices,
        castShadow: true,
        receiveShadow: true,
      });
      // Every part has the whole bake's bounds, so one pass over the instances serves them all.
      part.computeBoundingSphere = () => {
        if (!this.#sphere) InstancedMesh.prototype.computeBoundingSphere.call(part);
        part.boundingSphere = this.#sphere ??= part.boundingSphere;
      };
      animate(part, this);
      return part;
    });
    this.add(...this.parts);

    const size = bake.bounds.getSize(new Vector3());
    const [side, spacing, place] = [Math.ceil(Math.sqrt(count)), Math.max(size.x, size.z), new Matrix4()];
    const centred = (/** @type {number} */ cell) => (cell - (side - 1) / 2) * spacing;
    for (let index = 0; index < count; index++) {
      this.setMatrixAt(index, place.makeTranslation(centred(index % side), 0, centred(Math.floor(index / side))));
      this.play(index, 0);
    }
  }

  /** Seconds on the crowd's clock. Set it once a frame. */
  get time() {
    return this.#time;
  }

  set time(seconds) {
    this.#now = ticks(seconds);
    this.#time = seconds;
    this.clock[0] = Number(this.#now & 0xffffffffn);
    this.clock[1] = Number(this.#now >> 32n);
  }

  /** How many instances are drawn, from the first. */
  get drawn() {
    return this.parts[0].count;
  }

  set drawn(count) {
    if (count !== 0) this.#playback(count - 1);
    for (const part of this.parts) part.count = count;
    this.#forgetBounds();
  }

  /**
   * Crossfades an instance to a clip.
   * @param {number} index @param {string | number} clip Its name or number. @param {Play} [play]
   */
  play(index, clip, play = {}) {
    this.#playback(index).play(clip, play, this.#now);
    this.#upload(index);
  }

  /** Goes on from the same pose at another speed. @param {number} index @param {number} speed */
  setSpeed(index, speed) {
    this.#playback(index).setSpeed(speed, this.#now);
    this.#upload(index);
  }

  /** Whether an instance's last request was a one-shot that has ended. @param {number} index */
  hasFinished(index) {
    return this.#playback(index).hasFinished(this.#now);
  }

  /** Places an instance. @param {number} index @param {Matrix4} matrix */
  setMatrixAt(index, matrix) {
    this.#playback(index);
    this.parts[0].setMatrixAt(index, matrix);
    this.parts[0].instanceMatrix.needsUpdate = true;
    this.#forgetBounds();
  }

  /**
   * Multiplies an instance's colour.
   * @param {number} index @param {Color} color @param {string} [material] The name of the only material to tint.
   */
  setColorAt(index, color, material) {
    this.#playback(index);
    for (const part of this.#partsNamed(material)) {
      if (!part.instanceColor) part.material.needsUpdate = true;
      part.setColorAt(index, color);
      /** @type {InstancedBufferAttribute} */ (part.instanceColor).needsUpdate = true;
    }
  }

  /**
   * Draws with a material of your own, which is changed so that it plays this crowd.
   * @param {Material} material @param {string} [replaced] The name of the only material to replace.
   */
  setMaterial(material, replaced) {
    for (const part of this.#partsNamed(replaced)) {
      part.material.dispose();
      part.material = material;
      this.#animate(part, this);
    }
  }

  /** Frees what the crowd has on the GPU, but not its bake. */
  dispose() {
    super.dispose();
    this.playheads.dispose();
    for (const part of this.parts) {
      for (const held of [part, part.material, part.customDepthMaterial, part.customDistanceMaterial]) held?.dispose();
    }
  }

  /** @param {number} index */
  #playback(index) {
    const playback = this.#playbacks[index];
    if (!playback) throw new RangeError(`no instance ${index} in a crowd of ${this.#playbacks.length}`);
    return playback;
  }

  /** @param {string} [name] */
  #partsNamed(name) {
    const parts = this.parts.filter((part) => name === undefined || part.name === name);
    if (parts.length > 0) return parts;
    throw new RangeError(`no material ${JSON.stringify(name)} among ${JSON.stringify(this.parts.map((p) => p.name))}`);
  }

  /** @param {number} index */
  #upload(index) {
    this.#playbacks[index].write(this.#words, index * PLAYBACK_BYTES);
    this.playheads.needsUpdate = true;
  }

  #forgetBounds() {
    this.#sphere = null;
    for (const part of this.parts) part.boundingSphere = part.boundingBox = null;
  }
}
