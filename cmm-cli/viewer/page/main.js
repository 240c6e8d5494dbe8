// Ties the controls to the server, and keeps the picture up to date. Names are only ever set as text.

import { AgentPainter } from "./agents.js";
import { Camera } from "./camera.js";
import { Scenery } from "./scenery.js";
import { ask, coalesced, frameAfter } from "./server.js";

/** @import { Inspected, Level, Point, Status } from "./server.js" */

const element = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const input = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (element(id));
const canvas = (/** @type {string} */ id) => /** @type {HTMLCanvasElement} */ (element(id));
/** @type {(id: string, text: string) => void} */
const say = (id, text) => void (element(id).textContent !== text && (element(id).textContent = text));
/** @type {(value: number, digits?: number) => string} */
const figure = (value, digits = 0) =>
  value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
const floor = () => input("floor").value || null;

/** @type {Scenery | undefined} */
let scenery;
/** @type {Status | undefined} */
let status;
/** @type {AgentPainter | undefined} */
let painter;
/** @type {{at: Point, floor: string | null}[]} */
let ends = [];
let [radius, frameTime, heatTime, complaint] = [0.25, 0, 0, ""];
const stale = { scenery: true, agents: true };
const redraw = () => void Object.assign(stale, { scenery: true, agents: true });
const camera = new Camera(element("stage"), redraw, (at) => attempt(() => click(at)));

function showFault() {
  say("fault", complaint || status?.fault || "");
  element("fault").hidden = !element("fault").textContent;
}

/** @param {() => unknown} action */
async function attempt(action) {
  try {
    complaint = "";
    await action();
  } catch (error) {
    complaint = /** @type {Error} */ (error).message;
  }
  showFault();
}

const plan = coalesced(async () => {
  const [from, to] = ends;
  const trip = to ? await ask({ do: "path", from: from.at, to: to.at, radius, floors: [from.floor, to.floor] }) : {};
  const found = () =>
    `${figure(trip.length, 1)} long, found in ${figure(trip.micros)} µs.\nIts narrowest gap is ${figure(2 * trip.narrowest, 2)}.`;
  say("trip", trip.discs ? found() : trip.reason ? `No path: ${trip.reason}.` : `Click a ${from ? "goal" : "start"}.`);
  if (scenery) Object.assign(scenery, { trip: trip.discs ? trip : null, ends: ends.map((end) => end.at) });
  redraw();
});

/** @param {Point} at */
function click(at) {
  if (input("tool-obstacle").checked) return ask({ do: "obstacle", at, side: 36 / camera.scale });
  if (input("tool-inspect").checked) return ask({ do: "inspect", at, floor: floor() });
  ends = [...(ends.length === 1 ? ends : []), { at, floor: floor() }];
  return plan();
}

const loadLevel = coalesced(async () => {
  // The floor that was chosen may be gone from a file that has changed.
  /** @type {Level} */
  const level = await ask({ do: "level", floor: floor() }).catch(() => ask({ do: "level" }));
  const [chosen, isFirst] = [floor() ?? "", !scenery];
  element("floor").replaceChildren(
    new Option("All", ""),
    ...level.floors.map(({ name, height }) => new Option(`${name}, at ${height}`, height)),
  );
  input("floor").value = level.floors.some(({ height }) => height === chosen) ? chosen : "";
  element("floors").hidden = level.floors.length === 0;
  say("facts", `${figure(level.area)} m² walkable, in ${figure(level.cells)} cells`);
  camera.flip = level.yDown ? 1 : -1;
  scenery = new Scenery(level);
  if (isFirst) {
    camera.fit(level.bounds);
    input("count").value = String(Math.min(Math.max(Number((level.area / 12).toPrecision(1)), 1), 100_000));
  }
  radius = Math.min(radius, level.maxClearance);
  input("radius").value = String(100 * Math.cbrt(radius / level.maxClearance));
  say("radius-value", figure(radius, 2));
  heatTime = 0;
  await plan();
});

/** @param {Inspected} agent */
function describe(agent) {
  const place = (/** @type {number[]} */ at) => at.map((coordinate) => coordinate.toFixed(2)).join(", ");
  return [
    `At ${place(agent.height === null ? agent.position : [...agent.position, agent.height])}`,
    `Speed ${figure(Math.hypot(...agent.velocity), 2)}, radius ${figure(agent.radius, 2)}${agent.stuck ? ", stuck" : ""}`,
    agent.goal ? `Going to ${place(agent.goal)}` : "It has no goal",
    agent.group === null ? "Alone" : `In group ${agent.group}`,
  ].join("\n");
}

/** @param {Status} now */
function showStatus(now) {
  document.title = `${now.name} · cmm`;
  say("name", now.name);
  say("agent-count", figure(now.agents));
  say("step-ms", figure(now.stepMs, 1));
  say("time", figure(now.time, 1));
  say("pause", now.paused ? "Play" : "Pause");
  if (now.model !== status?.model) input("model").value = now.model;
  if (now.speed !== status?.speed) input("speed").value = String(now.speed);
  element("inspector").hidden = element("ring").hidden = !now.inspected;
  if (now.inspected) {
    say("agent-title", `Agent ${now.inspected.number}`);
    say("agent", describe(now.inspected));
  }
}

/** Asks for a frame only when it has drawn the last, so a slow tab skips frames. */
async function follow() {
  const LOST = "The viewer does not answer. Is cmm view still running?";
  for (;;) {
    await new Promise(requestAnimationFrame);
    try {
      const frame = await frameAfter(status?.number ?? 0);
      if (frame) {
        if (frame.status.map !== status?.map) await loadLevel();
        showStatus(frame.status);
        painter?.load(frame.agents);
        [status, frameTime, stale.agents] = [frame.status, performance.now(), true];
      }
      if (input("show-heat").checked && performance.now() > heatTime) {
        scenery?.setHeat(await ask({ do: "heat" }));
        [heatTime, stale.scenery] = [performance.now() + 1500, true];
      }
      if (complaint === LOST) complaint = "";
    } catch {
      [complaint, status] = [LOST, undefined];
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
    showFault();
  }
}

function paint() {
  requestAnimationFrame(paint);
  if (!scenery || !status) return;
  if (stale.scenery) scenery.draw(canvas("scenery"), camera, (layer) => input(`show-${layer}`).checked, radius);
  if (stale.agents || status.running) {
    const ahead = status.running ? Math.min(((performance.now() - frameTime) / 1000) * status.speed - status.dt, 0) : 0;
    const [low, high] = scenery.level.floors.find(({ height }) => height === floor())?.heights ?? [-1e30, 1e30];
    painter?.draw(camera, status.origin, ahead, [low - 1.5, high + 1.5]);
    if (status.inspected) {
      const { position, velocity, radius } = status.inspected;
      const [x, y] = camera.pixelOf([position[0] + velocity[0] * ahead, position[1] + velocity[1] * ahead]);
      const side = `${2 * radius * camera.scale + 12}px`;
      Object.assign(element("ring").style, { left: `${x}px`, top: `${y}px`, width: side, height: side });
    }
  }
  stale.scenery = stale.agents = false;
}

/** @type {(id: string, event: string, action: () => unknown) => void} */
const on = (id, event, action) => element(id).addEventListener(event, () => attempt(action));
for (const layer of ["level", "axis", "clearance", "cells", "heat"]) on(`show-${layer}`, "change", redraw);
on("floor", "change", loadLevel);
on("radius", "input", () => {
  radius = Number(((input("radius").valueAsNumber / 100) ** 3 * (scenery?.level.maxClearance ?? 1)).toPrecision(2));
  say("radius-value", figure(radius, 2));
  return plan();
});
on("spawn", "click", () => {
  if (!input("count").value || !input("count").checkValidity())
    throw new Error("Give a whole number of agents, from 1 to 1,000,000.");
  return ask({ do: "spawn", count: input("count").valueAsNumber, radius: radius || 0.25, kind: input("kind").value });
});
on("pause", "click", () => ask({ do: "pause", on: !status?.paused }));
on("step", "click", () => ask({ do: "pause", on: true }).then(() => ask({ do: "step" })));
on("restart", "click", () => ask({ do: "restart" }));
on("speed", "change", () => ask({ do: "speed", factor: Number(input("speed").value) }));
on("model", "change", () => ask({ do: "model", model: input("model").value }));
addEventListener("keydown", ({ key, target, ctrlKey, metaKey }) => {
  if (key === " " && target === document.body) element("pause").click();
  if (key === "f" && !ctrlKey && !metaKey && scenery) camera.fit(scenery.level.bounds);
});

attempt(() => (painter = new AgentPainter(canvas("agents"))));
paint();
follow();
