// cargo add base64 http ring
use base64::prelude::*;
use http::HeaderMap;
use ring::hmac;

const TOLERANCE_SECONDS: u64 = 300;

/// Whether a webhook is genuine and recent.
/// `body` is the raw bytes, before any parsing, and `now` is in Unix seconds.
pub fn verify(secret: &str, headers: &HeaderMap, body: &[u8], now: u64) -> bool {
    let header = |name| headers.get(name).and_then(|it| it.to_str().ok()).unwrap_or("");
    let (id, timestamp) = (header("webhook-id"), header("webhook-timestamp"));
    if !timestamp.parse().is_ok_and(|sent| now.abs_diff(sent) <= TOLERANCE_SECONDS) {
        return false;
    }
    let encoded = secret.strip_prefix("whsec_").unwrap_or(secret).trim_end_matches('=');
    let key = match BASE64_STANDARD_NO_PAD.decode(encoded) {
        Ok(key) if !key.is_empty() => hmac::Key::new(hmac::HMAC_SHA256, &key),
        _ => return false,
    };

    let signed = [id.as_bytes(), timestamp.as_bytes(), body].join(&b'.');
    // During a rotation, there is an entry for each secret.
    header("webhook-signature")
        .split(' ')
        .filter_map(|entry| BASE64_STANDARD.decode(entry.strip_prefix("v1,")?).ok())
        .any(|signature| hmac::verify(&key, &signed, &signature).is_ok())
}
