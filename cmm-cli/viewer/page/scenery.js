// Draws what stands still: the level, its axis, the heat map and a corridor.

/** @import { Disc, Level, Point, Trip } from "./server.js" */
/** @import { Camera } from "./camera.js" */

const SHADES = 16;

/** @param {number} shade from narrow to wide */
const hueOf = (shade) => 10 + (225 * shade) / (SHADES - 1);

export class Scenery {
  /** @type {Trip | null} */
  trip = null;
  /** @type {Point[]} */
  ends = [];
  /** @type {Path2D[]} */
  heat = [];
  /** @type {Path2D[] | undefined} made when first shown */
  clearance;

  /** @param {Level} level */
  constructor(level) {
    this.level = level;
    // A canvas keeps only 32 bits, so all is drawn relative to a corner.
    this.origin = level.bounds[0];
    this.layers = level.layers.map(({ rings, walls }) => ({ ground: this.lines(rings), walls: this.lines(walls) }));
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
  discs(discs) {
    const path = new Path2D();
    for (const [x, y, radius] of discs) {
      path.moveTo(x - this.origin[0] + radius, y - this.origin[1]);
      path.arc(x - this.origin[0], y - this.origin[1], radius, 0, 2 * Math.PI);
    }
    return path;
  }

  /** @param {number[][]} squares x, y, side and density */
  setHeat(squares) {
    const most = squares.reduce((most, square) => Math.max(most, square[3]), 0);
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

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Camera} camera
   * @param {(layer: string) => boolean} shows
   * @param {number} radius
   */
  draw(canvas, camera, shows, radius) {
    camera.size(canvas);
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.save();
    pen.transform(camera.scale, 0, 0, camera.scale * camera.flip, ...camera.pixelOf(this.origin));
    pen.lineJoin = "round";
    /** @type {(path: Path2D, colour: string, pixels: number) => void} */
    const stroke = (path, colour, pixels) =>
      Object.assign(pen, { strokeStyle: colour, lineWidth: pixels / camera.scale }).stroke(path);
    /** @type {(path: Path2D, colour: string) => void} */
    const fill = (path, colour) => Object.assign(pen, { fillStyle: colour }).fill(path);

    if (shows("level")) {
      this.layers.forEach(({ ground, walls }, index) => {
        fill(ground, `hsl(220 28% ${17 + (9 * index) / this.layers.length}%)`);
        stroke(walls, "#6c7fa3", 1);
      });
      for (const [, rings] of this.level.areas) fill(this.lines(rings), "#c9a25a33");
      stroke(this.lines(this.level.marks.map((mark) => mark[1])), "#ffd166", 2);
    }
    if (shows("clearance")) {
      this.clearance ??= this.pieces.map((pieces) => this.discs(pieces.map((piece) => piece[0])));
      this.clearance.forEach((path, shade) => fill(path, `hsl(${hueOf(shade)} 75% 50% / 0.2)`));
    }
    if (shows("heat"))
      this.heat.forEach((path, shade) => fill(path, `hsl(${265 + 10 * shade} 90% 58% / ${0.2 + shade / 20})`));
    if (shows("cells")) stroke(this.spokes, "#8fa3c855", 0.7);
    if (shows("axis"))
      this.axis.forEach((path, shade) => stroke(path, `hsl(${hueOf(shade)} 80% 60% / ${this.trip ? 0.4 : 0.8})`, 1));
    if (this.trip) {
      fill(this.discs(this.trip.discs), "#5ec8ff38");
      stroke(this.lines(this.trip.varied), "#4be3c199", 1);
      stroke(this.lines([this.trip.shortest]), "#ff5c7a44", 2 * radius * camera.scale + 1e-6);
      stroke(this.lines([this.trip.shortest]), "#ff5c7a", 2.2);
      stroke(this.lines([this.trip.smooth]), "#fff", 2.2);
    }
    this.ends.forEach((end, index) => {
      const disc = this.discs([[...end, Math.max(radius, 6 / camera.scale)]]);
      fill(disc, index ? "#ff5c7a" : "#4be3c1");
      stroke(disc, "#fff", 1.5);
    });
    pen.restore();
    Object.assign(pen, { fillStyle: "#ffd166", font: "12px system-ui, sans-serif" });
    for (const [name, [from]] of shows("level") && camera.scale > 4 ? this.level.marks : []) {
      const [x, y] = camera.pixelOf(from);
      pen.fillText(name, x + 6, y - 6);
    }
  }
}
