// Writes binary glTF 2.0. Each `add` method returns the index of what it added.

/**
 * @typedef {Float32Array | Uint32Array | Uint16Array | Uint8Array} Components
 * @typedef {keyof typeof COMPONENT_COUNTS} ElementType
 * @typedef {ArrayLike<number>} Numbers Flat: x, y, z, x, y, z, ...
 *
 * @typedef {object} Primitive A list of triangles.
 * @property {Numbers} positions
 * @property {Numbers} indices
 * @property {Numbers} [normals]
 * @property {Numbers} [uvs]
 * @property {Numbers} [joints] Four a vertex, as indices into the skin's joints.
 * @property {Numbers} [weights] Four a vertex.
 * @property {{ positions: Numbers, normals?: Numbers }[]} [targets] Morph deltas.
 * @property {number} [material]
 *
 * @typedef {object} Node
 * @property {string} [name]
 * @property {number} [parent] A node added earlier. Without one, the node is a root of the scene.
 * @property {number[]} [translation]
 * @property {number[]} [rotation] A quaternion: x, y, z, w.
 * @property {number[]} [scale]
 * @property {number} [mesh]
 * @property {number} [skin]
 *
 * @typedef {object} Channel
 * @property {number} node
 * @property {keyof typeof CHANNEL_TYPES} path
 * @property {Numbers} times Seconds. Channels given the same array share one accessor.
 * @property {Numbers} values
 * @property {"LINEAR" | "STEP" | "CUBICSPLINE"} [interpolation] LINEAR if left out.
 */

const COMPONENT_COUNTS = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 };
const CHANNEL_TYPES = /** @type {const} */ ({
  translation: "VEC3",
  rotation: "VEC4",
  scale: "VEC3",
  weights: "SCALAR",
});
const ARRAY_BUFFER = 34962;
const ELEMENT_ARRAY_BUFFER = 34963;
const CLAMP_TO_EDGE = 33071;

export class GlbWriter {
  /** @type {Record<string, object[]>} glTF forbids empty lists, so each is made on first use. */
  #lists = {};
  /** @type {Map<number | undefined, number[]>} The scene's roots are under `undefined`. */
  #childrenByParent = new Map();
  /** @type {Map<Numbers, number>} */
  #accessorsByTimes = new Map();
  /** @type {Buffer[]} */
  #views = [];
  #byteLength = 0;
  #generator;

  /** @param {string} generator Recorded as `asset.generator`. */
  constructor(generator) {
    this.#generator = generator;
  }

  /**
   * @param {Components} components
   * @param {ElementType} type
   * @param {{ target?: number, bounded?: boolean }} [options] `bounded` records min and max.
   */
  addAccessor(components, type, { target, bounded = false } = {}) {
    const width = COMPONENT_COUNTS[type];
    if (components.length === 0 || components.length % width !== 0) {
      throw new RangeError(`${components.length} numbers do not make a list of ${type}`);
    }
    return this.#append("accessors", {
      bufferView: this.#addView(components, target),
      componentType: componentType(components),
      count: components.length / width,
      type,
      ...(bounded && bounds(components, width)),
    });
  }

  /** @param {Uint8Array} png Becomes a texture that clamps at its edges. */
  addTexture(png) {
    return this.#append("textures", {
      source: this.#append("images", { bufferView: this.#addView(png), mimeType: "image/png" }),
      sampler: this.#append("samplers", { wrapS: CLAMP_TO_EDGE, wrapT: CLAMP_TO_EDGE }),
    });
  }

  /** @param {object} material As glTF spells it. */
  addMaterial(material) {
    return this.#append("materials", material);
  }

  /** @param {{ name?: string, primitives: Primitive[], targetNames?: string[] }} mesh */
  addMesh({ name, primitives, targetNames }) {
    return this.#append("meshes", {
      name,
      primitives: primitives.map((primitive) => this.#storePrimitive(primitive)),
      weights: primitives[0].targets?.map(() => 0),
      extras: targetNames && { targetNames },
    });
  }

  /** @param {Node} node */
  addNode({ parent, ...node }) {
    const index = this.#append("nodes", node);
    const siblings = this.#childrenByParent.get(parent) ?? [];
    siblings.push(index);
    this.#childrenByParent.set(parent, siblings);
    return index;
  }

  /** @param {{ name?: string, joints: number[], inverseBindMatrices: Numbers }} skin Column-major. */
  addSkin({ name, joints, inverseBindMatrices }) {
    return this.#append("skins", {
      name,
      joints,
      inverseBindMatrices: this.addAccessor(Float32Array.from(inverseBindMatrices), "MAT4"),
    });
  }

  /** @param {{ name?: string, channels: Channel[], extras?: object }} animation */
  addAnimation({ name, channels, extras }) {
    return this.#append("animations", {
      name,
      samplers: channels.map(({ path, times, values, interpolation = "LINEAR" }) => ({
        input: this.#storeTimes(times),
        output: this.addAccessor(Float32Array.from(values), CHANNEL_TYPES[path]),
        interpolation,
      })),
      channels: channels.map(({ node, path }, sampler) => ({ sampler, target: { node, path } })),
      extras,
    });
  }

  /** @returns {Buffer} The whole file. */
  toBytes() {
    const hasBuffer = this.#byteLength > 0;
    const json = JSON.stringify({
      asset: { version: "2.0", generator: this.#generator },
      scene: 0,
      scenes: [{ nodes: this.#childrenByParent.get(undefined) }],
      ...this.#lists,
      nodes: this.#lists.nodes?.map((node, index) => ({
        ...node,
        children: this.#childrenByParent.get(index),
      })),
      buffers: hasBuffer ? [{ byteLength: this.#byteLength }] : undefined,
    });
    const chunks = chunk("JSON", padded(Buffer.from(json), " "));
    if (hasBuffer) chunks.push(...chunk("BIN\0", Buffer.concat(this.#views)));
    const fileLength = chunks.reduce((sum, part) => sum + part.length, 12);
    return Buffer.concat([Buffer.from("glTF"), uint32(2), uint32(fileLength), ...chunks]);
  }

  /** @param {Primitive} primitive */
  #storePrimitive({ positions, normals, uvs, joints, weights, indices, targets, material }) {
    const target = ARRAY_BUFFER;
    /** @type {(values: Numbers | undefined, type: ElementType, bounded?: boolean) => number | undefined} */
    const floats = (values, type, bounded) =>
      values && this.addAccessor(Float32Array.from(values), type, { target, bounded });
    // Index 65535 is reserved for primitive restart.
    const fitsShorts = positions.length / 3 <= 65535;
    const packedIndices = fitsShorts ? Uint16Array.from(indices) : Uint32Array.from(indices);
    return {
      attributes: {
        POSITION: floats(positions, "VEC3", true),
        NORMAL: floats(normals, "VEC3"),
        TEXCOORD_0: floats(uvs, "VEC2"),
        JOINTS_0: joints && this.addAccessor(Uint16Array.from(joints), "VEC4", { target }),
        WEIGHTS_0: floats(weights, "VEC4"),
      },
      indices: this.addAccessor(packedIndices, "SCALAR", { target: ELEMENT_ARRAY_BUFFER }),
      targets: targets?.map((deltas) => ({
        POSITION: floats(deltas.positions, "VEC3", true),
        NORMAL: floats(deltas.normals, "VEC3"),
      })),
      material,
    };
  }

  /** @param {Numbers} times */
  #storeTimes(times) {
    const accessor =
      this.#accessorsByTimes.get(times) ??
      this.addAccessor(Float32Array.from(times), "SCALAR", { bounded: true });
    this.#accessorsByTimes.set(times, accessor);
    return accessor;
  }

  /** @param {Components} data @param {number} [target] */
  #addView({ buffer, byteOffset, byteLength }, target) {
    const view = { buffer: 0, byteOffset: this.#byteLength, byteLength, target };
    const bytes = padded(new Uint8Array(buffer, byteOffset, byteLength), "\0");
    this.#views.push(bytes);
    this.#byteLength += bytes.length;
    return this.#append("bufferViews", view);
  }

  /** @param {string} list @param {object} item */
  #append(list, item) {
    return (this.#lists[list] ??= []).push(item) - 1;
  }
}

/** @param {Components} components */
function componentType(components) {
  if (components instanceof Float32Array) return 5126;
  if (components instanceof Uint32Array) return 5125;
  return components instanceof Uint16Array ? 5123 : 5121;
}

/** @param {Components} components @param {number} width */
function bounds(components, width) {
  const min = new Array(width).fill(Infinity);
  const max = new Array(width).fill(-Infinity);
  components.forEach((value, index) => {
    const axis = index % width;
    min[axis] = Math.min(min[axis], value);
    max[axis] = Math.max(max[axis], value);
  });
  return { min, max };
}

/** Chunks and accessors start on four-byte boundaries.
 * @param {Uint8Array} bytes @param {string} filler */
function padded(bytes, filler) {
  return Buffer.concat([bytes, Buffer.alloc(-bytes.length & 3, filler)]);
}

/** @param {string} type @param {Buffer} body */
function chunk(type, body) {
  return [uint32(body.length), Buffer.from(type), body];
}

/** @param {number} value */
function uint32(value) {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32LE(value);
  return bytes;
}
