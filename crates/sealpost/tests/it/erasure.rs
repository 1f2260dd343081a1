//! Reading an event's data back, and erasing it.

use crate::harness::*;

fn data_route(event_id: &str) -> String {
    format!("/events/{event_id}/data")
}

#[tokio::test]
async fn erasing_an_event_removes_its_data_and_response_text_and_cancels_what_is_unfinished() {
    let server = TestServer::with(&[LATE_RETRIES]).await;
    let (receiver, endpoint) = server.add_receiver(Reply::status(500).body("An echo of MARKER"), json!({})).await;
    let id = server.publish_with(json!({"data": "MARKER"})).await;
    assert!(server.delivery_in("retrying", "").await.to_string().contains("MARKER"));
    assert_eq!(server.get(&data_route(&evt_spelling(&id))).await.json(200), "MARKER");

    for _ in 0..2 {
        server.delete(&data_route(&id)).await.no_content();
    }
    server.get(&data_route(&id)).await.problem(410, "erased");
    server.get(&format!("/events/{id}")).await.json(200).assert_has(json!({"erased": true}));
    let delivery = server.delivery_in("cancelled", "").await;
    assert!(
        !delivery.to_string().contains("MARKER") && delivery["attempts"][0]["response_status"] == 500,
        "{delivery}"
    );

    server.retry(&delivery).await.problem(410, "erased");
    for endpoint in [endpoint, server.add_endpoint(json!({})).await] {
        assert_eq!(server.replay(&endpoint, json!({"which": "all"})).await["deliveries"], 0);
    }
    assert_eq!(receiver.request_count() + server.receiver.request_count(), 1);
}

#[tokio::test]
async fn an_answer_that_comes_after_the_erasure_leaves_no_text_and_what_waited_is_not_sent() {
    let (server, gate) = (TestServer::with(&[NO_TIMEOUT]).await, Gate::closed());
    server.receiver.script([Reply::status(500).body("An echo of MARKER").held_by(&gate)]);
    server.add_endpoint(json!({})).await;
    let ids = server.publish_many(5, json!({"data": "MARKER", "tags": ["person:1"]})).await;
    let open = server.receiver.next().await.event_id();
    let erasure = server.post("/erasures", json!({"workspace": WORKSPACE, "tag": "person:1"})).await.json(200);
    assert_eq!(erasure["events"], ids.len());
    gate.open();

    let fresh = server.publish().await;
    assert_eq!(server.receiver.next().await.event_id(), fresh);
    server.delivery_in("succeeded", &of(&fresh)).await;
    let delivery = server.delivery_in("cancelled", &of(&open)).await;
    assert!(!delivery.to_string().contains("MARKER"), "{delivery}");
}

#[tokio::test]
async fn erasing_a_tag_takes_all_its_events_in_that_workspace_and_no_others() {
    let server = TestServer::start().await;
    let mut tagged = server.publish_many(1000, json!({"tags": ["person:1"]})).await;
    let mut kept = vec![server.publish().await, server.publish_with(json!({"tags": ["person:10"]})).await];
    kept.push(server.publish_with(json!({"tags": ["person:1"], "workspace": "other", "create_workspace": true})).await);
    tagged.push(server.publish_with(json!({"tags": ["team:1", "person:1"]})).await);

    let erasure = server.post("/erasures", json!({"workspace": WORKSPACE, "tag": "person:1"})).await.json(200);
    assert_eq!(erasure["events"], tagged.len());
    let (erased, intact): (Vec<_>, Vec<_>) =
        server.items("/events?limit=250").await.into_iter().partition(|event| event["erased"] == true);
    assert_eq!(sorted_column(&intact, "id"), sorted(&kept));
    assert_eq!(sorted_column(&erased, "id"), sorted(&tagged));
    server.get(&data_route(&tagged[1000])).await.problem(410, "erased");

    server.post("/erasures", json!({"workspace": WORKSPACE, "tag": ""})).await.refuses("tag", "invalid_value");
    assert_eq!(server.post("/erasures", json!({"workspace": "missing", "tag": "person:1"})).await.status, 404);
}

#[tokio::test]
async fn repeating_an_erased_events_idempotency_key_does_not_bring_its_data_back() {
    let server = TestServer::start().await;
    let keyed = event(json!({"idempotency_key": "once"}));
    let first = server.post("/events", keyed.clone()).await.json(202);
    server.delete(&data_route(first.text("id"))).await.no_content();
    assert_eq!(server.post("/events", keyed).await.json(202), first);
    server.get(&data_route(first.text("id"))).await.problem(410, "erased");
}
