// The viewer as a level designer uses it.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { cmm, coloursAt, fitted, folder, open, pixels, reads, shoot, until, write } from "./harness.js";

/** @import { Page } from "playwright-core" */

const HALL = "POLYGON ((0 0, 20 0, 20 10, 0 10))";
const inHall = fitted([0, 0, 20, 10]);
const inCourtyard = fitted([0, 0, 30, 20]);

/** @type {(page: Page, from: [number, number], to: [number, number]) => Promise<void>} */
async function drag(page, from, to) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 4 });
  await page.mouse.up();
}

/** @type {(page: Page, selector: string) => Promise<number>} */
const numberIn = async (page, selector) => Number((await page.innerText(selector)).replaceAll(",", ""));

test("a radius that does not fit has no path, and a moved end is shown", async (context) => {
  const page = await open(context, "courtyard.wkt");
  await page.mouse.click(...inCourtyard(12.5, 10));
  await page.mouse.click(...inCourtyard(18, 10));
  await reads(page, "#trip", /m long/);
  const radii = [];
  for (let slider = 83; slider <= 100; slider++) {
    await page.fill("#radius", "30");
    await reads(page, "#trip", /m long/);
    await page.fill("#radius", String(slider));
    radii.push(parseFloat(await page.innerText("#radius-value")));
    if (radii.at(-1) >= 2.7) await reads(page, "#trip", /^No path: a radius of .* does not fit at the start/);
  }
  assert.ok(radii[0] <= 2.7 && radii.at(-1) >= 4.1, String(radii));
  await shoot(page, "no-path");

  await page.fill("#radius", "60");
  await page.mouse.click(...inCourtyard(10.3, 10));
  await page.mouse.click(...inCourtyard(28, 17));
  await reads(page, "#trip", /The start was moved 0\.\d\d m to fit\.$/);
  await shoot(page, "moved");
});

test("the gap that is too narrow for a radius is marked", async (context) => {
  const rooms = "POLYGON ((0 0, 9 0, 9 10, 0 10)) POLYGON ((11 0, 20 0, 20 10, 11 10))";
  write("gaps.wkt", `${rooms} POLYGON ((9 1, 11 1, 11 1.2, 9 1.2)) POLYGON ((9 7, 11 7, 11 8, 10 7.4, 9 8))`);
  const page = await open(context, "gaps.wkt");
  await page.fill("#radius", "60");
  await page.mouse.click(...inHall(4, 3));
  await page.mouse.click(...inHall(16, 3));
  await reads(page, "#trip", /^No path: the widest way to the goal takes a radius of 0\.20 m/);
  await reads(page, "#key", /gap that is too narrow/);
  const [[red, green, blue]] = await coloursAt(page, "overlay", [inHall(10, 7.2)]);
  assert.ok(red > 2 * blue && green > 2 * blue, String([red, green, blue]));
  await shoot(page, "gap");
});

test("a corridor is one shape, of one shade", async (context) => {
  write("passage.wkt", "POLYGON ((0 0, 20 0, 20 2, 2 2, 2 10, 0 10))");
  const page = await open(context, "passage.wkt");
  await page.uncheck("#show-axis");
  await page.mouse.click(...inHall(1, 9));
  await page.mouse.click(...inHall(19, 1));
  await reads(page, "#trip", /m long/);
  const points = Array.from({ length: 30 }, (_, step) => inHall(3 + step / 2, step % 2 ? 0.15 : 1));
  const [corner, ...shades] = (await coloursAt(page, "scenery", [inHall(19.9, 0.1), ...points])).map(String);
  assert.ok(new Set(shades).size === 1 && shades[0] !== corner, String(shades));
});

test("blocks are moved, removed, undone, kept and saved", async (context) => {
  write("blocks.wkt", HALL);
  const page = await open(context, "blocks.wkt");
  await page.mouse.click(...inHall(2, 5));
  await page.mouse.click(...inHall(18, 5));
  const isBlocked = (blocked) => reads(page, "#trip", blocked ? /^16\.[1-3] m/ : /^16\.0 m/);
  await page.check("#tool-obstacle");
  await page.mouse.click(...inHall(3, 5));
  await reads(page, "#block-count", /^1 block, not saved/);
  await isBlocked(true);
  await drag(page, inHall(3, 5), inHall(10, 8));
  await isBlocked(false);
  await page.keyboard.press("Control+z");
  await isBlocked(true);
  await page.keyboard.press("Delete");
  await isBlocked(false);
  await page.click("#undo");
  await isBlocked(true);
  await shoot(page, "blocks");

  await page.click("#restart");
  write("blocks.wkt", HALL.replaceAll("20", "21"));
  await reads(page, "#facts", /^209 m/);
  const warning = page.waitForEvent("dialog");
  await page.evaluate(() => setTimeout(() => location.reload()));
  assert.equal((await warning).type(), "beforeunload");
  await (await warning).dismiss();

  for (const kind of ["map", "scenario"]) {
    const [download] = await Promise.all([page.waitForEvent("download"), page.click(`#save-${kind}`)]);
    await download.saveAs(join(folder, download.suggestedFilename()));
  }
  await reads(page, "#block-count", /^1 block\.$/);
  assert.equal(JSON.parse(cmm("info blocks-edited.cmm --json").toString()).holes, 1);
  await reads(await open(context, "blocks-edited.toml"), "#facts", /^209 m/);
});

test("Space pauses wherever the focus is, and presses nothing", async (context) => {
  write("space.wkt", HALL);
  const page = await open(context, "space.wkt");
  await page.fill("#count", "7");
  await page.click("#spawn");
  for (const control of ["#spawn", "#restart", "#pause", "#show-axis", "#model", "#count", "#radius"]) {
    await page.focus(control);
    for (const label of [/Play/, /Pause/]) {
      await page.keyboard.press("Space");
      await reads(page, "#pause", label);
      assert.deepEqual(
        [await page.innerText("#agent-count"), await page.isChecked("#show-axis")],
        ["7", true],
        control,
      );
    }
  }
});

test("a scenario shows its exits, lines and doors, who is trapped and why, and its end", async (context) => {
  write(
    "doors.toml",
    `wkt = "${HALL}"
    seconds = 300
    population = [{ count = 12, area = [0, 0, 5, 10], exits = [[19, 0, 20, 10]] }]
    door = [{ name = "gate", line = [[10, 0], [10, 10]], open = false, opens = [60] }]
    line = [{ name = "finish", line = [[15, 0], [15, 10]] }]`,
  );
  const page = await open(context, "doors.toml");
  await reads(page, "#trapped", /^12 trapped\. For one of them, the door `gate` is closed, and will open\.$/);
  await reads(page, "#left", /^0 of 12 have left$/);
  await page.mouse.click(...inHall(2, 5));
  await page.mouse.click(...inHall(13, 5));
  await reads(page, "#trip", /^No path: the door “\w+” is closed/);
  const marks = () => coloursAt(page, "overlay", [inHall(10, 2), inHall(15, 2), inHall(19.5, 2)]);
  const [closed, line, exit] = await marks();
  assert.ok(closed[0] > 2 * closed[1] && line[2] === 255 && exit[1] > exit[0], String([closed, line, exit]));
  await shoot(page, "trapped");

  await page.selectOption("#speed", "16");
  const ending = await reads(page, "#ended", /^The scenario ended at \d\d\.\d s\.$/);
  await reads(page, "#left", /^12 of 12 have left$/);
  await reads(page, "#trip", /^11\.0 m long/);
  const [[red, green]] = await marks();
  assert.ok(green > 2 * red && !(await page.isVisible("#trapped")));
  await page.click("#step");
  await reads(page, "#pause", /Play/);
  assert.ok(ending.includes(await page.innerText("#time")));
  await page.click("#spawn");
  await page.click("#pause");
  await reads(page, "#time", /^\d\d\d\./);
  assert.equal(await page.innerText("#ended"), ending);
});

test("flyers count", async (context) => {
  const page = await open(context, "scenarios/group-flight.toml");
  const flying = /([\d,]+) flying/.exec(await reads(page, "#agent-noun", /[1-9][\d,]* flying/))[1];
  assert.equal(await page.innerText("#agent-count"), flying);
});

test("a chosen floor filters the counts, the heat map and the clicks", async (context) => {
  const inBuilding = fitted(JSON.parse(cmm("build five-storeys.geojson -o five.cmm --json").toString()).bounds);
  write(
    "upstairs.toml",
    'level = "five.cmm"\nseconds = 900\npopulation = [{ count = 90, area = { at = [1, 1, 9, 9], z = 6.4 } }]',
  );
  const page = await open(context, "upstairs.toml");
  await page.check("#show-heat");
  await reads(page, "#agent-count", /^90$/);
  await reads(page, "#key", /density, from 0 to [1-9]/);
  await page.selectOption("#floor", "3.20");
  await reads(page, "#agent-count", /^0$/);
  await reads(page, "#key", /density, from 0 to 0\.00/);
  await page.check("#tool-obstacle");
  await page.mouse.click(...inBuilding(30, 4));
  await reads(page, "#block-count", /^1 block/);
  await page.check("#tool-path");
  for (const [floor, answer] of [
    ["3.20", /^No path: the start is not on walkable/],
    ["6.40", /^10\.0 m long/],
  ]) {
    await page.selectOption("#floor", floor);
    await page.mouse.click(...inBuilding(30, 4));
    await page.mouse.click(...inBuilding(40, 4));
    await reads(page, "#trip", answer);
  }
  await reads(page, "#agent-count", /^90$/);
});

test("the 3D view orbits, cuts by height, and has paths and agents at their heights", async (context) => {
  const page = await open(context, "scenarios/five-storeys.toml");
  await page.click("#pause");
  await page.check("#show-3d");
  await until(async () => (await page.screenshot({ clip: { x: 790, y: 290, width: 20, height: 20 } })).length > 120);
  const [all, top] = [await numberIn(page, "#agent-count"), await page.screenshot()];
  await page.mouse.click(800, 300);
  await reads(page, "#trip", /goal/);
  await page.fill("#cut", "1");
  await reads(page, "#agent-noun", /shown/);
  assert.ok((await numberIn(page, "#agent-count")) < all / 3);
  await page.mouse.click(560, 470);
  // From the top floor to the ground is far further than the clicks are apart.
  assert.ok(parseFloat(await reads(page, "#trip", /m long/)) > 60);
  await shoot(page, "cut");
  await page.fill("#cut", "8");
  const before = (await pixels(page, "overlay")).sum;
  await drag(page, [700, 700], [600, 650]);
  await until(async () => (await pixels(page, "overlay")).sum !== before);
  assert.notDeepEqual(await page.screenshot(), top);
  await shoot(page, "orbit");
});

test("islands show what a radius cuts off, and every colour has a key", async (context) => {
  write("islands.wkt", "POLYGON ((0 0, 12 0, 12 4.5, 13 4.5, 13 0, 20 0, 20 10, 13 10, 13 5.5, 12 5.5, 12 10, 0 10))");
  const page = await open(context, "islands.wkt");
  await page.uncheck("#show-axis");
  await page.check("#show-islands");
  await reads(page, "#key", /largest island, 17\d\.\d m²/);
  await page.fill("#radius", "60");
  await reads(page, "#key", /cut-off island, \d\d\.\d m²/);
  const colours = await coloursAt(page, "scenery", [inHall(5, 4), inHall(17, 4), inHall(0.3, 5)]);
  const key = await page.locator("#key i").evaluateAll((swatches) => swatches.map((own) => own.style.background));
  assert.equal(new Set(colours.map(String)).size, 3);
  for (const [red, green, blue] of colours) assert.ok(key.includes(`rgb(${red}, ${green}, ${blue})`), String(key));
  await shoot(page, "islands");
});

test("no message hides another, and a level that is mended is read again", async (context) => {
  write("first.wkt", HALL);
  write("mended.toml", 'level = "first.wkt"\nseconds = 9');
  const page = await open(context, "mended.toml");
  await page.fill("#count", "900000");
  await page.click("#spawn");
  await reads(page, "#messages", /room/);
  write("second.wkt", "POLYGON ((0 0,");
  write("mended.toml", 'level = "second.wkt"\nseconds = 9');
  await reads(page, "#messages", /second\.wkt.*room/s);
  await page.fill("#count", "0");
  await page.click("#spawn");
  await reads(page, "#messages", /^Give a whole number.*second\.wkt/s);
  write("second.wkt", HALL.replaceAll("20", "30"));
  await reads(page, "#facts", /^300 m/);
  await until(async () => !(await page.innerText("#messages")).includes("second"));
});

test("Restart keeps the model, and the inspector fits a small window and closes", async (context) => {
  const page = await open(context, "scenarios/plaza.toml");
  await page.selectOption("#model", "orca");
  await reads(page, "#time", /^[2-9]\./);
  await page.click("#pause");
  await page.click("#restart");
  await reads(page, "#time", /^0\.0$/);
  await page.reload();
  await reads(page, "#pause", /Play/);
  assert.equal(await page.inputValue("#model"), "orca");

  await page.check("#tool-inspect");
  await page.mouse.click(800, 400);
  await reads(page, "#agent", /Speed \d\.\d\d m\/s, radius \d\.\d\d m/);
  await page.setViewportSize({ width: 380, height: 460 });
  const [box, stage] = await Promise.all(["#inspector", "#stage"].map((id) => page.locator(id).boundingBox()));
  assert.ok(
    box.x >= 0 && box.x + box.width <= 380 && box.y + box.height <= stage.y + stage.height,
    JSON.stringify(box),
  );
  await shoot(page, "small");
  await page.click("#close-inspector");
  await page.waitForSelector("#inspector", { state: "hidden" });
});
