//! What the server says about itself, to anyone.

use crate::harness::*;

const DOCUMENT_PATH: &str = "/api/docs/v1/openapi.json";

fn collect_references<'a>(value: &'a Value, references: &mut Vec<&'a str>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| collect_references(item, references)),
        Value::Object(fields) => {
            references.extend(fields.get("$ref").and_then(Value::as_str));
            fields.values().for_each(|field| collect_references(field, references));
        }
        _ => {}
    }
}

#[tokio::test]
async fn health_and_the_api_description_need_no_key() {
    let server = TestServer::start().await;
    let anonymous = Client::anonymous(server.address);
    for path in ["/healthz", "/readyz", DOCUMENT_PATH] {
        assert_eq!(anonymous.fetch(path).await.status, 200, "{path}");
    }
    let page = anonymous.fetch("/api/docs/v1").await;
    assert!(page.status == 200 && page.text.contains("/events/batch"), "{page:?}");
    assert!(page.headers["content-type"].as_bytes().starts_with(b"text/html"));
}

#[tokio::test]
async fn every_reference_in_the_document_resolves() {
    let server = TestServer::start().await;
    let document = server.fetch(DOCUMENT_PATH).await.json(200);
    assert!(document.text("openapi").starts_with("3.1"));

    let mut references = Vec::new();
    collect_references(&document, &mut references);

    assert!(!references.is_empty());
    for reference in references {
        assert!(document.pointer(reference.trim_start_matches('#')).is_some(), "{reference}");
    }
}

#[tokio::test]
async fn the_document_has_a_schema_for_the_body_of_each_format() {
    let server = TestServer::start().await;
    let document = server.fetch(DOCUMENT_PATH).await.json(200);
    for format in FORMATS {
        let (receiver, _) = server.add_receiver(Reply::ok(), json!({"format": format})).await;
        server.publish().await;
        let body = receiver.next().await.json();
        let describes_body = |schema: &Value| {
            let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            required.into_iter().all(|field| body.get(field).is_some())
                && body.as_object().unwrap().keys().all(|field| schema["properties"].get(field).is_some())
        };

        let schemas = &document["components"]["schemas"];
        assert!(schemas.as_object().unwrap().values().any(describes_body), "no schema fits {body}");
        assert_eq!(describes_body(&schemas["WebhookEventPayload"]), format == "versioned");
    }
}
