import { expectAccessible } from "./support/axe.js";
import { expect, refusal, test } from "./support/test.js";
import { button, field } from "./support/view.js";

const URL_LABEL = "Your receiver’s URL";

test("under PUBLIC_GUIDE, a stranger sends a sample that verifies", async ({ page, serve, receiver }) => {
  const sealpost = await serve({ PUBLIC_GUIDE: true, WEBHOOK_ALLOW_DEVELOPMENT_TARGETS: true });
  await page.goto(`${sealpost.url}/guide`);
  receiver.secret = await page.locator("#simulator-secret").textContent();
  await field(page, URL_LABEL).fill(receiver.url);
  await field(page, "Event type").selectOption("order.paid");
  await button(page, "Send sample").click();

  await expect(page.getByText("HTTP 204")).toBeVisible();
  const [{ headers, body }] = receiver.requests;
  expect(JSON.parse(body).data).toEqual({ total: 1200 });
  expect(await page.locator("#sent-body").textContent()).toBe(body);
  await expect(page.locator("#sent-headers")).toContainText(headers["webhook-signature"]);
  await expectAccessible(page);

  Object.assign(receiver, { status: 500, text: "a stack trace" });
  await button(page, "Send sample").click();
  await expect(page.getByText("HTTP 500")).toBeVisible();
  expect(await page.content()).not.toContain(receiver.text);
  expect((await sealpost.api("GET", "/events")).items).toEqual([]);
});

test("an allowed network is closed to a stranger, who reads why", async ({ page, serve, receiver, provoke }) => {
  const sealpost = await serve({ PUBLIC_GUIDE: true });
  provoke(refusal(422));
  await page.goto(`${sealpost.url}/guide`);
  await field(page, URL_LABEL).fill(receiver.url);
  await button(page, "Send sample").click();

  await expect(field(page, URL_LABEL)).toHaveAccessibleDescription(/only to those who have signed in/);
  expect(receiver.requests).toEqual([]);
});

test("without PUBLIC_GUIDE, a stranger gets no simulator", async ({ page, serve, provoke }) => {
  const sealpost = await serve();
  provoke(refusal(401));
  await page.goto(`${sealpost.url}/guide`);
  await expect(page.getByText(/sign in/i).first()).toBeVisible();
  await expect(button(page, "Send sample")).toHaveCount(0);
  await expectAccessible(page);
});
