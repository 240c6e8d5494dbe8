// Loads a WebAssembly module, and holds the one that new maps belong to.

import { invalid } from "./values.js";

/** @typedef {typeof import("../wasm/runtime.js")} Runtime */
/** @typedef {string | URL | Response | BufferSource | WebAssembly.Module} Source */

/** @type {Runtime | undefined} */
let current;

export function runtime() {
  if (!current) throw invalid("call `await init()` first");
  return current;
}

/**
 * @param {Runtime} glue
 * @param {Source} source
 * @param {boolean} isBuilder It has all that the runtime has, and so takes its place.
 */
export async function load(glue, source, isBuilder) {
  // The name is computed, so that a bundler for the browser does not look for the module.
  const files = "node:fs/promises";
  const isFile = source instanceof URL && source.protocol === "file:";
  const read = async () => (await import(/* @vite-ignore */ /* webpackIgnore: true */ files)).readFile(source);
  try {
    await glue.default({ module_or_path: isFile ? await read() : source });
  } catch (error) {
    throw invalid(`the WebAssembly could not be loaded: ${String(error)}`);
  }
  if (isBuilder || !current) current = glue;
}
