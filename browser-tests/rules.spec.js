import { expectAccessible } from "./support/axe.js";
import { expect, refusal, test } from "./support/test.js";
import { button, clickOnceLoaded, field, heading, link, submitDialog } from "./support/view.js";

const kind = (page, name) => page.getByRole("radio", { name });
const row = (page, name) => page.getByRole("row", { name });
const errorBeside = (page, name) => page.locator(`[data-field="${name}"]`).getByRole("alert");

async function fill(page, values) {
  for (const [label, value] of Object.entries(values)) await field(page, label).fill(value);
}

async function startRule(page, url) {
  await page.goto(url);
  await link(page, "Create rule").click();
  await expect(heading(page)).toHaveText("Create rule");
  await page.waitForLoadState();
}

async function fromMenu(page, rule, action) {
  await clickOnceLoaded(page, button(page, `Actions for ${rule}`));
  await row(page, rule).locator(".menu").getByText(action).click();
}

async function signInAsEditor(page, sealpost) {
  const editor = { email: "editor@example.com", password: "another long one" };
  const api = `${sealpost.url}/api/v1`;
  await sealpost.signIn(page);
  const user = await (await page.request.post(`${api}/users`, { data: { ...editor, role: "user" } })).json();
  await expect(await page.request.put(`${api}/workspaces/acme/members/${user.id}`, { data: { role: "editor" } })).toBeOK();
  await expect(await page.request.post(`${api}/sessions`, { data: editor })).toBeOK();
}

test("an editor makes a goal from a template, tries it, disables it and deletes it", async ({ page, serve }) => {
  const sealpost = await serve({ PRESET: "site-analytics" });
  const conversions = async () => {
    await sealpost.publish({ type: "pageview", data: { path: "/welcome" } });
    return (await sealpost.api("GET", "/events?type=goal.converted")).items.length;
  };
  await signInAsEditor(page, sealpost);
  await startRule(page, `${sealpost.url}/w/acme/rules`);
  await link(page, "Page goal").click();
  await expect(field(page, "Watch")).toHaveValue("pageview");
  await page.waitForLoadState();
  await fill(page, { Name: "Joined", Id: "joined", Conditions: '{"path": "/welcome"}' });

  await button(page, "Try on a sample").click();
  await expect(page.locator("output")).toContainText("The condition on path does not hold.");
  await fill(page, { "Sample data": '{"path": "/welcome"}' });
  await button(page, "Try on a sample").click();
  await expect(page.locator("output")).toContainText('"goal_name": "Joined"');
  await expectAccessible(page);
  expect(await conversions()).toBe(0);

  await button(page, "Create rule").click();
  await expect(row(page, "Joined")).toContainText('Sends goal.converted for each pageview event where path is "/welcome".');
  expect(await conversions()).toBe(1);
  await fromMenu(page, "Joined", "Disable");
  await expect(row(page, "Joined")).toContainText("Disabled");

  await link(page, "Joined").click();
  await expect(heading(page)).toHaveText("Joined Disabled");
  await fill(page, { Name: "Welcomed" });
  await clickOnceLoaded(page, button(page, "Save"));
  await expect(row(page, "Welcomed")).toContainText("Disabled");
  expect(await conversions()).toBe(1);
  await fromMenu(page, "Welcomed", "Enable");
  await expect(row(page, "Welcomed")).toContainText("Enabled");
  expect(await conversions()).toBe(2);

  await fromMenu(page, "Welcomed", "Delete");
  await button(page, "Delete rule").click();
  await expect(page.getByText("No rules yet")).toBeVisible();
});

test("the form shows the chosen kind's fields, with errors beside them", async ({ page, serve, provoke }) => {
  const sealpost = await serve({ PRESET: "link-shortener" });
  provoke(refusal(409), refusal(422));
  await sealpost.signIn(page);
  await startRule(page, `${sealpost.url}/instance/rules`);
  for (const [name, shown] of Object.entries({ Match: [], Milestone: ["Key", "Thresholds"], Spike: ["Key", "Minimum"] })) {
    await kind(page, name).check();
    for (const label of ["Key", "Thresholds", "Minimum"]) {
      await expect(field(page, label)).toBeVisible({ visible: shown.includes(label) });
    }
  }
  await field(page, "Watch").selectOption("order.paid");
  await field(page, "Send").selectOption("click.spike");
  await fill(page, { Id: "rush" });
  for (const [label, name, wrong, complaint] of [
    ["Id", "id", "click-spike", "A rule has this id already."],
    ["Id", "id", "..", "Choose another."],
    ["Conditions", "where", "[]", "Give a JSON object"],
    ["Minimum", "minimum", "many", "Give a whole number"],
    ["Baseline, in seconds", "baseline_seconds", "60", "Give a number from 900"],
    ["Data", "data", '{"a": {"from": "b"}}', "In a spike rule, from takes"],
  ]) {
    const right = await field(page, label).inputValue();
    await fill(page, { [label]: wrong });
    await button(page, "Create rule").click();
    await expect(errorBeside(page, name)).toContainText(complaint);
    await expect(field(page, label)).toBeFocused();
    await fill(page, { [label]: right });
  }
  await expectAccessible(page);
  await button(page, "Create rule").click();
  await expect(row(page, "rush")).toContainText("reach 100 in 15 minutes, at 5 times the usual rate over 1 day");

  await link(page, "rush").click();
  await kind(page, "Milestone").check();
  await fill(page, { Thresholds: "5, 1000" });
  await clickOnceLoaded(page, button(page, "Save"));
  await expect(row(page, "rush")).toContainText("order.paid events reach 5 and 1,000.");
});

test("saving a preset's rule untouched changes nothing", async ({ page, serve }) => {
  const sealpost = await serve({ PRESET: "link-shortener" });
  const rules = async () => JSON.stringify(await sealpost.api("GET", "/rules?scope=instance"));
  const before = await rules();
  await sealpost.signIn(page);
  for (const id of ["click-milestone", "click-spike"]) {
    await page.goto(`${sealpost.url}/instance/rules/${id}`);
    await button(page, "Save").click();
    await expect(heading(page)).toHaveText("Rules");
  }
  expect(await rules()).toBe(before);
});

test("a milestone's count is set and looked up", async ({ page, serve, provoke }) => {
  const sealpost = await serve({ PRESET: "link-shortener", WORKSPACE_LABEL: "Team" });
  provoke(refusal(404), refusal(422));
  await sealpost.signIn(page);
  await page.goto(`${sealpost.url}/instance/rules/click-milestone`);
  await button(page, "Look up").click();
  await expect(errorBeside(page, "key")).toHaveText("Say whose count you mean.");
  await fill(page, { "Team id": "acne", "Value of link.id": "<b>7", "New count": "999" });
  await button(page, "Set count").click();
  await expect(errorBeside(page, "workspace")).toHaveText("No team has this id.");
  await fill(page, { "Team id": "acme" });
  await button(page, "Set count").click();
  await expect(page.getByText("The count for <b>7 is now 999.")).toBeVisible();

  await sealpost.publish({ type: "click.received", data: { link: { id: "<b>7" } } });
  await button(page, "Look up").click();
  await expect(page.getByText("The count for <b>7 is 1,000.")).toBeVisible();
  expect((await sealpost.api("GET", "/events?type=click.milestone")).items).toHaveLength(1);
  await expectAccessible(page);
});

test("no page mentions rules until a type is derived, and the portal never does", async ({ page, serve }) => {
  const sealpost = await serve();
  await sealpost.signIn(page);
  for (const base of ["instance", "w/acme"]) {
    for (const path of ["overview", "events", "catalogue", "catalogue/order.paid"]) {
      await page.goto(`${sealpost.url}/${base}/${path}`);
      expect(await page.content()).not.toMatch(/\brules?\b/i);
    }
    for (const [method, path] of [["GET", ""], ["GET", "/~new"], ["POST", ""]]) {
      expect((await page.request.fetch(`${sealpost.url}/${base}/rules${path}`, { method })).status()).toBe(404);
    }
  }
  await page.goto(`${sealpost.url}/instance/catalogue/order.shipped`);
  await submitDialog(page, "Edit", { Derived: true, Schema: '{"required": ["parcel"]}' });
  await expect(link(page, "Rules")).toBeVisible();
  await expect(page.locator("pre")).toContainText('"parcel"');

  await page.goto(await sealpost.portalLink({ role: "admin" }));
  await expect(heading(page)).toHaveText("Webhooks");
  expect(await page.content()).not.toMatch(/\brules?\b/i);
});
