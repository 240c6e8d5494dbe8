// What the server says, and how to ask it.

/** @typedef {[number, number]} Point */
/** @typedef {[number, number, number]} Disc x, y and radius */
/** @typedef {[number, number, number]} Place x, y and height */
/** @typedef {{at: Point, height?: number, floor: string | null}} Click */
/** @typedef {{name: string, points: Place[]}} Mark */
/** @typedef {{id: number, centre: Point, side: number, height: number | null}} Block */
/**
 * @typedef {object} Ground
 * @property {Place[]} corners three for each triangle
 * @property {number[]} islands for each triangle, the index of its island
 * @property {number[]} areas of the islands, the largest first
 * @property {Place[]} walls two for each
 */
/**
 * @typedef {object} Level
 * @property {[Point, Point]} bounds
 * @property {boolean} yDown
 * @property {Point} heights the lowest and the highest
 * @property {{rings: Point[][], walls: Point[][]}[]} layers
 * @property {{name: string, height: string, heights: Point}[]} floors
 * @property {[Disc, Disc][]} axis
 * @property {Point[][]} spokes
 * @property {Record<"exits" | "lines" | "doors" | "gates" | "counters" | "links", Mark[]>} marks
 * @property {[string, Point[][]][]} areas
 * @property {number} maxClearance
 * @property {number} area
 * @property {number} cells
 */
/**
 * @typedef {object} Trip
 * @property {number} length
 * @property {number} micros
 * @property {number} narrowest
 * @property {Disc[]} discs
 * @property {Point[][]} triangles with the discs, they are the corridor
 * @property {Point} moved how far the start and the goal were moved
 * @property {Place[]} shortest
 * @property {Place[]} smooth
 * @property {Place[][]} varied
 */
/**
 * @typedef {object} Inspected
 * @property {number | null} number
 * @property {string} population
 * @property {string | null} trapped why
 * @property {Point} position
 * @property {Point} velocity
 * @property {number} radius
 * @property {number | null} height
 * @property {Point | null} goal
 * @property {number | null} group
 * @property {boolean} stuck
 */
/**
 * @typedef {object} Status
 * @property {number} number of the frame
 * @property {number} map changes when the map does
 * @property {string} name
 * @property {number} time
 * @property {number} dt
 * @property {number} speed
 * @property {boolean} paused
 * @property {boolean} running
 * @property {number} left
 * @property {number | null} leavers
 * @property {number | null} endedAt
 * @property {[number, boolean][]} exits how many have left by each, and whether it is open
 * @property {number[]} lines
 * @property {boolean[]} doors whether each is open
 * @property {string | null} whyTrapped
 * @property {Block[]} blocks
 * @property {boolean} canUndo
 * @property {boolean} unsaved
 * @property {number} groups
 * @property {number} stepMs
 * @property {string} model
 * @property {string[]} faults
 * @property {Inspected | null} inspected
 * @property {Point} origin of the agents' coordinates
 */

/** @param {object} request */
export async function post(request) {
  const response = await fetch("api", { method: "POST", body: JSON.stringify(request) });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** @param {object} request */
export async function ask(request) {
  return (await post(request)).json();
}

/**
 * The latest frame, unless that is the one that was seen last.
 * @param {number} seen
 * @returns {Promise<{status: Status, agents: Float32Array} | null>}
 */
export async function frameAfter(seen) {
  const bytes = await (await post({ do: "frame", seen })).arrayBuffer();
  if (bytes.byteLength === 0) return null;
  const length = new DataView(bytes).getUint32(0, true);
  const status = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, length)));
  return { status, agents: new Float32Array(bytes, 4 + length) };
}

/**
 * Runs a task once at a time. Calls that come meanwhile are served by one more run.
 * @param {() => Promise<void>} task
 */
export function coalesced(task) {
  let wishes = 0;
  return async () => {
    if (wishes++ > 0) return;
    try {
      do {
        wishes = 1;
        await task();
      } while (wishes > 1);
    } finally {
      wishes = 0;
    }
  };
}
