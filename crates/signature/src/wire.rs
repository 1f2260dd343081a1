//! Builds the signed request for an attempt.

use base64::{Engine, prelude::BASE64_STANDARD};
use http::{
    HeaderMap, HeaderValue,
    header::{CONTENT_TYPE, USER_AGENT},
};
use ring::{digest::SHA256_OUTPUT_LEN, hmac::Tag};

use crate::{
    Brand, Format, Message, SigningKey,
    brand::{WEBHOOK_ID, WEBHOOK_SIGNATURE, WEBHOOK_TIMESTAMP},
    envelope::{self, hyphenated},
};

const MAX_API_VERSION_CHARS: usize = 64;
/// The six headers of `versioned`, and the `Host` and `Content-Length` that an HTTP client adds.
const HEADER_CAPACITY: usize = 8;
/// The longest value is that of `compact`: `t=`, 20 characters, `,v1=` and 64 digits.
const MAX_VALUE_BYTES: usize = 90;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("an API version is 1 to {MAX_API_VERSION_CHARS} printable ASCII characters with no spaces, such as 1.0")]
pub struct InvalidApiVersion;

/// What all of a sender's requests have in common.
#[derive(Clone, Debug)]
pub struct Wire {
    brand: Brand,
    api_version: String,
    user_agent: HeaderValue,
}

impl Wire {
    pub fn new(brand: &Brand, api_version: &str) -> Result<Self, InvalidApiVersion> {
        Self::check_api_version(api_version)?;
        let user_agent = format!("{brand}-Webhook/{api_version}").try_into().map_err(|_| InvalidApiVersion)?;
        Ok(Self { brand: brand.clone(), api_version: api_version.to_owned(), user_agent })
    }

    pub fn check_api_version(api_version: &str) -> Result<(), InvalidApiVersion> {
        let printable = api_version.bytes().all(|byte| byte.is_ascii_graphic());
        if !printable || !(1..=MAX_API_VERSION_CHARS).contains(&api_version.len()) {
            return Err(InvalidApiVersion);
        }
        Ok(())
    }

    /// The headers and body of one attempt, in the key's format.
    pub fn request(&self, key: &SigningKey, message: &Message<'_>, now_unix_seconds: i64) -> (HeaderMap, Vec<u8>) {
        let body = envelope::body(key.format(), &self.api_version, message);
        let mut digits = itoa::Buffer::new();
        let now = digits.format(now_unix_seconds).as_bytes();

        let mut headers = HeaderMap::with_capacity(HEADER_CAPACITY);
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        headers.insert(USER_AGENT, self.user_agent.clone());
        match key.format() {
            Format::Standard => {
                let id = hyphenated(message.event_id);
                let signature = to_base64(key.sign(&[&id, now, &body]));
                headers.insert(WEBHOOK_ID, value(&[&id]));
                headers.insert(WEBHOOK_TIMESTAMP, value(&[now]));
                headers.insert(WEBHOOK_SIGNATURE, value(&[b"v1,", &signature]));
            }
            Format::Compact => {
                let signature = to_hex(key.sign(&[now, &body]));
                headers.insert(&self.brand.signature_header, value(&[b"t=", now, b",v1=", &signature]));
            }
            Format::Versioned => {
                let signature = to_hex(key.sign(&[now, &body]));
                headers.insert(&self.brand.timestamp_header, value(&[now]));
                headers.insert(&self.brand.signature_header, value(&[b"v1=", &signature]));
                headers.insert(&self.brand.event_id_header, value(&[&hyphenated(message.event_id)]));
                headers.insert(&self.brand.delivery_id_header, value(&[&hyphenated(message.delivery_id)]));
            }
        }
        (headers, body)
    }
}

/// Joins the parts on the stack, so that a value costs one allocation.
fn value(parts: &[&[u8]]) -> HeaderValue {
    let mut text = [0; MAX_VALUE_BYTES];
    let mut length = 0;
    for part in parts {
        text[length..][..part.len()].copy_from_slice(part);
        length += part.len();
    }
    HeaderValue::from_bytes(&text[..length]).expect("ids, numbers and encoded signatures are printable ASCII")
}

pub(crate) fn to_hex(tag: Tag) -> [u8; SHA256_OUTPUT_LEN * 2] {
    let mut text = [0; _];
    hex::encode_to_slice(tag, &mut text).expect("the buffer has two digits for each byte");
    text
}

pub(crate) fn to_base64(tag: Tag) -> [u8; SHA256_OUTPUT_LEN.div_ceil(3) * 4] {
    let mut text = [0; _];
    BASE64_STANDARD.encode_slice(tag, &mut text).expect("the buffer has four characters for each three bytes");
    text
}
