// One WebGL program with its vertices, each of which is two vectors of four numbers.

export const NUMBERS = 8;

export class Pass {
  count = 0;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {string} vertexShader
   * @param {string} fragmentShader
   */
  constructor(gl, vertexShader, fragmentShader) {
    this.gl = gl;
    this.program = gl.createProgram();
    for (const [kind, source] of new Map([
      [gl.VERTEX_SHADER, vertexShader],
      [gl.FRAGMENT_SHADER, fragmentShader],
    ])) {
      const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(this.program, shader);
    }
    gl.linkProgram(this.program);
    if (!gl.getProgramParameter(this.program, gl.LINK_STATUS))
      throw new Error(`WebGL: ${gl.getProgramInfoLog(this.program)}`);
    this.layout = gl.createVertexArray();
    this.buffer = gl.createBuffer();
    gl.bindVertexArray(this.layout);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.buffer);
    for (const index of [0, 1]) {
      gl.enableVertexAttribArray(index);
      gl.vertexAttribPointer(index, 4, gl.FLOAT, false, 4 * NUMBERS, 16 * index);
    }
  }

  /** @param {Float32Array} vertices */
  load(vertices) {
    this.gl.bindBuffer(this.gl.ARRAY_BUFFER, this.buffer);
    this.gl.bufferData(this.gl.ARRAY_BUFFER, vertices, this.gl.STREAM_DRAW);
    this.count = vertices.length / NUMBERS;
  }

  /**
   * @param {number} mode
   * @param {number[]} matrix
   * @param {Record<string, number[]>} vectors the other uniforms, of four numbers each
   */
  draw(mode, matrix, vectors) {
    const { gl, program } = this;
    gl.useProgram(program);
    gl.bindVertexArray(this.layout);
    gl.uniformMatrix4fv(gl.getUniformLocation(program, "view"), false, matrix);
    for (const [name, vector] of Object.entries(vectors)) gl.uniform4fv(gl.getUniformLocation(program, name), vector);
    gl.drawArrays(mode, 0, this.count);
  }
}
