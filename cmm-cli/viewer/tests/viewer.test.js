import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { connect } from "node:net";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { cmm, open, pixels, reads, serve, shoot, write } from "./harness.js";

/** Two rooms of a level 20 by 10, and a door of 1 between them. */
const ROOMS = "POLYGON ((0 0, 10 0, 10 4.5, 11 4.5, 11 0, 20 0, 20 10, 11 10, 11 5.5, 10 5.5, 10 10, 0 10))";
/** @type {(x: number, y: number) => [number, number]} */
const pixelOf = (x, y) => [800 + (x - 10) * 46, 400 - (y - 5) * 46];

test("a path follows the radius, an obstacle, and the view", async (context) => {
  write("rooms.wkt", ROOMS);
  const page = await open(context, "rooms.wkt");
  await page.mouse.click(...pixelOf(3, 5));
  await page.mouse.click(...pixelOf(17, 5));
  await reads(page, "#trip", /^14\.0 m long.*gap is 1\.00/s);
  await page.fill("#radius", "60");
  await reads(page, "#trip", /^No path: .*0\.50 m/);
  await page.fill("#radius", "30");
  await reads(page, "#trip", /^14\.0 m long/);
  await page.check("#tool-obstacle");
  await page.mouse.click(...pixelOf(6, 5));
  await reads(page, "#trip", /^14\.[1-3] m long/);

  await page.mouse.move(800, 400);
  await page.mouse.down();
  await page.mouse.move(892, 400, { steps: 3 });
  await page.mouse.up();
  await page.check("#tool-path");
  await page.mouse.click(...pixelOf(3, 1));
  await page.mouse.move(...pixelOf(3, 1));
  await page.mouse.wheel(0, -Math.LN2 / 0.0015);
  await pixels(page, "scenery");
  // At twice the scale, this is 8 further along. Without the pan it would be in the wall.
  await page.mouse.click(...pixelOf(19, 1));
  await reads(page, "#trip", /^8\.0 m long/);
});

test("each layer can be shown, and crowds spawned, paused and inspected", async (context) => {
  cmm("generate village -o village.geojson");
  cmm("build village.geojson -o village.cmm");
  const page = await open(context, "village.cmm");
  await page.mouse.click(455, 745);
  await page.mouse.click(1148, 90);
  await reads(page, "#trip", /long/);
  await page.fill("#count", "600");
  await page.click("#spawn");
  await reads(page, "#agent-count", /^600$/);
  await page.fill("#count", "60");
  for (const kind of ["coherent", "friends", "wedge", "flock", "wandering"]) {
    await page.selectOption("#kind", kind);
    await page.click("#spawn");
  }
  await reads(page, "#agent-count", /^900$/);
  await page.check("#tool-inspect");
  await page.mouse.click(800, 400);
  await reads(page, "#agent", /radius 0\.25/);
  await reads(page, "#time", /^([4-9]|\d\d+)\./);
  await shoot(page, "village");
  await page.selectOption("#model", "orca");
  await page.click("#pause");
  await reads(page, "#pause", /Play/);
  const time = Number(await page.innerText("#time"));
  await page.click("#step");
  await reads(page, "#time", new RegExp(`^${(time + 0.1).toFixed(1)}$`));

  for (const layer of ["heat", "axis", "cells", "clearance", "level"]) {
    const before = (await pixels(page, "scenery")).sum;
    await page.click(`#show-${layer}`);
    let looks = 0;
    while ((await pixels(page, "scenery")).sum === before) assert.ok(++looks < 100, layer);
    await shoot(page, layer);
  }
  await page.fill("#count", "900000");
  await page.click("#spawn");
  await reads(page, "#messages p", /room/);
  await page.reload();
  await reads(page, "#agent-count", /^900$/);
  assert.equal(await page.inputValue("#model"), "orca");
});

test("it reloads a changed level, survives a broken one, and keeps names as text", async (context) => {
  const name = "<img src=x onerror=alert(1)>";
  const level = (/** @type {number} */ side) => {
    const geometry = {
      type: "Polygon",
      coordinates: [
        [
          [0, 0],
          [side, 0],
          [side, 10],
          [0, 10],
          [0, 0],
        ],
      ],
    };
    return JSON.stringify({ type: "Feature", properties: { kind: "walkable", floor: name, elevation: 0 }, geometry });
  };
  write("<b>hall.geojson", level(20));
  write("hall.toml", 'level = "<b>hall.geojson"\nseconds = 10');
  const page = await open(context, "hall.toml");
  await reads(page, "#facts", /^200 m/);
  write("<b>hall.geojson", "{");
  await reads(page, "#messages p", /<b>hall\.geojson/);
  write("<b>hall.geojson", level(30));
  await reads(page, "#facts", /^300 m/);
  await page.waitForSelector("#messages p", { state: "hidden" });
  assert.deepEqual(await page.locator("#floor option").allTextContents(), ["All", `${name}, at 0.0 m`]);
  assert.equal(await page.locator("img, #messages b").count(), 0);
});

test("it draws 100,000 agents, and a tab that stops reading holds nothing back", async (context) => {
  cmm("generate city --size 900 -o city.geojson");
  const page = await open(context, "city.geojson");
  await page.uncheck("#show-axis");
  await page.fill("#count", "100000");
  await page.click("#spawn");
  await reads(page, "#agent-count", /^100,000$/);
  assert.ok((await pixels(page, "agents")).count > 100_000);
  await shoot(page, "city");
  await page.keyboard.press("Space");
  await reads(page, "#pause", /Play/);
  await page.keyboard.press("Space");
  await page.check("#tool-obstacle");
  await page.check("#show-islands");
  await reads(page, "#key", /largest island/);
  await page.check("#tool-inspect");
  await page.mouse.click(800, 400);
  await reads(page, "#agent", /m\/s/);
  await page.check("#tool-path");
  await page.mouse.click(440, 760);
  await page.mouse.click(1160, 40);
  await reads(page, "#trip", /m long/);
  await shoot(page, "city-in-use");

  const url = new URL(page.url());
  await page.goto("about:blank");
  const body = JSON.stringify({ do: "frame", seen: 0 });
  const stalled = connect(Number(url.port), url.hostname).pause();
  stalled
    .on("error", () => {})
    .write(`POST /api HTTP/1.1\r\nHost: ${url.host}\r\nContent-Length: ${body.length}\r\n\r\n${body}`.repeat(20));
  const time = async () =>
    Number(/"time":([\d.]+)/.exec(await (await fetch(`${url}api`, { method: "POST", body })).text())?.[1]);
  await sleep(1000);
  const before = await time();
  for (let looks = 0; (await time()) < before + 1; await sleep(500)) assert.ok(++looks < 40);
  stalled.destroy();
});

test("it refuses a foreign host or origin, and serves no file", async (context) => {
  const url = await serve(context, "courtyard.wkt");
  /** @type {(path: string, headers?: Record<string, string>, body?: string) => Promise<number>} */
  const status = async (path, headers, body) => {
    const [response] = await once(request(url, { path, headers, method: body ? "POST" : "GET" }).end(body), "response");
    return response.resume().statusCode;
  };
  assert.equal(await status("/"), 200);
  assert.equal(await status("/", { host: `localhost:${url.port}` }), 200);
  assert.equal(await status("/", { host: `example.test:${url.port}` }), 403);
  assert.equal(await status("/api", { origin: url.origin }, '{"do":"step"}'), 200);
  for (const origin of ["http://example.test", "null", "http://127.0.0.1:1"]) {
    assert.equal(await status("/api", { origin }, '{"do":"step"}'), 403);
  }
  for (const path of ["/courtyard.wkt", "/../courtyard.wkt", "/api"]) assert.equal(await status(path), 404);
  for (const body of [
    "{",
    '{"do":"spawn","count":5,"radius":-1,"kind":"alone"}',
    '{"do":"add_block","click":{"at":[1,1]},"side":1e300}',
  ]) {
    assert.equal(await status("/api", {}, body), 400);
  }
});
