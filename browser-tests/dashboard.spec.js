import { expectAccessible } from "./support/axe.js";
import { liveAWebhooksLife } from "./support/lifecycle.js";
import { OWNER } from "./support/sealpost.js";
import { expect, refusal, test } from "./support/test.js";
import { button, clickOnceLoaded, field, heading, link, submitDialog, takeRevealed } from "./support/view.js";

async function giveCredentials(page, submit, { email, password }) {
  if (email) await field(page, "Email").fill(email);
  await field(page, "Password").fill(password);
  await button(page, submit).click();
}

test("the printed link leads to an account, and through a webhook's life", async ({ page, serve, receiver, provoke }) => {
  const sealpost = await serve();
  await page.goto(await sealpost.printed(/http\S+\/setup\?token=[\w-]+/));
  await expectAccessible(page);
  await giveCredentials(page, "Create account", OWNER);
  await expect(heading(page)).toHaveText("Overview");
  await expectAccessible(page);

  await link(page, "Webhooks").click();
  await expect(heading(page)).toHaveText("Webhooks");
  await clickOnceLoaded(page, page.getByRole("button", { name: "Switch from Instance" }));
  await page.getByRole("searchbox", { name: "Search workspaces" }).fill("acm");
  await page.getByRole("link", { name: "Acme" }).click();
  await expect(page).toHaveURL(/\/w\/acme\/webhooks$/);
  await liveAWebhooksLife({ page, view: page.mainFrame(), sealpost, receiver, provoke });
});

test("an invited viewer signs in, and sees neither paths nor buttons", async ({ page, serve, receiver, provoke }) => {
  const [sealpost, viewer] = [await serve(), { email: "vic@example.com", password: "another long one" }];
  await sealpost.createEndpoint({ name: "Orders", url: receiver.url });
  await sealpost.signIn(page);
  await page.goto(`${sealpost.url}/w/acme/members`);
  await submitDialog(page, "Add member", { Email: viewer.email });
  await page.goto(await takeRevealed(page, "Invitation created"));
  await expectAccessible(page);
  await giveCredentials(page, "Accept invitation", { password: viewer.password });
  await button(page, viewer.email).click();
  await button(page, "Sign out").click();
  await expect(heading(page)).toHaveText("Sign in");

  provoke(refusal(401));
  await page.goto(`${sealpost.url}/w/acme/webhooks`);
  await giveCredentials(page, "Sign in", { ...viewer, password: "not the password" });
  await expect(page.getByRole("alert")).toHaveText("The email or the password is wrong.");
  await expectAccessible(page);
  await giveCredentials(page, "Sign in", viewer);
  await expect(page.getByRole("row", { name: "Orders" })).toContainText(receiver.origin);
  await expect(button(page, "Create webhook")).toHaveCount(0);
  expect(await page.content()).not.toContain("/hooks/orders");
});

test("a replay is counted first, and then sends what was missed", async ({ page, serve, receiver }) => {
  const sealpost = await serve();
  for (const order of [1, 2, 3]) await sealpost.publish({ data: { order } });
  const { id } = await sealpost.createEndpoint({ url: receiver.url });
  await sealpost.signIn(page);
  await page.goto(`${sealpost.url}/w/acme/webhooks/${id}`);

  await button(page, "Replay").click();
  await button(page, "Count them first").click();
  await expect(page.getByText("It would send 3 events.")).toBeVisible();
  expect(receiver.requests).toEqual([]);
  await button(page, "Start replay").click();
  await expect(page.getByRole("table", { name: "Replays" })).toContainText("Finished");
  await expect(page.getByRole("table", { name: "Deliveries" }).getByText("Succeeded")).toHaveCount(3);

  const [{ since }] = (await sealpost.api("GET", `/replays?endpoint=${id}`)).items;
  expect((Date.now() - Date.parse(since)) / 3_600_000, "hours back").toBeCloseTo(24, 0);
});

test("the demo's link opens a dashboard with traffic", async ({ page, serve }) => {
  const demo = await serve({}, "demo");
  await page.goto(await demo.printed(/http\S+\/enter\?token=[\w-]+/));
  await expect(heading(page)).toHaveText("Overview");
  await expect(page.getByRole("heading", { name: "Volume" })).toBeVisible();
});

test("a dialog's advice names no route of the API", async ({ page, serve, receiver, provoke }) => {
  const sealpost = await serve({ WORKSPACE_LABEL: "Site" });
  provoke(refusal(404), refusal(422));
  await sealpost.signIn(page);
  await page.goto(`${sealpost.url}/instance/keys`);
  await submitDialog(page, "Create API key", { Name: "Shop", "Site id": "acne" });
  await expect(page.getByRole("alert")).toHaveText("No site has this id.");

  await page.goto(`${sealpost.url}/w/acme/webhooks`);
  await button(page, "Create webhook").click();
  await field(page, "URL").fill(receiver.url);
  await page.getByText("More options").click();
  await field(page, "Patterns").fill("order.payd");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toHaveText(/The nearest is order\.paid\.$/);
});
