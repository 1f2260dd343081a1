import { expectAccessible } from "./support/axe.js";
import { expect, refusal, test } from "./support/test.js";
import { button, field, heading, link } from "./support/view.js";

const MOST_TABS = 40;

async function tabTo(page, target) {
  await expect(target).toBeVisible();
  for (let tabs = 0; tabs < MOST_TABS; tabs++) {
    if (await target.evaluate((it) => it === document.activeElement)) break;
    await page.keyboard.press("Tab");
  }
  await expect(target).toBeFocused();
}

async function activate(page, target, key = "Enter") {
  await tabTo(page, target);
  await page.keyboard.press(key);
}

test.beforeEach(async ({ page, serve, receiver }) => {
  const sealpost = await serve();
  await sealpost.createEndpoint({ name: "Orders", url: receiver.url, event_types: ["order.paid", "order.shipped"] });
  await sealpost.signIn(page);
  await page.goto(`${sealpost.url}/w/acme/webhooks`);
});

test("the dialog takes the focus, gives it back, and creates a webhook", async ({ page, receiver, provoke }) => {
  const [opener, dialog] = [button(page, "Create webhook").first(), page.getByRole("dialog")];
  await activate(page, link(page, "Skip to the content"));
  await page.keyboard.press("Tab");
  await expect(opener).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(field(dialog, "Name")).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(dialog).toBeHidden();
  await expect(opener).toBeFocused();

  provoke(refusal(422));
  await page.keyboard.press("Enter");
  await page.keyboard.type("Billing");
  await activate(page, dialog.getByLabel("order.paid"), "Space");
  await page.keyboard.press("Enter");
  await expect(field(dialog, "URL")).toBeFocused();
  await expect(field(dialog, "URL")).toHaveAttribute("aria-invalid", "true");
  await page.keyboard.type(`${receiver.url}\n`);

  await expect(button(dialog, "Copy secret")).toBeFocused();
  await activate(page, link(dialog, "Done"));
  await expect(heading(page)).toContainText("Billing");
});

test("the popover shows the exact subscription, and Escape closes it", async ({ page }) => {
  const [count, types] = [button(page, "2 events"), page.getByRole("row", { name: "Orders" }).getByRole("listitem")];
  await activate(page, count);
  await expect(types).toHaveText(["order.paid", "order.shipped"]);
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await expect(types).toHaveCount(0);
  await expect(count).toBeFocused();
});

test("a row's menu opens the same dialog for editing", async ({ page }) => {
  const menu = button(page, "Actions for Orders");
  await activate(page, menu);
  await expectAccessible(page);
  await activate(page, link(page, "Edit"));
  await expect(field(page.getByRole("dialog", { name: "Edit webhook" }), "Name")).toHaveValue("Orders");
  await page.keyboard.press("Escape");
  await expect(menu).toBeFocused();

  await page.keyboard.press("Enter");
  await activate(page, link(page, "Edit"));
  await activate(page, page.getByRole("dialog").getByLabel("order.shipped"), "Space");
  await activate(page, button(page, "Save"));
  await expect(page.getByText("Webhook saved")).toBeVisible();
  await expect(page.getByRole("main").getByText("order.shipped").filter({ visible: true })).toHaveCount(0);
});

test("on a phone, the pages are behind a menu and nothing is too wide", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
  await expect(link(page, "Members")).toBeHidden();
  await activate(page, button(page, "Menu"));
  await expectAccessible(page);
  await activate(page, link(page, "Members"));
  await expect(heading(page)).toHaveText("Members");
});
