// Bakes a three.js scene, and walks people of two sizes through it. A click sends the squad.

import { Crowd, bakeTriangles, init } from "cmm-navigation/builder";
import * as THREE from "three";

const STEP = 1 / 30;

/** A square with blocks, and a ramp up to a bridge. */
function buildLevel() {
  const level = new THREE.Group();
  const add = (size, position, colour) => {
    const mesh = new THREE.Mesh(new THREE.BoxGeometry(...size), new THREE.MeshLambertMaterial({ color: colour }));
    mesh.position.set(...position);
    level.add(mesh);
    return mesh;
  };
  add([60, 1, 40], [0, -0.5, 0], 0xe8e4da);
  for (const x of [-21, -7, 7, 21]) for (const z of [-12, 12]) add([8, 4, 7], [x, 2, z], 0x7c8596);
  add([20, 0.4, 4], [0, 2.8, 0], 0xc9a25a);
  for (const side of [-1, 1]) add([12.4, 0.4, 4], [15.95 * side, 1.3, 0], 0xc9a25a).rotation.z = -0.245 * side;
  return level;
}

/** Every triangle of some meshes, in world space. */
function trianglesOf(object) {
  object.updateMatrixWorld();
  const inWorld = (mesh) => mesh.geometry.toNonIndexed().applyMatrix4(mesh.matrixWorld).attributes.position.array;
  return object.children.flatMap((mesh) => [...inWorld(mesh)]);
}

await init();
const level = buildLevel();
// The seed point keeps the ground that is connected to it, and leaves out the roofs.
const map = bakeTriangles(trianglesOf(level), null, { seedPoints: [[-28, 0, 0]] });
const crowd = new Crowd(map, { seed: 1 });

// One bake serves every radius.
const bodies = [];
const enlist = (at, radius, colour) => bodies.push({ radius, colour }) && crowd.add(at, { radius });
const members = Array.from({ length: 9 }, (_, index) =>
  enlist([-28 + (index % 3), 0, Math.floor(index / 3)], 0.3, 0xd63031),
);
const squad = crowd.addGroup(members, "wedge");
crowd.sendGroup(squad, { x: 0, y: 3, z: 0 });
for (const [count, radius, colour] of [
  [8, 0.8, 0x14a06e],
  [250, 0.25, 0x146ed2],
]) {
  for (const place of crowd.freePlaces(count, radius)) crowd.goTo(enlist(place, radius, colour), "roam");
}

const people = new THREE.InstancedMesh(
  new THREE.CylinderGeometry(1, 1, 1.7).translate(0, 0.85, 0),
  new THREE.MeshLambertMaterial(),
  bodies.length,
);
bodies.forEach(({ colour }, index) => people.setColorAt(index, new THREE.Color(colour)));
people.frustumCulled = false;
const sun = new THREE.DirectionalLight(0xffffff, 2);
sun.position.set(1, 3, 2);
const scene = new THREE.Scene().add(level, people, sun, new THREE.AmbientLight(0xffffff, 1));
scene.background = new THREE.Color(0xffffff);
const camera = new THREE.PerspectiveCamera(45, innerWidth / innerHeight);
camera.position.set(0, 45, 45);
camera.lookAt(0, 0, 0);
const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.setSize(innerWidth, innerHeight);
document.body.append(renderer.domElement);

renderer.domElement.addEventListener("click", ({ x, y }) => {
  const ray = new THREE.Raycaster();
  ray.setFromCamera(new THREE.Vector2((2 * x) / innerWidth - 1, 1 - (2 * y) / innerHeight), camera);
  const [hit] = ray.intersectObject(level);
  if (hit) crowd.sendGroup(squad, { near: hit.point });
});

let [then, owed, orders] = [performance.now(), 0, 0];
const matrix = new THREE.Matrix4();
renderer.setAnimationLoop(() => {
  // Steps of one length give the same crowd at any frame rate.
  const now = performance.now();
  [then, owed] = [now, Math.min(owed + (now - then) / 1000, 0.5)];
  for (; owed >= STEP; owed -= STEP) orders += crowd.step(STEP).filter(({ type }) => type === "group-arrived").length;

  const positions = crowd.positions();
  bodies.forEach(({ radius }, index) => {
    matrix.makeScale(radius, 1, radius).setPosition(...positions.subarray(3 * index, 3 * index + 3));
    people.setMatrixAt(index, matrix);
  });
  people.instanceMatrix.needsUpdate = true;
  renderer.render(scene, camera);
  document.getElementById("status").textContent = `${crowd.size} people. Click to send the squad. Arrivals: ${orders}`;
});
