// The buttons and the filter above the timeline.
import { byId, onEscape } from "../../common/dom.js";

/** @param {import("../timeline.js").Timeline} timeline */
export function listenToControls(timeline) {
  const { filterBox, scene } = timeline;
  const { view } = scene;
  const moves = {
    "zoom-in": () => view.zoom(2),
    "zoom-out": () => view.zoom(1 / 2),
    "zoom-all": () => view.show(scene.home[0], scene.home[1]),
  };
  for (const [id, move] of Object.entries(moves)) {
    byId(id).addEventListener("click", () => {
      move();
      timeline.moved(id);
    });
  }
  filterBox.addEventListener("input", () => timeline.filterTracks(filterBox.value));
  onEscape(filterBox, () => {
    timeline.filterTracks("");
    timeline.canvas.focus({ preventScroll: true });
    return true;
  });
}
