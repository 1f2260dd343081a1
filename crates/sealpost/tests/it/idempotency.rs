//! Publishing the same event twice.

use futures_util::future::join_all;

use crate::harness::*;

#[tokio::test]
async fn fifty_publishes_at_once_make_one_event_even_across_a_crash() {
    let mut server = TestServer::start().await;
    server.add_endpoint(json!({})).await;
    let keyed = event(json!({"idempotency_key": "once"}));

    let mut answers = join_all((0..50).map(|_| server.post("/events", keyed.clone()))).await;
    server.delivery_in("succeeded", "").await;
    server.kill().await;
    server.resume().await;
    answers.extend(join_all((0..50).map(|_| server.post("/events", keyed.clone()))).await);

    let events = server.items("/events").await;
    assert_eq!((events.len(), server.deliveries("").await.len(), server.receiver.request_count()), (1, 1, 1));
    for answer in answers {
        assert_eq!(answer.json(202), json!({"id": events[0]["id"], "deliveries": 1}));
    }
}

#[tokio::test]
async fn a_repeat_gets_the_first_answer_though_the_endpoints_have_changed() {
    let server = TestServer::start().await;
    let keyed = event(json!({"idempotency_key": "once"}));
    let first = server.post("/events", keyed.clone()).await.json(202);
    server.add_endpoint(json!({})).await;

    assert_eq!(server.post("/events", keyed).await.json(202), first);
    assert_eq!(server.deliveries("").await.len(), 0);
}

#[tokio::test]
async fn other_content_under_the_same_key_conflicts_and_names_the_first_event() {
    let server = TestServer::start().await;
    server.add_type("order.refunded", json!({})).await;
    let keyed = event(json!({"idempotency_key": "once"}));
    let first = server.publish_with(keyed.clone()).await;
    for changes in [json!({"data": {"order": 2}}), json!({"type": "order.refunded"})] {
        let answer = server.post("/events", keyed.clone().with(changes)).await;
        answer.problem(409, "idempotency_conflict").assert_has(json!({"event_id": first}));
    }
}

#[tokio::test]
async fn the_header_is_the_same_key_as_the_field() {
    let server = TestServer::start().await;
    let first = server.with_header("idempotency-key", "once").publish().await;
    assert_eq!(server.publish_with(json!({"idempotency_key": "once"})).await, first);
    assert_ne!(server.with_header("idempotency-key", "another").publish().await, first);
}

#[tokio::test]
async fn a_key_belongs_to_its_workspace_or_else_to_the_instance() {
    let server = TestServer::start().await;
    server.add_workspace("other").await;
    server.add_type("user.created", json!({"scope": "instance"})).await;
    let keyed = server.with_header("idempotency-key", "once");
    for _ in 0..2 {
        keyed.publish().await;
        keyed.publish_with(json!({"workspace": "other"})).await;
        keyed.post("/events", json!({"type": "user.created", "data": {}})).await.json(202);
    }
    assert_eq!(column(&server.items("/events").await, "workspace"), json!([null, "other", WORKSPACE]));
}
