// Times how long a report takes to open, and to draw each frame of a pan, in headless Chromium.
//
//   node bench/report_page.js REPORT.html
//
// Besides wall time it gives the CPU time of the page's thread, which a busy machine changes less.
import { statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { launchBrowser } from "../tests/browser/browsers.js";

const FRAME_COUNT = 60;
const ZOOMS = [2, 64, 4096];

const path = process.argv[2];
const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });
const tools = await page.context().newCDPSession(page);
await tools.send("Performance.enable");

async function cpuMs() {
  const { metrics } = await tools.send("Performance.getMetrics");
  return 1000 * metrics.find(({ name }) => name === "ThreadTime").value;
}

async function measure(title, count, action) {
  const [startCpuMs, startMs] = [await cpuMs(), performance.now()];
  await action();
  const wallMs = (performance.now() - startMs) / count;
  const usedMs = ((await cpuMs()) - startCpuMs) / count;
  console.log(`${title}: ${wallMs.toFixed(1)} ms, of which CPU ${usedMs.toFixed(1)} ms`);
}

/** Runs in the page: turns the wheel once for each frame. */
async function turnWheel({ count, wheel }) {
  const canvas = document.getElementById("canvas");
  canvas.scrollIntoView({ block: "nearest" });
  for (let frame = 0; frame < count; frame++) {
    canvas.dispatchEvent(new WheelEvent("wheel", wheel));
    await new Promise(requestAnimationFrame);
  }
}

console.log(`size: ${(statSync(path).size / 1e6).toFixed(1)} MB`);
await measure("open", 1, async () => {
  await page.goto(pathToFileURL(path).href);
  await page.evaluate(turnWheel, { count: 2, wheel: {} });
});
for (const zoom of ZOOMS) {
  await page.click("#zoom-all");
  for (let reached = 1; reached < zoom; reached *= 2) {
    await page.dispatchEvent("#zoom-in", "click");
  }
  await measure(`a frame of a pan, zoomed in ${zoom} times`, FRAME_COUNT, () =>
    page.evaluate(turnWheel, { count: FRAME_COUNT, wheel: { deltaX: 8 } }),
  );
}
await browser.close();
