import { filled, nativeOf } from "./map.js";
import {
  boolean,
  bytes,
  guarded,
  invalid,
  number,
  only,
  optional,
  point,
  release,
  text,
  vector,
  whole,
} from "./values.js";

/** @import { NavMap, RuleOptions } from "./map.js" */
/** @import { Point } from "./values.js" */

/**
 * What an agent or a group is to do:
 * - a point: walk to it;
 * - `{near}`: walk to the reachable place that is nearest to it, as a player means by a click;
 * - `{area}`: walk until inside that ring of points;
 * - `{follow}`: keep walking to that agent;
 * - `{velocity}`: move so, as a player does, sliding along walls;
 * - `"roam"` to random points, `"wander"` from junction to junction, or `"stand"`.
 * @typedef {Point | {near: Point} | {area: Point[]} | {follow: number} | {velocity: Point} | "roam" | "wander" | "stand"} Goal
 */
/**
 * @typedef {object} AgentOptions
 * @property {number} [radius] In metres. The default is 0.25.
 * @property {number} [speed] In m/s. The default is drawn, with a mean of 1.34.
 * @property {number} [acceleration] In m/s². The default is 4.
 * @property {number} [priority] Where there is no room to pass, the lower gives way. The default is 0.
 * @property {number} [profile] From `addProfile`.
 */
/** @typedef {{stoppingDistance?: number, paused?: boolean, held?: boolean}} Controls */
/** @typedef {"coherent" | "social" | "led" | "flock" | "line" | "column" | "wedge" | "circle" | "square"} GroupKind */
/** @typedef {{type: (typeof EVENTS)[number], id: number}} CrowdEvent `id` is the agent's, or the group's. */

const EVENTS = /** @type {const} */ (["arrived", "no-route", "stuck", "at-link", "group-arrived"]);
const STATUSES = /** @type {const} */ (["idle", "planning", "walking", "partial", "on-link", "arrived", "blocked"]);
const SETTINGS = /** @type {const} */ (["radius", "speed", "acceleration", "priority", "profile"]);
const MOST_AGENTS = 2 ** 24;
const MOST_GROUPS = 2 ** 32 - 1;

/** @type {(goal: any) => [string, Float64Array]} */
function encoded(goal) {
  if (typeof goal === "string") return [goal, new Float64Array()];
  if (goal?.near !== undefined) return ["near", Float64Array.from(point(goal.near, "near"))];
  if (goal?.velocity !== undefined) return ["drive", Float64Array.from(point(goal.velocity, "velocity"))];
  if (goal?.follow !== undefined) return ["follow", Float64Array.of(whole(goal.follow, "follow"))];
  if (goal?.area === undefined) return ["point", Float64Array.from(point(goal, "goal"))];
  if (!Array.isArray(goal.area) || goal.area.length < 3) throw invalid("`area` must list at least 3 points");
  return ["area", Float64Array.from(goal.area.flatMap((/** @type {Point} */ corner) => point(corner, "area")))];
}

/** @type {(name: string, value: unknown) => number} */
function setting(name, value) {
  if (name === "profile") return whole(value, name, 65535);
  return name === "paused" || name === "held" ? Number(boolean(value, name)) : number(value, name);
}

/** Agents that walk to their goals on one map, and avoid each other. The same calls give the same result everywhere. */
export class Crowd {
  #native;

  /**
   * @param {NavMap} map
   * @param {{seed?: number, model?: "anticipation" | "social-force" | "orca"}} [options]
   */
  constructor(map, options = {}) {
    const { seed = 0, model = "anticipation" } = only(options, ["seed", "model"]);
    this.#native = guarded(() => nativeOf(map).crowd(whole(seed, "seed"), text(model, "model")));
  }

  /**
   * Adds an agent that stands, and returns its id. A removed agent's id is not used again, unless `restore` goes back in time.
   * @param {Point} at
   * @param {AgentOptions} [options]
   */
  add(at, options = {}) {
    only(options, [...SETTINGS]);
    const settings = Float64Array.from(SETTINGS, (name) =>
      options[name] === undefined ? NaN : setting(name, options[name]),
    );
    return guarded(() => this.#native.add(...point(at, "at"), settings));
  }

  /**
   * Random places for new agents, apart from each other and from those that are there.
   * @param {number} count
   */
  freePlaces(count, radius = 0.25) {
    const numbers = guarded(() =>
      this.#native.free_places(whole(count, "count", MOST_AGENTS), number(radius, "radius")),
    );
    return Array.from({ length: count }, (_, index) => vector(numbers, 3 * index));
  }

  /** @param {number} id */
  remove(id) {
    guarded(() => this.#native.remove(whole(id, "id")));
  }

  /**
   * Gives an agent a new goal. It may be called in every frame.
   * @param {number} id
   * @param {Goal} goal
   */
  goTo(id, goal) {
    guarded(() => this.#native.go_to(whole(id, "id"), ...encoded(goal)));
  }

  /**
   * Changes an agent. One that is `paused` stands and steps aside, and one that is `held` cannot be moved. The settings
   * are applied in turn, so those before a refused one stay.
   * @param {number} id
   * @param {AgentOptions & Controls} settings
   */
  set(id, settings) {
    const given = Object.entries(only(settings, [...SETTINGS, "stoppingDistance", "paused", "held"]));
    for (const [name, value] of given.filter((entry) => entry[1] !== undefined)) {
      guarded(() => this.#native.set(whole(id, "id"), name, setting(name, value)));
    }
  }

  /**
   * Puts an agent at a place where it fits. It keeps its goal.
   * @param {number} id
   * @param {Point} to
   */
  teleport(id, to) {
    guarded(() => this.#native.teleport(whole(id, "id"), ...point(to, "to")));
  }

  /**
   * Knocks an agent back with a velocity, which fades.
   * @param {number} id
   * @param {Point} velocity
   */
  addImpulse(id, velocity) {
    const [x, , z] = point(velocity, "velocity");
    guarded(() => this.#native.add_impulse(whole(id, "id"), x, z));
  }

  /**
   * Moves every agent on, and returns what happened.
   * @param {number} dt In seconds, from 0 to 60.
   * @returns {CrowdEvent[]}
   */
  step(dt) {
    const numbers = guarded(() => this.#native.step(number(dt, "dt")));
    return Array.from({ length: numbers.length / 2 }, (_, index) => ({
      type: EVENTS[numbers[2 * index]],
      id: numbers[2 * index + 1],
    }));
  }

  /** How many agents there are. */
  get size() {
    return guarded(() => this.#native.size());
  }

  /** Every agent's id. The order changes only when one is added or removed. */
  ids() {
    return guarded(() => this.#native.ids());
  }

  /** Every agent's x, y and z, in the order of `ids`. It is a copy. */
  positions() {
    return guarded(() => this.#native.positions());
  }

  /** The same for their velocities, whose y is 0. */
  velocities() {
    return guarded(() => this.#native.velocities());
  }

  /**
   * One agent, and how it is getting on.
   * @param {number} id
   */
  agent(id) {
    const numbers = guarded(() => this.#native.agent(whole(id, "id")));
    const [position, velocity, facing] = [0, 3, 6].map((first) => vector(numbers, first));
    return {
      position,
      velocity,
      facing,
      radius: numbers[9],
      remainingDistance: numbers[10],
      status: STATUSES[numbers[11]],
    };
  }

  /**
   * The x, y and z of an agent's place, of the corners of its route, and of its end.
   * @param {number} id
   */
  route(id) {
    return guarded(() => this.#native.route(whole(id, "id")));
  }

  /**
   * Registers costs and doors for agents to plan by, and returns the profile's number.
   * @param {RuleOptions} rules
   */
  addProfile(rules) {
    return guarded(() => this.#native.add_profile(filled(this.#native.rules(), only(rules, ["costs", "doors"]))));
  }

  /**
   * @param {string} name
   * @param {boolean} isOpen
   */
  setDoor(name, isOpen) {
    guarded(() => this.#native.set_door(text(name, "name"), boolean(isOpen, "isOpen")));
  }

  /**
   * Goes on with a map that an `Editor` made from the crowd's. Those whose routes it touches plan again.
   * @param {NavMap} map
   */
  setMap(map) {
    guarded(() => this.#native.set_map(nativeOf(map)));
  }

  /**
   * Makes agents a group, and returns its id. They give up their own goals, and `goTo` refuses them until `disband`.
   * A flock never stands still, so it moves on after it has arrived.
   * @param {ArrayLike<number>} ids
   * @param {GroupKind} [kind]
   * @param {{spacing?: number}} [options] The metres between the members of a formation.
   */
  addGroup(ids, kind = "coherent", options = {}) {
    const members = Float64Array.from(ids ?? [], (id) => whole(id, "id"));
    const spacing = optional(only(options, ["spacing"]).spacing, "spacing");
    return guarded(() => this.#native.add_group(members, text(kind, "kind"), spacing));
  }

  /**
   * @param {number} group
   * @param {Goal} goal
   */
  sendGroup(group, goal) {
    guarded(() => this.#native.send_group(whole(group, "group", MOST_GROUPS), ...encoded(goal)));
  }

  /**
   * Ends a group. Its members stand.
   * @param {number} group
   */
  disband(group) {
    guarded(() => this.#native.disband(whole(group, "group", MOST_GROUPS)));
  }

  /** A hash of every position and velocity, for checking that two machines agree. */
  get stateHash() {
    return guarded(() => this.#native.state_hash());
  }

  /** The whole state, apart from the map and the profiles. */
  snapshot() {
    return guarded(() => this.#native.snapshot());
  }

  /**
   * Goes back, or on, to a snapshot of a crowd on the same map with the same profiles.
   * @param {ArrayBuffer | ArrayBufferView} snapshot
   */
  restore(snapshot) {
    guarded(() => this.#native.restore(bytes(snapshot)));
  }

  /** Frees it now, and not when it is collected. */
  free() {
    release(this.#native);
  }
}
