// What the page says about the run, in words and numbers.

import { announce, counted, element, figure, input, say } from "./page.js";

/** @import { Census } from "./agents.js" */
/** @import { Inspected, Status, Trip } from "./server.js" */

/** @param {Trip} trip */
export function describeTrip({ length, micros, narrowest, moved }) {
  const moves = ["start", "goal"].map(
    (end, index) => moved[index] > 0 && `The ${end} was moved ${figure(Math.max(moved[index], 0.01), 2)} m to fit.`,
  );
  const lines = [
    `${figure(length, 1)} m long, found in ${figure(micros)} µs.`,
    `Its narrowest gap is ${figure(2 * narrowest, 2)} m.`,
  ];
  return [...lines, ...moves.filter(Boolean)].join("\n");
}

/** @param {Inspected} agent */
function describeAgent(agent) {
  const place = (/** @type {number[]} */ at) => `${at.map((coordinate) => coordinate.toFixed(2)).join(", ")} m`;
  const lines = [
    agent.trapped && `Trapped: ${agent.trapped}`,
    agent.stuck && "Stuck: it has hardly moved for 30 s",
    `At ${place(agent.height === null ? agent.position : [...agent.position, agent.height])}`,
    `Speed ${figure(Math.hypot(...agent.velocity), 2)} m/s, radius ${figure(agent.radius, 2)} m`,
    agent.goal && `Going to ${place(agent.goal)}`,
    agent.population && `Of the population ${agent.population}`,
    agent.group !== null && `In group ${agent.group}`,
  ];
  return lines.filter(Boolean).join("\n");
}

/**
 * @param {Status} now
 * @param {Census} census of those who are shown
 * @param {boolean} isPart Only a part of the level is shown.
 */
export function showStatus(now, { walkers, flyers, trapped }, isPart) {
  document.title = `${now.name} · cmm`;
  say("name", now.name);
  say("agent-count", figure(walkers + flyers));
  say("agent-noun", `agents${isPart ? " shown" : ""}${flyers ? `, ${figure(flyers)} flying` : ""}`);
  say(
    "left",
    now.exits.length ? `${figure(now.left)}${now.leavers === null ? "" : ` of ${figure(now.leavers)}`} have left` : "",
  );
  say("step-ms", figure(now.stepMs, 1));
  say("time", figure(now.time, 1));
  say("pause", now.paused ? "Play" : "Pause");
  announce("ended", now.endedAt === null ? "" : `The scenario ended at ${figure(now.endedAt, 1)} s.`);
  announce("trapped", trapped ? `${figure(trapped)} trapped. For one of them, ${now.whyTrapped}.` : "");
  element("inspector").hidden = !now.inspected;
  if (now.inspected) {
    say("agent-title", now.inspected.number === null ? "A spawned agent" : `Agent ${now.inspected.number}`);
    say("agent", describeAgent(now.inspected));
  }
}

/**
 * @param {Status} now
 * @param {number | undefined} selected
 */
export function showBlocks({ blocks, unsaved, canUndo }, selected) {
  element("blocks").hidden = !(input("tool-obstacle").checked || blocks.length || canUndo);
  const warning = unsaved ? ", not saved. Unsaved blocks are lost when cmm view stops" : "";
  say(
    "block-count",
    blocks.length ? `${counted(blocks.length, "block")}${warning}.` : "Click to drop one, and drag it to move it.",
  );
  element("block-count").classList.toggle("unsaved", unsaved);
  input("remove-block").disabled = !blocks.some(({ id }) => id === selected);
  input("undo").disabled = !canUndo;
  for (const id of ["clear-blocks", "save-map", "save-scenario"]) input(id).disabled = blocks.length === 0;
}
