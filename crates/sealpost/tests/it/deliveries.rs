//! Reading the history of deliveries.

use crate::harness::*;

/// A server with three finished deliveries, and their events' ids, oldest first:
///
/// | workspace | type | status | attempts | answer |
/// | --- | --- | --- | --- | --- |
/// | acme | b.second | failed | 3 | 500 |
/// | other | c.third | succeeded | 1 | 204 |
/// | acme | a.first | succeeded | 2 | 200 |
async fn with_history() -> (TestServer, Vec<String>) {
    let server = TestServer::with(&[("WEBHOOK_MAX_ATTEMPTS", "3")]).await;
    server.add_workspace("other").await;
    server.receiver.script([500, 500, 500, 204, 500, 200].map(Reply::status));
    let mut ids = Vec::new();
    for (workspace, name) in [(WORKSPACE, "b.second"), ("other", "c.third"), (WORKSPACE, "a.first")] {
        server.add_type(name, json!({})).await;
        server.add_endpoint(json!({"workspace": workspace, "event_types": [name]})).await;
        let id = server.publish_with(json!({"workspace": workspace, "type": name})).await;
        server.finished_delivery(&of(&id)).await;
        ids.push(id);
    }
    (server, ids)
}

async fn assert_lists(server: &TestServer, ids: &[String], query: &str, expected: &[usize]) {
    let listed = server.items(&format!("/deliveries?limit=1&{query}")).await;
    assert_eq!(
        column(&listed, "event_id"),
        expected.iter().map(|&index| ids[index].as_str()).collect::<Value>(),
        "{query}"
    );
}

#[tokio::test]
async fn the_list_filters() {
    let (server, ids) = with_history().await;
    let oldest = server.finished_delivery(&of(&ids[0])).await;
    for (query, expected) in [
        ("", &[2, 1, 0][..]),
        (&format!("endpoint={}", oldest.text("endpoint_id")), &[0]),
        (&of(&ids[1]), &[1]),
        ("workspace=acme", &[2, 0]),
        ("status=succeeded", &[2, 1]),
        ("status=succeeded&workspace=acme", &[2]),
        ("status=pending", &[]),
        ("type=b.second", &[0]),
        ("since=2020-01-01T00:00:00Z&until=2200-01-01T00:00:00Z", &[2, 1, 0]),
        ("since=2200-01-01T00:00:00Z", &[]),
        ("until=2020-01-01T00:00:00Z", &[]),
    ] {
        assert_lists(&server, &ids, query, expected).await;
    }
    server.get(&format!("/deliveries?{}", of(UNKNOWN_ID))).await.problem(404, "not_found");
}

#[tokio::test]
async fn the_list_sorts_both_ways_and_says_what_it_covers() {
    let (server, ids) = with_history().await;
    for (field, mut order) in
        [("created_at", [0, 1, 2]), ("type", [2, 0, 1]), ("attempt_count", [1, 2, 0]), ("response_status", [2, 1, 0])]
    {
        assert_lists(&server, &ids, &format!("sort={field}"), &order).await;
        order.reverse();
        assert_lists(&server, &ids, &format!("sort=-{field}"), &order).await;
        let covers_newest = &server.get(&format!("/deliveries?sort={field}")).await.json(200)["covers_newest"];
        assert_eq!(*covers_newest, if field == "created_at" { json!(null) } else { json!(10_000) });
    }
    let by_status = server.items("/deliveries?limit=1&sort=status").await;
    let statuses = [json!(["failed", "succeeded", "succeeded"]), json!(["succeeded", "succeeded", "failed"])];
    assert!(statuses.contains(&column(&by_status, "status")), "{by_status:?}");
    assert_eq!(sorted_column(&by_status, "event_id"), sorted(ids));
}

#[tokio::test]
async fn a_delivery_shows_each_attempt() {
    let server = TestServer::start().await;
    server.receiver.script([Reply::status(500).body("Out of order")]);
    let delivery = server.deliver_to(json!({})).await;

    let summary = json!({"type": EVENT_TYPE, "status": "succeeded", "attempt_count": 2, "response_status": 204});
    delivery.assert_has(summary.clone().with(json!({"next_attempt_at": null})));
    let [failed, succeeded] = delivery.list("attempts") else { panic!("{delivery}") };
    failed.assert_has(json!({"number": 1, "response_status": 500, "error_code": "http_status"}));
    failed.assert_has(json!({"response_excerpt": "Out of order"}));
    succeeded.assert_has(json!({"number": 2, "response_status": 204, "error_code": null, "error_detail": null}));
    assert!(failed.text("address").starts_with("127.0.0.1") && failed["duration_ms"].is_u64(), "{failed}");
    assert!([delivery.time("created_at"), failed.time("started_at"), succeeded.time("started_at")].is_sorted());

    let listed = &server.deliveries("").await[0];
    listed.assert_has(summary);
    assert!(listed.get("attempts").is_none() && !listed.to_string().contains("Out of order"), "{listed}");
    server.get(&format!("/deliveries/{UNKNOWN_ID}")).await.problem(404, "not_found");
}

#[tokio::test]
async fn pages_have_no_gaps_or_repeats_while_events_keep_coming() {
    let server = TestServer::start().await;
    server.add_endpoint(json!({})).await;
    let mut ids = server.publish_many(120, json!({})).await;
    ids.reverse();

    let mut route = "/deliveries".to_owned();
    for expected in ids.chunks(50) {
        let page = server.get(&route).await.json(200);
        assert_eq!(column(page.list("items"), "event_id"), json!(expected));
        assert_eq!(page["next_cursor"].is_null(), expected.len() < 50);
        route = format!("/deliveries?cursor={}", page["next_cursor"].as_str().unwrap_or_default());
        server.publish_many(7, json!({})).await;
    }
}

#[tokio::test]
async fn an_open_attempt_shows_as_processing_and_those_behind_it_as_pending() {
    let server = TestServer::with(&[("WEBHOOK_DELIVERY_TIMEOUT", NEVER)]).await;
    let (receiver, _) = server.add_receiver(Reply::hang(), json!({})).await;
    server.publish_many(3, json!({})).await;
    let open = receiver.next().await.event_id();

    server.delivery_in("processing", &of(&open)).await;
    assert_eq!(column(&server.deliveries("status=processing").await, "event_id"), json!([open]));
    assert_eq!(column(&server.deliveries("status=pending").await, "attempt_count"), json!([0, 0]));
}
