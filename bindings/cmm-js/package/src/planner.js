import { filled, nativeOf } from "./map.js";
import { boolean, ends, guarded, invalid, number, only, point, release, vector, whole } from "./values.js";

/** @import { NavMap, RuleOptions } from "./map.js" */
/** @import { Point } from "./values.js" */

/**
 * @typedef {object} RouteOptions
 * @property {number} [radius] Of the character. The default is 0.
 * @property {number} [snap] How far an end may be moved to where the character fits. The default is 0.
 * @property {boolean} [partial] If the goal cannot be reached, go as near to it as possible.
 * @property {boolean} [optimal] Find the true shortest path. By default it may be up to 7% longer, and is found faster.
 * @property {boolean} [smooth] Give a smooth path that keeps away from the walls.
 * @property {number} [seed] Give a smooth path that differs for each seed.
 */
/** @typedef {RouteOptions & RuleOptions} PathOptions */

const PATH_OPTIONS = ["radius", "snap", "partial", "optimal", "smooth", "seed", "costs", "doors"];

/** Finds paths on a map, for any radius. Keep one, as it reuses its memory. */
export class Planner {
  #native;
  #isPlain = true;

  /** @param {NavMap} map */
  constructor(map) {
    this.#native = guarded(() => nativeOf(map).planner());
  }

  /**
   * The x, y and z of each point of a path. It throws a `CmmError` if there is none.
   * @param {Point} from
   * @param {Point} to
   * @param {number | PathOptions} [options] A radius, or more.
   */
  path(from, to, options = 0) {
    const [start, goal] = [point(from, "from"), point(to, "to")];
    return guarded(() => {
      const isPlain = typeof options !== "object";
      if (!(isPlain && this.#isPlain)) this.#configure(isPlain ? {} : only(options, PATH_OPTIONS));
      this.#isPlain = isPlain;
      const radius = number(isPlain ? options : (options.radius ?? 0), "radius");
      return this.#native.path(start[0], start[1], start[2], goal[0], goal[1], goal[2], radius);
    });
  }

  /** @param {PathOptions} options */
  #configure(options) {
    const { snap = 0, partial = false, optimal = false, smooth = false, seed, costs, doors } = options;
    const variation = seed === undefined ? (boolean(smooth, "smooth") ? -1 : undefined) : whole(seed, "seed");
    const rules = costs || doors ? filled(this.#native.rules(), options) : undefined;
    this.#native.configure(
      rules,
      number(snap, "snap"),
      boolean(partial, "partial"),
      boolean(optimal, "optimal"),
      variation,
    );
  }

  /**
   * The nearest place at which a character fits, or null if it fits nowhere.
   * @param {Point} at
   */
  nearest(at, radius = 0) {
    const found = guarded(() => this.#native.nearest(...point(at, "at"), number(radius, "radius")));
    return found ? vector(found) : null;
  }

  /**
   * Where a character that goes straight along the ground first touches a wall, or null if it gets there. If it ends
   * under or over the target, on another floor, that is a hit whose normal is vertical.
   * @param {Point} from
   * @param {Point} to
   */
  raycast(from, to, radius = 0) {
    const hit = guarded(() => this.#native.cast(ends(from, to), number(radius, "radius")));
    return hit ? { point: vector(hit), normal: vector(hit, 3), distance: hit[6] } : null;
  }

  /**
   * Where a character ends up that goes towards a point and slides along the walls.
   * @param {Point} from
   * @param {Point} to
   */
  slide(from, to, radius = 0) {
    return vector(guarded(() => this.#native.slide(ends(from, to), number(radius, "radius"))));
  }

  /**
   * A place at which a character fits, or null if there is none. The same seed gives the same place.
   * @param {number} seed
   * @param {{radius?: number, around?: Point, within?: number}} [options] With `around`, it is reachable from there.
   */
  randomPoint(seed, options = {}) {
    const { radius = 0, around, within = 1e9 } = only(options, ["radius", "around", "within"]);
    if (!around && options.within !== undefined) throw invalid("`within` needs `around`");
    const circle = Float64Array.from(around ? [...point(around, "around"), number(within, "within")] : []);
    const found = guarded(() => this.#native.random_point(number(radius, "radius"), whole(seed, "seed"), circle));
    return found ? vector(found) : null;
  }

  /**
   * Goes on with another map. One that was edited from its own is quick to take up.
   * @param {NavMap} map
   */
  setMap(map) {
    guarded(() => this.#native.set_map(nativeOf(map)));
  }

  /** Frees it now, and not when it is collected. */
  free() {
    release(this.#native);
  }
}
