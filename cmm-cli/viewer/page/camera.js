// The part of the level that is in view, in plan.

import { element } from "./page.js";

/** @import { Place, Point } from "./server.js" */

export const stageSize = () => /** @type {Point} */ ([element("stage").clientWidth, element("stage").clientHeight]);

export class Camera {
  /** @type {Point} */
  centre = [0, 0];
  /** Pixels for each metre. */
  scale = 1;
  /** −1 where the level's y axis points up. */
  flip = -1;
  fittedScale = 1;
  size = stageSize();

  /** @param {[Point, Point]} bounds */
  fit([[left, bottom], [right, top]]) {
    this.centre = [(left + right) / 2, (bottom + top) / 2];
    this.scale = this.fittedScale = 0.92 * Math.min(this.size[0] / (right - left), this.size[1] / (top - bottom));
  }

  /**
   * @param {Point} pixel It stays over the same point.
   * @param {number} factor
   */
  zoom(pixel, factor) {
    const grip = this.pointAt(pixel);
    this.scale = Math.min(Math.max(this.scale * factor, this.fittedScale / 4), this.fittedScale * 2000);
    this.drag(this.pixelOf(grip), pixel);
  }

  /**
   * @param {Point} from
   * @param {Point} to
   */
  drag(from, to) {
    const [before, after] = [this.pointAt(from), this.pointAt(to)];
    this.centre = [this.centre[0] + before[0] - after[0], this.centre[1] + before[1] - after[1]];
  }

  /** @type {(pixel: Point) => Point} */
  pointAt([x, y]) {
    return [
      this.centre[0] + (x - this.size[0] / 2) / this.scale,
      this.centre[1] + ((y - this.size[1] / 2) / this.scale) * this.flip,
    ];
  }

  /** @type {(point: Point | Place) => Point} */
  pixelOf([x, y]) {
    return [
      this.size[0] / 2 + (x - this.centre[0]) * this.scale,
      this.size[1] / 2 + (y - this.centre[1]) * this.scale * this.flip,
    ];
  }

  /**
   * From a place, counted from `origin`, to WebGL's coordinates. It is by columns.
   * @param {Point} origin
   */
  matrix(origin) {
    const [across, up] = [(2 * this.scale) / this.size[0], (-2 * this.scale * this.flip) / this.size[1]];
    const [x, y] = [origin[0] - this.centre[0], origin[1] - this.centre[1]];
    return [across, 0, 0, 0, 0, up, 0, 0, 0, 0, 0, 0, across * x, up * y, 0, 1];
  }
}
