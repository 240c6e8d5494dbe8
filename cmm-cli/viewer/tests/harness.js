// Starts `cmm view` and a browser. CMM names the binary, CHROMIUM the browser, and SHOTS a folder for screenshots.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */

const root = fileURLToPath(new URL("../../..", import.meta.url));
const binary = resolve(root, process.env.CMM ?? "target/debug/cmm");
const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim();
const browser = await chromium.launch({
  executablePath,
  args: ["--enable-unsafe-swiftshader", "--disable-accelerated-2d-canvas"],
});

/** A scratch copy of the sample levels. */
export const folder = mkdtempSync(join(tmpdir(), "cmm-viewer-"));
cpSync(join(root, "data"), folder, { recursive: true });
after(() => browser.close().then(() => rmSync(folder, { recursive: true })));

/** @param {string} command */
export const cmm = (command) => execFileSync(binary, command.split(" "), { cwd: folder, stdio: "pipe" });

/**
 * @param {TestContext} context
 * @param {string} file
 */
export async function serve(context, file) {
  const server = spawn(binary, ["view", file], { cwd: folder, stdio: ["ignore", "pipe", "ignore"] });
  context.after(() => server.kill());
  const [line] = await Promise.race([once(server.stdout, "data"), once(server, "exit")]);
  return new URL(line.toString().trim());
}

/**
 * @param {TestContext} context
 * @param {string} file
 */
export async function open(context, file) {
  const page = await browser.newPage({ viewport: { width: 1300, height: 800 } });
  /** @type {Error[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(error)).setDefaultTimeout(60_000);
  context.after(() => page.close().then(() => assert.deepEqual(errors, [])));
  await page.goto((await serve(context, file)).href);
  await reads(page, "#name", /./);
  return page;
}

/** @type {(page: Page, selector: string, pattern: RegExp) => Promise<string>} */
export async function reads(page, selector, pattern) {
  return page.locator(selector, { hasText: pattern }).innerText();
}

/**
 * Counts the pixels of a canvas that are not clear, and sums them, just after the page has drawn.
 * @type {(page: Page, id: string) => Promise<{count: number, sum: number}>}
 */
export function pixels(page, id) {
  return page.evaluate(async (id) => {
    await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    const source = /** @type {HTMLCanvasElement} */ (document.getElementById(id));
    const pen = new OffscreenCanvas(source.width, source.height).getContext("2d");
    pen.drawImage(source, 0, 0);
    const words = new Uint32Array(pen.getImageData(0, 0, source.width, source.height).data.buffer);
    return { count: words.filter(Boolean).length, sum: words.reduce((sum, word) => sum + word, 0) };
  }, id);
}

/** @type {(page: Page, name: string) => Promise<unknown>} */
export const shoot = async (page, name) =>
  process.env.SHOTS && page.screenshot({ path: join(process.env.SHOTS, `${name}.png`) });

/** @type {(name: string, text: string) => void} */
export const write = (name, text) => writeFileSync(join(folder, name), text);

/**
 * Where a point is on the page, while a level with these bounds is fitted in plan.
 * @type {(bounds: number[]) => (x: number, y: number) => [number, number]}
 */
export function fitted([left, bottom, right, top]) {
  const scale = 0.92 * Math.min(1000 / (right - left), 800 / (top - bottom));
  return (x, y) => [800 + (x - (left + right) / 2) * scale, 400 - (y - (bottom + top) / 2) * scale];
}

/**
 * The red, green, blue and opacity of a canvas at some pixels of the page.
 * @type {(page: Page, id: string, points: [number, number][]) => Promise<number[][]>}
 */
export function coloursAt(page, id, points) {
  const read = async ([id, points]) => {
    await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    const pen = document.getElementById(id).getContext("2d");
    return points.map(([x, y]) => [...pen.getImageData(x - 300, y, 1, 1).data]);
  };
  return page.evaluate(read, [id, points]);
}

/**
 * Waits until something holds.
 * @param {() => Promise<boolean>} holds
 */
export async function until(holds) {
  for (const start = Date.now(); !(await holds());) assert.ok(Date.now() - start < 60_000, String(holds));
}
