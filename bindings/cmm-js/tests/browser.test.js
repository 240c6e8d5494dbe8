import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { extname, join } from "node:path";
import { after, test } from "node:test";

import { bakePolygons, init } from "cmm-navigation/builder";

const { chromium } = createRequire(join(process.env.TOOLS, "package.json"))("playwright-core");
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };
const server = createServer(({ url }, response) => {
  const path = join(".", new URL(url, "http://localhost").pathname);
  if (existsSync(path))
    response.setHeader("content-type", TYPES[extname(path)] ?? "text/plain").end(readFileSync(path));
  else response.writeHead(404).end();
}).listen(0, "127.0.0.1");
await once(server, "listening");
const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim();
const browser = await chromium.launch({ executablePath, args: ["--enable-unsafe-swiftshader"] });
after(() => browser.close().then(() => server.close()));

async function visit(context, path) {
  const [page, errors, downloads] = [await browser.newPage({ viewport: { width: 900, height: 560 } }), [], []];
  page.on("pageerror", (error) => errors.push(error)).on("request", (request) => downloads.push(request.url()));
  page.setDefaultTimeout(120_000);
  context.after(() => page.close().then(() => assert.deepEqual(errors, [])));
  await page.goto(`http://127.0.0.1:${server.address().port}/${path}`);
  return { page, downloads };
}

test("the three.js example bakes, and its squad climbs the bridge and obeys a click", async (context) => {
  const { page } = await visit(context, "node_modules/cmm-navigation/examples/three.html");
  await page.locator("#status", { hasText: /^267 people.*Arrivals: 1$/ }).waitFor();
  if (process.env.SHOTS) await page.screenshot({ path: join(process.env.SHOTS, "three.png") });
  await page.mouse.click(560, 260);
  await page.locator("#status", { hasText: /Arrivals: 2$/ }).waitFor();
});

test("a game that only loads maps downloads no builder", async (context) => {
  await init();
  writeFileSync(
    "hall.cmm",
    bakePolygons({
      walkable: [
        [
          [0, 0],
          [9, 0],
          [9, 9],
          [0, 9],
        ],
      ],
    }).toBytes(),
  );
  writeFileSync(
    "game.html",
    `<script type="module">
      import { NavMap, Planner, init } from "./node_modules/cmm-navigation/src/index.js";
      await init();
      const map = NavMap.load(await (await fetch("hall.cmm")).arrayBuffer());
      document.body.textContent = String(new Planner(map).path([1, 0, 1], [8, 0, 7], 0.5));
    </script>`,
  );
  const { page, downloads } = await visit(context, "game.html");
  await page.locator("body", { hasText: "1,0,1,8,0,7" }).waitFor();
  assert.ok(
    downloads.some((url) => url.endsWith("runtime_bg.wasm")) && !downloads.some((url) => url.includes("builder")),
  );
  // A module names the source files that it was built from.
  const hasBuilder = (name) =>
    readFileSync(`node_modules/cmm-navigation/wasm/${name}_bg.wasm`).includes("cmm-build/src");
  assert.deepEqual(["runtime", "builder"].map(hasBuilder), [false, true]);
});
