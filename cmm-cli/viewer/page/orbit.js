// The 3D view. It is a parallel projection, so that sizes can be compared all over it.

import { stageSize } from "./camera.js";

/** @import { Place, Point } from "./server.js" */

/** @type {(a: number[], b: number[]) => number} */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

export class Orbit {
  /** @type {Place} */
  centre = [0, 0, 0];
  /** In radians: round the vertical, and up from the horizon. */
  yaw = 0.5;
  pitch = 0.55;
  /** Pixels for each metre. */
  scale = 1;
  /** −1 where the level's y axis points up in plan. */
  flip = -1;
  /** Of a ball round the level. */
  diameter = 1;
  size = stageSize();

  /** The screen's right and up, and the way to the eye, in the level's axes. */
  get axes() {
    const [sin, cos, rise, level] = [
      Math.sin(this.yaw),
      Math.cos(this.yaw),
      Math.sin(this.pitch),
      Math.cos(this.pitch),
    ];
    return [
      [cos, -this.flip * sin, 0],
      [-sin * rise, -this.flip * cos * rise, level],
      [sin * level, this.flip * cos * level, rise],
    ];
  }

  /**
   * @param {[Point, Point]} bounds
   * @param {Point} heights
   */
  fit([[left, bottom], [right, top]], [low, high]) {
    this.centre = [(left + right) / 2, (bottom + top) / 2, (low + high) / 2];
    const extent = [right - left, top - bottom, high - low];
    const [width, height] = this.axes.map((axis) => dot(axis.map(Math.abs), extent));
    this.diameter = Math.hypot(...extent);
    this.scale = 0.9 * Math.min(this.size[0] / width, this.size[1] / height);
  }

  /**
   * @param {Point} pixel It stays over the same point.
   * @param {number} factor
   */
  zoom(pixel, factor) {
    /** @type {Point} */
    const middle = [this.size[0] / 2, this.size[1] / 2];
    this.drag(pixel, middle);
    this.scale = Math.min(Math.max(this.scale * factor, 100 / this.diameter), 1e6 / this.diameter);
    this.drag(middle, pixel);
  }

  /**
   * @param {Point} from
   * @param {Point} to
   */
  drag(from, to) {
    const [[right, up], across, down] = [this.axes, to[0] - from[0], to[1] - from[1]];
    this.centre = /** @type {Place} */ (
      this.centre.map((own, axis) => own + (up[axis] * down - right[axis] * across) / this.scale)
    );
  }

  /**
   * @param {Point} from
   * @param {Point} to
   */
  turn(from, to) {
    const RADIANS_PER_PIXEL = 0.007;
    this.yaw -= (to[0] - from[0]) * RADIANS_PER_PIXEL;
    this.pitch = Math.min(Math.max(this.pitch + (to[1] - from[1]) * RADIANS_PER_PIXEL, 0.05), Math.PI / 2);
  }

  /** @type {(place: Place) => Point} */
  pixelOf(place) {
    const [[right, up], offset] = [this.axes, place.map((own, axis) => own - this.centre[axis])];
    return [this.size[0] / 2 + dot(right, offset) * this.scale, this.size[1] / 2 - dot(up, offset) * this.scale];
  }

  /**
   * The nearest point of some triangles that is under a pixel, and within some heights.
   * @param {Point} pixel
   * @param {Place[]} corners
   * @param {Point} heights
   */
  pick([x, y], corners, [low, high]) {
    const toEye = this.axes[2];
    /** @type {Place | undefined} */
    let nearest;
    for (let first = 0; first < corners.length; first += 3) {
      const triangle = corners.slice(first, first + 3);
      const pixels = triangle.map((corner) => this.pixelOf(corner));
      const areas = [1, 2, 0].map((index) => {
        const [[ax, ay], [bx, by]] = [pixels[index], pixels[(index + 1) % 3]];
        return (ax - x) * (by - y) - (ay - y) * (bx - x);
      });
      const shares = areas.map((area) => area / (areas[0] + areas[1] + areas[2]));
      if (!shares.every((share) => share >= 0)) continue;
      const hit = /** @type {Place} */ (
        [0, 1, 2].map((axis) =>
          dot(
            shares,
            triangle.map((corner) => corner[axis]),
          ),
        )
      );
      if (low <= hit[2] && hit[2] <= high && !(nearest && dot(nearest, toEye) > dot(hit, toEye))) nearest = hit;
    }
    return nearest;
  }

  /**
   * From a place, counted from `origin`, to WebGL's coordinates. It is by columns.
   * @param {Point} origin
   */
  matrix(origin) {
    const factors = [(2 * this.scale) / this.size[0], (2 * this.scale) / this.size[1], -0.25 / this.diameter];
    const rows = this.axes.map((axis, index) => axis.map((part) => part * factors[index]));
    const offset = [origin[0] - this.centre[0], origin[1] - this.centre[1], -this.centre[2]];
    const columns = [0, 1, 2].flatMap((axis) => [...rows.map((row) => row[axis]), 0]);
    return [...columns, ...rows.map((row) => dot(row, offset)), 1];
  }
}
