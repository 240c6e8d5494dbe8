// What both entry points export.

export { Crowd } from "./crowd.js";
export { NavMap } from "./map.js";
export { Planner } from "./planner.js";
export { CmmError } from "./values.js";

/** @typedef {import("./values.js").Point} Point */
/** @typedef {import("./values.js").Vector} Vector */
/** @typedef {import("./values.js").Ring} Ring */
/** @typedef {import("./planner.js").PathOptions} PathOptions */
/** @typedef {import("./crowd.js").Goal} Goal */
/** @typedef {import("./crowd.js").AgentOptions} AgentOptions */
/** @typedef {import("./crowd.js").CrowdEvent} CrowdEvent */
