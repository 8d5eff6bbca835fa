/** @import { Shape } from "./shapes.mjs" */
/**
 * @typedef {keyof ReturnType<typeof buildMaterials>} MaterialName
 * @typedef {Partial<Record<MaterialName, Shape[]>>} Surfaces
 */

/** @param {number[]} color Linear RGB. @param {number} roughness @param {object} [overrides] */
const pbr = (color, roughness, overrides) => ({
  pbrMetallicRoughness: {
    baseColorFactor: [...color, 1],
    metallicFactor: 0,
    roughnessFactor: roughness,
    ...overrides,
  },
});

/** @param {number} badgeTexture */
export const buildMaterials = (badgeTexture) => ({
  // Nearly white, so that a team colour multiplied in keeps its hue.
  Paint: pbr([0.86, 0.86, 0.84], 0.38),
  Accent: pbr([1, 0.3, 0.03], 0.42),
  Rubber: pbr([0.035, 0.042, 0.06], 0.7),
  // Only partly metallic, or it would be black in a renderer with no environment map.
  Metal: pbr([0.46, 0.5, 0.56], 0.35, { metallicFactor: 0.6 }),
  Visor: pbr([0.006, 0.01, 0.022], 0.25),
  // The base colour keeps the face readable in a renderer that ignores emission.
  Eyes: { ...pbr([0.04, 0.5, 0.65], 0.6), emissiveFactor: [0.08, 0.8, 1] },
  Badge: pbr([1, 1, 1], 0.35, { baseColorTexture: { index: badgeTexture } }),
});
