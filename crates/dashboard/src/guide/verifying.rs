//! How to verify a request: the rules, the code, and a fixed request to try it on.

use maud::{Html, html};
use sealpost_model::Timestamp;
use sealpost_service::simulate::{Guide, SignedRequest};
use sealpost_signature::{Brand, Format, Message, SigningKey, TOLERANCE_SECONDS, Wire};

use super::code;
use super::verifiers::verifiers;
use crate::ui::{self, text::prose};

const VECTOR_SECRET: &str = "whsec_VGhpcyBzZWNyZXQgaXMgb25seSBhbiBleGFtcGxlLiA=";
/// 2026-01-15T09:30:00Z. It is long past, so that the vector is of no use against a real receiver.
pub const EXAMPLE_TIME: Timestamp = Timestamp(1_768_469_400_000);

pub fn example_key(format: Format) -> SigningKey {
    SigningKey::new(format, VECTOR_SECRET).expect("every format takes a secret of the generated form")
}

pub fn verifying(guide: &Guide, format: Format) -> Html {
    let (brand, minutes) = (guide.wire.brand(), TOLERANCE_SECONDS / 60);
    let previous = match format {
        Format::Standard => "as a second entry in `webhook-signature`, after a space".into(),
        Format::Compact | Format::Versioned => format!("in `X-{brand}-Signature-Previous`"),
    };
    html! {
        p { "Anyone who learns your URL can post to it. Only the signature shows that a request is ours and unchanged, so verify every one." }
        (scheme(format, brand))
        ol.steps {
            li { strong { "Take the raw bytes, before parsing." } " JSON that was parsed and written again has other bytes, and will not match. Turn off your framework’s body parser for this route." }
            li { strong { "Check the timestamp." } " Refuse one that is missing or over " (minutes) " minutes off, so that a captured request cannot be used later. Each retry is signed afresh." }
            li { strong { "Compare in constant time." } " An ordinary comparison stops at the first difference, and its timing can give a signature away." }
            li { strong { "Accept either signature." } " While a rotation overlaps, the previous secret signs as well, " (prose(&previous)) ". Switch secrets at any time in the overlap." }
        }
        h3 { "Code to paste" }
        p { "Each of these does all four. Where it returns false, answer 401." }
        div.tabs {
            @let verifiers = verifiers(format, brand);
            div.segments role="radiogroup" aria-label="Language" {
                @for (place, verifier) in verifiers.iter().enumerate() {
                    label { input type="radio" name="language" checked[place == 0]; (verifier.language) }
                }
            }
            @for verifier in &verifiers {
                (code::block(&verifier.language.to_lowercase(), &format!("the {} code", verifier.language), code::coloured(&verifier.source)))
            }
        }
        @if format == Format::Standard {
            p.muted { (prose("This format is Standard Webhooks 1.0, so its libraries work too. A key that starts with `whpk_` is an Ed25519 public key: check its `v1a,` signatures, over the same text, with an Ed25519 library instead.")) }
        }
        h3 { "Test vector" }
        p { "With your clock set to this time, your code must accept this request, and refuse it once any byte of the body is changed." }
        (test_vector(&guide.wire, format))
    }
}

fn scheme(format: Format, brand: &Brand) -> Html {
    let signature = format!("X-{brand}-Signature");
    let hex = "and the HMAC-SHA256 in lower-case hex";
    let whole_secret = "The whole secret as text, `whsec_` included";
    let [timestamp, header, signed, key]: [String; 4] = match format {
        Format::Standard => [
            "`webhook-timestamp`".into(),
            "`webhook-signature`: `v1,` and the HMAC-SHA256 in base64".into(),
            "`<webhook-id>.<timestamp>.<body>`".into(),
            "The secret after `whsec_`, decoded from base64".into(),
        ],
        Format::Compact => [
            format!("`t=` in `{signature}`"),
            format!("`{signature}`: `t=<timestamp>,v1=` {hex}"),
            "`<timestamp>.<body>`".into(),
            whole_secret.into(),
        ],
        Format::Versioned => [
            format!("`X-{brand}-Timestamp`"),
            format!("`{signature}`: `v1=` {hex}"),
            "`<timestamp>.<body>`".into(),
            whole_secret.into(),
        ],
    };
    html! {
        dl.card.rows {
            (ui::fact("Signature", prose(&header)))
            (ui::fact("Timestamp", html! { (prose(&timestamp)) ", in Unix seconds" }))
            (ui::fact("Signed text", prose(&signed)))
            (ui::fact("Key", prose(&key)))
        }
    }
}

/// It does not come from the catalogue, so that a test which has copied it stays right.
fn test_vector(wire: &Wire, format: Format) -> Html {
    let now = EXAMPLE_TIME.unix_seconds();
    let message = Message {
        event_id: "019bc0fd-95c0-7000-9c41-5e2f0d8b6a17".parse().expect("a UUID"),
        delivery_id: "019bc0fd-95c0-7000-a3d8-71b94c06e25f".parse().expect("a UUID"),
        event_type: "example.created",
        workspace: Some("example"),
        accepted_at_unix_seconds: now,
        attempt: 1,
        test: false,
        data: r#"{"name": "Zoë", "total": 1.50}"#.as_bytes(),
    };
    let (headers, body) = wire.request(&example_key(format), &message, now);
    html! {
        dl.listing {
            (ui::fact("Secret", code::block("vector-secret", "the test secret", html! { (VECTOR_SECRET) })))
            (ui::fact("Time, in Unix seconds", code::block("vector-now", "the time", html! { (now) })))
            (code::request("vector", &SignedRequest::new(&headers, &body)))
        }
    }
}
