// Starts the Chromium on PATH, or with ETCH_TEST_BROWSER=firefox the Firefox.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import path from "node:path";
import { chromium, firefox } from "playwright-core";

// The pages are files, so neither browser is allowed to look up a host.
const BROWSERS = {
  chromium: {
    driver: chromium,
    commands: ["chromium", "chromium-browser"],
    options: { args: ["--host-resolver-rules=MAP * ~NOTFOUND"] },
  },
  firefox: {
    driver: firefox,
    commands: ["firefox-esr", "firefox"],
    // This channel drives an ordinary Firefox, by WebDriver BiDi, and not Playwright's own build.
    options: {
      channel: "moz-firefox",
      firefoxUserPrefs: { "network.dns.disabled": true, "network.proxy.type": 0 },
    },
  },
};
const name = process.env.ETCH_TEST_BROWSER ?? "chromium";

/** Only Chromium can be told of touches, or of the system's theme. */
export const isChromium = name === "chromium";

export function launchBrowser() {
  assert.ok(name in BROWSERS, "ETCH_TEST_BROWSER is chromium or firefox");
  const { driver, commands, options } = BROWSERS[name];
  const executablePath = commands
    .flatMap((command) =>
      process.env.PATH.split(path.delimiter).map((place) => path.join(place, command)),
    )
    .find(existsSync);
  assert.ok(executablePath, `install ${commands[0]}`);
  return driver.launch({ executablePath, ...options });
}
