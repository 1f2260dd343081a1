// For the tests: reads a list of requests as JSON, and prints whether each verifies.
import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { stdout } from "node:process";

import { verify as compact } from "./compact.mjs";
import { verify as standard } from "./standard.mjs";
import { verify as versioned } from "./versioned.mjs";

const verifiers = { standard, compact, versioned };

/**
 * @typedef {object} Case
 * @property {keyof typeof verifiers} format
 * @property {string} secret
 * @property {Record<string, string>} headers
 * @property {string} body
 * @property {number} [now]
 */

/** @type {Case[]} */
const cases = JSON.parse(readFileSync(0, "utf8"));
const verdicts = cases.map((it) => verifiers[it.format](it.secret, it.headers, Buffer.from(it.body), it.now));
stdout.write(JSON.stringify(verdicts));
