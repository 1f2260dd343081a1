import { Buffer } from "node:buffer";
import { createHmac, timingSafeEqual } from "node:crypto";

const TOLERANCE_SECONDS = 300;

/**
 * Whether a webhook is genuine and recent.
 * @param {string} secret The endpoint's secret, as it was shown.
 * @param {import("node:http").IncomingHttpHeaders} headers Names in lower case.
 * @param {Uint8Array} body The raw bytes, before any parsing.
 * @param {number} now Unix seconds.
 * @returns {boolean}
 */
export function verify(secret, headers, body, now = Date.now() / 1000) {
  const id = String(headers["webhook-id"] ?? "");
  const timestamp = String(headers["webhook-timestamp"] ?? "");
  if (!/^\d{1,12}$/.test(timestamp)) return false;
  if (Math.abs(now - Number(timestamp)) > TOLERANCE_SECONDS) return false;
  const key = Buffer.from(secret.replace(/^whsec_/, ""), "base64");
  if (key.length === 0) return false;

  const hmac = createHmac("sha256", key).update(`${id}.${timestamp}.`).update(body);
  const expected = Buffer.from(`v1,${hmac.digest("base64")}`);
  // During a rotation, there is an entry for each secret.
  const signatures = String(headers["webhook-signature"] ?? "");
  return signatures.split(" ").some((entry) => {
    const offered = Buffer.from(entry);
    return offered.length === expected.length && timingSafeEqual(offered, expected);
  });
}
