// The key. It lists each colour that is in the picture now.

import { COLOURS, HEIGHTS, RAMPS, areaColour, islandColour } from "./colours.js";
import { counted, element, figure, shows } from "./page.js";

/** @import { Census } from "./agents.js" */
/** @import { Scenery } from "./scenery.js" */
/** @import { Ground, Point, Status } from "./server.js" */

/** @typedef {[isShown: unknown, colour: string, meaning: string]} Entry */

const gradient = (/** @type {string[]} */ colours) => `linear-gradient(to right, ${colours})`;
const ramp = (/** @type {(share: number) => string} */ colourOf) => gradient([0, 0.25, 0.5, 0.75, 1].map(colourOf));

/** @type {(islands: Ground | undefined) => Entry[]} */
function ofIslands(islands) {
  const LISTED = 6;
  const areas = islands?.areas ?? [];
  /** @type {Entry[]} */
  const largest = areas
    .slice(0, LISTED)
    .map((area, rank) => [true, islandColour(rank), `${rank ? "cut-off" : "largest"} island, ${figure(area, 1)} m²`]);
  return [
    ...largest,
    [areas.length > LISTED, gradient([1, 2, 3].map(islandColour)), counted(areas.length - LISTED, "smaller island")],
  ];
}

/** @type {(census: Census, status: Status, yDown: boolean) => Entry[]} */
function ofAgents({ walkers, stuck, trapped, flyers }, { groups }, yDown) {
  return [
    [walkers, ramp(RAMPS.heading), `heading ${yDown ? "east, south, west, north" : "east, north, west, south"}`],
    [groups, gradient([0, 0.618, 0.236].map(RAMPS.heading)), "a group, each in its own colour"],
    [walkers, COLOURS.standing, "standing"],
    [stuck, COLOURS.stuck, "stuck for 30 s (a square)"],
    [trapped, COLOURS.trapped, "trapped (a square)"],
    [flyers, COLOURS.flyer, "flyer"],
  ];
}

let listed = "";

/**
 * @param {{scenery: Scenery, status: Status, census: Census, islands?: Ground, heights: Point, clicks: number, hasTrip: boolean, hasGap: boolean}} picture
 */
export function showKey({ scenery, status, census, islands, heights, clicks, hasTrip, hasGap }) {
  const { marks, maxClearance, yDown } = scenery.level;
  const [hasLevel, isSolid] = [shows("level"), shows("3d")];
  const openings = [...status.doors, ...status.exits.map(([, isOpen]) => isOpen)];
  /** @type {Entry[]} */
  const entries = [
    [hasLevel && !isSolid, COLOURS.ground, "walkable ground"],
    [isSolid, gradient(HEIGHTS), `ground, from ${figure(heights[0], 1)} to ${figure(heights[1], 1)} m high`],
    [hasLevel || shows("cells"), COLOURS.wall, shows("cells") ? "wall, or border of a cell" : "wall"],
    ...scenery.tags.map((tag, index) => /** @type {Entry} */ ([hasLevel && !isSolid, areaColour(index), tag])),
    [shows("axis") || shows("clearance"), ramp(RAMPS.clearance), `clearance, from 0 to ${figure(maxClearance, 1)} m`],
    [shows("heat"), ramp(RAMPS.heat), `mean density, from 0 to ${figure(scenery.greatestHeat, 2)} per m²`],
    ...ofIslands(islands),
    [hasLevel && openings.includes(true), COLOURS.open, "open door or exit"],
    [hasLevel && openings.includes(false), COLOURS.closed, "closed door or exit"],
    [hasLevel && marks.lines.length, COLOURS.line, "measuring line"],
    [hasLevel && marks.gates.length + marks.counters.length, COLOURS.gate, "gate or counter"],
    [hasLevel && marks.links.length, COLOURS.link, "link, lift or escalator"],
    [status.blocks.length, COLOURS.block, "block"],
    [clicks > 0, COLOURS.start, "start"],
    [clicks > 1, COLOURS.goal, hasTrip ? "goal, and shortest path" : "goal"],
    [hasGap, COLOURS.gap, "gap that is too narrow"],
    [hasTrip, COLOURS.smooth, "smooth path"],
    [hasTrip, COLOURS.varied, "varied paths"],
    [hasTrip && !isSolid, COLOURS.corridor, "corridor"],
    ...ofAgents(census, status, yDown),
  ];
  const shown = entries.filter(([isShown]) => isShown).map(([, colour, meaning]) => [colour, meaning]);
  if (listed === (listed = JSON.stringify(shown))) return;
  const item = (/** @type {string[]} */ [colour, meaning]) => {
    const [row, swatch] = [document.createElement("li"), document.createElement("i")];
    swatch.style.background = colour;
    row.append(swatch, meaning);
    return row;
  };
  element("key").replaceChildren(...shown.map(item));
}
