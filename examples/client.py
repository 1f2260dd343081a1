"""How a host talks to Sealpost: calls that it waits for, and an outbox for events."""

import json
import logging
import time
import uuid
from http.client import HTTPException
from queue import Full, Queue
from threading import Thread
from typing import Any
from urllib.error import HTTPError
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from web import Refusal

TIMEOUT_SECONDS = 10
RETRY_SECONDS = 1
OUTBOX_EVENTS = 10_000
BATCH_EVENTS = 100

log = logging.getLogger("outbox")


class Api:
    """Calls with a key, or without one as the user who signs in through it."""

    def __init__(self, url: str, key: str | None = None) -> None:
        self.url = url
        self.headers = {"Content-Type": "application/json"}
        if key:
            self.headers["Authorization"] = f"Bearer {key}"
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())

    def call(self, method: str, route: str, body: object = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        request = Request(
            f"{self.url}/api/v1{route}", data, self.headers, method=method
        )
        try:
            try:
                with self.opener.open(request, timeout=TIMEOUT_SECONDS) as answer:
                    return json.loads(answer.read() or "null")
            except HTTPError as error:
                raise Refusal(error.code, json.load(error)["detail"]) from None
        except (OSError, HTTPException, ValueError) as error:
            raise Refusal(503, f"Sealpost gave no answer: {error}") from None


class Outbox:
    """Publishes in the background, so that no visitor waits for Sealpost.

    It is in memory. For events that must survive a crash, make it a table, and add to
    it in the transaction that makes the change.
    """

    def __init__(self, api: Api) -> None:
        self.api = api
        self.waiting: Queue[dict[str, object]] = Queue(OUTBOX_EVENTS)
        Thread(target=self._run, daemon=True).start()

    def publish(self, workspace: str, event_type: str, data: object) -> None:
        event = {"workspace": workspace, "type": event_type, "data": data}
        try:
            # With the key, a batch that is sent twice is stored and counted once.
            self.waiting.put_nowait(event | {"idempotency_key": str(uuid.uuid4())})
        except Full:
            log.warning("The outbox is full, so a %s is dropped.", event_type)

    def _run(self) -> None:
        while True:
            batch = [self.waiting.get()]
            while len(batch) < BATCH_EVENTS and not self.waiting.empty():
                batch.append(self.waiting.get())
            while not self._send(batch):
                time.sleep(RETRY_SECONDS)

    def _send(self, batch: list[dict[str, object]]) -> bool:
        """Whether the batch is done with."""
        body = {"events": batch, "atomic": False}
        try:
            items = self.api.call("POST", "/events/batch", body)["items"]
        except Refusal as refusal:
            log.warning("%d events are not published: %s", len(batch), refusal)
            return refusal.status < 500 and refusal.status not in (408, 429)
        for item in items:
            if "problem" in item:
                log.warning("An event is refused: %s", item["problem"]["detail"])
        return True
