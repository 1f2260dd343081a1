#!/usr/bin/env python3
"""A link shortener. It publishes clicks; Sealpost derives milestones and spikes."""

import re
import time
import uuid
from urllib.parse import urlsplit

from client import Api, Outbox
from launcher import launch
from web import TEXT_CHARS, Refusal, Request, Response

WORKSPACE = "acme"

THINGS_TO_TRY = """
Shorten a link, and click it:
  curl HOST/links --json '{"slug": "launch", "url": "https://example.com/launch"}'
  curl -i HOST/launch

Click it 99 times more, for a click.milestone and a click.spike:
  curl 'HOST/launch?[2-100]'
"""


class Shortener:
    def __init__(self, sealpost: Api, url: str) -> None:
        sealpost.call("PUT", f"/workspaces/{WORKSPACE}", {"name": "Acme"})
        self.outbox, self.url = Outbox(sealpost), url
        self.links: dict[str, dict[str, str]] = {}

    def __call__(self, request: Request) -> Response:
        match request.method, request.path:
            case "POST", ["links"]:
                return self.shorten(request.text("slug"), request.text("url"))
            case "GET", [slug] if slug in self.links:
                return self.redirect(self.links[slug], request.headers.get("referer"))
        raise Refusal(404, "There is no such link.")

    def shorten(self, slug: str, destination: str) -> Response:
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", slug):
            raise Refusal(422, "`slug` must be 1 to 64 letters, digits, _ and -.")
        if not re.fullmatch(r"https?://[!-~]+", destination):
            raise Refusal(422, "`url` must be an http or https URL, in ASCII.")
        link = {
            "id": str(uuid.uuid4()),
            "slug": slug,
            "domain": urlsplit(self.url).netloc,
            "shortUrl": f"{self.url}/{slug}",
            "destinationUrl": destination,
        }
        if self.links.setdefault(slug, link) is not link:
            raise Refusal(409, "This slug is taken.")
        data = {"link": link, "createdAt": now()}
        self.outbox.publish(WORKSPACE, "link.created", data)
        return Response(201, link)

    def redirect(self, link: dict[str, str], referrer: str | None) -> Response:
        click = {
            "id": str(uuid.uuid4()),
            "timestamp": now(),
            "referrer": referrer and referrer[:TEXT_CHARS],
        }
        # The preset's rules count these for each `link.id`, so the host counts nothing.
        self.outbox.publish(WORKSPACE, "click.received", {"link": link, "click": click})
        return Response(302, headers={"Location": link["destinationUrl"]})


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


if __name__ == "__main__":
    launch("link-shortener", Shortener, THINGS_TO_TRY)
