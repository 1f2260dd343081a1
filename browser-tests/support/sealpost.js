// The real binary, on a scratch store and a free port.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { env } from "node:process";

import { expect } from "@playwright/test";

const TARGET = env.CARGO_TARGET_DIR ?? join(import.meta.dirname, "../../target");
const BINARY = env.SEALPOST_BINARY ?? join(TARGET, "debug/sealpost");

export const OWNER = { email: "owner@example.com", password: "correct horse battery" };

export class Sealpost {
  #scratch = mkdtempSync(join(tmpdir(), "sealpost-browser-"));
  #environment;
  #process;
  #output = "";
  #key;

  /** `settings` are named as in the docs. With `command` "demo", it brings its own store. */
  async start(settings, command = "serve") {
    const all = { LISTEN: "127.0.0.1:0", DATA_DIR: join(this.#scratch, "store"), ...settings };
    this.#environment = Object.fromEntries(Object.entries(all).map(([name, value]) => [`SEALPOST_${name}`, `${value}`]));
    this.#process = spawn(BINARY, [command], { env: this.#environment });
    await once(this.#process, "spawn");
    for (const stream of [this.#process.stdout, this.#process.stderr]) stream.on("data", (it) => (this.#output += it));
    this.url = await this.printed(/(?<=listening on )\S+/);
  }

  async stop() {
    if (this.#process?.kill()) await once(this.#process, "exit");
    rmSync(this.#scratch, { recursive: true });
  }

  /** Waits for the first text in its output that matches. */
  async printed(pattern) {
    await expect.poll(() => this.#output, { intervals: [20] }).toMatch(pattern);
    return this.#output.match(pattern)[0];
  }

  run(args, input = "") {
    return execFileSync(BINARY, args, { env: this.#environment, input, encoding: "utf8", stdio: "pipe" }).trim();
  }

  /** Calls the API as the host's product would. */
  async api(method, path, body) {
    this.#key ??= this.run(["key", "create", "--name", "tests", "--scope", "publish,manage"]);
    const headers = { authorization: `Bearer ${this.#key}`, "content-type": "application/json" };
    const response = await fetch(`${this.url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    expect(response.ok, `${method} ${path} answered ${text}`).toBe(true);
    return text && JSON.parse(text);
  }

  /** The workspace `acme`, with types for it and one for the instance. */
  async stock() {
    await this.api("PUT", "/workspaces/acme", { name: "Acme" });
    await this.api("PUT", "/event-types/order.paid", { sample: { total: 1200 } });
    await this.api("PUT", "/event-types/order.shipped", { high_volume: true });
    await this.api("PUT", "/event-types/site.created", { scope: "instance" });
  }

  createEndpoint(fields) {
    return this.api("POST", "/endpoints", { workspace: "acme", event_types: ["order.paid"], ...fields });
  }

  publish(fields) {
    return this.api("POST", "/events", { workspace: "acme", type: "order.paid", data: {}, ...fields });
  }

  async portalLink(fields) {
    return (await this.api("POST", "/workspaces/acme/portal-links", fields)).url;
  }

  /** Makes an owner, and gives the page their session. */
  async signIn(page, owner = OWNER) {
    this.run(["user", "create", "--email", owner.email, "--role", "owner", "--password-stdin"], owner.password);
    await expect(await page.request.post(`${this.url}/api/v1/sessions`, { data: owner })).toBeOK();
  }
}
