import axe from "axe-core";

import { expect } from "./test.js";

/** Only colours change with the scheme. */
const RULES = { dark: ["color-contrast", "link-in-text-block"], light: undefined };

/** No serious or critical finding, light or dark. With a dialog open, it looks at the dialog. */
export async function expectAccessible(page, frame = page.mainFrame()) {
  if (await frame.evaluate(() => !("axe" in window))) await frame.evaluate(axe.source);
  for (const [colorScheme, runOnly] of Object.entries(RULES)) {
    await page.emulateMedia({ colorScheme });
    const findings = await frame.evaluate(async (runOnly) => {
      for (const it of document.getAnimations()) if (it.effect.getComputedTiming().endTime < Infinity) it.finish();
      const options = { runOnly, resultTypes: ["violations"], iframes: false, preload: false };
      const { violations } = await window.axe.run(document.querySelector("dialog[open]") ?? document, options);
      const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      return serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id} at ${node.target}: ${node.failureSummary}`));
    }, runOnly);
    expect.soft(findings, `${frame.url()}, ${colorScheme}`).toEqual([]);
  }
}
