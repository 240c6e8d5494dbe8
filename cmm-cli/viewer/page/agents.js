// Draws every agent as one WebGL point, straight from a frame's numbers.

/** @import { Point } from "./server.js" */
/** @import { Camera } from "./camera.js" */

const NUMBERS = 8;

const VERTEX = `#version 300 es
layout(location = 0) in vec4 motion;
layout(location = 1) in vec4 body;
uniform vec4 view;
uniform vec4 moment;
out vec3 colour;
out vec3 nose;
void main() {
  float scale = moment.x, ahead = moment.y, speed = length(motion.zw);
  bool is_shown = moment.z <= body.y && body.y <= moment.w;
  gl_Position = is_shown ? vec4((motion.xy + motion.zw * ahead - view.xy) * view.zw, 0, 1) : vec4(2, 2, 2, 1);
  gl_PointSize = max(2.0 * body.x * scale, 2.0) + 1.0;
  vec2 way = speed > 0.05 ? motion.zw / speed : vec2(0);
  float hue = body.z >= 0.0 ? fract(body.z * 0.618) : atan(way.y, way.x + 1e-6) / 6.2832;
  colour = 0.66 + 0.34 * cos(6.2832 * (hue + vec3(0.0, 0.67, 0.33)));
  colour = body.w > 0.0 ? vec3(1.0, 0.15, 0.15) : speed > 0.05 || body.z >= 0.0 ? colour : vec3(0.7);
  nose = vec3(way * vec2(1, -sign(view.w)), gl_PointSize);
}`;

const FRAGMENT = `#version 300 es
precision mediump float;
in vec3 colour;
in vec3 nose;
out vec4 pixel;
void main() {
  vec2 at = 2.0 * gl_PointCoord - 1.0;
  float cover = clamp((1.0 - length(at)) * nose.z / 2.0, 0.0, 1.0);
  float eye = clamp((0.24 - distance(at, nose.xy * 0.5)) * nose.z / 2.0, 0.0, 1.0) * step(9.0, nose.z);
  pixel = vec4(colour * (1.0 - 0.75 * eye), 1.0) * cover;
}`;

export class AgentPainter {
  count = 0;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    const gl = canvas.getContext("webgl2", { antialias: false, depth: false });
    if (!gl) throw new Error("This browser has no WebGL 2, so agents cannot be drawn.");
    this.canvas = canvas;
    this.gl = gl;
    this.program = gl.createProgram();
    for (const [kind, source] of new Map([
      [gl.VERTEX_SHADER, VERTEX],
      [gl.FRAGMENT_SHADER, FRAGMENT],
    ])) {
      const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(this.program, shader);
    }
    gl.linkProgram(this.program);
    if (!gl.getProgramParameter(this.program, gl.LINK_STATUS))
      throw new Error(`WebGL: ${gl.getProgramInfoLog(this.program)}`);
    gl.useProgram(this.program);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    for (const index of [0, 1]) {
      gl.enableVertexAttribArray(index);
      gl.vertexAttribPointer(index, 4, gl.FLOAT, false, 4 * NUMBERS, 16 * index);
    }
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }

  /** @param {Float32Array} agents */
  load(agents) {
    this.gl.bufferData(this.gl.ARRAY_BUFFER, agents, this.gl.STREAM_DRAW);
    this.count = agents.length / NUMBERS;
  }

  /**
   * @param {Camera} camera
   * @param {Point} origin
   * @param {number} ahead seconds by which each is moved along its velocity, to glide between frames
   * @param {Point} heights the least and the greatest that are shown
   */
  draw(camera, origin, ahead, heights) {
    const { gl, canvas, program } = this;
    const scale = camera.scale * devicePixelRatio;
    camera.size(canvas);
    gl.viewport(0, 0, canvas.width, canvas.height);
    gl.clear(gl.COLOR_BUFFER_BIT);
    const [x, y] = camera.centre.map((coordinate, axis) => coordinate - origin[axis]);
    gl.uniform4f(
      gl.getUniformLocation(program, "view"),
      x,
      y,
      (2 * scale) / canvas.width,
      (-2 * scale * camera.flip) / canvas.height,
    );
    gl.uniform4f(gl.getUniformLocation(program, "moment"), scale, ahead, ...heights);
    gl.drawArrays(gl.POINTS, 0, this.count);
  }
}
