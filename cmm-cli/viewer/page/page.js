// The page's elements, and numbers as text. Names are only ever set as text.

export const element = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
export const input = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (element(id));
export const canvas = (/** @type {string} */ id) => /** @type {HTMLCanvasElement} */ (element(id));

/** @type {(id: string, text: string) => void} */
export const say = (id, text) => void (element(id).textContent !== text && (element(id).textContent = text));

/**
 * Shows an element only if it has something to say.
 * @type {(id: string, text: string) => void}
 */
export function announce(id, text) {
  say(id, text);
  element(id).hidden = !text;
}

/** @type {(value: number, digits?: number) => string} */
export const figure = (value, digits = 0) =>
  value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Whether a layer is ticked, and has a meaning in this view. */
export const shows = (/** @type {string} */ layer) =>
  input(`show-${layer}`).checked && !input(`show-${layer}`).disabled;

/**
 * Gives a canvas one pixel for each of the screen's.
 * @param {HTMLCanvasElement} canvas
 */
export function fitToStage(canvas) {
  const { clientWidth, clientHeight } = element("stage");
  const [width, height] = [clientWidth, clientHeight].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}

/**
 * Clears a canvas, for drawing in the page's pixels.
 * @param {string} id
 */
export function penOf(id) {
  fitToStage(canvas(id));
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas(id).getContext("2d"));
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.lineJoin = "round";
  return pen;
}
