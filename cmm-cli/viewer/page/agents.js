// Draws every agent as one WebGL point, straight from a frame's numbers, and counts those that are shown.

import { COLOURS, channels } from "./colours.js";
import { NUMBERS, Pass } from "./gl.js";

/** @import { Point } from "./server.js" */

const colour = (/** @type {string} */ hex) => `vec3(${channels(hex).map((own) => own.toFixed(3))})`;

const VERTEX = `#version 300 es
layout(location = 0) in vec4 motion;
layout(location = 1) in vec4 body;
uniform mat4 view;
uniform vec4 moment;
out vec3 colour;
out vec3 nose;
void main() {
  float scale = moment.x, ahead = moment.y, speed = length(motion.zw), look = body.w;
  bool is_shown = look == 3.0 || moment.z <= body.y && body.y <= moment.w;
  gl_Position = is_shown ? view * vec4(motion.xy + motion.zw * ahead, body.y + 0.5, 1) : vec4(2, 2, 2, 1);
  gl_PointSize = max(2.0 * body.x * scale, 2.0) + 1.0;
  vec2 way = speed > 0.05 ? motion.zw / speed : vec2(0);
  float hue = body.z >= 0.0 ? fract(body.z * 0.618) : atan(way.y, way.x + 1e-6) / 6.2832;
  colour = speed > 0.05 || body.z >= 0.0 ? 0.66 + 0.34 * cos(6.2832 * (hue + vec3(0.0, 0.67, 0.33))) : ${colour(COLOURS.standing)};
  colour = look == 1.0 ? ${colour(COLOURS.stuck)} : look == 2.0 ? ${colour(COLOURS.trapped)} : look == 3.0 ? ${colour(COLOURS.flyer)} : colour;
  vec2 on_screen = (view * vec4(way, 0, 0)).xy * vec2(1, -1);
  nose = vec3(speed > 0.05 ? normalize(on_screen) : vec2(0), look == 1.0 || look == 2.0 ? -gl_PointSize : gl_PointSize);
}`;

// One who is stuck or trapped is a square, so that it stands out from those whose heading has a like colour.
const FRAGMENT = `#version 300 es
precision mediump float;
in vec3 colour;
in vec3 nose;
out vec4 pixel;
void main() {
  vec2 at = 2.0 * gl_PointCoord - 1.0;
  float cover = nose.z < 0.0 ? 1.0 : clamp((1.0 - length(at)) * nose.z / 2.0, 0.0, 1.0);
  if (cover == 0.0) discard;
  float eye = clamp((0.24 - distance(at, nose.xy * 0.5)) * nose.z / 2.0, 0.0, 1.0) * step(9.0, nose.z);
  pixel = vec4(colour * (1.0 - 0.75 * eye), 1.0) * cover;
}`;

/** @typedef {{walkers: number, stuck: number, trapped: number, flyers: number}} Census */

/**
 * @param {Float32Array} agents
 * @param {Point} heights the least and the greatest that are shown
 * @returns {Census}
 */
export function count(agents, [low, high]) {
  const byLook = [0, 0, 0, 0];
  for (let first = 0; first < agents.length; first += NUMBERS) {
    const [height, look] = [agents[first + 5], agents[first + 7]];
    if (look === 3 || (low <= height && height <= high)) byLook[look]++;
  }
  const [usual, stuck, trapped, flyers] = byLook;
  return { walkers: usual + stuck + trapped, stuck, trapped, flyers };
}

export class AgentPainter {
  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.pass = new Pass(gl, VERTEX, FRAGMENT);
  }

  /**
   * @param {number[]} matrix
   * @param {number} scale pixels for each metre
   * @param {number} ahead seconds by which each is moved along its velocity, to glide between frames
   * @param {Point} heights the least and the greatest that are shown
   */
  draw(matrix, scale, ahead, heights) {
    this.pass.draw(this.pass.gl.POINTS, matrix, { moment: [scale * devicePixelRatio, ahead, ...heights] });
  }
}
