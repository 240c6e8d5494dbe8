// Draws what has a place in space, in plan and in 3D alike: a scenario's marks, the blocks and the paths.

import { COLOURS } from "./colours.js";
import { figure, penOf, shows } from "./page.js";

/** @import { Block, Inspected, Level, Mark, Place, Point, Status, Trip } from "./server.js" */

/** @type {(block: Block) => Place[]} */
export const cornersOf = ({ centre: [x, y], side, height }) =>
  [
    [-1, -1],
    [1, -1],
    [1, 1],
    [-1, 1],
  ].map(([across, up]) => [x + (across * side) / 2, y + (up * side) / 2, height ?? 0]);

export class Overlay {
  /** @type {number[][]} the boxes of the labels so far */
  labels = [];

  /**
   * It clears the canvas.
   * @param {{pixelOf: (place: Place) => Point, scale: number, size: Point}} view
   * @param {Point} heights the least and the greatest that are shown
   */
  constructor(view, heights) {
    this.view = view;
    this.isShown = (/** @type {Place} */ place) => heights[0] <= place[2] && place[2] <= heights[1];
    this.pen = Object.assign(penOf("overlay"), {
      font: "12px system-ui, sans-serif",
      lineCap: /** @type {const} */ ("round"),
    });
  }

  /** @param {Place[]} points */
  path(points) {
    const path = new Path2D();
    points.forEach((point, index) => path[index ? "lineTo" : "moveTo"](...this.view.pixelOf(point)));
    return path;
  }

  /**
   * What is not on the floor that is shown is faint.
   * @type {(points: Place[], colour: string, pixels: number) => void}
   */
  line(points, colour, pixels) {
    const [faint, plain] = [new Path2D(), new Path2D()];
    points.slice(1).forEach((point, index) => {
      const path = this.isShown(point) && this.isShown(points[index]) ? plain : faint;
      path.moveTo(...this.view.pixelOf(points[index]));
      path.lineTo(...this.view.pixelOf(point));
    });
    Object.assign(this.pen, { strokeStyle: colour, lineWidth: pixels, globalAlpha: 0.15 }).stroke(faint);
    Object.assign(this.pen, { globalAlpha: 1 }).stroke(plain);
  }

  /** @type {(centre: Place, pixels: number, fill: string, rim: string) => void} */
  disc(centre, pixels, fill, rim) {
    const path = new Path2D();
    path.arc(...this.view.pixelOf(centre), pixels, 0, 2 * Math.PI);
    Object.assign(this.pen, {
      fillStyle: fill,
      strokeStyle: rim,
      lineWidth: 1.5,
      globalAlpha: this.isShown(centre) ? 1 : 0.25,
    }).fill(path);
    this.pen.stroke(path);
    this.pen.globalAlpha = 1;
  }

  /**
   * It is left out if it would cover another.
   * @type {(text: string, at: Place, colour: string) => void}
   */
  label(text, at, colour) {
    const [[x, y], width] = [this.view.pixelOf(at), this.pen.measureText(text).width];
    const [left, top] = [Math.min(x + 7, this.view.size[0] - width - 2), y - 20];
    const covers = (/** @type {number[]} */ other) =>
      left < other[0] + other[2] && other[0] < left + width && Math.abs(top - other[1]) < 15;
    if (x < 0 || x > this.view.size[0] || this.labels.some(covers)) return;
    this.labels.push([left, top, width]);
    Object.assign(this.pen, { fillStyle: "#0a0d14bb" }).fillRect(left - 2, top, width + 4, 15);
    Object.assign(this.pen, { fillStyle: colour }).fillText(text, left, top + 12);
  }

  /** @type {(mark: Mark, colour: string, more?: string, fill?: string) => void} */
  mark({ name, points }, colour, more = "", fill = "") {
    const MOST_LABELS = 200;
    if (!points.some(this.isShown)) return;
    if (points.length === 1) this.disc(points[0], 5, fill || colour, colour);
    if (points.length > 2) Object.assign(this.pen, { fillStyle: fill }).fill(this.path(points));
    this.line(points.length > 2 ? [...points, points[0]] : points, colour, points.length > 2 ? 1.5 : 3);
    if (this.labels.length < MOST_LABELS) this.label(name + more, points[Math.floor(points.length / 2)], colour);
  }

  /**
   * @param {Level} level
   * @param {Status} status
   */
  marks({ marks }, status) {
    if (!shows("level")) return;
    status.exits.slice(0, marks.exits.length).forEach(([count, isOpen], index) => {
      const [colour, fill] = isOpen ? [COLOURS.open, COLOURS.exit] : [COLOURS.closed, COLOURS.closedExit];
      this.mark(marks.exits[index], colour, `: ${figure(count)} out${isOpen ? "" : ", closed"}`, fill);
    });
    marks.lines.forEach((line, index) =>
      this.mark(line, COLOURS.line, `: ${figure(status.lines[index] ?? 0)} crossed`),
    );
    marks.doors.forEach((door, index) =>
      status.doors[index] ? this.mark(door, COLOURS.open, ", open") : this.mark(door, COLOURS.closed, ", closed"),
    );
    for (const mark of [...marks.gates, ...marks.counters]) this.mark(mark, COLOURS.gate);
    for (const link of marks.links) this.mark(link, COLOURS.link);
  }

  /**
   * @param {Block[]} blocks
   * @param {number | undefined} selected
   */
  blocks(blocks, selected) {
    for (const block of blocks) {
      const corners = cornersOf(block);
      if (!this.isShown(corners[0])) continue;
      Object.assign(this.pen, { fillStyle: `${COLOURS.block}${block.id === selected ? "cc" : "55"}` }).fill(
        this.path(corners),
      );
      this.line([...corners, corners[0]], COLOURS.block, 1.5);
    }
  }

  /**
   * An end that was moved has a ring where the click was, and a dashed line from there.
   * @param {Place[]} clicks
   * @param {Trip | undefined} trip
   * @param {number} radius
   */
  trip(clicks, trip, radius) {
    if (trip) {
      for (const path of trip.varied) this.line(path, COLOURS.varied, 1);
      this.line(trip.shortest, COLOURS.shortest, 2.2);
      this.line(trip.smooth, COLOURS.smooth, 2.2);
    }
    clicks.forEach((click, index) => {
      const [end, colour] = [trip?.shortest.at(-index) ?? click, index ? COLOURS.goal : COLOURS.start];
      this.disc(end, Math.max(radius * this.view.scale, 6), `${colour}66`, colour);
      if (!trip?.moved[index]) return;
      this.pen.setLineDash([4, 5]);
      this.line([click, end], COLOURS.smooth, 1.5);
      this.pen.setLineDash([]);
      this.disc(click, 4, "transparent", COLOURS.smooth);
      this.label(`moved ${figure(Math.max(trip.moved[index], 0.01), 2)} m`, click, COLOURS.smooth);
    });
  }

  /**
   * @param {Inspected} agent
   * @param {number} ahead
   */
  ring({ position: [x, y], velocity, height, radius }, ahead) {
    /** @type {Place} */
    const centre = [x + velocity[0] * ahead, y + velocity[1] * ahead, (height ?? 0) + 0.5];
    this.disc(centre, radius * this.view.scale + 6, "transparent", COLOURS.smooth);
  }
}
