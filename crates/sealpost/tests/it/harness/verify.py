"""Judges requests with verifiers that Sealpost's authors did not write.

Reads a JSON list of {"format", "secret", "headers", "body"} and prints a JSON list
with true for each request that verifies.
"""

import hashlib
import hmac
import json
import sys

import standardwebhooks
import stripe

TOLERANCE_SECONDS = 300


def standard(secret: str, headers: dict[str, str], body: str) -> bool:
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
