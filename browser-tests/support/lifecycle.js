import { expectAccessible } from "./axe.js";
import { expect, refusal } from "./test.js";
import { button, field, heading, link, submitDialog, takeRevealed } from "./view.js";

/** A webhook's life, from an empty list back to one. It is the same in the dashboard and in the portal. */
export async function liveAWebhooksLife({ page, view, sealpost, receiver, provoke }) {
  const history = view.getByRole("table", { name: "Deliveries" });
  const delivery = (type) => history.getByRole("row").filter({ hasText: type });
  await expect(view.getByText("No webhooks yet")).toBeVisible();

  provoke(refusal(422));
  const form = await submitDialog(view, "Create webhook", { Name: "Orders", URL: receiver.url });
  await expect(form.getByRole("group", { name: "Events" }).getByRole("alert")).toContainText(/at least one/i);
  await expect(field(form, "Name")).toHaveValue("Orders");
  await expect(form.getByLabel("site.created")).toHaveCount(0);
  await expectAccessible(page, view);
  await form.getByLabel("order.paid").check();
  await button(form, "Create webhook").click();

  await button(view, "Copy secret").click();
  await expect(view.getByText("Copied")).toBeAttached();
  await expectAccessible(page, view);
  const first = await takeRevealed(view, "Webhook created");
  await expect(heading(view)).toContainText("Orders");
  expect(await view.content()).not.toContain(first);
  expect(await paste(view)).toBe(first);

  // The answer is held back, so the result can only appear by itself.
  let release;
  Object.assign(receiver, { secret: first, gate: new Promise((resolve) => (release = resolve)) });
  await button(view, "Send test").click();
  await expect(view.getByText("The test is on its way.")).toBeVisible();
  release();
  await expect(view.getByText("The test was delivered.")).toBeVisible();
  await expect(delivery("webhook.test")).toContainText(/Succeeded.*204/);

  await button(view, "More actions").click();
  await submitDialog(view, "Rotate secret", { Leaked: true });
  const second = await takeRevealed(view, "Secret rotated");

  // The receiver still has the leaked secret, which no longer signs.
  await button(view, "Send test").click();
  await expect(view.getByText("The test failed.")).toBeVisible();
  await expect(delivery("webhook.test").first()).toContainText(/Failed.*401/);
  await expectAccessible(page, view);

  Object.assign(receiver, { secret: second, status: 500 });
  await sealpost.publish();
  await link(view.getByRole("navigation"), "Deliveries").click();
  await expect(delivery("order.paid")).toContainText(/Failed.*500/);
  await link(delivery("order.paid"), "order.paid").click();
  await expect(view.getByText("500 Internal Server Error").first()).toBeVisible();
  receiver.status = 204;
  await button(view, "Retry").click();
  await expect(heading(view)).toContainText("Succeeded");
  await expect(view.getByRole("listitem").filter({ hasText: "Attempt 2" })).toContainText("204 No Content");

  await link(view, "Orders").click();
  await button(view, "More actions").click();
  await submitDialog(view, "Delete");
  await expect(view.getByText("No webhooks yet")).toBeVisible();
  expect((await sealpost.api("GET", "/endpoints")).items).toEqual([]);
}

/** What the clipboard holds, as a user would find out. */
async function paste(view) {
  await button(view, "Edit").click();
  const box = field(view.getByRole("dialog"), "Description");
  await box.press("ControlOrMeta+V");
  const text = await box.inputValue();
  await button(view.getByRole("dialog"), "Cancel").click();
  return text;
}
