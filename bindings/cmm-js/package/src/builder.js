// All of the package: the runtime, with baking and edits.

import * as glue from "../wasm/builder.js";
import { load, runtime } from "./loading.js";
import { NavMap, nativeOf } from "./map.js";
import {
  boolean,
  ends,
  guarded,
  invalid,
  number,
  only,
  optional,
  point,
  release,
  ring,
  text,
  whole,
} from "./values.js";

/** @import { Point, Ring } from "./values.js" */

export * from "./classes.js";

/**
 * Loads the WebAssembly. Await it once, before anything else.
 * @param {import("./loading.js").Source} [source] Where `builder_bg.wasm` is, if it is not beside the package.
 */
export async function init(source = new URL("../wasm/builder_bg.wasm", import.meta.url)) {
  await load(/** @type {any} */ (glue), source, true);
}

/**
 * @template T
 * @param {() => T} call
 */
function building(call) {
  if (runtime() !== /** @type {unknown} */ (glue)) throw invalid("call the `init` of cmm-navigation/builder first");
  return guarded(call);
}

/** @param {NavMap} map */
function ownNativeOf(map) {
  if (nativeOf(map) instanceof glue.NavMap) return map.native;
  throw invalid("this map was loaded before the builder was; load it again");
}

/**
 * Bakes a flat level. Its shapes may overlap and cross themselves.
 * @param {{walkable: Ring[], obstacles?: Ring[], walls?: Ring[]}} level Walls are open lines that have no width.
 */
export function bakePolygons(level) {
  const { walkable, obstacles = [], walls = [] } = only(level, ["walkable", "obstacles", "walls"]);
  if (![walkable, obstacles, walls].every(Array.isArray))
    throw invalid("`walkable`, `obstacles` and `walls` are lists");
  const native = building(() => new glue.Level());
  try {
    walkable.forEach((own, index) => native.add_ring(true, ring(own, `walkable[${index}]`)));
    obstacles.forEach((own, index) => native.add_ring(false, ring(own, `obstacles[${index}]`)));
    walls.forEach((own, index) => native.add_wall(ring(own, `walls[${index}]`, 2)));
    return new NavMap(guarded(() => native.bake()));
  } finally {
    native.free();
  }
}

/**
 * @typedef {object} SceneOptions
 * @property {number} [slope] The steepest that is walkable, in degrees. The default is 45.
 * @property {number} [step] The highest, in metres. The default is 0.4.
 * @property {number} [headroom] The least free height. The default is 1.8.
 * @property {number} [gap] The widest that a foot steps across. The default is 0.2.
 * @property {Point[]} [seedPoints] Keeps only the ground that can be reached from one of these, and so leaves out roofs.
 * @property {boolean} [navMesh] The triangles are a navigation mesh already.
 */

/**
 * Bakes a 3D scene, with y up.
 * @param {ArrayLike<number>} positions The x, y and z of each vertex, in world space.
 * @param {ArrayLike<number> | null} [indices] Three for each triangle. Without them, the vertices are taken in order.
 * @param {SceneOptions} [options]
 */
export function bakeTriangles(positions, indices, options = {}) {
  const {
    slope,
    step,
    headroom,
    gap,
    seedPoints = [],
    navMesh = false,
  } = only(options, ["slope", "step", "headroom", "gap", "seedPoints", "navMesh"]);
  if (!Array.isArray(seedPoints)) throw invalid("`seedPoints` must be a list of points");
  if (positions?.length % 3 !== 0) throw invalid("`positions` must have three numbers for each vertex");
  if (indices && indices.length === undefined) throw invalid("`indices` must be an array, or null");
  const corners = indices
    ? Uint32Array.from(indices, (index) => whole(index, "an index", 2 ** 32 - 1))
    : Uint32Array.from({ length: positions.length / 3 }, (_, index) => index);
  if (corners.length % 3 !== 0) throw invalid("there must be three corners for each triangle");
  const settings = Object.entries({ slope, step, headroom, gap }).map(([name, value]) => optional(value, name) ?? NaN);
  const bake = () =>
    glue.bake_triangles(
      Float64Array.from(positions),
      corners,
      Float64Array.from(settings),
      Float64Array.from(seedPoints.flatMap((seed) => point(seed, "seedPoints"))),
      boolean(navMesh, "navMesh"),
    );
  return new NavMap(building(bake));
}

/**
 * Triangles that cover where the centre of a character can be, for drawing: the x, y and z of three corners each.
 * @param {NavMap} map
 */
export function triangles(map, radius = 0) {
  if (!(number(radius, "radius") >= 0 && radius < Infinity)) throw invalid("`radius` must be finite, and at least 0");
  return building(() => glue.triangles(ownNativeOf(map), radius));
}

/** @param {unknown} shape */
const shapeOf = (shape) => whole(shape, "shape", 2 ** 32 - 1);

/** @type {(corners: any, y: unknown) => number | undefined} */
const floorOf = (corners, y) =>
  optional(y, "y") ?? (corners[0].length === 2 ? undefined : point(corners[0], "corner")[1]);

/** Adds, moves and removes shapes on a map. Each call that adds one returns its number. */
export class Editor {
  #native;

  /** @param {NavMap} map */
  constructor(map) {
    this.#native = building(() => new glue.Editor(ownNativeOf(map)));
  }

  /**
   * @param {Ring} corners
   * @param {number} [y] The height of its floor. By default it is the first corner's y, and corners `[x, z]` mean every floor.
   */
  addObstacle(corners, y) {
    return guarded(() => this.#native.add_ring(false, ring(corners, "corners"), floorOf(corners, y)));
  }

  /**
   * @param {Ring} corners
   * @param {number} [y]
   */
  addGround(corners, y) {
    return guarded(() => this.#native.add_ring(true, ring(corners, "corners"), floorOf(corners, y)));
  }

  /**
   * Tags ground, such as mud, so that queries can give it a cost.
   * @param {string} tag
   * @param {Ring} corners
   * @param {number} [y]
   */
  addArea(tag, corners, y) {
    return guarded(() => this.#native.add_area(text(tag, "tag"), ring(corners, "corners"), floorOf(corners, y)));
  }

  /**
   * Adds an open door.
   * @param {string} name
   * @param {Point} from
   * @param {Point} to
   */
  addDoor(name, from, to) {
    return guarded(() => this.#native.add_door(text(name, "name"), ends(from, to)));
  }

  /**
   * Adds an off-map link, such as a jump or a ladder.
   * @param {string} tag
   * @param {Point} from
   * @param {Point} to
   * @param {{oneWay?: boolean, cost?: number}} [options] The cost is in metres of walking, and its length by default.
   */
  addLink(tag, from, to, options = {}) {
    const { oneWay = false, cost } = only(options, ["oneWay", "cost"]);
    return guarded(() =>
      this.#native.add_link(text(tag, "tag"), ends(from, to), boolean(oneWay, "oneWay"), optional(cost, "cost")),
    );
  }

  /**
   * @param {number} shape
   * @param {Point} offset Its y is ignored.
   */
  move(shape, offset) {
    const [x, , z] = point(offset, "offset");
    guarded(() => this.#native.translate(shapeOf(shape), x, z));
  }

  /** @param {number} shape */
  remove(shape) {
    guarded(() => this.#native.remove(shapeOf(shape)));
  }

  /** The map with the changes so far. Pass it to `setMap` of planners and crowds, and `free` the one before. */
  commit() {
    return new NavMap(guarded(() => this.#native.commit()));
  }

  /** Frees it now, and not when it is collected. */
  free() {
    release(this.#native);
  }
}
