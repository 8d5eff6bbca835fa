import { Box3, Frustum, Matrix4, MeshBasicMaterial } from "three";
import { animateWithGlsl, Crowd, loadBake } from "vat-three";

/** Moves a crowd whose bounds are already known, and then makes some mistakes. */
export async function attempt() {
  const bake = await loadBake("/three/lopsided.vat.json");
  const [crowd, other] = [0, 1].map(() => new Crowd(bake, 1, animateWithGlsl));
  const cull = () => crowd.parts.forEach((part) => new Frustum().intersectsObject(part));
  cull();
  crowd.setMatrixAt(0, new Matrix4().makeTranslation(100, 0, 0));
  cull();
  const { min, max } = new Box3().setFromObject(crowd);

  const material = new MeshBasicMaterial();
  other.setMaterial(material);
  const mistakes = [
    () => loadBake("/native/lopsided.vat.json"),
    () => crowd.play(0, "fly"),
    () => crowd.play(1, "x"),
    () => crowd.setSpeed(0, NaN),
    () => crowd.play(0, "x", JSON.parse(`{"mode": "bounce"}`)),
    () => crowd.setMaterial(material),
  ];
  const errors = await Promise.all(
    mistakes.map((make) =>
      Promise.resolve()
        .then(/** @type {() => unknown} */ (make))
        .then(() => "", String),
    ),
  );
  const spheres = crowd.parts.map((part) => part.boundingSphere?.center.x);
  for (const held of [crowd, other, bake]) held.dispose();
  return { box: [min.toArray(), max.toArray()], spheres, errors };
}
