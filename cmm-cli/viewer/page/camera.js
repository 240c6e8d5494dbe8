// The part of the level that is in view, and the gestures that move it.

/** @import { Point } from "./server.js" */

/** In pixels. A press that moves further is a drag, and not a click. */
const DRAG = 4;

export class Camera {
  /** @type {Point} */
  centre = [0, 0];
  /** Pixels for each unit. */
  scale = 1;
  /** −1 where the level's y axis points up. */
  flip = -1;
  fittedScale = 1;

  /**
   * @param {HTMLElement} stage
   * @param {() => void} onMove
   * @param {(at: Point) => void} onClick
   */
  constructor(stage, onMove, onClick) {
    this.stage = stage;
    this.onMove = onMove;
    /** @type {{grip: Point, pixel: Point, isDrag: boolean} | null} */
    let press = null;
    stage.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      stage.setPointerCapture(event.pointerId);
      press = { grip: this.pointAt(event), pixel: [event.x, event.y], isDrag: false };
    });
    stage.addEventListener("pointermove", (event) => {
      if (!press) return;
      press.isDrag ||= Math.hypot(event.x - press.pixel[0], event.y - press.pixel[1]) > DRAG;
      if (press.isDrag) this.keepUnder(event, press.grip);
    });
    stage.addEventListener("pointerup", () => {
      if (press && !press.isDrag) onClick(press.grip);
      press = null;
    });
    stage.addEventListener("pointercancel", () => (press = null));
    stage.addEventListener("wheel", (event) => this.zoom(event), { passive: false });
    new ResizeObserver(onMove).observe(stage);
  }

  /** @param {WheelEvent} event */
  zoom(event) {
    event.preventDefault();
    const grip = this.pointAt(event);
    const wanted = this.scale * Math.exp(-event.deltaY * (event.deltaMode ? 0.04 : 0.0015));
    this.scale = Math.min(Math.max(wanted, this.fittedScale / 4), this.fittedScale * 2000);
    this.keepUnder(event, grip);
  }

  /**
   * @param {MouseEvent} pointer
   * @param {Point} grip
   */
  keepUnder(pointer, grip) {
    const now = this.pointAt(pointer);
    this.centre = [this.centre[0] + grip[0] - now[0], this.centre[1] + grip[1] - now[1]];
    this.onMove();
  }

  /** @param {[Point, Point]} bounds */
  fit([[left, bottom], [right, top]]) {
    this.centre = [(left + right) / 2, (bottom + top) / 2];
    this.scale = 0.92 * Math.min(this.stage.clientWidth / (right - left), this.stage.clientHeight / (top - bottom));
    this.fittedScale = this.scale;
    this.onMove();
  }

  /**
   * @param {MouseEvent} pointer
   * @returns {Point}
   */
  pointAt(pointer) {
    const { left, top, width, height } = this.stage.getBoundingClientRect();
    return [
      this.centre[0] + (pointer.x - left - width / 2) / this.scale,
      this.centre[1] + ((pointer.y - top - height / 2) / this.scale) * this.flip,
    ];
  }

  /**
   * @param {Point} point
   * @returns {Point}
   */
  pixelOf([x, y]) {
    return [
      this.stage.clientWidth / 2 + (x - this.centre[0]) * this.scale,
      this.stage.clientHeight / 2 + (y - this.centre[1]) * this.scale * this.flip,
    ];
  }

  /**
   * Gives a canvas one pixel for each of the screen's.
   * @param {HTMLCanvasElement} canvas
   */
  size(canvas) {
    const [width, height] = [this.stage.clientWidth, this.stage.clientHeight].map((side) =>
      Math.round(side * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  }
}
