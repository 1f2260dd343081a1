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
  const current = String(headers["x-sealpost-signature"] ?? "");
  const timestamp = String(headers["x-sealpost-timestamp"] ?? "");
  if (!/^\d{1,12}$/.test(timestamp)) return false;
  if (Math.abs(now - Number(timestamp)) > TOLERANCE_SECONDS) return false;
  if (!secret) return false;

  const hmac = createHmac("sha256", secret).update(`${timestamp}.`).update(body);
  const expected = Buffer.from(`v1=${hmac.digest("hex")}`);
  // During a rotation, the previous secret signs in a header of its own.
  const previous = String(headers["x-sealpost-signature-previous"] ?? "");
  return `${current},${previous}`.split(",").some((entry) => {
    const offered = Buffer.from(entry);
    return offered.length === expected.length && timingSafeEqual(offered, expected);
  });
}
