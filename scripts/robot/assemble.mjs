// Puts the robot's meshes, skeleton and clips into one glb.

import { GlbWriter } from "../lib/glb.mjs";
import { badgePng } from "./badge.mjs";
import { buildBody } from "./body.mjs";
import { CLIPS } from "./clips.mjs";
import { buildFace, EXPRESSION_NAMES } from "./face.mjs";
import { keyClip } from "./keyframes.mjs";
import { buildMaterials } from "./materials.mjs";
import { invert, subtract, toMatrix } from "./math.mjs";
import { buildParts } from "./parts.mjs";
import { merge, smoothNormals } from "./shapes.mjs";
import { jointIndex, JOINTS, worldTransform } from "./skeleton.mjs";

/** @import { Primitive } from "../lib/glb.mjs" */
/** @import { MaterialName, Surfaces } from "./materials.mjs" */
/** @import { Vec3 } from "./math.mjs" */
/** @import { Shape } from "./shapes.mjs" */
/** @typedef {Map<MaterialName, number>} MaterialIndices */

/** @param {Shape} shape @param {number | undefined} material @returns {Primitive} */
const toPrimitive = (shape, material) => ({
  positions: shape.positions.flat(),
  normals: smoothNormals(shape).flat(),
  uvs: shape.uvs?.flat(),
  joints: shape.joints?.flat(),
  weights: shape.weights?.flat(),
  indices: shape.triangles.flat(),
  material,
});

/** @param {Surfaces[]} pieces @param {MaterialIndices} materials */
const primitivesByMaterial = (pieces, materials) =>
  [...materials].flatMap(([name, material]) => {
    const shapes = pieces.flatMap((surfaces) => surfaces[name] ?? []);
    return shapes.length > 0 ? [toPrimitive(merge(shapes), material)] : [];
  });

/** @param {GlbWriter} glb @returns {MaterialIndices} */
function addMaterials(glb) {
  const materials = Object.entries(buildMaterials(glb.addTexture(badgePng())));
  return new Map(
    materials.map(([name, material]) => [
      /** @type {MaterialName} */ (name),
      glb.addMaterial({ name, ...material }),
    ]),
  );
}

/** @param {GlbWriter} glb @returns The node of each joint. */
function addSkeleton(glb) {
  /** @type {number[]} */
  const nodes = [];
  for (const { parent, ...joint } of JOINTS) {
    nodes.push(glb.addNode({ ...joint, parent: parent ? nodes[jointIndex(parent)] : undefined }));
  }
  return nodes;
}

/** @param {GlbWriter} glb @param {MaterialIndices} materials */
function addFaceMesh(glb, materials) {
  const { neutral, expressions } = buildFace();
  /** @type {(from: Vec3[], to: Vec3[]) => number[]} */
  const deltas = (from, to) => to.flatMap((vector, vertex) => subtract(vector, from[vertex]));
  const targets = expressions.map((expression) => ({
    positions: deltas(neutral.positions, expression.positions),
    normals: deltas(smoothNormals(neutral), smoothNormals(expression)),
  }));
  const primitives = [{ ...toPrimitive(neutral, materials.get("Eyes")), targets }];
  return glb.addMesh({ name: "Face", primitives, targetNames: EXPRESSION_NAMES });
}

export function assembleRobot() {
  const glb = new GlbWriter("vat robot generator");
  const materials = addMaterials(glb);
  const joints = addSkeleton(glb);

  const inverseBindMatrices = JOINTS.flatMap(({ name }) => toMatrix(invert(worldTransform(name))));
  glb.addNode({
    name: "Body",
    mesh: glb.addMesh({ name: "Body", primitives: primitivesByMaterial(buildBody(), materials) }),
    skin: glb.addSkin({ name: "Skeleton", joints, inverseBindMatrices }),
  });
  for (const { name, joint, surfaces } of buildParts()) {
    const mesh = glb.addMesh({ name, primitives: primitivesByMaterial([surfaces], materials) });
    glb.addNode({ name, mesh, parent: joints[jointIndex(joint)] });
  }
  const face = glb.addNode({
    name: "Face",
    mesh: addFaceMesh(glb, materials),
    parent: joints[jointIndex("Head")],
  });

  for (const clip of CLIPS) glb.addAnimation(keyClip(clip, joints, face));
  return glb.toBytes();
}
