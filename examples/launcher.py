"""Runs a host, Sealpost and the receiver on loopback, with scratch data, until Ctrl-C."""

import argparse
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

from client import Api
from web import Request, Response, listen, serve, url_of

EXAMPLES = Path(__file__).resolve().parent
EMAIL = "you@example.com"

# Makes a product from Sealpost's API and the product's own URL.
Host = Callable[[Api, str], Callable[[Request], Response]]

INTRODUCTION = """
Host:       {host}
Receiver:   {receiver}
Dashboard:  {dashboard}
Email:      {email}
Password:   {password}
{things_to_try}
Freeze Sealpost and go on; nothing is lost once `kill -CONT {pid}` thaws it:
  kill -STOP {pid}

Forge a webhook:
  curl {receiver} --json '{{"id": "forged"}}'

For a duplicate, kill the receiver, and then retry a delivery in the dashboard.
Ctrl-C stops everything and deletes the data.
"""


def launch(preset: str, host: Host, things_to_try: str) -> None:
    parser = argparse.ArgumentParser(description=f"Runs the {preset} example.")
    parser.add_argument("--sealpost", metavar="PATH", help="the binary to use")
    binary = parser.parse_args().sealpost
    if binary and not shutil.which(binary):
        parser.error(f"{binary} is not a program")
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda *_: sys.exit())

    command, password = find_or_build(binary), secrets.token_urlsafe(12)
    with (
        TemporaryDirectory(prefix="sealpost-example-") as scratch,
        sealpost(command, preset, f"{scratch}/store", password) as (url, pid),
    ):
        host_socket, receiver_socket = listen(), listen()
        key, endpoint = set_up(Api(url), password, url_of(receiver_socket))
        handle = host(Api(url, key), url_of(host_socket))
        Thread(target=serve, args=(host_socket, handle), daemon=True).start()
        introduction = INTRODUCTION.format(
            host=url_of(host_socket),
            receiver=url_of(receiver_socket),
            dashboard=url,
            email=EMAIL,
            password=password,
            things_to_try=things_to_try.replace("HOST", url_of(host_socket)),
            pid=pid,
        )
        print(introduction)
        keep_receiving(endpoint, f"{scratch}/receiver.db", receiver_socket)


def find_or_build(binary: str | None) -> list[str]:
    if found := shutil.which(binary or "sealpost"):
        return [os.path.abspath(found)]
    target = ["--release", "--bin", "sealpost"]
    if not shutil.which("cargo"):
        sys.exit("Install Rust from https://rustup.rs, or give --sealpost PATH.")
    if subprocess.call(["cargo", "build", *target], cwd=EXAMPLES) != 0:
        sys.exit("Sealpost could not be built.")
    return ["cargo", "run", "--quiet", *target, "--"]


@contextmanager
def running(command: list[str], **options: Any) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(command, text=True, cwd=EXAMPLES, **options) as process:
        try:
            yield process
        finally:
            process.kill()  # Its data is about to be deleted anyway.


@contextmanager
def sealpost(
    command: list[str], preset: str, data_dir: str, password: str
) -> Iterator[tuple[str, int]]:
    """A server with one owner. It gives its URL and its process id."""
    # The user's own settings could lead to a real store.
    env = {k: v for k, v in os.environ.items() if not k.startswith("SEALPOST_")} | {
        "SEALPOST_PRESET": preset,
        "SEALPOST_DATA_DIR": data_dir,
        "SEALPOST_LISTEN": "127.0.0.1:0",
        "SEALPOST_WEBHOOK_ALLOWED_NETWORKS": "127.0.0.1",
        "SEALPOST_WEBHOOK_RETRY_BASE_SECONDS": "1",
    }
    create = f"user create --email {EMAIL} --role owner --password-stdin".split()
    with running(command + create, env=env, stdin=subprocess.PIPE) as creation:
        creation.communicate(password)
    if creation.returncode != 0:
        sys.exit("Sealpost could not create its owner.")
    with running([*command, "serve"], env=env, stdout=subprocess.PIPE) as server:
        if not server.stdout or not (ready := server.stdout.readline()):
            sys.exit("Sealpost did not start.")
        yield ready.split()[-1], server.pid


def set_up(owner: Api, password: str, receiver_url: str) -> tuple[str, dict[str, Any]]:
    """What a person does in the dashboard. Under `site-analytics`, no key may."""
    owner.call("POST", "/sessions", {"email": EMAIL, "password": password})
    key = {"name": "host", "scopes": ["publish", "manage"]}
    endpoint = {"scope": "instance", "url": receiver_url, "event_types": ["*"]}
    return (
        owner.call("POST", "/api-keys", key)["key"],
        owner.call("POST", "/endpoints", endpoint | {"name": "Example receiver"}),
    )


def keep_receiving(
    endpoint: dict[str, Any], database: str, listener: socket.socket
) -> None:
    """Starts the receiver again whenever it is killed, on the same socket."""
    descriptor = listener.fileno()
    arguments = ["receiver.py", endpoint["format"], database, str(descriptor)]
    env = os.environ | {"WEBHOOK_SECRET": endpoint["secret"]}
    while True:
        with running(
            [sys.executable, *arguments], env=env, pass_fds=[descriptor]
        ) as it:
            print(f"The receiver has started. To restart it: kill {it.pid}", flush=True)
            if it.wait() >= 0:
                sys.exit("The receiver failed.")
