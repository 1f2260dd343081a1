import base64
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
    event_id = headers.get("webhook-id", "")
    timestamp = headers.get("webhook-timestamp", "")
    if not re.fullmatch(r"[0-9]{1,12}", timestamp):
        return False
    if abs(now - int(timestamp)) > TOLERANCE_SECONDS:
        return False
    key = base64.b64decode(secret.removeprefix("whsec_") + "==")
    if not key or not event_id.isascii():
        return False

    digest = hmac.digest(key, f"{event_id}.{timestamp}.".encode() + body, "sha256")
    expected = f"v1,{base64.b64encode(digest).decode()}"
    # During a rotation, there is an entry for each secret.
    entries = headers.get("webhook-signature", "").split(" ")
    return any(hmac.compare_digest(expected, it) for it in entries if it.isascii())
