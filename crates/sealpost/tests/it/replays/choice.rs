//! Which events a replay sends.

use std::collections::BTreeMap;

use crate::harness::*;

/// An endpoint with one event in each state that a replay tells apart, and some that are not for it.
async fn with_every_state() -> (TestServer, Value, BTreeMap<String, &'static str>) {
    let server = TestServer::with(&[LATE_RETRIES]).await;
    let mut states = BTreeMap::from([(server.publish().await, "missed")]);
    let endpoint = server.add_endpoint(json!({"format": "compact"})).await;
    for (answer, state) in [(204, "succeeded"), (404, "failed"), (500, "retrying"), (500, "cancelled")] {
        server.receiver.script([Reply::status(answer)]);
        let id = server.publish().await;
        let delivery = server.delivery_when(&of(&id), |it| it["response_status"] == answer).await;
        if state == "cancelled" {
            server.cancel(&delivery).await.json(202);
        }
        states.insert(id, state);
    }
    server.add_type("order.sent", json!({})).await;
    server.publish_with(json!({"type": "order.sent"})).await;
    server.publish_with(json!({"workspace": "other", "create_workspace": true})).await;
    (server, endpoint, states)
}

#[tokio::test]
async fn each_which_sends_its_own_events_and_a_dry_run_only_counts_them() {
    let undelivered = ["failed", "missed", "retrying"];
    for (request, expected) in [
        (json!({"which": "failed"}), &["failed"][..]),
        (json!({"which": "missed"}), &["missed"]),
        (json!({"which": "undelivered"}), &undelivered),
        (json!({}), &undelivered),
        (json!({"which": "all"}), &["cancelled", "failed", "missed", "retrying", "succeeded"]),
    ] {
        let (server, endpoint, states) = with_every_state().await;
        let (before, sent_before) = (server.deliveries("").await, server.receiver.request_count());
        let dry_run = server.start_replay(&endpoint, request.clone().with(json!({"dry_run": true}))).await;
        dry_run.assert_has(json!({"id": null, "deliveries": expected.len()}));
        assert_eq!(server.deliveries("").await, before);
        assert_eq!(server.items(&format!("/replays?{}", to(&endpoint))).await.len(), 0);

        assert_eq!(server.replay(&endpoint, request.clone()).await["deliveries"], expected.len(), "{request}");
        for (id, _) in states.iter().filter(|(_, state)| expected.contains(state)) {
            server.delivery_in("succeeded", &of(id)).await;
        }
        let sent = event_ids(&server.receiver.requests()[sent_before..]);
        assert_eq!(sorted(sent.iter().map(|id| states[id])), expected, "{request}");
    }
}

#[tokio::test]
async fn exactly_the_hundred_events_missed_while_disabled_are_replayed() {
    let server = TestServer::start().await;
    let endpoint = server.add_endpoint(json!({})).await;
    server.finished_delivery(&of(&server.publish().await)).await;
    server.set_enabled(&endpoint, false).await;
    let missed = server.publish_many(100, json!({})).await;
    server.set_enabled(&endpoint, true).await;
    server.finished_delivery(&of(&server.publish().await)).await;

    let request = json!({"which": "missed", "since": server.shown(&endpoint).await["disabled_at"]});
    assert_eq!(server.replay(&endpoint, request.clone()).await["deliveries"], 100);
    assert_eq!(server.replay(&endpoint, request).await["deliveries"], 0);
    server.await_empty_queues().await;
    assert_eq!(event_ids(&server.receiver.requests()[2..]), sorted(missed));
}

#[tokio::test]
async fn types_and_a_period_narrow_a_replay() {
    let server = TestServer::start().await;
    server.add_type("order.sent", json!({})).await;
    server.add_type("link.created", json!({})).await;
    let mut events = Vec::new();
    for name in [EVENT_TYPE, "order.sent", "link.created", EVENT_TYPE] {
        let id = server.publish_with(json!({"type": name})).await;
        events.push(server.get(&format!("/events/{id}")).await.json(200));
        await_time(events.last().unwrap().time("created_at")).await;
    }
    for (request, expected) in [
        (json!({"types": ["order.sent", "link.created"]}), &[1, 2][..]),
        (json!({"types": ["order.*"]}), &[0, 1, 3]),
        (json!({"since": events[1]["created_at"], "until": events[3]["created_at"]}), &[1, 2]),
        (json!({"since": "2999-01-01T00:00:00Z"}), &[]),
    ] {
        let endpoint = server.add_endpoint(json!({"event_types": ["*"]})).await;
        server.replay(&endpoint, request.clone()).await.assert_has(json!({"progress": 1.0}));
        let queued = server.deliveries(&to(&endpoint)).await;
        let expected = sorted(expected.iter().map(|index: &usize| events[*index].text("id")));
        assert_eq!(sorted_column(&queued, "event_id"), expected, "{request}");
    }
}

#[tokio::test]
async fn a_replay_sends_only_what_publishing_would_route_to_the_endpoint() {
    let server = TestServer::start().await;
    server.add_type("user.created", json!({"scope": "instance"})).await;
    let own = server.publish().await;
    let foreign = server.publish_with(json!({"workspace": "other", "create_workspace": true})).await;
    let instance_wide = server.publish_with(json!({"type": "user.created"})).await;
    let tested = server.add_endpoint(json!({})).await;
    server.post_to(&tested, "test", json!({"type": EVENT_TYPE})).await.json(202);
    server.post_to(&tested, "test", json!({})).await.json(202);

    for (owner, expected) in
        [(json!({}), vec![&own]), (json!({"scope": "instance"}), vec![&own, &foreign, &instance_wide])]
    {
        let endpoint = server.add_endpoint(owner.with(json!({"event_types": ["*", "webhook.*"]}))).await;
        server.replay(&endpoint, json!({"which": "all"})).await;
        assert_eq!(sorted_column(&server.deliveries(&to(&endpoint)).await, "event_id"), sorted(expected));
    }
}

#[tokio::test]
async fn a_bad_request_names_its_field() {
    let server = TestServer::start().await;
    let endpoint = server.add_endpoint(json!({})).await;
    for (changes, field, code) in [
        (json!({"since": "yesterday"}), "since", "invalid_value"),
        (json!({"until": "2019-01-01T00:00:00Z"}), "until", "invalid_value"),
        (json!({"which": "some"}), "which", "invalid_value"),
        (json!({"types": ["order.payd"]}), "types", "unknown_event_type"),
    ] {
        server.post_to(&endpoint, "replay", json!({"since": LONG_AGO}).with(changes)).await.refuses(field, code);
    }
    assert!(server.post_to(&endpoint, "replay", json!({})).await.json(422).text("detail").contains("since"));
}
