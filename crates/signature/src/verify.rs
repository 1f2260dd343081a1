//! The receiver's side: checks that a request is genuine and recent.

use http::{HeaderMap, HeaderName};
use subtle::ConstantTimeEq;

use crate::{
    Brand, Format, SigningKey,
    brand::{WEBHOOK_ID, WEBHOOK_SIGNATURE, WEBHOOK_TIMESTAMP},
    wire::{to_base64, to_hex},
};

/// How far a request's timestamp may be from the receiver's clock, either way.
pub const TOLERANCE_SECONDS: u64 = 5 * 60;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum VerifyError {
    #[error("the {0} header is missing or is not ASCII; check the endpoint's format and the sender's brand")]
    MissingHeader(HeaderName),
    #[error("the timestamp is missing or is not a whole number of seconds")]
    MalformedTimestamp,
    #[error("the timestamp is more than {TOLERANCE_SECONDS} seconds off; the request is a replay or a clock is wrong")]
    OutsideTolerance,
    #[error("no signature matches; check the secret, and verify the body's bytes exactly as they arrived")]
    Mismatch,
}

/// Checks a request in the key's format, comparing in constant time. `standard` makes no use of the brand.
pub fn verify(
    key: &SigningKey,
    brand: &Brand,
    headers: &HeaderMap,
    body: &[u8],
    now_unix_seconds: i64,
) -> Result<(), VerifyError> {
    let header = |name: &HeaderName| {
        let text = headers.get(name).and_then(|value| value.to_str().ok());
        text.ok_or_else(|| VerifyError::MissingHeader(name.clone()))
    };
    match key.format() {
        Format::Standard => {
            let timestamp = recent(header(&WEBHOOK_TIMESTAMP)?, now_unix_seconds)?;
            let expected = to_base64(key.sign(&[header(&WEBHOOK_ID)?.as_bytes(), timestamp, body]));
            find_match(&expected, entries(header(&WEBHOOK_SIGNATURE)?, ' ', "v1,"))
        }
        Format::Compact | Format::Versioned => {
            let signatures = header(&brand.signature_header)?;
            let timestamp = match key.format() {
                Format::Compact => entries(signatures, ',', "t=").next().unwrap_or_default(),
                _ => header(&brand.timestamp_header)?,
            };
            let expected = to_hex(key.sign(&[recent(timestamp, now_unix_seconds)?, body]));
            find_match(&expected, entries(signatures, ',', "v1="))
        }
    }
}

fn entries<'a>(list: &'a str, separator: char, label: &'a str) -> impl Iterator<Item = &'a str> {
    list.split(separator).filter_map(move |entry| entry.strip_prefix(label))
}

/// Gives back the timestamp as it was spelt, since that is what was signed.
fn recent(timestamp: &str, now_unix_seconds: i64) -> Result<&[u8], VerifyError> {
    let sent: i64 = timestamp.parse().map_err(|_| VerifyError::MalformedTimestamp)?;
    if sent.abs_diff(now_unix_seconds) > TOLERANCE_SECONDS {
        return Err(VerifyError::OutsideTolerance);
    }
    Ok(timestamp.as_bytes())
}

fn find_match<'a>(expected: &[u8], mut offered: impl Iterator<Item = &'a str>) -> Result<(), VerifyError> {
    offered.any(|signature| expected.ct_eq(signature.as_bytes()).into()).then_some(()).ok_or(VerifyError::Mismatch)
}
