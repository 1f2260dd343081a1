import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { env } from "node:process";

import { defineConfig } from "@playwright/test";

function findChromium() {
  const name = env.CHROMIUM ?? "chromium";
  const places = name.includes("/") ? [name] : env.PATH.split(delimiter).map((directory) => join(directory, name));
  const found = places.find(existsSync);
  if (!found) throw new Error(`There is no ${name}. Install Chromium, or set CHROMIUM to its name or path.`);
  return found;
}

export default defineConfig({
  outputDir: "../target/browser-tests",
  reporter: "list",
  fullyParallel: true,
  forbidOnly: true,
  workers: 2,
  timeout: 120_000,
  expect: { timeout: 15_000 },
  use: {
    actionTimeout: 15_000,
    screenshot: "only-on-failure",
    reducedMotion: "reduce",
    // Far from UTC, so that a time that is not converted shows.
    timezoneId: "Asia/Kathmandu",
    launchOptions: {
      executablePath: findChromium(),
      args: [
        "--test-third-party-cookie-phaseout",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost, EXCLUDE *.localhost",
      ],
    },
  },
});
