import { runtime } from "./loading.js";
import { boolean, bytes, entries, guarded, invalid, number, point, release, vector } from "./values.js";

/** @import { Point } from "./values.js" */
/** @import * as Native from "../wasm/runtime.js" */

/**
 * @typedef {object} RuleOptions
 * @property {Record<string, number>} [costs] By tag: how many times as much a metre costs there. `Infinity` excludes it.
 * @property {Record<string, boolean>} [doors] By name: whether a door is open.
 */

/** A baked level. It serves characters of every radius, and never changes. */
export class NavMap {
  /**
   * Use `NavMap.load`, or bake one.
   * @param {Native.NavMap} native
   */
  constructor(native) {
    if (typeof native?.to_bytes !== "function") throw invalid("use `NavMap.load` to open a map");
    /** The package's own handle. */
    this.native = native;
  }

  /**
   * Opens the contents of a `.cmm` file.
   * @param {ArrayBuffer | ArrayBufferView} contents
   */
  static load(contents) {
    return new NavMap(guarded(() => runtime().NavMap.load(bytes(contents))));
  }

  /** The contents of its `.cmm` file. */
  toBytes() {
    return guarded(() => this.native.to_bytes());
  }

  /** The corners of the box round its ground. */
  get bounds() {
    const numbers = guarded(() => this.native.bounds());
    return { min: vector(numbers), max: vector(numbers, 3) };
  }

  /** The walkable area, in square metres. */
  get area() {
    return guarded(() => this.native.area());
  }

  /**
   * The distance from a point to the nearest wall, or null if it is not on walkable ground.
   * @param {Point} at
   */
  clearance(at) {
    return guarded(() => this.native.clearance(...point(at, "at"))) ?? null;
  }

  /** Frees it now, and not when it is collected. Planners and crowds on it go on working. */
  free() {
    release(this.native);
  }
}

/** @param {unknown} map */
export function nativeOf(map) {
  if (map instanceof NavMap) return map.native;
  throw invalid("`map` must be a NavMap");
}

/**
 * @param {Native.Rules} rules
 * @param {RuleOptions} options
 */
export function filled(rules, { costs = {}, doors = {} }) {
  for (const [tag, factor] of entries(costs, "costs")) rules.cost(tag, number(factor, tag));
  for (const [name, isOpen] of entries(doors, "doors")) rules.door(name, boolean(isOpen, name));
  return rules;
}
