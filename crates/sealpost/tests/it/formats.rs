//! The three wire formats, as a receiver sees them.

use std::collections::BTreeMap;

use crate::harness::*;

/// Delivers one event in `format`, and returns the endpoint, the request and the delivery.
async fn delivered(format: &str) -> (Value, Received, Value) {
    let server = TestServer::start().await;
    let endpoint = server.add_endpoint(json!({"format": format})).await;
    server.publish().await;
    (endpoint, server.receiver.next().await, server.finished_delivery("").await)
}

/// Asserts the headers that every format has, and returns the others.
fn own_headers(request: &Received) -> BTreeMap<&str, &str> {
    assert_eq!(request.method, "POST");
    let mut headers: BTreeMap<_, _> =
        request.headers.keys().map(|name| (name.as_str(), request.header(name.as_str()))).collect();
    assert_eq!(headers.remove("content-type"), Some("application/json"));
    assert_eq!(headers.remove("user-agent"), Some("Sealpost-Webhook/1.0"));
    assert_eq!(headers.remove("content-length"), Some(request.body.len().to_string().as_str()));
    assert!(headers.remove("host").is_some());
    assert!((jiff::Timestamp::now().as_second() - request.signed_at()).abs() < 30);
    headers
}

fn accepted_at(delivery: &Value) -> String {
    delivery.time("created_at").strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}

fn is_hex_digest(text: &str) -> bool {
    text.len() == 64 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

#[tokio::test]
async fn standard_has_exactly_these_headers_and_fields() {
    let (_, request, delivery) = delivered("standard").await;
    let (id, time) = (delivery.text("event_id"), accepted_at(&delivery));
    let headers = own_headers(&request);

    assert!(headers.keys().eq(&["webhook-id", "webhook-signature", "webhook-timestamp"]), "{headers:?}");
    assert_eq!(headers["webhook-id"], id);
    assert_eq!(headers["webhook-signature"].strip_prefix("v1,").map(str::len), Some(44));
    assert_eq!(
        request.text(),
        format!(r#"{{"id":"{id}","type":"order.paid","timestamp":"{time}","workspace":"acme","data":{{"order":1}}}}"#)
    );
}

#[tokio::test]
async fn compact_has_exactly_these_headers_and_fields() {
    let (_, request, delivery) = delivered("compact").await;
    let (id, time) = (evt_spelling(delivery.text("event_id")), accepted_at(&delivery));
    let headers = own_headers(&request);

    assert!(headers.keys().eq(&["x-sealpost-signature"]), "{headers:?}");
    let digest = headers["x-sealpost-signature"].strip_prefix(&format!("t={},v1=", request.signed_at()));
    assert!(digest.is_some_and(is_hex_digest), "{headers:?}");
    let fields = r#""workspaceId":"acme","attempt":1,"data":{"order":1}"#;
    assert_eq!(request.text(), format!(r#"{{"id":"{id}","event":"order.paid","createdAt":"{time}",{fields}}}"#));
}

#[tokio::test]
async fn versioned_has_exactly_these_headers_and_fields() {
    let (_, request, delivery) = delivered("versioned").await;
    let (id, delivery_id, time) = (delivery.text("event_id"), delivery.text("id"), accepted_at(&delivery));
    let headers = own_headers(&request);

    let names = ["x-sealpost-delivery-id", "x-sealpost-event-id", "x-sealpost-signature", "x-sealpost-timestamp"];
    assert!(headers.keys().eq(&names), "{headers:?}");
    assert_eq!((headers["x-sealpost-event-id"], headers["x-sealpost-delivery-id"]), (id, delivery_id));
    assert!(headers["x-sealpost-signature"].strip_prefix("v1=").is_some_and(is_hex_digest), "{headers:?}");
    let fields = format!(r#""type":"order.paid","created_at":"{time}","data":{{"order":1}}"#);
    assert_eq!(
        request.text(),
        format!(r#"{{"api_version":"1.0","id":"{id}","delivery_id":"{delivery_id}",{fields}}}"#)
    );
}

#[tokio::test]
async fn outside_verifiers_accept_a_delivery_and_reject_each_alteration() {
    for format in FORMATS {
        let (endpoint, request, _) = delivered(format).await;
        let genuine = evidence(&endpoint, &request);
        let altered = |changes| genuine.clone().with(changes);
        let seconds = request.signed_at();
        let older_headers = genuine["headers"].to_string().replace(&seconds.to_string(), &(seconds - 1).to_string());

        let cases = [
            genuine.clone(),
            altered(json!({"body": request.text().replace(r#""order":1"#, r#""order":2"#)})),
            altered(json!({"body": format!("{} ", request.text())})),
            altered(json!({"headers": older_headers.parse::<Value>().unwrap()})),
            altered(json!({"secret": format!("whsec_{}=", "A".repeat(43))})),
        ];
        assert_eq!(verdicts(&cases).await, [true, false, false, false, false], "{format}");
    }
}

#[tokio::test]
async fn the_brand_the_api_version_and_the_default_format_are_settings() {
    let server =
        TestServer::with(&[("BRAND", "Acme-Mail"), ("API_VERSION", "2.7"), ("DEFAULT_FORMAT", "versioned")]).await;
    server.deliver_to(json!({})).await;

    let request = server.receiver.next().await;
    assert_eq!(request.header("user-agent"), "Acme-Mail-Webhook/2.7");
    assert_eq!(request.header("x-acme-mail-event-id"), request.event_id());
    request.json().assert_has(json!({"api_version": "2.7"}));
    assert!(!format!("{:?}", request.headers).to_lowercase().contains("sealpost"), "{request:?}");
}
