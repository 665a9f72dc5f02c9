// Builds elements. Children that are strings become text nodes, and nothing on the page is ever
// parsed as markup, so names and values from the trace stay text.

/** @typedef {Node | string} Child */

/** @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) {
    throw new Error(`the page has no #${id}`);
  }
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...Child} children
 */
export function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  if (className) {
    made.className = className;
  }
  made.append(...children);
  return made;
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {...Child} children
 */
export function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    made.setAttribute(name, String(value));
  }
  made.append(...children);
  return made;
}

/**
 * @param {string} className
 * @param {() => void} onClick
 * @param {...Child} children
 */
export function button(className, onClick, ...children) {
  const made = element("button", className, ...children);
  made.addEventListener("click", onClick);
  return made;
}

/**
 * A button that looks like a link.
 * @param {() => void} onClick
 * @param {string} text
 */
export function linkButton(onClick, text) {
  return button("link", onClick, text);
}

/**
 * @param {string} label for those who cannot see the cross
 * @param {() => void} onClick
 */
export function closeButton(label, onClick) {
  const made = button("close", onClick, "×");
  made.ariaLabel = label;
  made.title = `${label} (Esc)`;
  return made;
}

/**
 * Replaces an element's children. If one of them had the focus, the heir gets it.
 * @param {HTMLElement} parent
 * @param {Child[]} children
 * @param {() => ?HTMLElement | undefined} findHeir
 */
export function refill(parent, children, findHeir) {
  const hadFocus = parent.contains(document.activeElement);
  parent.replaceChildren(...children);
  if (hadFocus) {
    findHeir()?.focus({ preventScroll: true });
  }
}

/**
 * @param {HTMLElement} target
 * @param {() => boolean} dismiss closes something; false if nothing was open
 */
export function onEscape(target, dismiss) {
  target.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && dismiss()) {
      event.preventDefault();
      event.stopPropagation();
    }
  });
}

/**
 * A small table whose first column is words, and whose others are figures. Nothing if it is empty.
 * @param {string[]} titles
 * @param {Child[][]} rows
 */
export function figureTable(titles, rows) {
  /** @type {(tag: "th" | "td", cells: Child[]) => HTMLElement} */
  const line = (tag, cells) =>
    element("tr", "", ...cells.map((cell, index) => element(tag, index ? "number" : "", cell)));
  const body = element("tbody", "", ...rows.map((cells) => line("td", cells)));
  const table = element("table", "figures", element("thead", "", line("th", titles)), body);
  return rows.length ? [table] : [];
}

/**
 * @param {Child[]} parts
 * @param {string} separator
 */
export function joined(parts, separator) {
  return element("span", "", ...parts.flatMap((part) => [separator, part]).slice(1));
}

/**
 * @param {string} label
 * @param {string[]} choices
 * @param {(index: number) => void} onChoose
 */
export function picker(label, choices, onChoose) {
  const made = element("select", "", ...choices.map((choice) => element("option", "", choice)));
  made.ariaLabel = label;
  made.hidden = choices.length < 2;
  made.addEventListener("change", () => onChoose(made.selectedIndex));
  return made;
}

/**
 * One line that is cut to fit, and whole under the pointer.
 * @param {string} text
 */
export function clipped(text) {
  const made = element("span", "clipped", text);
  made.title = text;
  return made;
}

/** @param {...Child} children */
export function note(...children) {
  return element("p", "note", ...children);
}

/** @param {[Child, Child][]} pairs */
export function facts(pairs) {
  const cells = pairs.flatMap(([key, value]) => [element("dt", "", key), element("dd", "", value)]);
  return element("dl", "facts", ...cells);
}

/**
 * @param {string} title
 * @param {[Child, Child][]} pairs
 * @returns {HTMLElement[]} nothing if there are no pairs
 */
export function titledFacts(title, pairs) {
  return pairs.length ? [element("div", "", element("h4", "", title), facts(pairs))] : [];
}

/** @param {[label: string, figure: string][]} pairs */
export function tiles(pairs) {
  const cards = pairs.map(([label, figure]) =>
    element("div", "card", element("dt", "", label), element("dd", "", figure)),
  );
  return element("dl", "tiles", ...cards);
}

/**
 * Takes away a section that has nothing to show, and the link to it.
 * @param {string} id
 */
export function hideSection(id) {
  byId(id).hidden = true;
  document.querySelector(`nav a[href="#${id}"]`)?.remove();
}

/**
 * @param {{clientX: number, clientY: number}} place
 * @param {string[]} lines the first is the title
 */
export function showTooltip({ clientX, clientY }, [title, ...lines]) {
  const distance = 14;
  const tooltip = byId("tooltip");
  tooltip.replaceChildren(
    element("b", "", title),
    ...lines.map((line) => element("div", "", line)),
  );
  tooltip.hidden = false;
  const { offsetWidth, offsetHeight } = tooltip;
  const fitsBelow = clientY + distance + offsetHeight < innerHeight;
  tooltip.style.left = `${Math.max(Math.min(clientX + distance, innerWidth - offsetWidth - distance), 0)}px`;
  tooltip.style.top = `${fitsBelow ? clientY + distance : clientY - distance - offsetHeight}px`;
}

export function hideTooltip() {
  byId("tooltip").hidden = true;
}
