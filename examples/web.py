"""Just enough of a web framework for the hosts and the receiver."""

import json
import socket
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from urllib.parse import urlsplit

BODY_BYTES = 1_100_000  # Sealpost's largest event, with room for its envelope.
TEXT_CHARS = 2_000


class Refusal(Exception):
    """Ends a request with an HTTP error."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status = status


@dataclass
class Request:
    method: str
    path: list[str]
    headers: dict[str, str]
    body: bytes

    def optional_text(self, name: str) -> str | None:
        """A field of the JSON body."""
        try:
            value = json.loads(self.body).get(name)
        except (ValueError, AttributeError, RecursionError):
            raise Refusal(400, "Send a JSON object.") from None
        if value is None or (isinstance(value, str) and 0 < len(value) <= TEXT_CHARS):
            return value
        raise Refusal(422, f"`{name}` must be 1 to {TEXT_CHARS} characters of text.")

    def text(self, name: str) -> str:
        if (value := self.optional_text(name)) is None:
            raise Refusal(422, f"`{name}` is required.")
        return value


@dataclass
class Response:
    status: int
    body: object = None
    headers: dict[str, str] = field(default_factory=dict)


def listen() -> socket.socket:
    return socket.create_server(("127.0.0.1", 0))


def url_of(listener: socket.socket) -> str:
    return f"http://127.0.0.1:{listener.getsockname()[1]}"


def serve(listener: socket.socket, handle: Callable[[Request], Response]) -> None:
    """Answers each request on a thread of its own, for as long as the process lives."""

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def read(self) -> Request:
            length = self.headers.get("Content-Length", "0")
            if not length.isdecimal() or len(length) > 9 or int(length) > BODY_BYTES:
                raise Refusal(413, f"Give a Content-Length of up to {BODY_BYTES}.")
            path = urlsplit(self.path).path.strip("/").split("/")
            headers = {name.lower(): value for name, value in self.headers.items()}
            return Request(self.command, path, headers, self.rfile.read(int(length)))

        def answer(self) -> None:
            try:
                response = handle(self.read())
            except Refusal as refusal:
                response = Response(refusal.status, {"detail": str(refusal)})
            self.send_response_only(response.status)
            for name, value in response.headers.items():
                self.send_header(name, value)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            if response.body is not None:
                self.wfile.write(f"{json.dumps(response.body)}\n".encode())

        do_GET = do_POST = do_PUT = do_DELETE = answer

    server = ThreadingTCPServer(("", 0), Handler, bind_and_activate=False)
    server.socket, server.daemon_threads = listener, True
    server.serve_forever()
