// Draws what lies on the ground in plan: the level, its islands, its axis, the heat map and a corridor.

import { COLOURS, RAMPS, areaColour, islandColour } from "./colours.js";
import { penOf, shows } from "./page.js";

/** @import { Disc, Ground, Level, Trip } from "./server.js" */
/** @import { Camera } from "./camera.js" */

const SHADES = 16;

export class Scenery {
  /** @type {Path2D[]} */
  heat = [];
  /** The density that has the last shade. */
  greatestHeat = 0;
  /** @type {Map<string, Path2D>} by colour */
  islands = new Map();
  /** @type {Path2D[] | undefined} made when first shown */
  clearance;

  /** @param {Level} level */
  constructor(level) {
    this.level = level;
    // A canvas keeps only 32 bits, so all is drawn relative to a corner.
    this.origin = level.bounds[0];
    this.layers = level.layers.map(({ rings, walls }) => ({ ground: this.lines(rings), walls: this.lines(walls) }));
    this.tags = [...new Set(level.areas.map(([tag]) => tag))];
    this.spokes = this.lines(level.spokes);
    /** @type {[Disc, Disc][][]} */
    this.pieces = Array.from({ length: SHADES }, () => []);
    for (const [from, to] of level.axis) {
      const count = Math.abs(this.shadeOf(from[2]) - this.shadeOf(to[2])) + 1;
      const at = (/** @type {number} */ part) =>
        /** @type {Disc} */ (from.map((own, axis) => own + ((to[axis] - own) * part) / count));
      for (let part = 0; part < count; part++)
        this.pieces[this.shadeOf(at(part + 0.5)[2])].push([at(part), at(part + 1)]);
    }
    this.axis = this.pieces.map((pieces) => this.lines(pieces));
  }

  /** @param {number} clearance */
  shadeOf(clearance) {
    return Math.min(Math.floor(Math.sqrt(clearance / this.level.maxClearance) * SHADES), SHADES - 1);
  }

  /** @param {number[][][]} lines */
  lines(lines) {
    const path = new Path2D();
    for (const line of lines) {
      line.forEach(([x, y], index) => path[index ? "lineTo" : "moveTo"](x - this.origin[0], y - this.origin[1]));
    }
    return path;
  }

  /** @param {number[][]} discs */
  discs(discs, path = new Path2D()) {
    for (const [x, y, radius] of discs) {
      path.moveTo(x - this.origin[0] + radius, y - this.origin[1]);
      path.arc(x - this.origin[0], y - this.origin[1], radius, 0, 2 * Math.PI);
    }
    return path;
  }

  /** @param {number[][]} squares x, y, side and density */
  setHeat(squares) {
    const most = (this.greatestHeat = squares.reduce((most, square) => Math.max(most, square[3]), 0));
    this.heat = Array.from({ length: SHADES }, () => new Path2D());
    for (const [x, y, side, density] of squares) {
      this.heat[Math.round(Math.sqrt(density / most) * (SHADES - 1))].rect(
        x - this.origin[0],
        y - this.origin[1],
        side,
        side,
      );
    }
  }

  /** @param {Ground | undefined} ground */
  setIslands(ground) {
    /** @type {Map<string, number[][][]>} */
    const byColour = new Map();
    ground?.islands.forEach((rank, index) => {
      const triangles = byColour.get(islandColour(rank)) ?? [];
      triangles.push(ground.corners.slice(3 * index, 3 * index + 3));
      byColour.set(islandColour(rank), triangles);
    });
    this.islands = new Map([...byColour].map(([colour, triangles]) => [colour, this.lines(triangles)]));
  }

  /**
   * @param {Camera} camera
   * @param {Trip | undefined} trip
   */
  draw(camera, trip) {
    const pen = penOf("scenery");
    pen.transform(camera.scale, 0, 0, camera.scale * camera.flip, ...camera.pixelOf(this.origin));
    /** @type {(path: Path2D, colour: string, pixels: number, globalAlpha?: number) => void} */
    const stroke = (path, colour, pixels, globalAlpha = 1) =>
      Object.assign(pen, { strokeStyle: colour, lineWidth: pixels / camera.scale, globalAlpha }).stroke(path);
    /** @type {(path: Path2D, colour: string, globalAlpha?: number) => void} */
    const fill = (path, colour, globalAlpha = 1) => Object.assign(pen, { fillStyle: colour, globalAlpha }).fill(path);

    if (shows("level")) {
      for (const { ground, walls } of this.layers) {
        fill(ground, COLOURS.ground);
        stroke(walls, COLOURS.wall, 1);
      }
      for (const [tag, rings] of this.level.areas) fill(this.lines(rings), areaColour(this.tags.indexOf(tag)));
    }
    if (shows("islands")) this.islands.forEach((path, colour) => fill(path, colour));
    if (shows("clearance")) {
      this.clearance ??= this.pieces.map((pieces) => this.discs(pieces.map((piece) => piece[0])));
      this.clearance.forEach((path, shade) => fill(path, RAMPS.clearance(shade / (SHADES - 1)), 0.2));
    }
    if (shows("heat")) this.heat.forEach((path, shade) => fill(path, RAMPS.heat(shade / (SHADES - 1))));
    if (shows("cells")) stroke(this.spokes, COLOURS.wall, 0.7, 0.5);
    if (shows("axis"))
      this.axis.forEach((path, shade) => stroke(path, RAMPS.clearance(shade / (SHADES - 1)), 1, trip ? 0.4 : 0.8));
    if (trip) fill(this.discs(trip.discs, this.lines(trip.triangles)), COLOURS.corridor);
  }
}
