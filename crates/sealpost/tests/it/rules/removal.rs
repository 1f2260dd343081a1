//! What is dropped or erased of rules, their tallies and their events.

use super::*;

fn rows(server: &TestServer, table: &str) -> usize {
    server.sandbox.query(&format!("SELECT count(*) FROM {table}")).parse().unwrap()
}

/// One event for each of more orders than a slice of background work takes.
async fn publish_many_orders(server: &TestServer) {
    for first in [0, 600] {
        let events = Vec::from_iter((first..first + 600).map(|number| event(order(number))));
        server.post("/events/batch", json!({"events": events})).await.json(202);
    }
}

#[tokio::test]
async fn the_tallies_of_idle_spikes_and_of_deleted_rules_are_dropped_and_no_others() {
    let server = TestServer::for_rules(&[QUICK_SWEEP]).await;
    server.add_rule("brief", spike(json!({"window_seconds": 1, "baseline_seconds": 1}))).await;
    server.add_rule("deleted", milestone(&[10])).await;
    server.add_rule("lasting", spike(json!({"where": {"order": 1}}))).await;
    server.add_rule("paused", milestone(&[10]).with(json!({"where": {"order": 1}}))).await;
    publish_many_orders(&server).await;
    server.put(&rule_route("paused"), json!({"enabled": false})).await.json(200);

    eventually(async || rows(&server, "tallies"), |count| *count == 1202).await;
    server.delete(&rule_route("deleted")).await.no_content();
    eventually(async || rows(&server, "tallies"), |count| *count == 2).await;

    assert_eq!(server.count("paused", "1").await, 1);
}

#[tokio::test]
async fn deleting_a_workspace_erases_its_rules_and_all_tallies_in_it() {
    for query in ["", "?purge=true"] {
        let server = TestServer::for_rules(&[]).await;
        server.add_rule("own", milestone(&[2])).await;
        server.put(&instance_rule_route("shared"), milestone(&[2])).await.json(201);
        publish_many_orders(&server).await;
        server.publish_with(json!({"workspace": "other", "create_workspace": true})).await;

        assert!(server.delete(&format!("/workspaces/acme{query}")).await.status < 300);
        server.await_removal("/workspaces/acme").await;

        assert_eq!((rows(&server, "rules"), rows(&server, "tallies")), (1, 1));
        server.add_workspace(WORKSPACE).await;
        server.publish_many(2, json!({})).await;
        assert_eq!(server.data_of(DERIVED_TYPE).await, json!([{"order": 1, "count": 2}]));
    }
}

#[tokio::test]
async fn erasing_an_event_or_a_tag_erases_what_was_derived_and_cancels_its_deliveries() {
    let server = TestServer::for_rules(&[LATE_RETRIES]).await;
    server.receiver.reply(Reply::status(500));
    server.add_endpoint(json!({"event_types": [DERIVED_TYPE]})).await;
    server.add_rule("all", rule(json!({}))).await;
    let first = server.publish().await;
    server.publish_with(json!({"tags": ["person:1"]})).await;
    server.publish_with(json!({"tags": ["person:2"]})).await;
    server.await_deliveries(3, "status=retrying").await;
    let erased = async || column(&server.events_of(DERIVED_TYPE).await, "erased");

    server.delete(&format!("/events/{first}/data")).await.no_content();
    assert_eq!(erased().await, json!([true, false, false]));
    server.post("/erasures", json!({"workspace": WORKSPACE, "tag": "person:1"})).await.json(200);
    assert_eq!(erased().await, json!([true, true, false]));

    assert_eq!(server.deliveries("status=cancelled").await.len(), 2);
}
