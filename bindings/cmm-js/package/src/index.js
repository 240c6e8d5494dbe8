// What a game that only loads maps needs. `cmm-navigation/builder` has all of this, and can bake and edit too.

import * as glue from "../wasm/runtime.js";
import { load } from "./loading.js";

export * from "./classes.js";

/**
 * Loads the WebAssembly. Await it once, before anything else.
 * @param {import("./loading.js").Source} [source] Where `runtime_bg.wasm` is, if it is not beside the package.
 */
export async function init(source = new URL("../wasm/runtime_bg.wasm", import.meta.url)) {
  await load(glue, source, false);
}
