//! Publishing one event, and reading events back.

use jiff::{SignedDuration, Timestamp};

use crate::harness::*;

#[tokio::test]
async fn an_event_is_stored_with_or_without_subscribers() {
    let server = TestServer::start().await;
    let unheard = server.post("/events", event(json!({}))).await.json(202);
    server.add_endpoint(json!({})).await;
    let heard = server.post("/events", event(json!({}))).await.json(202);

    assert_eq!((&unheard["deliveries"], &heard["deliveries"]), (&json!(0), &json!(1)));
    assert_eq!(server.receiver.next().await.event_id(), heard.text("id"));
    assert_eq!(column(&server.items("/events").await, "id"), json!([heard["id"], unheard["id"]]));
}

#[tokio::test]
async fn an_event_shows_its_fields_but_not_its_data() {
    let server = TestServer::start().await;
    let id = server.publish_with(json!({"data": "private", "tags": ["a", "b"], "idempotency_key": "k"})).await;

    let answer = server.get(&format!("/events/{id}")).await;
    let shown = answer.json(200);
    shown.assert_has(json!({"id": id, "workspace": WORKSPACE, "type": EVENT_TYPE, "tags": ["a", "b"]}));
    shown.assert_has(json!({"idempotency_key": "k", "size_bytes": 9, "test": false, "deliveries": [], "skipped": []}));
    assert!(shown.text("created_at").ends_with('Z'));
    assert!(Timestamp::now().duration_since(shown.time("created_at")).abs() < SignedDuration::from_secs(30));
    assert!(!answer.text.contains("private") && !server.get("/events").await.text.contains("private"));
}

#[tokio::test]
async fn an_event_shows_each_endpoints_delivery_or_why_it_has_none() {
    let server = TestServer::start().await;
    server.add_type("order.refunded", json!({})).await;
    let subscribed = server.add_endpoint(json!({})).await;
    let not_subscribed = server.add_endpoint(json!({"event_types": ["order.refunded"]})).await;
    let disabled = server.add_endpoint(json!({"enabled": false})).await;
    let id = server.publish().await;
    server.finished_delivery(&of(&id)).await;
    let later = server.add_endpoint(json!({})).await;

    let shown = server.get(&format!("/events/{id}")).await.json(200);
    assert_eq!(column(shown.list("deliveries"), "endpoint_id"), json!([subscribed["id"]]));
    shown["deliveries"][0].assert_has(json!({"status": "succeeded", "event_id": id}));
    assert_eq!(shown.list("skipped").len(), 3, "{shown}");
    for (endpoint, reason) in [(not_subscribed, "not_subscribed"), (disabled, "disabled"), (later, "created_later")] {
        assert!(shown.list("skipped").contains(&json!({"endpoint_id": endpoint["id"], "reason": reason})), "{shown}");
    }
}

#[tokio::test]
async fn the_evt_spelling_works_wherever_an_event_id_does() {
    let server = TestServer::start().await;
    server.add_endpoint(json!({})).await;
    let id = server.publish().await;
    server.publish().await;

    server.get(&format!("/events/{}", evt_spelling(&id))).await.json(200).assert_has(json!({"id": id}));
    assert_eq!(column(&server.deliveries(&of(&evt_spelling(&id))).await, "event_id"), json!([id]));
    server.get(&format!("/events/{}", evt_spelling(UNKNOWN_ID))).await.problem(404, "not_found");
}

#[tokio::test]
async fn an_unknown_workspace_is_not_found_unless_the_event_may_create_it() {
    let server = TestServer::start().await;
    server.post("/events", event(json!({"workspace": "new"}))).await.problem(404, "not_found");
    server.get("/workspaces/new").await.problem(404, "not_found");

    server.publish_with(json!({"workspace": "new", "create_workspace": true})).await;
    server.get("/workspaces/new").await.json(200);
    server.publish_with(json!({"workspace": "new", "create_workspace": true})).await;
    server.publish_with(json!({"workspace": "new"})).await;
}

#[tokio::test]
async fn an_unknown_type_is_refused_with_the_nearest_name() {
    let server = TestServer::start().await;
    server.add_type("invoice.sent", json!({})).await;
    let problem =
        server.post("/events", event(json!({"type": "order.payd"}))).await.refuses("type", "unknown_event_type");
    assert!(problem.text("detail").contains(EVENT_TYPE), "{problem}");
}

#[tokio::test]
async fn only_an_instance_type_needs_no_workspace() {
    let server = TestServer::start().await;
    server.add_type("user.created", json!({"scope": "instance"})).await;
    server.post("/events", json!({"type": EVENT_TYPE, "data": {}})).await.refuses("workspace", "invalid_value");

    let accepted = server.post("/events", json!({"type": "user.created", "data": {}})).await.json(202);
    server.get(&format!("/events/{}", accepted.text("id"))).await.json(200).assert_has(json!({"workspace": null}));
}

#[tokio::test]
async fn the_list_filters_and_pages_newest_first() {
    let server = TestServer::start().await;
    server.add_type("order.refunded", json!({})).await;
    let tagged = server.publish_with(json!({"tags": ["red", "big"]})).await;
    let keyed = server.publish_with(json!({"idempotency_key": "k 1", "tags": ["reddish"]})).await;
    let refund = server.publish_with(json!({"type": "order.refunded", "tags": ["red"]})).await;
    let foreign = server.publish_with(json!({"workspace": "other", "create_workspace": true})).await;
    let everything = json!([foreign, refund, keyed, tagged]);

    for (query, expected) in [
        ("", everything.clone()),
        ("workspace=other", json!([foreign])),
        ("type=order.refunded", json!([refund])),
        ("tag=red", json!([refund, tagged])),
        ("tag=red&type=order.paid&workspace=acme", json!([tagged])),
        ("tag=blue", json!([])),
        ("idempotency_key=k%201", json!([keyed])),
        ("since=2020-01-01T00:00:00Z&until=2200-01-01T00:00:00Z", everything),
        ("since=2200-01-01T00:00:00Z", json!([])),
        ("until=2020-01-01T00:00:00Z", json!([])),
    ] {
        assert_eq!(column(&server.items(&format!("/events?limit=1&{query}")).await, "id"), expected, "{query}");
    }
}
