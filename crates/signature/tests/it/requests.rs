//! Receivers depend on every name and type in these snapshots. Their signatures come from Python's `hmac`.

use sealpost_signature::{Brand, Format, Message, Wire};
use serde_json::Value;

use crate::{MESSAGE, brand, request};

fn printed(format: Format) -> String {
    let (headers, body) = request(format, &MESSAGE);
    let lines: Vec<_> = headers.iter().map(|(name, value)| format!("{name}: {}", value.to_str().unwrap())).collect();
    format!("{}\n\n{}", lines.join("\n"), String::from_utf8(body).unwrap())
}

fn envelope(format: Format, message: &Message<'_>) -> Value {
    serde_json::from_slice(&request(format, message).1).unwrap()
}

#[test]
fn standard_is_pinned() {
    insta::assert_snapshot!(printed(Format::Standard), @r#"
    content-type: application/json
    user-agent: Sealpost-Webhook/1.0
    webhook-id: 01a3f5c2-7b10-7c4e-9d21-5e8a0b6f3c47
    webhook-timestamp: 1803893405
    webhook-signature: v1,IgXgHg1gPbTpNm4TyDJkkTE9pZnXD7ijVd5Fg9u9OkI=

    {"id":"01a3f5c2-7b10-7c4e-9d21-5e8a0b6f3c47","type":"invoice.paid","timestamp":"2027-03-01T09:30:00Z","workspace":"acme","data":{"total":1.10}}
    "#);
}

#[test]
fn compact_is_pinned() {
    insta::assert_snapshot!(printed(Format::Compact), @r#"
    content-type: application/json
    user-agent: Sealpost-Webhook/1.0
    x-sealpost-signature: t=1803893405,v1=12f24ce8e57f01cb96da6d546551180dbb9545567ce0b4c9632c4b99d32d75ed

    {"id":"evt_01a3f5c27b107c4e9d215e8a0b6f3c47","event":"invoice.paid","createdAt":"2027-03-01T09:30:00Z","workspaceId":"acme","attempt":2,"data":{"total":1.10}}
    "#);
}

#[test]
fn versioned_is_pinned() {
    insta::assert_snapshot!(printed(Format::Versioned), @r#"
    content-type: application/json
    user-agent: Sealpost-Webhook/1.0
    x-sealpost-timestamp: 1803893405
    x-sealpost-signature: v1=83aa5565f64429a441141f899be9049b59ee3239d5aebd9641b81497c0b094ba
    x-sealpost-event-id: 01a3f5c2-7b10-7c4e-9d21-5e8a0b6f3c47
    x-sealpost-delivery-id: 01a3f5c2-7b11-7a02-8f6b-d4c19e07a2b5

    {"api_version":"1.0","id":"01a3f5c2-7b10-7c4e-9d21-5e8a0b6f3c47","delivery_id":"01a3f5c2-7b11-7a02-8f6b-d4c19e07a2b5","type":"invoice.paid","created_at":"2027-03-01T09:30:00Z","data":{"total":1.10}}
    "#);
}

#[test]
fn a_missing_workspace_is_null() {
    let message = Message { workspace: None, ..MESSAGE };
    assert_eq!(envelope(Format::Standard, &message).get("workspace"), Some(&Value::Null));
    assert_eq!(envelope(Format::Compact, &message).get("workspaceId"), Some(&Value::Null));
}

#[test]
fn a_test_says_so() {
    for format in Format::ALL {
        assert_eq!(envelope(format, &Message { test: true, ..MESSAGE })["test"], true);
    }
}

#[test]
fn text_is_escaped() {
    let event_type = "a\"b\\c\n";
    assert_eq!(envelope(Format::Standard, &Message { event_type, ..MESSAGE })["type"], event_type);
}

#[test]
fn data_is_untouched() {
    let data = r#"{"z":1,  "z":1e400,"slash":"a\/b","text":"東京"}"#;
    for format in Format::ALL {
        let (_, body) = request(format, &Message { data: data.as_bytes(), ..MESSAGE });
        assert!(body.ends_with(format!(r#","data":{data}}}"#).as_bytes()));
    }
}

#[test]
fn brands_and_versions_must_fit_in_a_header() {
    for name in ["", "My Shop", "a_b", "Café", &"a".repeat(41)] {
        assert!(name.parse::<Brand>().is_err(), "{name}");
    }
    assert!("a-1B".repeat(10).parse::<Brand>().is_ok());
    for version in ["", "1 0", "1\r\n", &"1".repeat(65)] {
        assert!(Wire::new(&brand(), version).is_err(), "{version}");
    }
}
