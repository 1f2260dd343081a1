//! Milestones and spikes: what counts, and what does not.

use super::*;

async fn counting(thresholds: &[u64]) -> TestServer {
    let server = TestServer::for_rules(&[]).await;
    server.add_rule("orders", milestone(thresholds)).await;
    server
}

async fn set_counts(server: &TestServer, counts: Value) -> Answer {
    server.put(&rule_route("orders/counts"), json!({"counts": counts})).await
}

#[tokio::test]
async fn each_key_reaches_each_threshold_once_even_across_a_crash() {
    let mut server = counting(&[2, 3]).await;
    server.publish_many(2, order(1)).await;
    server.publish_with(order(2)).await;

    server.kill().await;
    server.resume().await;
    server.publish_many(5, order(1)).await;
    server.publish_with(order(2)).await;
    server.publish_many(5, json!({"data": {"order": null}})).await;

    let reached = json!([{"order": 1, "count": 2}, {"order": 1, "count": 3}, {"order": 2, "count": 2}]);
    assert_eq!(server.data_of(DERIVED_TYPE).await, reached);
}

#[tokio::test]
async fn an_instances_rule_counts_each_workspace_apart() {
    let server = TestServer::for_rules(&[]).await;
    server.put(&instance_rule_route("orders"), milestone(&[2])).await.json(201);
    let other = json!({"workspace": "other", "create_workspace": true});
    server.publish().await;
    server.publish_many(2, other).await;
    assert_eq!(column(&server.events_of(DERIVED_TYPE).await, "workspace"), json!(["other"]));

    let counts = "/rules/orders/counts?scope=instance&workspace=third";
    server.put(counts, json!({"counts": {"1": 1}})).await.problem(404, "not_found");
    server.add_workspace("third").await;
    server.put(counts, json!({"counts": {"1": 1}})).await.json(200);
    server.publish_with(json!({"workspace": "third"})).await;
    assert_eq!(column(&server.events_of(DERIVED_TYPE).await, "workspace"), json!(["other", "third"]));
}

#[tokio::test]
async fn calls_at_once_count_each_idempotency_key_once() {
    let server = counting(&[10, 11]).await;
    let keyed = |call: usize| json!({"idempotency_key": (call % 10).to_string()});

    futures_util::future::join_all((0..50).map(|call| server.publish_many(2, keyed(call)))).await;

    assert_eq!(server.count("orders", "1").await, 10);
    assert_eq!(server.data_of(DERIVED_TYPE).await, json!([{"order": 1, "count": 10}]));
}

#[tokio::test]
async fn what_is_refused_counts_nothing_and_its_neighbours_in_the_commit_still_do() {
    let server = counting(&[1, 20, 22]).await;
    let events = json!([event(json!({})), event(json!({"workspace": "missing"})), event(json!({}))]);
    let refused = async || server.post("/events/batch", json!({"events": events})).await.problem(404, "not_found");

    refused().await;
    assert_eq!((server.count("orders", "1").await, server.items("/events").await.len()), (json!(0), 0));

    futures_util::future::join_all((0..20).map(|_| async { tokio::join!(refused(), server.publish()) })).await;
    server.post("/events/batch", json!({"events": events, "atomic": false})).await.json(202);

    assert_eq!(server.count("orders", "1").await, 22);
    assert_eq!(column(server.data_of(DERIVED_TYPE).await.as_array().unwrap(), "count"), json!([1, 20, 22]));
}

#[tokio::test]
async fn setting_a_count_fires_nothing_and_a_threshold_never_fires_twice() {
    let server = counting(&[10, 100]).await;
    set_counts(&server, json!({"1": 99, "2": 100})).await.json(200);
    assert_eq!(server.data_of(DERIVED_TYPE).await, json!([]));

    server.publish_with(order(1)).await;
    server.publish_with(order(2)).await;
    set_counts(&server, json!({"1": 99})).await.json(200);
    server.publish_with(order(1)).await;

    assert_eq!(server.data_of(DERIVED_TYPE).await, json!([{"order": 1, "count": 100}]));
    assert_eq!([server.count("orders", "1").await, server.count("orders", "2").await], [100, 101]);
}

#[tokio::test]
async fn counts_are_whole_numbers_within_limits_and_only_a_milestone_has_them() {
    let server = counting(&[10]).await;
    let keys = |count: u64| Value::from_iter((0..count).map(|key| (key.to_string(), key)));
    set_counts(&server, keys(1000)).await.json(200);
    for (counts, code) in [
        (keys(1001), "limit_exceeded"),
        (json!({"999": 1, "1": 1_u64 << 53}), "limit_exceeded"),
        (json!({"1": -1}), "invalid_value"),
        (json!({"1": 1.5}), "invalid_value"),
    ] {
        set_counts(&server, counts).await.refuses("counts", code);
    }
    assert_eq!(server.count("orders", "999").await, 999);

    server.get(&instance_rule_route("orders/counts")).await.refuses("workspace", "invalid_value");
    server.get(&rule_route("missing/counts")).await.problem(404, "not_found");
    server.add_rule("burst", spike(json!({}))).await;
    server.get(&rule_route("burst/counts")).await.problem(409, "conflict");
}

#[tokio::test]
async fn counts_last_through_a_pause_and_new_thresholds_but_not_a_new_key_or_a_deletion() {
    let server = counting(&[10]).await;
    for (changes, count) in [
        (json!({"name": "Orders", "thresholds": [50]}), 1),
        (json!({"enabled": false}), 1),
        (json!({"enabled": true}), 2),
        (json!({"key": "invoice"}), 0),
        (json!({"key": "order"}), 1),
    ] {
        server.put(&rule_route("orders"), changes.clone()).await.json(200);
        server.publish().await;
        assert_eq!(server.count("orders", "1").await, count, "{changes}");
    }

    server.delete(&rule_route("orders")).await.no_content();
    server.add_rule("orders", milestone(&[10])).await;
    assert_eq!(server.count("orders", "1").await, 0);
}

#[tokio::test]
async fn a_spike_fires_once_in_its_cool_down_even_across_a_crash() {
    let mut server = TestServer::for_rules(&[]).await;
    server.add_rule("burst", spike(json!({}))).await;
    server.publish_many(2, order(1)).await;
    server.publish_many(2, order(2)).await;

    for _ in 0..2 {
        server.kill().await;
        server.resume().await;
        server.publish_many(2, order(1)).await;
        assert_eq!(
            server.data_of(DERIVED_TYPE).await,
            json!([{"count": 3, "baseline": 1, "ratio": 3, "window": "15m"}])
        );
    }
}

#[tokio::test]
async fn a_spike_that_lasts_fires_again_after_its_cool_down() {
    let server = TestServer::for_rules(&[]).await;
    server.add_rule("burst", spike(json!({"cooldown_seconds": 1}))).await;
    server.publish_many(10, order(1)).await;

    await_time(server.events_of(DERIVED_TYPE).await[0].time("created_at") + Duration::from_secs(1)).await;
    server.publish_many(10, order(1)).await;

    assert_eq!(column(server.data_of(DERIVED_TYPE).await.as_array().unwrap(), "count"), json!([3, 11]));
}
