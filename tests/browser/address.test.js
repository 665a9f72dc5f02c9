// The view in the URL: reloading it, passing it on, and going back.
import assert from "node:assert/strict";
import { test } from "node:test";
import { canvasColour, drag, eventually, makeReport, nextFrames } from "./harness.js";
import { openReport, textOf } from "./harness.js";
import { LANE_Y, assertNear, placeOf, smallTrace, viewOf } from "./timeline.js";

const url = makeReport(smallTrace);
const addressOf = (page) => page.evaluate(() => location.href);

async function stateOf(page) {
  return {
    view: await viewOf(page),
    details: await textOf(page, "#details"),
    range: await textOf(page, "#range"),
    search: [await page.inputValue("#search"), await textOf(page, "#matches")],
    tracks: await page.inputValue("#track-filter"),
    table: await textOf(page, "#table tbody"),
    flame: await textOf(page, ".frames"),
    colour: await canvasColour(page, 1, 1),
  };
}

test("what is in view survives a reload, and goes to a colleague", async () => {
  let page = await openReport(url);
  await page.click("#theme");
  await page.mouse.click(...(await placeOf(page, 200, LANE_Y.mainChild)));
  await drag(page, await placeOf(page, 300, LANE_Y.axis), await placeOf(page, 600, LANE_Y.axis));
  await page.click("#zoom-in");
  await page.fill("#search", "user = ada");
  await page.fill("#track-filter", "boss, a&b#c");
  await page.click("#table th button:text-is('Count')");
  await page.click("#table tr.span");
  await page.click(".frame:has-text('submit')");
  const state = await stateOf(page);
  assert.equal(state.colour, "26,30,36");
  const address = await addressOf(page);
  await page.reload();
  assert.deepEqual(await stateOf(page), state);
  page = await openReport(address, { width: 1280, height: 600 });
  assert.deepEqual(await stateOf(page), state);
  await eventually(async () => assert.ok((await page.locator("#flame").boundingBox()).y < 600));
});

test("Back undoes a step at a time, and Forward does it again", async () => {
  const page = await openReport(url);
  const go = (steps) => page.evaluate((delta) => history.go(delta), steps);
  await page.mouse.click(...(await placeOf(page, 200, LANE_Y.mainChild)));
  await page.$eval("#zoom-in", async (button) => {
    button.click();
    await null;
    button.click();
  });
  await page.click("#details button:text-is('job')");
  await go(-1);
  await eventually(async () => assert.match(await textOf(page, "#details"), /^submit/));
  assertNear((await viewOf(page)).length, 250);
  await go(-1);
  await eventually(async () => assertNear((await viewOf(page)).length, 1000));
  await go(-1);
  await eventually(async () => assert.ok(await page.isHidden("#details")));
  await go(3);
  await eventually(async () => assert.match(await textOf(page, "#details"), /^job/));
});

test("a link to a section keeps the view", async () => {
  const page = await openReport(`${url}#view=100000,200000`);
  await page.click("nav a:text-is('Statistics')");
  assert.match(await addressOf(page), /#at=table&view=100000,200000$/);
});

test("a URL that was damaged, or is another trace's, gives the plain page", async () => {
  const plain = await stateOf(await openReport(url));
  const fragments = [
    "view=9,3&select=1,5&range=x,y&pin=99,-1,0&fold=1e9&theme=pink&sort=x&open=77&frame=-4&scroll=a",
    "view=1&select=%&range=,&at=nowhere&select=1e99",
  ];
  for (const fragment of fragments) {
    const page = await openReport(`${url}#${fragment}`);
    await nextFrames(page);
    assert.deepEqual(await stateOf(page), plain);
  }
});
