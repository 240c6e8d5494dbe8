// Draws the ground and its walls in the 3D view.

import { COLOURS, HEIGHTS, channels, islandColour } from "./colours.js";
import { Pass } from "./gl.js";

/** @import { Ground, Place, Point } from "./server.js" */

const VERTEX = `#version 300 es
layout(location = 0) in vec4 place;
layout(location = 1) in vec4 tint;
uniform mat4 view;
out vec4 colour;
void main() {
  gl_Position = view * place;
  colour = vec4(tint.rgb, place.z);
}`;

const FRAGMENT = `#version 300 es
precision highp float;
in vec4 colour;
uniform vec4 heights;
out vec4 pixel;
void main() {
  if (colour.a < heights.x || colour.a > heights.y) discard;
  pixel = vec4(colour.rgb, 1.0);
}`;

/** In metres. Walls are drawn as low rails, which hide nobody. */
const RAIL = 0.4;

export class GroundPainter {
  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.pass = new Pass(gl, VERTEX, FRAGMENT);
  }

  /**
   * @param {Ground} ground
   * @param {Ground | undefined} islands They lie on top of it.
   * @param {Point} origin
   * @param {Point} heights of the whole level
   */
  load(ground, islands, origin, [low, high]) {
    /** @type {number[]} */
    const vertices = [];
    /** @type {(place: Place, lift: number, colour: number[]) => void} */
    const add = ([x, y, z], lift, colour) =>
      void vertices.push(x - origin[0], y - origin[1], z + lift, 1, ...colour, 1);
    const [[dark, light], wall] = [HEIGHTS.map(channels), channels(COLOURS.wall)];
    for (const corner of ground.corners) {
      const share = (corner[2] - low) / Math.max(high - low, 1e-6);
      add(
        corner,
        0,
        dark.map((own, channel) => own + (light[channel] - own) * share),
      );
    }
    islands?.corners.forEach((corner, index) =>
      add(corner, 0.05, channels(islandColour(islands.islands[Math.floor(index / 3)]))),
    );
    for (let first = 0; first < ground.walls.length; first += 2) {
      for (const [end, isTop] of [
        [0, 0],
        [1, 0],
        [1, 1],
        [0, 0],
        [1, 1],
        [0, 1],
      ]) {
        add(
          ground.walls[first + end],
          isTop * RAIL,
          wall.map((own) => own * (isTop ? 1.5 : 0.7)),
        );
      }
    }
    this.pass.load(new Float32Array(vertices));
  }

  /**
   * @param {number[]} matrix
   * @param {Point} heights the least and the greatest that are shown
   */
  draw(matrix, heights) {
    this.pass.draw(this.pass.gl.TRIANGLES, matrix, { heights: [...heights, 0, 0] });
  }
}
