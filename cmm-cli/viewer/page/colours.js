// Every colour that means something. The picture and its key both take them from here.

export const COLOURS = {
  ground: "#252e42",
  wall: "#6c7fa3",
  corridor: "#5ec8ff38",
  shortest: "#ff5c7a",
  smooth: "#ffffff",
  varied: "#4be3c199",
  start: "#4be3c1",
  goal: "#ff5c7a",
  gap: "#f5f53d",
  open: "#3ddc84",
  closed: "#ff4545",
  exit: "#3ddc8455",
  closedExit: "#ff454555",
  line: "#5ec8ff",
  gate: "#ffd166",
  link: "#b98cff",
  block: "#ff9f43",
  standing: "#b3b3b3",
  stuck: "#ff2626",
  trapped: "#ff5ce8",
  flyer: "#ffffff",
};

/** Each takes a share, from 0 to 1. */
export const RAMPS = {
  clearance: (/** @type {number} */ share) => `hsl(${10 + 225 * share} 80% 60%)`,
  heat: (/** @type {number} */ share) => `hsl(${265 + 150 * share} 90% 58% / ${0.2 + 0.75 * share})`,
  /** Of a turn. The shader has the same formula. */
  heading: (/** @type {number} */ share) =>
    `rgb(${[0, 0.67, 0.33].map((phase) => 255 * (0.66 + 0.34 * Math.cos(2 * Math.PI * (share + phase))))})`,
};

/** The lowest ground in the 3D view, and the highest. */
export const HEIGHTS = ["#33415e", "#8497b8"];
/** The largest island, and then the others over and over. */
const ISLANDS = ["#2f6f9f", "#ffb020", "#e0529c", "#58c860", "#b98cff", "#ff7043"];
const AREAS = ["#c9a25a44", "#5a9bc944", "#6fc95a44", "#c95a8f44"];

export const islandColour = (/** @type {number} */ rank) => ISLANDS[rank && 1 + ((rank - 1) % (ISLANDS.length - 1))];
export const areaColour = (/** @type {number} */ index) => AREAS[index % AREAS.length];

/** Red, green and blue, from 0 to 1. */
export const channels = (/** @type {string} */ hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16) / 255);
