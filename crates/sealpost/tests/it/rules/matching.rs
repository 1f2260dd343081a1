//! Which events a rule sees, and what it makes of them.

use super::*;

#[tokio::test]
async fn a_derived_event_is_signed_and_delivered_like_any_other_with_copied_data_unchanged() {
    let server = TestServer::for_rules(&[]).await;
    let endpoint = server.add_endpoint(json!({"event_types": [DERIVED_TYPE]})).await;
    server.add_rule("all", rule(json!({"data": {"copy": {"from": "data"}, "source": {"from": "event_id"}}}))).await;
    let data = r#"{"z": 1.50, "big":123456789012345678901234567890, "text":"\u00e9 🦀"}"#;

    let accepted = server.send("POST", "/events", event_text(data)).await.json(202);

    let request = server.receiver.next().await;
    assert_eq!(accepted["deliveries"], 0);
    assert_eq!(request.data(), format!(r#"{{"copy":{data},"source":{}}}"#, accepted["id"]));
    request.json().assert_has(json!({"type": DERIVED_TYPE, "workspace": WORKSPACE}));
    assert_ne!(request.event_id(), accepted.text("id"));
    assert_verified(&[evidence(&endpoint, &request)]).await;
}

#[tokio::test]
async fn tests_simulations_replays_and_derived_events_feed_no_rule() {
    let server = TestServer::for_rules(&[]).await;
    server.add_type("order.echoed", json!({"derived": true})).await;
    let endpoint = server.add_endpoint(json!({})).await;
    server.add_rule("all", rule(json!({}))).await;
    server.add_rule("echo", rule(json!({"source": DERIVED_TYPE, "emit": "order.echoed"}))).await;

    server.publish().await;
    server.post_to(&endpoint, "test", json!({"type": EVENT_TYPE})).await.json(202);
    server.post("/simulate", json!({"url": server.receiver.url("/"), "type": EVENT_TYPE})).await.json(200);
    server.await_empty_queues().await;
    assert_eq!(server.replay(&endpoint, json!({"which": "all"})).await["deliveries"], 1);
    assert_eq!((server.events_of(DERIVED_TYPE).await.len(), server.events_of("order.echoed").await.len()), (1, 0));

    server.publish_with(json!({"type": DERIVED_TYPE})).await;
    assert_eq!(server.events_of("order.echoed").await.len(), 1, "the host's own event of that type does");
}

#[tokio::test]
async fn no_payload_upsets_a_rule() {
    let server = TestServer::for_rules(&[]).await;
    server.add_rule("orders", milestone(&[1_000])).await;
    server.add_rule("first", rule(json!({"where": {"0": {"starts_with": "a"}}}))).await;
    server.add_rule("all", rule(json!({"emit": DERIVED_TYPE, "data": {"order": {"from": "data.order"}}}))).await;
    let deep = format!("{}{}", "[".repeat(128), "]".repeat(128));
    let payloads = ["null", "7", r#""text""#, "[]", r#"{"order":1e999}"#, r#"{"order":"\ud800"}"#, &deep];

    for data in payloads {
        server.send("POST", "/events", event_text(data)).await.json(202);
    }

    assert_eq!(server.events_of(DERIVED_TYPE).await.len(), payloads.len());
}

#[tokio::test]
async fn trying_a_rule_shows_what_it_would_send_or_why_not_and_stores_nothing() {
    let server = TestServer::for_rules(&[]).await;
    let attempt = async |request: Value| server.post(&rule_route("orders/try"), request).await;
    let definition = milestone(&[5]).with(json!({"where": {"paid": true}}));
    attempt(json!({"rule": definition})).await.refuses("sample", "invalid_value");
    attempt(json!({"sample": {}})).await.refuses("kind", "invalid_value");
    server.put("/event-types/order.paid", json!({"sample": {"order": 7, "paid": true}})).await.json(200);
    let known = server.audit("").await.len();

    let made = json!({"matches": true, "reason": null, "type": DERIVED_TYPE, "data": {"order": 7, "count": 5}});
    assert_eq!(attempt(json!({"rule": definition})).await.json(200), made);
    for (sample, reason) in [(json!({"order": 7}), "`paid`"), (json!({"paid": true}), "`key`")] {
        let trial = attempt(json!({"rule": definition, "sample": sample})).await.json(200);
        trial.assert_has(json!({"matches": false, "data": null}));
        assert!(trial.text("reason").contains(reason), "{trial}");
    }
    server.get(&rule_route("orders")).await.problem(404, "not_found");
    assert_eq!(server.audit("").await.len(), known);

    server.add_rule("orders", definition).await;
    assert_eq!(attempt(json!({})).await.json(200), made);
    assert_eq!(attempt(json!({"rule": {"thresholds": [1]}})).await.json(200)["data"]["count"], 1);
    assert_eq!((server.count("orders", "7").await, server.items("/events").await.len()), (json!(0), 0));
}
