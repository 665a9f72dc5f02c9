// Fills the page from its data.
import { showCollectors } from "./collectors.js";
import { takeData } from "./data.js";
import { hideTooltip } from "./dom.js";
import { showFlameGraph } from "./flame.js";
import { showOverview } from "./overview.js";
import { showTable } from "./table.js";
import { showTails } from "./tails.js";
import { setUpTheme } from "./theme.js";
import { Timeline } from "./timeline.js";

function main() {
  const data = takeData();
  setUpTheme();
  const timeline = new Timeline(data);
  showOverview(data, timeline);
  showTails(data, timeline);
  showCollectors(data, timeline);
  showTable(data, timeline);
  showFlameGraph(data);
  addEventListener("scroll", hideTooltip, { capture: true });
}

main();
