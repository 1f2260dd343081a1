"""Judges requests with verifiers that Sealpost's authors did not write.

Reads a JSON list of {"format", "secret", "headers", "body"} and prints a JSON list
with true for each request that verifies.
"""

import base64
import hashlib
import hmac
import json
import sys

import standardwebhooks
import stripe
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

TOLERANCE_SECONDS = 300


def ed25519(public_key: str, headers: dict[str, str], body: str) -> bool:
    key_bytes = base64.b64decode(public_key.removeprefix("whpk_"), validate=True)
    key = Ed25519PublicKey.from_public_bytes(key_bytes)
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.{body}"
    for entry in headers["webhook-signature"].split(" "):
        signature = base64.b64decode(entry.removeprefix("v1a,"), validate=True)
        try:
            key.verify(signature, signed.encode())
        except InvalidSignature:
            continue
        return True
    return False


def standard(secret: str, headers: dict[str, str], body: str) -> bool:
    if secret.startswith("whpk_"):
        return ed25519(secret, headers, body)
    try:
        standardwebhooks.Webhook(secret).verify(body, headers, json_parse=False)
    except standardwebhooks.WebhookVerificationError:
        return False
    return True


def compact(secret: str, headers: dict[str, str], body: str) -> bool:
    header = headers["x-sealpost-signature"]
    try:
        stripe.WebhookSignature.verify_header(body, header, secret, TOLERANCE_SECONDS)
    except stripe.SignatureVerificationError:
        return False
    return True


def versioned(secret: str, headers: dict[str, str], body: str) -> bool:
    signed = f"{headers['x-sealpost-timestamp']}.{body}"
    digest = hmac.new(secret.encode(), signed.encode(), hashlib.sha256).hexdigest()
    return hmac.compare_digest(headers["x-sealpost-signature"], f"v1={digest}")


VERIFIERS = {"standard": standard, "compact": compact, "versioned": versioned}

if __name__ == "__main__":
    verdicts = [
        VERIFIERS[case["format"]](case["secret"], case["headers"], case["body"])
        for case in json.load(sys.stdin.buffer)
    ]
    json.dump(verdicts, sys.stdout)
