// Checks what callers pass. A value of the wrong type would otherwise turn into a number unseen.

/** @typedef {{x: number, y: number, z: number}} Vector */
/** @typedef {Vector | ArrayLike<number>} Point A `THREE.Vector3`, any `{x, y, z}`, or `[x, y, z]`. The y axis points up. */
/** @typedef {ReadonlyArray<Vector | ArrayLike<number>>} Ring Corners on the ground: each a point, or `[x, z]`. */
/** @typedef {"invalid" | "outside" | "unreachable"} ErrorCode */

/** What every call throws for bad input, and for a query that has no answer. */
export class CmmError extends Error {
  name = "CmmError";

  /**
   * @param {ErrorCode} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    /** `outside` if a body does not fit at a point, `unreachable` if no way joins two, and otherwise `invalid`. */
    this.code = code;
  }
}

/** @param {string} message */
export const invalid = (message) => new CmmError("invalid", message);

/** @param {unknown} error */
const isFreed = (error) => error instanceof Error && error.message.includes("null pointer");

/**
 * Makes a call into WebAssembly, whose errors start with their code.
 * @template T
 * @param {() => T} call
 */
export function guarded(call) {
  try {
    return call();
  } catch (error) {
    const parts = error instanceof Error && /^(invalid|outside|unreachable): (.*)/s.exec(error.message);
    if (parts) throw new CmmError(/** @type {ErrorCode} */ (parts[1]), parts[2]);
    if (error instanceof Error && error.message.startsWith("expected instance of")) {
      throw invalid("this object was made before the builder was loaded; make it again");
    }
    throw isFreed(error) ? invalid("it has been freed") : error;
  }
}

/** @param {unknown} value */
const shown = (value) => (typeof value === "string" ? `the string "${value}"` : String(value));

/** @type {(value: unknown, name: string) => boolean} */
export function boolean(value, name) {
  if (typeof value === "boolean") return value;
  throw invalid(`\`${name}\` must be true or false, not ${shown(value)}`);
}

/** @type {(value: unknown, name: string) => [string, unknown][]} */
export function entries(value, name) {
  if (value instanceof Map) return [...value].map(([key, own]) => [text(key, `a key of ${name}`), own]);
  if (typeof value === "object" && value && !Array.isArray(value)) return Object.entries(value);
  throw invalid(`\`${name}\` must be an object or a Map`);
}

/**
 * Freeing twice does nothing.
 * @param {{free(): void}} native
 */
export function release(native) {
  try {
    native.free();
  } catch (error) {
    if (!isFreed(error)) throw error;
  }
}

/** @type {(value: unknown, name: string) => number} */
export function number(value, name) {
  if (typeof value === "number" && !Number.isNaN(value)) return value;
  throw invalid(`\`${name}\` must be a number, not ${shown(value)}`);
}

/** @type {(value: unknown, name: string, limit?: number) => number} */
export function whole(value, name, limit = Number.MAX_SAFE_INTEGER) {
  if (typeof value === "number" && Number.isInteger(value) && value >= 0 && value <= limit) return value;
  throw invalid(`\`${name}\` must be a whole number from 0 to ${limit}, not ${shown(value)}`);
}

/** @type {(value: unknown, name: string) => number | undefined} */
export const optional = (value, name) => (value === undefined ? undefined : number(value, name));

/** @type {(value: unknown, name: string) => string} */
export function text(value, name) {
  if (typeof value === "string") return value;
  throw invalid(`\`${name}\` must be a string, not ${String(value)}`);
}

/** @type {(value: unknown) => Uint8Array} */
export function bytes(value) {
  if (value instanceof ArrayBuffer) return new Uint8Array(value);
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  throw invalid("the bytes must be an ArrayBuffer or a typed array");
}

/** @type {(value: any, name: string) => [number, number, number]} */
export function point(value, name) {
  const isList = value?.length === 3;
  const x = isList ? value[0] : value?.x;
  const y = isList ? value[1] : value?.y;
  const z = isList ? value[2] : value?.z;
  if (Number.isFinite(x) && Number.isFinite(y) && Number.isFinite(z)) return [x, y, z];
  throw invalid(`\`${name}\` must be {x, y, z} or [x, y, z], with finite numbers`);
}

/** @type {(from: Point, to: Point) => Float64Array} */
export const ends = (from, to) => Float64Array.of(...point(from, "from"), ...point(to, "to"));

/**
 * The x and z of each corner.
 * @type {(value: any, name: string, least?: number) => Float64Array}
 */
export function ring(value, name, least = 3) {
  if (!Array.isArray(value) || value.length < least) throw invalid(`\`${name}\` must list at least ${least} points`);
  const inPlan = (/** @type {any} */ corner) => {
    const [x, , z] = point(corner?.length === 2 ? [corner[0], 0, corner[1]] : corner, `a point of ${name}`);
    return [x, z];
  };
  return Float64Array.from(value.flatMap(inPlan));
}

/** @type {(numbers: ArrayLike<number>, first?: number) => Vector} */
export const vector = (numbers, first = 0) => ({ x: numbers[first], y: numbers[first + 1], z: numbers[first + 2] });

/**
 * Refuses an option that is not known, as a misspelt one would be ignored.
 * @template {object} T
 * @param {T} options
 * @param {string[]} known
 */
export function only(options, known) {
  if (typeof options !== "object" || options === null) throw invalid("the options must be an object");
  for (const name in options) {
    if (!known.includes(name)) throw invalid(`there is no option \`${name}\`; there are ${known.join(", ")}`);
  }
  return options;
}
