//! The catalogue.

use crate::harness::*;

#[tokio::test]
async fn put_creates_then_updates_and_keeps_what_it_omits() {
    let server = TestServer::start().await;
    let route = "/event-types/link.clicked";
    server.put(route, json!({})).await.json(201).assert_has(json!({"name": "link.clicked", "scope": "workspace"}));
    let fields = json!({"description": "A click", "sample": {"link": 7}, "high_volume": true});
    server.put(route, fields.clone()).await.json(200).assert_has(fields.clone());
    server.put(route, json!({})).await.json(200);
    server.get(route).await.json(200).assert_has(fields);
}

#[tokio::test]
async fn the_scope_never_changes() {
    let server = TestServer::start().await;
    let route = "/event-types/user.created";
    server.put(route, json!({"scope": "instance"})).await.json(201);
    let refusal = server.put(route, json!({"scope": "workspace"})).await;
    assert!([409, 422].contains(&refusal.status) && refusal.text.contains("scope"), "{refusal:?}");
    server.put(route, json!({})).await.json(200).assert_has(json!({"scope": "instance"}));
}

#[tokio::test]
async fn a_scope_lists_what_its_endpoints_may_subscribe_to() {
    let server = TestServer::start().await;
    server.add_type("user.created", json!({"scope": "instance"})).await;
    server.add_type("pageview", json!({"hidden": true})).await;
    for (scope, expected) in [("workspace", vec![EVENT_TYPE]), ("instance", vec![EVENT_TYPE, "user.created"])] {
        let mut types = server.items(&format!("/event-types?scope={scope}&limit=1")).await;
        types.retain(|event_type| !event_type.text("name").starts_with("webhook."));
        assert_eq!(sorted_column(&types, "name"), expected);
    }
}

#[tokio::test]
async fn only_a_type_that_is_not_in_use_can_be_deleted() {
    let server = TestServer::start().await;
    let route = format!("/event-types/{EVENT_TYPE}");
    let endpoint = server.add_endpoint(json!({})).await;
    server.delete(&route).await.problem(409, "conflict");

    server.delete(&endpoint_route(&endpoint)).await.no_content();
    server.delete(&route).await.no_content();
    server.get(&route).await.problem(404, "not_found");
    server.post("/events", event(json!({}))).await.problem(422, "unknown_event_type");
}

#[tokio::test]
async fn the_webhook_prefix_is_reserved() {
    let server = TestServer::start().await;
    server.get("/event-types/webhook.test").await.json(200).assert_has(json!({"scope": "workspace"}));
    server.put("/event-types/webhook.mine", json!({})).await.problem(422, "invalid_value");
    server.post("/events", event(json!({"type": "webhook.test"}))).await.refuses("type", "invalid_value");
}

#[tokio::test]
async fn a_name_cannot_be_a_pattern_or_hold_spaces() {
    let server = TestServer::start().await;
    for name in ["order.*", "order%20paid"] {
        server.put(&format!("/event-types/{name}"), json!({})).await.problem(422, "invalid_value");
    }
}
