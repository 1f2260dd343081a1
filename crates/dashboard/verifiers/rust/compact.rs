// cargo add hex http ring
use http::HeaderMap;
use ring::hmac;

const TOLERANCE_SECONDS: u64 = 300;

/// Whether a webhook is genuine and recent.
/// `body` is the raw bytes, before any parsing, and `now` is in Unix seconds.
pub fn verify(secret: &str, headers: &HeaderMap, body: &[u8], now: u64) -> bool {
    let header = |name| headers.get(name).and_then(|it| it.to_str().ok()).unwrap_or("");
    let current = header("x-sealpost-signature");
    let timestamp = current.split(',').find_map(|it| it.strip_prefix("t=")).unwrap_or("");
    if !timestamp.parse().is_ok_and(|sent| now.abs_diff(sent) <= TOLERANCE_SECONDS) {
        return false;
    }
    if secret.is_empty() {
        return false;
    }

    let key = hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes());
    let signed = [timestamp.as_bytes(), body].join(&b'.');
    // During a rotation, the previous secret signs in a header of its own.
    current
        .split(',')
        .chain(header("x-sealpost-signature-previous").split(','))
        .filter_map(|entry| hex::decode(entry.strip_prefix("v1=")?).ok())
        .any(|signature| hmac::verify(&key, &signed, &signature).is_ok())
}
