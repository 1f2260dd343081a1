//! Publishing many events in one call.

use crate::harness::*;

#[tokio::test]
async fn a_batch_answers_in_order() {
    let server = TestServer::start().await;
    server.add_workspace("quiet").await;
    server.add_endpoint(json!({})).await;
    let events = [json!({"data": 0}), json!({"data": 1, "workspace": "quiet"}), json!({"data": 2})].map(event);

    let answer = server.post("/events/batch", json!({"events": events})).await.json(202);
    assert_eq!(column(answer.list("items"), "deliveries"), json!([1, 0, 1]));
    for request in server.receiver.take(2).await {
        let index: usize = request.data().parse().unwrap();
        assert_eq!(answer["items"][index]["id"], request.event_id());
    }
}

#[tokio::test]
async fn one_bad_event_refuses_the_whole_batch_and_is_named_by_its_index() {
    let server = TestServer::start().await;
    let first = server.publish_with(json!({"idempotency_key": "taken"})).await;
    let good = event(json!({"workspace": "new", "create_workspace": true}));
    for (bad, status, code) in [
        (json!({"type": "no.such"}), 422, "unknown_event_type"),
        (json!({"workspace": "nobody"}), 404, "not_found"),
        (json!({"colour": "red"}), 422, "unknown_field"),
        (json!({"tags": 5}), 422, "invalid_value"),
        (json!({"idempotency_key": "taken", "data": "other"}), 409, "idempotency_conflict"),
    ] {
        let answer = server.post("/events/batch", json!({"events": [good, good, event(bad), good]})).await;
        answer.problem(status, code).assert_has(json!({"index": 2}));
    }
    assert_eq!(column(&server.items("/events").await, "id"), json!([first]));
    server.get("/workspaces/new").await.problem(404, "not_found");
}

#[tokio::test]
async fn a_batch_that_is_not_atomic_has_a_result_or_a_problem_for_each() {
    let server = TestServer::start().await;
    server.add_endpoint(json!({})).await;
    let events =
        [json!({}), json!({"type": "no.such"}), json!({"workspace": "nobody"}), json!({"colour": "red"}), json!({})];

    let answer = server.post("/events/batch", json!({"atomic": false, "events": events.map(event)})).await.json(202);
    let items = answer.list("items");
    assert_eq!(column(items, "deliveries"), json!([1, null, null, null, 1]));
    items[1]["problem"].assert_has(json!({"status": 422, "code": "unknown_event_type"}));
    items[2]["problem"].assert_has(json!({"status": 404, "code": "not_found"}));
    items[3]["problem"].assert_has(json!({"status": 422, "code": "unknown_field"}));
    await_events(&server.receiver, &[items[0].text("id").into(), items[4].text("id").into()]).await;
    assert_eq!(server.items("/events").await.len(), 2);
}

#[tokio::test]
async fn a_key_repeated_inside_a_batch_makes_one_event() {
    let server = TestServer::start().await;
    server.add_endpoint(json!({})).await;
    let ids = server.publish_many(3, json!({"idempotency_key": "once"})).await;

    assert_eq!(ids, [ids[0].as_str(); 3]);
    assert_eq!(server.publish_with(json!({"idempotency_key": "once"})).await, ids[0]);
    assert_eq!(server.deliveries("").await.len(), 1);
}

#[tokio::test]
async fn a_refused_batch_does_not_fail_the_calls_beside_it() {
    let server = TestServer::start().await;
    let clashing = [1, 2].map(|data| event(json!({"idempotency_key": "clash", "data": data})));
    let pairs = (0..25).map(|_| async {
        let (refused, _) = tokio::join!(server.post("/events/batch", json!({"events": clashing})), server.publish());
        refused.problem(409, "idempotency_conflict");
    });
    futures_util::future::join_all(pairs).await;
    assert_eq!(server.items("/events").await.len(), 25);
}
