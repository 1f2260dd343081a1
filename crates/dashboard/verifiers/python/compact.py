import hmac
import re
import time
from collections.abc import Mapping

TOLERANCE_SECONDS = 300


def verify(
    secret: str, headers: Mapping[str, str], body: bytes, now: float | None = None
) -> bool:
    """Whether a webhook is genuine and recent. `body` is the raw bytes."""
    now = time.time() if now is None else now
    headers = {name.lower(): value for name, value in headers.items()}
    current = headers.get("x-sealpost-signature", "")
    timestamp = current.split(",")[0][2:] if current.startswith("t=") else ""
    if not re.fullmatch(r"[0-9]{1,12}", timestamp):
        return False
    if abs(now - int(timestamp)) > TOLERANCE_SECONDS:
        return False
    if not secret:
        return False

    digest = hmac.digest(secret.encode(), f"{timestamp}.".encode() + body, "sha256")
    expected = f"v1={digest.hex()}"
    # During a rotation, the previous secret signs in a header of its own.
    previous = headers.get("x-sealpost-signature-previous", "")
    entries = f"{current},{previous}".split(",")
    return any(hmac.compare_digest(expected, it) for it in entries if it.isascii())
