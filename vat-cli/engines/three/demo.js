// The page that shows a crowd: also an example of using the player.

import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { loadCrowd } from "./index.js";

/** @import { Crowd } from "./index.js" */

/** @param {string[]} bakes The manifests beside the page. @param {HTMLFormElement} form Its controls. */
export async function show(bakes, form) {
  form.bake.append(...bakes.map((name) => new Option(name, name)));
  for (const [name, value] of new URLSearchParams(location.search)) {
    if (["bake", "renderer", "count"].includes(name)) form[name].value = value;
  }
  form.onchange = ({ target }) => target !== form.clip && form.submit();

  const Renderer =
    form.renderer.value === "WebGPU" ? (await import("three/webgpu")).WebGPURenderer : THREE.WebGLRenderer;
  const renderer = new Renderer({ antialias: true });
  if ("init" in renderer) await renderer.init();
  renderer.shadowMap.enabled = true;
  document.body.append(renderer.domElement);

  const crowd = await loadCrowd(encodeURIComponent(form.bake.value || bakes[0]), {
    renderer,
    count: +form.count.value,
  });
  const { clips } = crowd.bake;
  form.clip.append(new Option("All of them", ""), ...clips.map(({ name }) => new Option(name, name)));
  form.clip.onchange = () => {
    for (let index = 0; index < crowd.drawn; index++)
      crowd.play(index, form.clip.value || (index * 7919) % clips.length);
  };
  form.clip.onchange();

  const { scene, camera, centre } = stage(crowd);
  const controls = new OrbitControls(camera, renderer.domElement);
  controls.target.copy(centre);
  controls.update();
  const resize = () => {
    renderer.setPixelRatio(devicePixelRatio);
    renderer.setSize(innerWidth, innerHeight);
    camera.aspect = innerWidth / innerHeight;
    camera.updateProjectionMatrix();
  };
  resize();
  addEventListener("resize", resize);
  const draw = (/** @type {number} */ milliseconds = 0) => {
    crowd.time = milliseconds / 1000;
    renderer.render(scene, camera);
  };
  draw();
  renderer.setAnimationLoop(draw);
  /** @type {HTMLOutputElement} */ (form.querySelector("output")).value =
    `Drawing ${crowd.drawn} in ${crowd.parts.length} calls`;
}

/** A floor, a sun and a camera that suit the crowd's size. @param {Crowd} crowd */
function stage(crowd) {
  const box = new THREE.Box3().setFromObject(crowd);
  const { center: centre, radius } = box.getBoundingSphere(new THREE.Sphere());
  const floor = new THREE.Mesh(
    new THREE.CircleGeometry(radius * 1.3, 64).rotateX(-Math.PI / 2).translate(centre.x, box.min.y, centre.z),
    new THREE.MeshStandardMaterial({ color: 0x76808c }),
  );
  floor.receiveShadow = true;

  const sun = new THREE.DirectionalLight(0xffffff, 2.5);
  sun.position.set(0.8, 1.5, 1).multiplyScalar(radius).add(centre);
  sun.target.position.copy(centre);
  sun.castShadow = true;
  sun.shadow.mapSize.setScalar(2048);
  sun.shadow.normalBias = radius / 500;
  Object.assign(sun.shadow.camera, {
    left: -radius,
    right: radius,
    top: radius,
    bottom: -radius,
    near: 0,
    far: 4 * radius,
  });

  const scene = new THREE.Scene().add(crowd, floor, sun, sun.target, new THREE.HemisphereLight(0xffffff, 0x444444));
  scene.background = new THREE.Color(0x8c9eb3);
  const camera = new THREE.PerspectiveCamera(45, 1, radius / 100, radius * 20);
  camera.position.set(0, 0.75, 1.7).multiplyScalar(radius).add(centre);
  return { scene, camera, centre };
}
