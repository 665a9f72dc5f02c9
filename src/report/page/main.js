// Fills the page from its data.
import { followAddress } from "./common/address.js";
import { hideTooltip } from "./common/dom.js";
import { setUpTheme } from "./common/theme.js";
import { takeData } from "./data.js";
import { showCollectors } from "./sections/collectors.js";
import { showFlameGraph } from "./sections/flame.js";
import { showHeatMaps } from "./sections/heat_map.js";
import { showOverview } from "./sections/overview.js";
import { showTable } from "./sections/table.js";
import { showTails } from "./sections/tails.js";
import { Timeline } from "./timeline/timeline.js";

function main() {
  const data = takeData();
  setUpTheme();
  const timeline = new Timeline(data);
  showOverview(data, timeline);
  showTails(data, timeline);
  showHeatMaps(data, timeline);
  showCollectors(data, timeline);
  showTable(data, timeline);
  showFlameGraph(data);
  addEventListener("scroll", hideTooltip, { capture: true });
  addEventListener("keydown", ({ key }) => key === "Escape" && hideTooltip(), { capture: true });
  followAddress();
}

main();
