//! The limits on rules and on what they derive.

use super::*;

#[tokio::test]
async fn a_workspace_has_at_most_200_rules_and_their_work_takes_room_in_a_batch() {
    let server = TestServer::for_rules(&[]).await;
    for number in 0..200 {
        server.add_rule(&format!("r{number}"), milestone(&[1_000])).await;
    }
    let refusal = server.put(&rule_route("more"), rule(json!({}))).await.problem(422, "limit_exceeded");
    assert!(refusal.text("detail").contains("200"), "{refusal}");
    server.put(&rule_route("r0"), json!({"name": "Still editable"})).await.json(200);
    assert_eq!(server.items("/rules?workspace=acme").await.len(), 200);

    let events = vec![event(json!({})); 260];
    let refusal = server.post("/events/batch", json!({"events": events})).await.problem(422, "limit_exceeded");
    assert!(refusal["index"] == 250 && refusal.text("detail").contains("50000"), "{refusal}");
    assert_eq!(server.count("r0", "1").await, 0);

    let answer = server.post("/events/batch", json!({"events": events, "atomic": false})).await.json(202);
    assert_eq!(answer.list("items").iter().filter(|item| item["id"].is_string()).count(), 250);
    assert_eq!(server.count("r199", "1").await, 250);
}

#[tokio::test]
async fn an_event_from_which_too_much_would_be_derived_is_refused_uncounted() {
    let server = TestServer::for_rules(&[]).await;
    server.add_rule("orders", milestone(&[10])).await;
    let tenfold = rule(json!({"data": {"copies": vec![json!({"from": "data"}); 10]}}));
    server.add_rule("own", tenfold.clone().with(json!({"where": {"order": 2}}))).await;
    server.put("/rules/tenfold?scope=instance", tenfold).await.json(201);
    let padded = |bytes: usize| event(json!({"data": {"order": 1, "padding": "x".repeat(bytes)}}));

    let refusal = server.post("/events", padded(100_000)).await.refuses("data", "limit_exceeded");
    assert!(refusal.text("detail").contains("`tenfold`"), "{refusal}");
    let batch = json!({"events": vec![padded(99_000); 60]});
    assert_eq!(server.post("/events/batch", batch).await.problem(422, "limit_exceeded")["index"], 50);
    assert_eq!((server.count("orders", "1").await, server.items("/events").await.len()), (json!(0), 0));

    server.post("/events", padded(99_000)).await.json(202);
    assert_eq!(server.events_of(DERIVED_TYPE).await.len(), 1);

    // A workspace's own rule leaves out what does not fit, and so cannot get an event refused.
    server.delete("/rules/tenfold?scope=instance").await.no_content();
    server.publish_with(json!({"data": {"order": 2, "padding": "x".repeat(900_000)}})).await;
    assert_eq!(server.events_of(DERIVED_TYPE).await.len(), 2);
}
