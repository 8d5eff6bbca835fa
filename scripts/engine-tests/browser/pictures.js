// Pictures of a crowd, and of three.js's own animation of its source, under a sun and a lamp.

import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import { loadCrowd } from "vat-three";
import { createRenderer } from "./renderers.js";

const [WIDTH, HEIGHT] = [320, 240];
const FRAME = 1 / 30;
/** The first shades the second. Each is turned and scaled in its own way, and is at its own point in the clip. */
const PLACES = [
  { matrix: new THREE.Matrix4().makeRotationY(0.3).setPosition(0.35, 0.1, 0.3), pace: 1 },
  {
    matrix: new THREE.Matrix4()
      .makeRotationY(-0.7)
      .scale(new THREE.Vector3(1.2, 1.2, 1.2))
      .setPosition(-0.75, 0.1, -0.4),
    pace: 0.6,
  },
];
const TINTS = ["red", "green"];

function stage() {
  const floor = new THREE.Mesh(new THREE.PlaneGeometry(12, 12).rotateX(-Math.PI / 2), new THREE.MeshStandardMaterial());
  floor.receiveShadow = true;
  const sun = new THREE.DirectionalLight(0xffffff, 1.5);
  sun.position.set(4, 2.4, 2.5);
  Object.assign(sun.shadow.camera, { left: -2.5, right: 2.5, top: 2.5, bottom: -2.5, far: 15 });
  const lamp = new THREE.PointLight(0xffe0c0, 22);
  lamp.position.set(-1.8, 2.8, 1.6);
  for (const light of [sun, lamp]) {
    light.castShadow = true;
    light.shadow.normalBias = 0.02;
  }
  const camera = new THREE.PerspectiveCamera(40, WIDTH / HEIGHT, 0.1, 30);
  camera.position.set(0.6, 2.2, 3.6);
  camera.lookAt(0, 0.6, 0);
  return { scene: new THREE.Scene().add(floor, sun, lamp, new THREE.AmbientLight(0xffffff, 0.3)), camera, sun, lamp };
}

/** @param {CanvasImageSource} image @param {number} width @param {number} height */
function copy(image, width, height) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
  context.drawImage(image, 0, 0);
  return { canvas, pixels: context.getImageData(0, 0, width, height).data };
}

/**
 * @param {import("./renderers.js").Kind} kind @param {string} bake @param {string} source
 * @param {[string, number][]} shots Clips and times. The faulty pictures are of the first.
 */
export async function take(kind, bake, source, shots) {
  const renderer = await createRenderer(kind, WIDTH, HEIGHT);
  renderer.shadowMap.enabled = true;
  const { scene, camera, sun, lamp } = stage();
  /** @type {Record<string, { png: string, rgba: string }>} */
  const pictures = {};
  const snap = async (/** @type {string} */ label) => {
    // Shadows are drawn once in each of the browser's frames.
    await new Promise(requestAnimationFrame);
    renderer.render(scene, camera);
    const { canvas, pixels } = copy(renderer.domElement, WIDTH, HEIGHT);
    const rgba = btoa(Array.from(pixels, (byte) => String.fromCharCode(byte)).join(""));
    pictures[label] = { png: canvas.toDataURL().split(",")[1], rgba };
  };

  const gltf = await new GLTFLoader().loadAsync(source);
  gltf.scene.traverse((object) =>
    Object.assign(object, { castShadow: true, receiveShadow: true, frustumCulled: false }),
  );
  for (const [name, time] of shots) {
    const clip = /** @type {THREE.AnimationClip} */ (THREE.AnimationClip.findByName(gltf.animations, name));
    const actors = PLACES.map(({ matrix, pace }) => {
      const actor = clone(gltf.scene);
      const mixer = new THREE.AnimationMixer(actor);
      mixer.clipAction(clip).play();
      mixer.setTime(time * pace);
      actor.applyMatrix4(matrix);
      return actor;
    });
    scene.add(...actors);
    await snap(`${name} source`);
    if (name === shots[0][0]) {
      actors.forEach((actor, index) => {
        const material = new THREE.MeshBasicMaterial({ color: TINTS[index] });
        actor.traverse((object) => object instanceof THREE.Mesh && (object.material = material));
      });
      await snap("restyled source");
    }
    scene.remove(...actors);
  }

  const crowd = await loadCrowd(bake, { renderer, count: PLACES.length });
  scene.add(crowd);
  for (const [name, time] of shots.toReversed()) {
    crowd.time = 0;
    PLACES.forEach(({ matrix, pace }, index) => {
      crowd.setMatrixAt(index, matrix);
      crowd.play(index, name, { start: 0, speed: pace, fade: 0 });
    });
    crowd.time = time;
    await snap(name);
  }

  crowd.time += FRAME;
  await snap("a frame late");
  crowd.time = shots[0][1];
  for (const [label, light] of Object.entries({ "no sun shadow": sun, "no lamp shadow": lamp })) {
    light.shadow.intensity = 0;
    await snap(label);
    light.shadow.intensity = 1;
  }
  for (const part of crowd.parts) {
    part.receiveShadow = false;
    part.material.needsUpdate = true;
  }
  await snap("not receiving");

  crowd.setMaterial(new THREE.MeshBasicMaterial());
  await snap("untinted");
  TINTS.forEach((tint, index) => crowd.setColorAt(index, new THREE.Color(tint)));
  await snap("restyled");

  let draws = 0;
  for (const part of crowd.parts) {
    part.castShadow = false;
    part.onAfterRender = () => void draws++;
  }
  renderer.render(scene, camera);
  const materials = gltf.parser.json.materials.length;
  return { pictures, draws, materials };
}

/** How much of a picture has the lopsided model's colour. @param {string} png In base 64. */
export async function orangeShare(png) {
  const image = await createImageBitmap(await (await fetch(`data:image/png;base64,${png}`)).blob());
  const { pixels } = copy(image, image.width, image.height);
  return pixels.filter((red, at) => at % 4 === 0 && red > pixels[at + 2] + 50).length / (pixels.length / 4);
}
