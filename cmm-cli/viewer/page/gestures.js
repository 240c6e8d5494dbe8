// Turns the pointer's moves into clicks, drags and zooms.

/** @import { Point } from "./server.js" */

/** In pixels. A press that moves further is a drag, and not a click. */
const DRAG = 4;

/**
 * @typedef {object} Grip What a press has taken hold of.
 * @property {(from: Point, to: Point) => void} drag
 * @property {() => void} [drop]
 * @property {() => void} [click]
 */

/**
 * Pixels count from the stage's top left corner.
 * @param {HTMLElement} stage
 * @param {(pixel: Point, isSecondary: boolean) => Grip} onPress
 * @param {(pixel: Point, factor: number) => void} onZoom
 */
export function listen(stage, onPress, onZoom) {
  /** @type {(event: MouseEvent) => Point} */
  const pixelOf = ({ x, y }) => [x - stage.getBoundingClientRect().left, y - stage.getBoundingClientRect().top];
  /** @type {{grip: Grip, pixel: Point, isDrag: boolean} | null} */
  let press = null;
  stage.addEventListener("pointerdown", (event) => {
    stage.setPointerCapture(event.pointerId);
    press = {
      grip: onPress(pixelOf(event), event.button !== 0 || event.shiftKey),
      pixel: pixelOf(event),
      isDrag: false,
    };
  });
  stage.addEventListener("pointermove", (event) => {
    if (!press) return;
    const pixel = pixelOf(event);
    press.isDrag ||= Math.hypot(pixel[0] - press.pixel[0], pixel[1] - press.pixel[1]) > DRAG;
    if (!press.isDrag) return;
    press.grip.drag(press.pixel, pixel);
    press.pixel = pixel;
  });
  stage.addEventListener("pointerup", () => {
    press?.grip[press.isDrag ? "drop" : "click"]?.();
    press = null;
  });
  stage.addEventListener("pointercancel", () => (press = null));
  stage.addEventListener("contextmenu", (event) => event.preventDefault());
  const zoom = (/** @type {WheelEvent} */ event) => {
    event.preventDefault();
    onZoom(pixelOf(event), Math.exp(-event.deltaY * (event.deltaMode ? 0.04 : 0.0015)));
  };
  stage.addEventListener("wheel", zoom, { passive: false });
}
