import { expectAccessible } from "./support/axe.js";
import { liveAWebhooksLife } from "./support/lifecycle.js";
import { expect, refusal, test } from "./support/test.js";
import { button, field, heading, link } from "./support/view.js";

async function frameOf(page) {
  return (await page.locator("iframe").elementHandle()).contentFrame();
}

test("this browser blocks third-party cookies", async ({ page, host }) => {
  await page.goto(`${host.origin}/cookie`);
  await page.reload();
  await expect(page.getByText("ordinary=1")).toBeVisible();
  await page.goto(host.framing(`${host.origin}/cookie`));
  await expect(page.frameLocator("iframe").getByText("No cookie")).toBeVisible();
});

test("a link framed on another site leads through a webhook's life", async ({ page, serve, host, receiver, provoke }) => {
  const sealpost = await serve();
  await page.goto(host.framing(await sealpost.portalLink({ role: "admin", actor: "dana" })));
  await liveAWebhooksLife({ page, view: await frameOf(page), sealpost, receiver, provoke });

  const { items } = await sealpost.api("GET", "/audit?action=endpoint.deleted");
  expect(items.map((entry) => entry.actor)).toEqual(["portal:dana"]);
});

test("the session survives a reload, in this browser alone, until it is ended", async ({ page, serve, host, provoke }) => {
  const [sealpost, portal] = [await serve(), page.frameLocator("iframe")];
  const url = await sealpost.portalLink();
  await page.goto(host.framing(url));
  await expect(heading(portal)).toHaveText("Webhooks");
  await page.reload();
  await expect(heading(portal)).toHaveText("Webhooks");

  provoke(refusal(401));
  const cookies = await page.context().cookies();
  await page.context().clearCookies();
  await page.reload();
  await expect(heading(portal)).toHaveText("Your session has ended");
  await expectAccessible(page, await frameOf(page));

  await page.context().addCookies(cookies);
  await page.reload();
  await expect(heading(portal)).toHaveText("Webhooks");
  await sealpost.api("DELETE", "/workspaces/acme/portal-sessions");
  await link(portal, "Deliveries").click();
  await expect(heading(portal)).toHaveText("Your session has ended");
});

test("only a named origin may frame the portal, and none the dashboard", async ({ page, serve, host, provoke }) => {
  const sealpost = await serve();
  const url = await sealpost.portalLink();
  provoke("frame-ancestors");
  for (const framing of [host.framing(url, "other.localhost"), host.framing(`${sealpost.url}/sign-in`)]) {
    const blocked = page.waitForEvent("requestfailed");
    await page.goto(framing);
    expect((await blocked).failure().errorText).toBe("net::ERR_BLOCKED_BY_RESPONSE");
  }

  await page.goto(host.framing(url));
  await expect(heading(page.frameLocator("iframe"))).toHaveText("Webhooks");
});

test("it wears the brand, behind an ingress that exposes little", async ({ page, serve, host, ingress, receiver }) => {
  const sealpost = await serve({
    PUBLIC_URL: `${ingress.origin}/hooks`,
    BRAND_TITLE: "Shopfront",
    BRAND_COLOUR: "#ffdd00",
    BRAND_LOGO: `${import.meta.dirname}/../crates/dashboard/assets/mark.svg`,
  });
  ingress.upstream = sealpost.url;
  await page.goto(host.framing(await sealpost.portalLink({ role: "admin" })));
  const portal = await frameOf(page);
  await expect(button(portal, "Create webhook")).toHaveCSS("background-color", "rgb(255, 221, 0)");
  await expect(portal.getByRole("banner")).toContainText("Shopfront");
  await portal.getByRole("banner").locator("img").evaluate((logo) => logo.decode());
  await expectAccessible(page, portal);

  await link(portal, "Receiver guide").click();
  await field(portal, "Your receiver’s URL").fill(receiver.url);
  await button(portal, "Send sample").click();
  await expect(portal.getByText("HTTP 204")).toBeVisible();
  await expectAccessible(page, portal);
});
