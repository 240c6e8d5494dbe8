import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import {
  CmmError,
  Crowd,
  Editor,
  NavMap,
  Planner,
  bakePolygons,
  bakeTriangles,
  init,
  triangles,
} from "cmm-navigation/builder";

await init();
const root = join(process.env.TOOLS, "../..");
const box = (left, near, right, far) => [
  [left, near],
  [right, near],
  [right, far],
  [left, far],
];
/** Two rooms, and a door 1 m wide between them. */
const rooms = () =>
  bakePolygons({ walkable: [box(0, 0, 20, 10)], obstacles: [box(10, -1, 11, 4.5), box(10, 5.5, 11, 11)] });
const near = (found, expected, tolerance = 0.01) =>
  assert.ok(Math.abs(found - expected) < tolerance, `${found} for ${expected}`);
const fails = (call, code, message) =>
  assert.throws(call, (error) => error instanceof CmmError && error.code === code && message.test(error.message));

function lengthOf(path) {
  let length = 0;
  for (let at = 3; at < path.length; at += 3)
    length += Math.hypot(path[at] - path[at - 3], path[at + 2] - path[at - 1]);
  return length;
}

function walk(crowd, seconds) {
  return Array.from({ length: 10 * seconds }, () => crowd.step(0.1)).flat();
}

test("one bake gives paths for every radius", () => {
  const planner = new Planner(NavMap.load(rooms().toBytes()));
  near(lengthOf(planner.path([1, 0, 1], { x: 20, y: 0, z: 1 })), 2 * Math.hypot(9, 3.5) + 1);
  assert.ok(lengthOf(planner.path([1, 0, 1], [19, 0, 1], 0.45)) > lengthOf(planner.path([1, 0, 1], [19, 0, 1], 0.1)));
  fails(() => planner.path([1, 0, 1], [19, 0, 1], 0.55), "unreachable", /too wide/);
  fails(() => planner.path([1, 0, 1], [10.5, 0, 1]), "outside", /goal/);
  assert.ok(planner.path([1, 0, 1], [19, 0, 1], { radius: 0.55, partial: true }).at(-3) < 10);
  // Options hold for their own call only.
  fails(() => planner.path([1, 0, 1], [19, 0, 1], 0.55), "unreachable", /too wide/);
  assert.notDeepEqual(...[1, 2].map((seed) => planner.path([1, 0, 1], [19, 0, 1], { radius: 0.2, seed })));
  near(planner.nearest([10.2, 0, 1], 0.5).x, 9.5);
  near(planner.raycast([1, 0, 1], [19, 0, 1], 0.5).distance, 8.5);
  assert.equal(planner.raycast([1, 0, 5], [19, 0, 5], 0.4), null);
  near(planner.slide([9, 0, 1], [12, 0, 2], 0.5).z, 2);
  assert.ok(planner.randomPoint(7, { radius: 0.6, around: [1, 0, 1] }).x < 10);
});

test("triangles bake with their heights", () => {
  const positions = new Float32Array([0, 0, 0, 0, 0, 4, 10, 3, 4, 10, 3, 0]);
  const map = bakeTriangles(positions, new Uint16Array([0, 1, 2, 0, 2, 3]));
  near(new Planner(map).path([1, 0, 2], [9, 3, 2], 0.3).at(-2), 2.7);
  near(map.bounds.max.y, 3);
  near(bakeTriangles(triangles(map), null, { navMesh: true }).area, 40, 0.1);
  fails(() => bakeTriangles(positions, [0, 1, 9]), "invalid", /index 9/);
});

test("planners and crowds follow edits, doors, links and costs", () => {
  const editor = new Editor(rooms());
  editor.addDoor("door", [10.5, 0, 4.5], [10.5, 0, 5.5]);
  editor.addArea("mud", box(3, 3, 5, 7));
  const map = editor.commit();
  const [planner, crowd] = [new Planner(map), new Crowd(map)];
  const length = (options) => lengthOf(planner.path([1, 0, 5], [19, 0, 5], options));
  fails(() => length({ doors: { door: false } }), "unreachable", /closed/);
  assert.ok(length({ costs: { mud: Infinity } }) > length(0) + 0.5);

  const crate = editor.addObstacle(box(9, 4, 10, 6));
  crowd.setMap(editor.commit());
  const agent = crowd.add([1, 0, 5], { speed: 2, profile: crowd.addProfile({ costs: { mud: 5 } }) });
  fails(() => crowd.goTo(agent, [19, 0, 5]), "unreachable", /separate/);
  editor.move(crate, [-3, 0, 0]);
  editor.addLink("vault", [9, 0, 1], [12, 0, 1], { oneWay: true, cost: 9 });
  crowd.setMap(editor.commit());
  crowd.setDoor("door", false);
  crowd.goTo(agent, [19, 0, 5]);
  assert.deepEqual(
    walk(crowd, 25).map(({ type }) => type),
    ["at-link", "arrived"],
  );
  editor.remove(crate);
  planner.setMap(editor.commit());
  near(length(0), 18);
});

test("crowds and groups arrive, and a snapshot goes on to the same hash", () => {
  const crowd = new Crowd(rooms(), { seed: 3 });
  const ids = Array.from({ length: 6 }, (_, index) => crowd.add([1 + index, 0, 2]));
  const squad = crowd.addGroup(ids.slice(0, 5), "column", { spacing: 0.8 });
  crowd.sendGroup(squad, [16, 0, 5]);
  crowd.goTo(ids[5], { area: box(18, 0, 20, 2).map(([x, z]) => [x, 0, z]) });
  walk(crowd, 3);
  const snapshot = crowd.snapshot();
  assert.ok(walk(crowd, 40).some(({ type, id }) => type === "group-arrived" && id === squad));
  assert.ok(crowd.positions().every((own, index) => index % 3 || own > 11) && crowd.agent(ids[5]).status === "arrived");
  const hash = crowd.stateHash;
  crowd.restore(snapshot);
  walk(crowd, 40);
  assert.equal(crowd.stateHash, hash);
  crowd.remove(ids[5]);
  assert.notEqual(crowd.add([1, 0, 1]), ids[5]);
  fails(() => crowd.agent(ids[5]), "invalid", /agent/);
});

test("a point's height picks its floor, from the air too", () => {
  const quad = (width, y) => [0, y, 0, 0, y, 10, width, y, 10, 0, y, 0, width, y, 10, width, y, 0];
  const map = bakeTriangles([...quad(20, 0), ...quad(8, 3)]);
  const seeded = bakeTriangles([...quad(20, 0), ...quad(8, 3)], null, { seedPoints: [[4, 3, 5]] });
  assert.deepEqual([map.area, seeded.area].map(Math.round), [280, 80]);
  const planner = new Planner(map);
  for (const [from, height] of [
    [[4, 6, 5], 3],
    [[4, -2, 5], 0],
    [[14, 2, 5], 0],
  ]) {
    const { x, y, z } = planner.nearest(from, 0.3);
    assert.ok(Math.hypot(x - from[0], y - height, z - from[2]) < 1e-3, String([from, x, y, z]));
  }
  assert.equal(planner.raycast([18, 0, 8], [2, 0, 8], 0.3), null);
  assert.equal(planner.raycast([18, 0, 8], [2, 3, 8], 0.3).normal.y, -1);
  const editor = new Editor(map);
  editor.addObstacle(box(5, 4, 7, 6).map(([x, z]) => [x, 3, z]));
  const edited = editor.commit();
  assert.ok(edited.clearance([6, 3, 5]) === null && edited.clearance([6, 0, 5]) > 1);
  edited.free();
  edited.free();
});

test("bad input is an exception, after which all still works", () => {
  const map = rooms();
  const [planner, crowd] = [new Planner(map), new Crowd(map)];
  const agent = crowd.add([1, 0, 1]);
  for (const [call, message] of [
    [() => planner.path(null, [1, 0, 1]), /`from`/],
    [() => planner.path([1, 1], [1, 0, 1]), /`from`/],
    [() => planner.path([1, 0, 1], [2, 0, 1], -1), /radius/],
    [() => planner.path([1, 0, 1], [2, 0, 1], { radios: 1 }), /`radios`/],
    [() => planner.path([1, 0, 1], [2, 0, 1], { costs: { mud: 2 } }), /mud/],
    [() => crowd.goTo(undefined, "roam"), /`id`/],
    [() => crowd.goTo(agent, "fly"), /fly/],
    [() => crowd.add([1, 0, 1], { speed: "2" }), /`speed`/],
    [() => crowd.step(NaN), /`dt`/],
    [() => crowd.restore(new Uint8Array(9)), /snapshot/],
    [() => NavMap.load(map.toBytes().slice(0, 99)), /./],
    [() => new Crowd({}), /NavMap/],
    [() => new NavMap(map.toBytes()), /NavMap.load/],
    [() => crowd.setDoor("door", "false"), /true or false, not the string/],
    [() => planner.path([1, 0, 1], [2, 0, 1], "0.4"), /`radius`/],
    [() => planner.path([1, 0, 1], [2, 0, 1], { costs: new Map([["mud", 2]]) }), /mud/],
    [() => bakeTriangles([0, 0, 0, 0, 0, 9, 9, 0, 0], { count: 3 }), /`indices`/],
    [() => bakePolygons({ walkable: [[[0, 0]]] }), /walkable\[0\]/],
  ]) {
    fails(call, "invalid", message);
  }
  map.free();
  fails(() => map.area, "invalid", /freed/);
  near(lengthOf(planner.path([1, 0, 1], [2, 0, 1])), 1);
  assert.deepEqual(crowd.step(0.1), []);
});

test("a crowd has the hash that the native command gives it", () => {
  const cmm = (...words) => execFileSync(process.env.CMM ?? join(root, "target/debug/cmm"), words, { stdio: "pipe" });
  cmm("build", join(root, "data/courtyard.wkt"), "-o", "courtyard.cmm");
  const native = JSON.parse(cmm("sim", "courtyard.cmm", "--agents=200", "--seconds=20", "--seed=4", "--json"));
  const crowd = new Crowd(NavMap.load(readFileSync("courtyard.cmm")), { seed: 4 });
  for (const place of crowd.freePlaces(200)) crowd.goTo(crowd.add(place), "roam");
  walk(crowd, 20);
  assert.equal(crowd.stateHash, native.state_hash);
});

test("the manual's snippets run", () => {
  const snippets = [...readFileSync(join(root, "docs/javascript.md"), "utf8").matchAll(/^```js\n(.*?)^```/gms)];
  assert.ok(snippets.length >= 2);
  for (const [, snippet] of snippets) {
    writeFileSync("snippet.js", snippet);
    execFileSync(process.execPath, ["snippet.js"]);
  }
});
