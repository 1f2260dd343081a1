"""A webhook receiver: it verifies, stores each event once, and answers.

`launcher.py` runs it as `receiver.py FORMAT DATABASE SOCKET`, with `WEBHOOK_SECRET` set.
"""

import json
import os
import signal
import socket
import sqlite3
import sys
from importlib import import_module
from pathlib import Path
from threading import Lock

from web import Refusal, Request, Response, serve

# In a receiver of your own, copy the file for your format from the guide.
VERIFIERS = Path(__file__).resolve().parents[1] / "crates/dashboard/verifiers/python"


class Receiver:
    def __init__(self, wire_format: str, secret: str, database: str) -> None:
        sys.path.append(str(VERIFIERS))
        self.verify, self.secret = import_module(wire_format).verify, secret
        self.type_field = "event" if wire_format == "compact" else "type"
        self.lock = Lock()
        self.database = sqlite3.connect(database, check_same_thread=False)
        self.database.executescript(
            """
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = FULL;
            CREATE TABLE IF NOT EXISTS events (id TEXT PRIMARY KEY, body BLOB NOT NULL);
            """
        )

    def handle(self, request: Request) -> Response:
        # The signature covers the raw bytes, so this comes before any parsing.
        if not self.verify(self.secret, request.headers, request.body):
            raise Refusal(401, "The signature is wrong or too old.")
        event = json.loads(request.body)
        with self.lock:
            if self.store(event["id"], request.body):
                news = f"Stored {event[self.type_field]} {json.dumps(event['data'])}"
            else:
                news = f"Ignored a duplicate of {event['id']}"
            print(news, flush=True)
        # A duplicate gets a 2xx too, or it would come again.
        return Response(204)

    def store(self, event_id: str, body: bytes) -> bool:
        """Whether the event is new. It is on disk before Sealpost hears that it arrived.

        Slow work, such as sending an email, belongs in a worker that reads this table.
        """
        with self.database:
            insert = "INSERT OR IGNORE INTO events VALUES (?, ?)"
            return self.database.execute(insert, (event_id, body)).rowcount == 1


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C needs no traceback.
    wire_format, database, descriptor = sys.argv[1:]
    receiver = Receiver(wire_format, os.environ["WEBHOOK_SECRET"], database)
    serve(socket.socket(fileno=int(descriptor)), receiver.handle)
