// The other servers in a test, all on loopback.
import { Buffer } from "node:buffer";
import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { buffer } from "node:stream/consumers";

import { verify } from "../../crates/dashboard/verifiers/javascript/standard.mjs";

class Peer {
  #server = createServer((request, response) => this.handle(request, response));

  async start() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.port = this.#server.address().port;
    this.origin = `http://127.0.0.1:${this.port}`;
  }

  stop() {
    this.#server.close();
    this.#server.closeAllConnections();
  }
}

/** A customer's receiver. Once it has a `secret`, it answers 401 to what does not verify. */
export class Receiver extends Peer {
  requests = [];
  secret;
  status = 204;
  text = "";
  /** It answers once this has settled. */
  gate;

  get url() {
    return `${this.origin}/hooks/orders`;
  }

  async handle(request, response) {
    const [headers, body] = [request.headers, await buffer(request)];
    this.requests.push({ headers, body: body.toString() });
    await this.gate;
    const isForged = this.secret && !verify(this.secret, headers, body);
    response.writeHead(isForged ? 401 : this.status).end(Buffer.from(isForged ? "bad signature" : this.text));
  }
}

/** The host's product, under names that are other sites than 127.0.0.1. */
export class HostSite extends Peer {
  /** Its page that frames `url`. */
  framing(url, name = "localhost") {
    return `http://${name}:${this.port}/?${new URLSearchParams({ url })}`;
  }

  handle(request, response) {
    const { pathname, searchParams } = new URL(request.url, this.origin);
    response.setHeader("content-type", "text/html");
    if (pathname === "/cookie") {
      response.setHeader("set-cookie", "ordinary=1; Secure; SameSite=None");
      return response.end(`<p>${request.headers.cookie ?? "No cookie"}</p>`);
    }
    const frame = `<iframe title="Webhooks" width="1200" height="680" src="${searchParams.get("url")}"></iframe>`;
    response.end(`<!doctype html><title>Host</title><link rel="icon" href="data:,">${frame}`);
  }
}

/** A proxy that strips `/hooks`, and exposes only the portal and the guide. */
export class Ingress extends Peer {
  upstream;

  handle(request, response) {
    const path = request.url.match(/^\/hooks(\/(portal|guide)\b.*)/)?.[1];
    if (!path) return response.writeHead(404).end();
    const relay = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    const onward = forward(this.upstream + path, { method: request.method, headers: request.headers }, relay);
    request.pipe(onward.on("error", () => response.destroy()));
  }
}
