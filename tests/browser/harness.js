// Makes a report with the built command, and opens it in a browser.
// ETCH_TEST_BUILD names the build tree. Any error on the page, or request from it, fails the test.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, afterEach, before } from "node:test";
import { pathToFileURL } from "node:url";
import { launchBrowser } from "./browsers.js";

const etch = path.resolve(process.env.ETCH_TEST_BUILD ?? "build/release", "bin/etch");
export const folder = mkdtempSync(path.join(tmpdir(), "etch-browser-"));
let browser;
// One tab serves every test: starting a renderer takes longer than most of them.
let tab;
const problems = [];
let reportCount = 0;

before(async () => {
  browser = await launchBrowser();
  tab = await browser.newPage();
  tab.setDefaultTimeout(20_000);
  tab.on("pageerror", (error) => problems.push(error.stack));
  tab.on("console", (message) => problems.push(message.text()));
  tab.on("request", (request) => request.isNavigationRequest() || problems.push(request.url()));
});

afterEach(() => assert.deepEqual(problems.splice(0), []));

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

/** A finished Chrome JSON span. Times are in microseconds. */
export function span(name, ts, dur, fields = {}) {
  return { ph: "X", cat: "app", name, pid: 1, tid: 1, ts, dur, ...fields };
}

/** `trace` is a list of events, or a file's text. Returns the page's URL. */
export function makeReport(trace, ...options) {
  const stem = path.join(folder, `trace${++reportCount}`);
  writeFileSync(`${stem}.json`, typeof trace === "string" ? trace : JSON.stringify(trace));
  execFileSync(etch, ["report", `${stem}.json`, "-o", `${stem}.html`, ...options], {
    stdio: "pipe",
  });
  return pathToFileURL(`${stem}.html`).href;
}

export async function openReport(url, { width = 1280, height = 1200 } = {}) {
  await tab.goto("about:blank");
  await tab.setViewportSize({ width, height });
  await tab.goto(url);
  await nextFrames(tab);
  return tab;
}

export async function nextFrames(page) {
  await page.evaluate(async () => {
    await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
  });
}

/** "red,green,blue" of the timeline's canvas. It is copied first, or Chromium would complain. */
export function canvasColour(page, x, y) {
  return page.$eval(
    "#canvas",
    (canvas, place) => {
      const copy = new OffscreenCanvas(1, 1).getContext("2d");
      copy.drawImage(canvas, -place.x, -place.y);
      return copy.getImageData(0, 0, 1, 1).data.slice(0, 3).join();
    },
    { x: Math.round(x), y },
  );
}

/** Spaces and line ends are made one space. */
export async function textOf(page, selector) {
  return (await page.innerText(selector)).replace(/\s+/g, " ");
}

/** Tries until the check passes, for what the page does after a delay. */
export async function eventually(check) {
  const deadlineMs = performance.now() + 10_000;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (performance.now() > deadlineMs) {
        throw error;
      }
      await nextFrames(tab);
    }
  }
}

export async function drag(page, from, to) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 4 });
  await page.mouse.up();
}

/** The id of what has the focus, or else its text. */
export function focusOf(page) {
  return page.evaluate(() => document.activeElement.id || document.activeElement.textContent);
}
