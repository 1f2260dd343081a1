//! Where a type's schema and sample are shown: the catalogue, the guide and the OpenAPI description.

use crate::harness::*;

const DOCUMENT: &str = "/api/docs/v1/openapi.json";
const DOCS_PAGE: &str = "/api/docs/v1";
const TYPE_PAGE: &str = "/instance/catalogue/order.paid";

fn schema() -> Value {
    json!({"title": "<b>Paid", "properties": {"total": {"$ref": "#/$defs/cents"}}, "$defs": {"cents": {"minimum": 0}}})
}

async fn stocked(settings: Settings<'_>) -> TestServer {
    let server = TestServer::with(settings).await;
    server.put("/event-types/order.paid", json!({"schema": schema(), "sample": {"total": 1200}})).await.json(200);
    server.add_type("user.created", json!({"scope": "instance"})).await;
    server.add_type("page.seen", json!({"hidden": true})).await;
    server
}

fn data_of<'a>(document: &'a Value, name: &str) -> &'a Value {
    let body = &document["webhooks"][format!("event:{name}")]["post"]["requestBody"];
    &body["content"]["application/json"]["schema"]["properties"]["data"]
}

/// Those of the stocked types that the reader finds, which must be the same in the document and on its page.
async fn described_to(reader: &Client) -> Vec<&'static str> {
    let (document, page) = (reader.fetch(DOCUMENT).await, reader.page(DOCS_PAGE).await);
    assert_eq!(document.headers["cache-control"], "no-store");
    let found_in = |text: &str| {
        Vec::from_iter(
            ["order.paid", "user.created", "page.seen"]
                .into_iter()
                .filter(|name| text.contains(&format!("event:{name}"))),
        )
    };
    assert_eq!(found_in(&document.json(200).to_string()), found_in(&page));
    found_in(&page)
}

#[tokio::test]
async fn the_description_has_only_the_types_of_the_readers_guide() {
    let server = stocked(&[]).await;
    let owner = server.add_owner().await;
    let (_, viewer) = owner.add_member(WORKSPACE, "viewer").await;
    assert_eq!(described_to(&owner).await, ["order.paid", "user.created"]);
    assert_eq!(described_to(&server).await, ["order.paid", "user.created"]);
    assert_eq!(described_to(&viewer).await, ["order.paid"]);
    for refused in [server.stranger(), server.with_key("wrong"), server.caller("publisher", &[]).await] {
        assert_eq!(described_to(&refused).await, [""; 0]);
    }
}

#[tokio::test]
async fn a_public_guide_makes_the_workspaces_types_public() {
    let server = stocked(&[PUBLIC_GUIDE]).await;
    for reader in [server.stranger(), server.stranger().with_header("cookie", "sealpost_session=ended")] {
        assert_eq!(described_to(&reader).await, ["order.paid"]);
    }
}

#[tokio::test]
async fn each_embedded_schema_has_an_id_of_its_own() {
    let server = stocked(&[]).await;
    let named = schema().with(json!({"$id": "https://example.com/order"}));
    for (name, schema) in [("first", named.clone()), ("second", named.clone()), ("with:anything", json!(true))] {
        server.add_type(name, json!({"schema": schema})).await;
    }
    let document = server.fetch(DOCUMENT).await.json(200);
    let embedded = |name| &data_of(&document, name)["allOf"][0];

    assert_eq!(data_of(&document, EVENT_TYPE)["examples"], json!([{"total": 1200}]));
    embedded(EVENT_TYPE).assert_has(schema());
    assert_eq!((embedded("first"), embedded("with:anything")), (&named, &json!(true)));
    let ids = sorted([EVENT_TYPE, "first", "second"].map(|name| embedded(name).text("$id")));
    assert!(ids.is_sorted_by(|a, b| a < b), "{ids:?}");
}

#[tokio::test]
async fn the_description_says_when_it_leaves_types_out() {
    let server = TestServer::start().await;
    let summary = async || server.fetch(DOCUMENT).await.json(200)["info"].text("description").to_owned();
    assert!(!summary().await.contains("the first"));
    for index in 0..200 {
        server.add_type(&format!("type{index}"), json!({})).await;
    }
    assert!(summary().await.contains("the first 200 of"));
    let document = server.fetch(DOCUMENT).await.json(200);
    assert_eq!(document["webhooks"].as_object().unwrap().len(), 200 + FORMATS.len());
}

#[tokio::test]
async fn pages_show_a_schema_as_text() {
    let server = stocked(&[]).await;
    let owner = server.add_owner().await;
    for path in ["/guide", DOCS_PAGE, TYPE_PAGE, "/w/acme/catalogue/order.paid"] {
        let page = owner.page(path).await;
        assert!(page.contains("&lt;b&gt;Paid") && !page.contains("<b>Paid") && page.contains("1200"), "{path}");
    }
}

#[tokio::test]
async fn the_catalogues_form_changes_only_what_was_edited() {
    let server = stocked(&[]).await;
    let owner = server.add_owner().await;
    let sample = ("sample", "{\r\n  \"total\": 1200\r\n}");
    assert!(owner.page(TYPE_PAGE).await.contains("{\n  &quot;total&quot;: 1200\n}</textarea>"));

    let edit = [sample, ("schema", r#"{"type": "object"}"#), ("derived", "true")];
    assert_eq!(owner.submit(TYPE_PAGE, &edit).await.status, 303);
    let saved = server.get("/event-types/order.paid").await;
    saved.json(200).assert_has(json!({"schema": {"type": "object"}, "derived": true}));
    assert!(saved.text.contains(r#""sample":{"total":1200}"#), "{saved:?}");

    for (schema, field) in [("{", "schema"), (r#"{"type": 1}"#, "schema"), (r#"{"type": "array"}"#, "sample")] {
        let refused = owner.submit(TYPE_PAGE, &[sample, ("schema", schema)]).await;
        assert!(refused.status == 422 && refused.text.contains(&format!(r#"data-problem="{field}""#)), "{schema}");
    }
    assert_eq!(owner.submit(TYPE_PAGE, &[sample]).await.status, 303);
    server.get("/event-types/order.paid").await.json(200).assert_has(json!({"schema": null, "derived": false}));
}
