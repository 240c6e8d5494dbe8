// Ties the controls to the server, and keeps the picture up to date.

import { AgentPainter, count } from "./agents.js";
import { Camera, stageSize } from "./camera.js";
import { COLOURS } from "./colours.js";
import { listen } from "./gestures.js";
import { GroundPainter } from "./ground.js";
import { showKey } from "./key.js";
import { attempt, setMessages } from "./messages.js";
import { Orbit } from "./orbit.js";
import { Overlay } from "./overlay.js";
import { canvas, element, figure, fitToStage, input, penOf, say, shows } from "./page.js";
import { describeTrip, showBlocks, showStatus } from "./panel.js";
import { Scenery } from "./scenery.js";
import { ask, coalesced, frameAfter } from "./server.js";
import { BlockTool, save } from "./tools.js";

/** @import { Grip } from "./gestures.js" */
/** @import { Click, Ground, Level, Mark, Place, Point, Status, Trip } from "./server.js" */

/** In pixels. */
const BLOCK_SIDE = 36;
/** In metres: so far above and below a chosen floor, agents count as on it. */
const STOREY = 1.5;
const PLAN_LAYERS = ["axis", "clearance", "cells", "heat"];

/** @type {Scenery | undefined} */
let scenery;
/** @type {{status: Status, agents: Float32Array} | undefined} */
let frame;
/** @type {{whole?: Ground, islands?: Ground}} */
let ground = {};
/** @type {Click[]} */
let ends = [];
/** @type {{clicks: Place[], trip?: Trip, gap?: Mark}} */
let route = { clicks: [] };
let [radius, frameTime, heatTime] = [0.25, 0, 0];
const stale = { scenery: true, agents: true };
const redraw = () => void Object.assign(stale, { scenery: true, agents: true });
const [camera, orbit, blockTool] = [new Camera(), new Orbit(), new BlockTool(redraw)];
const gl = canvas("agents").getContext("webgl2", { antialias: false });
const painters = gl && { agents: new AgentPainter(gl), ground: new GroundPainter(gl) };

const view = () => (shows("3d") ? orbit : camera);
const floor = () => input("floor").value || null;

/** @returns {Point} */
function levelHeights() {
  return scenery?.level.heights ?? [0, 0];
}

/** @returns {Point} */
function shownHeights() {
  const [low, high] = scenery?.level.floors.find(({ height }) => height === floor())?.heights ?? [-1e30, 1e30];
  return [low - STOREY, Math.min(high + STOREY, shows("3d") ? input("cut").valueAsNumber : 1e30)];
}

function fit() {
  if (!scenery) return;
  camera.fit(scenery.level.bounds);
  orbit.fit(scenery.level.bounds, levelHeights());
  redraw();
}

const plan = coalesced(async () => {
  /** @type {(click: Click) => Place} */
  const placeOf = ({ at, height, floor }) => [...at, height ?? Number(floor ?? levelHeights()[1])];
  const answer = ends.length === 2 ? await ask({ do: "path", ends, radius }) : { clicks: ends.map(placeOf) };
  route = { clicks: answer.clicks, trip: answer.shortest && answer, gap: answer.gap };
  const prompt = `Click a ${ends.length ? "goal" : "start"}.`;
  say("trip", route.trip ? describeTrip(route.trip) : answer.reason ? `No path: ${answer.reason}.` : prompt);
  redraw();
});

/** The triangles are only fetched for the views that need them. */
const loadGround = coalesced(async () => {
  const whole = shows("3d") ? await ask({ do: "ground", floor: floor(), radius: 0 }) : undefined;
  const islands = shows("islands") ? await ask({ do: "ground", floor: floor(), radius }) : undefined;
  ground = { whole, islands };
  scenery?.setIslands(islands);
  if (whole && scenery) painters?.ground.load(whole, islands, scenery.origin, levelHeights());
  redraw();
});

/** @param {Level} level */
function offerFloors(level) {
  const chosen = floor() ?? "";
  const options = level.floors.map(
    ({ name, height, heights }) =>
      new Option(`${name}, at ${[...new Set(heights.map((own) => figure(own, 1)))].join(" to ")} m`, height),
  );
  element("floor").replaceChildren(new Option("All", ""), ...options);
  input("floor").value = level.floors.some(({ height }) => height === chosen) ? chosen : "";
  element("floors").hidden = element("solid").hidden = input("show-3d").disabled = level.floors.length === 0;
  const [cut, top] = [input("cut"), String(level.heights[1] + 2)];
  if (cut.max !== top) Object.assign(cut, { min: String(level.heights[0]), max: top, value: top });
}

function showView() {
  for (const layer of PLAN_LAYERS) input(`show-${layer}`).disabled = shows("3d");
  element("cuts").hidden = !shows("3d");
  say("cut-value", `${figure(input("cut").valueAsNumber, 1)} m`);
  const moves = shows("3d") ? "Drag to orbit, Shift-drag to pan" : "Drag to pan";
  say("help", `${moves}, scroll to zoom. Space pauses, and F fits the view.`);
  redraw();
}

const loadLevel = coalesced(async () => {
  // The floor that was chosen may be gone from a file that has changed.
  /** @type {Level} */
  const level = await ask({ do: "level", floor: floor() }).catch(() => ask({ do: "level" }));
  const isFirst = !scenery;
  scenery = new Scenery(level);
  offerFloors(level);
  say("facts", `${figure(level.area)} m² walkable, in ${figure(level.cells)} cells`);
  camera.flip = orbit.flip = level.yDown ? 1 : -1;
  if (isFirst) {
    fit();
    input("count").value = String(Math.min(Math.max(Number((level.area / 12).toPrecision(1)), 1), 100_000));
  }
  input("radius").value = String(100 * Math.cbrt(radius / level.maxClearance));
  say("radius-value", `${figure(radius, 2)} m`);
  heatTime = 0;
  showView();
  // An end may be on a floor that is gone.
  ends = ends.filter((end) => end.floor === null || level.floors.some(({ height }) => height === end.floor));
  await Promise.all([plan(), loadGround()]);
});

/** @type {(pixel: Point) => Click | undefined} */
function clickAt(pixel) {
  if (!shows("3d")) return { at: camera.pointAt(pixel), floor: floor() };
  const hit = orbit.pick(pixel, ground.whole?.corners ?? [], shownHeights());
  return hit && { at: [hit[0], hit[1]], height: hit[2], floor: floor() };
}

/** @param {Click | undefined} click */
function useTool(click) {
  if (!click) throw new Error("There is no ground there.");
  if (input("tool-obstacle").checked) return ask({ do: "add_block", click, side: BLOCK_SIDE / view().scale });
  if (input("tool-inspect").checked) return ask({ do: "inspect", click });
  ends = [...(ends.length === 1 ? ends : []), click];
  return plan();
}

/** @param {Point} pixel */
function blockAt(pixel) {
  const [low, high] = shownHeights();
  return frame?.status.blocks.findLast(({ centre, side, height }) => {
    const [x, y] = view().pixelOf([...centre, height ?? 0]);
    const isUnder = Math.max(Math.abs(x - pixel[0]), Math.abs(y - pixel[1])) <= Math.max((side * view().scale) / 2, 4);
    return isUnder && low <= (height ?? 0) && (height ?? 0) <= high;
  });
}

/** @type {(pixel: Point, isSecondary: boolean) => Grip} */
function press(pixel, isSecondary) {
  const block = input("tool-obstacle").checked && !isSecondary && blockAt(pixel);
  if (block) return blockTool.grip(block, shows("3d") ? undefined : (at) => camera.pointAt(at));
  const drag = (/** @type {Point} */ from, /** @type {Point} */ to) => {
    if (shows("3d") && !isSecondary) orbit.turn(from, to);
    else view().drag(from, to);
    redraw();
  };
  return isSecondary ? { drag } : { drag, click: () => attempt(() => useTool(clickAt(pixel))) };
}

/** @param {{status: Status, agents: Float32Array}} latest */
async function takeFrame(latest) {
  const [before, now] = [frame?.status, latest.status];
  if (now.map !== before?.map) await loadLevel();
  else if (String(now.doors) !== String(before.doors)) await plan();
  if (now.model !== before?.model) input("model").value = now.model;
  if (now.speed !== before?.speed) input("speed").value = String(now.speed);
  setMessages("run", now.faults);
  painters?.agents.pass.load(latest.agents);
  [frame, frameTime, stale.agents] = [latest, performance.now(), true];
}

/** Asks for a frame only when it has drawn the last, so a slow tab skips frames. */
async function follow() {
  for (;;) {
    await new Promise(requestAnimationFrame);
    try {
      const latest = await frameAfter(frame?.status.number ?? 0);
      if (latest) await takeFrame(latest);
      if (shows("heat") && performance.now() > heatTime) {
        heatTime = performance.now() + 1500;
        scenery?.setHeat(await ask({ do: "heat", floor: floor() }));
        redraw();
      }
      setMessages("connection", []);
    } catch {
      frame = undefined;
      setMessages("connection", ["The viewer does not answer. Is cmm view still running?"]);
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
  }
}

/**
 * @param {Status} status
 * @param {number} ahead
 */
function paintInSpace(status, ahead) {
  if (!gl || !painters) return;
  fitToStage(canvas("agents"));
  gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
  gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
  gl[shows("3d") ? "enable" : "disable"](gl.DEPTH_TEST);
  const matrix = view().matrix(status.origin);
  if (shows("3d") && ground.whole) painters.ground.draw(matrix, shownHeights());
  painters.agents.draw(matrix, view().scale, ahead, shownHeights());
}

function paint() {
  requestAnimationFrame(paint);
  if (!scenery || !frame || !(stale.agents || frame.status.running)) return;
  const [{ status, agents }, heights] = [frame, shownHeights()];
  if (stale.scenery && shows("3d")) penOf("scenery");
  else if (stale.scenery) scenery.draw(camera, route.trip);
  const ahead = status.running ? Math.min(((performance.now() - frameTime) / 1000) * status.speed - status.dt, 0) : 0;
  paintInSpace(status, ahead);
  if (stale.agents || status.inspected) {
    const overlay = new Overlay(view(), heights);
    overlay.marks(scenery.level, status);
    overlay.blocks(blockTool.asShown(status.blocks), blockTool.selected);
    if (route.gap) overlay.mark(route.gap, COLOURS.gap);
    overlay.trip(route.clicks, route.trip, radius);
    if (status.inspected) overlay.ring(status.inspected, ahead);
  }
  if (stale.agents) {
    const [census, clicks, hasTrip] = [count(agents, heights), route.clicks.length, Boolean(route.trip)];
    showStatus(status, census, floor() !== null || heights[1] < levelHeights()[1]);
    showBlocks(status, blockTool.selected);
    const [heightRange, hasGap] = [levelHeights(), Boolean(route.gap)];
    showKey({ scenery, status, census, islands: ground.islands, heights: heightRange, clicks, hasTrip, hasGap });
  }
  stale.scenery = stale.agents = false;
}

/** @type {(id: string, event: string, action: () => unknown) => void} */
const on = (id, event, action) => element(id).addEventListener(event, () => attempt(action));
for (const layer of ["level", ...PLAN_LAYERS]) on(`show-${layer}`, "change", redraw);
for (const tool of ["path", "obstacle", "inspect"]) on(`tool-${tool}`, "change", redraw);
on("show-islands", "change", loadGround);
on("show-3d", "change", showView);
on("show-3d", "change", loadGround);
on("cut", "input", showView);
on("floor", "change", loadLevel);
on("radius", "input", () => {
  radius = Number(((input("radius").valueAsNumber / 100) ** 3 * (scenery?.level.maxClearance ?? 1)).toPrecision(2));
  say("radius-value", `${figure(radius, 2)} m`);
  return Promise.all([plan(), shows("islands") && loadGround()]);
});
on("spawn", "click", () => {
  if (!input("count").value || !input("count").checkValidity())
    throw new Error("Give a whole number of agents, from 1 to 1,000,000.");
  return ask({ do: "spawn", count: input("count").valueAsNumber, radius: radius || 0.25, kind: input("kind").value });
});
on("pause", "click", () => ask({ do: "pause" }));
on("step", "click", () => ask({ do: "pause", on: true }).then(() => ask({ do: "step" })));
on("restart", "click", () => ask({ do: "restart" }));
on("speed", "change", () => ask({ do: "speed", factor: Number(input("speed").value) }));
on("model", "change", () => ask({ do: "model", model: input("model").value }));
on("close-inspector", "click", () => ask({ do: "inspect" }));
on("remove-block", "click", () => blockTool.removeSelected());
on("clear-blocks", "click", () => ask({ do: "remove_block" }));
on("undo", "click", () => ask({ do: "undo" }));
on("save-map", "click", () => save("map", frame?.status.name ?? "level"));
on("save-scenario", "click", () => save("scenario", frame?.status.name ?? "level"));

addEventListener("keydown", (event) => {
  const [key, isCommand] = [event.key.toLowerCase(), event.ctrlKey || event.metaKey];
  const isTyping = event.target === element("count");
  // Otherwise Space would also work whichever control has the focus.
  if (key === " ") event.preventDefault();
  if (key === " " && !event.repeat) element("pause").click();
  if (key === "f" && !isCommand) fit();
  if (key === "escape") element("close-inspector").click();
  if (key === "z" && isCommand && !isTyping) element("undo").click();
  if (["delete", "backspace"].includes(key) && !isTyping) element("remove-block").click();
});
addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
addEventListener("beforeunload", (event) => frame?.status.unsaved && event.preventDefault());
listen(element("stage"), press, (pixel, factor) => {
  view().zoom(pixel, factor);
  redraw();
});
new ResizeObserver(() => {
  camera.size = orbit.size = stageSize();
  redraw();
}).observe(element("stage"));

gl?.enable(gl.BLEND);
gl?.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
if (!gl) setMessages("action", ["This browser has no WebGL 2, so agents cannot be drawn."]);
paint();
follow();
