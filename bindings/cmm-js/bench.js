// cmm beside recast-navigation-js, in one run. Usage: node bench.js MAP.cmm [TILE]
// The map is flat, with room for 10,000 agents. TILE is the side of Recast's tiles, in cells.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import * as recast from "@recast-navigation/core";
import { generateTiledNavMesh } from "@recast-navigation/generators";

import { Crowd, NavMap, Planner, init, triangles } from "./package/src/builder.js";

const [RADIUS, CELL, TRIPS, AGENTS, DT] = [0.25, 0.125, 5000, 10_000, 0.1];
const TILE = Number(process.argv[3] ?? 512);
/** Steps that are not timed, and then those that are. */
const STEPS = [20, 60];

/** In milliseconds. */
function timed(work) {
  const start = performance.now();
  return [work(), performance.now() - start];
}

const least = (work) => [1, 2, 3].map(() => timed(work)).reduce((best, next) => (next[1] < best[1] ? next : best));
const distance = (a, b) => Math.hypot(a.x - b.x, a.z - b.z);
const lengthOf = (points) => points.slice(1).reduce((sum, point, index) => sum + distance(point, points[index]), 0);
const pointsOf = (numbers) =>
  Array.from({ length: numbers.length / 3 }, (_, index) => ({ x: numbers[3 * index], z: numbers[3 * index + 2] }));
const mean = (numbers) => numbers.reduce((sum, own) => sum + own) / numbers.length;
const row = (name, ours, theirs, note) =>
  console.log(`| ${name} | ${ours.toFixed(1)} | ${theirs.toFixed(1)} | ${(theirs / ours).toFixed(1)} | ${note} |`);

await Promise.all([init(), recast.init()]);
const bytes = readFileSync(process.argv[2]);
const [planner, ourSetUp] = timed(() => new Planner(NavMap.load(bytes)));
const map = NavMap.load(bytes);
const ground = triangles(map);
const settings = {
  cs: CELL,
  ch: 0.2,
  walkableRadius: RADIUS / CELL,
  tileSize: TILE,
  maxEdgeLen: 12 / CELL,
  detailSampleDist: 24,
};
const indices = Uint32Array.from({ length: ground.length / 3 }, (_, index) => index);
const { navMesh, error } = generateTiledNavMesh(ground, indices, settings);
assert.ok(navMesh, error);
const saved = recast.exportNavMesh(navMesh);
const [query, theirSetUp] = timed(
  () => new recast.NavMeshQuery(recast.importNavMesh(saved).navMesh, { maxNodes: 65535 }),
);
const centre = planner.nearest(
  { x: (map.bounds.min.x + map.bounds.max.x) / 2, y: 0, z: (map.bounds.min.z + map.bounds.max.z) / 2 },
  1,
);
const place = (seed) => planner.randomPoint(seed, { radius: 2 * RADIUS, around: centre });
console.log("| | cmm | recast-navigation-js | ratio | checks |\n|---|---|---|---|---|");

row("set-up: load a map, and make a planner, ms", ourSetUp, theirSetUp, "");

function comparePaths(name, trips) {
  const options = { maxPathPolys: 2048, maxStraightPathPoints: 512 };
  const [ours, ourTime] = least(() => trips.map(([from, to]) => planner.path(from, to, RADIUS)));
  const [theirs, theirTime] = least(() => trips.map(([from, to]) => query.computePath(from, to, options).path));
  const whole = trips
    .map((_, index) => index)
    .filter((index) => theirs[index].length && distance(theirs[index].at(-1), trips[index][1]) < 0.1);
  assert.ok(
    whole.length > 0.95 * trips.length &&
      ours.every((path, index) => distance(pointsOf(path).at(-1), trips[index][1]) < 1e-3),
  );
  const longer = mean(whole.map((index) => lengthOf(theirs[index]) / lengthOf(pointsOf(ours[index]))));
  const each = (time, setUp) => ((time + setUp) / trips.length) * 1e3;
  const note = `its paths are ${(100 * (longer - 1)).toFixed(1)}% longer`;
  row(`${name}, µs`, each(ourTime, 0), each(theirTime, 0), note);
  row(`the same, with set-up shared by ${TRIPS} paths`, each(ourTime, ourSetUp), each(theirTime, theirSetUp), "");
}

const starts = Array.from({ length: TRIPS }, (_, trip) => place(2 * trip));
comparePaths(
  "a path between random points",
  starts.map((from, trip) => [from, place(2 * trip + 1)]),
);
const within = (from, seed) => planner.randomPoint(seed, { radius: 2 * RADIUS, around: from, within: 35 });
comparePaths(
  "a path within 35 m",
  starts.map((from, trip) => [from, within(from, trip)]),
);

/** Each step ends with the positions in the hands of JavaScript. Returns its time, and how far the agents got. */
function run(step, places) {
  for (let turn = 0; turn < STEPS[0]; turn++) step();
  const [positions, time] = timed(() => Array.from({ length: STEPS[1] }, step).at(-1));
  return [
    time / STEPS[1],
    mean((Array.isArray(positions) ? positions : pointsOf(positions)).map((at, index) => distance(at, places[index]))),
  ];
}

const ourCrowd = new Crowd(map);
const places = ourCrowd.freePlaces(2 * AGENTS, RADIUS).filter((at) => map.clearance(at) > 2 * RADIUS);
const isJoined = (at) => planner.path(at, centre, { radius: RADIUS, partial: true }).at(-3) === Math.fround(centre.x);
const walkers = places.filter(isJoined).slice(0, AGENTS);
assert.equal(walkers.length, AGENTS);
const theirCrowd = new recast.Crowd(navMesh, { maxAgents: AGENTS, maxAgentRadius: RADIUS });
// Its cheapest avoidance, and none of its optional smoothing.
const avoidance = theirCrowd.raw.getObstacleAvoidanceParams(0);
Object.assign(avoidance, { velBias: 0.5, adaptiveDivs: 5, adaptiveRings: 2, adaptiveDepth: 1 });
theirCrowd.raw.setObstacleAvoidanceParams(0, avoidance);
const theirAgents = walkers.map((at, index) => {
  ourCrowd.goTo(ourCrowd.add(at, { radius: RADIUS, speed: 1.34 }), place(index));
  const parameters = {
    radius: RADIUS,
    height: 2,
    maxSpeed: 1.34,
    maxAcceleration: 8,
    collisionQueryRange: 3,
    updateFlags: 2,
  };
  const agent = theirCrowd.addAgent(at, { ...parameters, obstacleAvoidanceType: 0 });
  agent.requestMoveTarget(place(index));
  return agent;
});
const [ourStep, ourWay] = run(() => ourCrowd.step(DT) && ourCrowd.positions(), walkers);
const [theirStep, theirWay] = run(() => theirCrowd.update(DT) ?? theirAgents.map((agent) => agent.position()), walkers);
assert.ok(ourWay > 5 && theirWay > 1);
const density = (AGENTS / map.area).toFixed(2);
row(
  `a step of 10,000 agents at ${density} /m², ms`,
  ourStep,
  theirStep,
  `in 8 s ours get ${ourWay.toFixed(1)} m, and its ${theirWay.toFixed(1)} m`,
);
