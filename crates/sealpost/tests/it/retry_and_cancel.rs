//! Retrying and cancelling one delivery by hand.

use crate::harness::*;

#[tokio::test]
async fn two_retries_in_turn_make_two_requests_with_the_same_ids() {
    let server = TestServer::start().await;
    let delivery = server.deliver_to(json!({"format": "versioned"})).await;
    server.receiver.reply(Reply::status(500));
    server.retry(&delivery).await.json(202);
    server.retry(&delivery).await.json(202);

    let delivery = server.finished_delivery("").await;
    assert_eq!(column(delivery.list("attempts"), "number"), json!([1, 2, 3]));
    assert_eq!(server.receiver.request_count(), 3);
    for request in server.receiver.requests() {
        request.json().assert_has(json!({"id": delivery["event_id"], "delivery_id": delivery["id"]}));
    }
}

#[tokio::test]
async fn a_retry_sends_a_waiting_or_failed_delivery_now_and_attempt_keeps_counting() {
    let server = TestServer::with(&[LATE_RETRIES]).await;
    server.receiver.script([500, 500, 404].map(Reply::status));
    server.add_endpoint(json!({"format": "compact"})).await;
    server.publish().await;

    for (attempt, status) in [(1, "retrying"), (2, "retrying"), (3, "failed")] {
        let delivery = server.delivery_when("", |it| it["attempt_count"] == attempt && it["status"] == status).await;
        server.retry(&delivery).await.json(202);
    }
    server.delivery_in("succeeded", "").await;
    let bodies = Vec::from_iter(server.receiver.requests().iter().map(Received::json));
    assert_eq!(column(&bodies, "attempt"), json!([1, 2, 3, 4]));
}

#[tokio::test]
async fn a_retry_asked_for_while_an_attempt_is_open_is_one_more_request() {
    let (server, gate) = (TestServer::with(&[NO_TIMEOUT]).await, Gate::closed());
    let (receiver, _) = server.add_receiver(Reply::ok().held_by(&gate), json!({})).await;
    server.publish().await;
    receiver.next().await;
    server.retry(&server.deliveries("").await[0]).await.json(202);
    gate.open();
    server.finished_delivery("").await.assert_has(json!({"status": "succeeded", "attempt_count": 2}));
    assert_eq!((receiver.request_count(), receiver.peak_open_requests()), (2, 1));
}

#[tokio::test]
async fn cancelled_deliveries_are_not_sent_and_an_open_attempts_failure_does_not_revive_one() {
    let (server, gate) = (TestServer::with(&[NO_TIMEOUT]).await, Gate::closed());
    server.receiver.script([Reply::status(500).held_by(&gate)]);
    server.add_endpoint(json!({})).await;
    let open = server.publish().await;
    server.receiver.next().await;
    server.publish().await;
    for delivery in server.await_deliveries(2, "").await {
        server.cancel(&delivery).await.json(202).assert_has(json!({"status": "cancelled", "next_attempt_at": null}));
    }
    gate.open();

    let cancelled = server.delivery_when(&of(&open), |it| it.list("attempts").len() == 1).await;
    assert_eq!(cancelled["status"], "cancelled");
    let fresh = server.publish().await;
    server.await_empty_queues().await;
    assert_eq!(event_ids(&server.receiver.requests()), sorted([open.clone(), fresh]));

    server.retry(&cancelled).await.json(202);
    server.delivery_in("succeeded", &of(&open)).await;
}

#[tokio::test]
async fn what_cannot_be_cancelled_or_retried_is_a_conflict() {
    let server = TestServer::start().await;
    let delivery = server.deliver_to(json!({})).await;
    server.cancel(&delivery).await.problem(409, "conflict");
    server.delete(&format!("/endpoints/{}", delivery.text("endpoint_id"))).await.no_content();
    server.retry(&delivery).await.problem(409, "conflict");
    server.retry(&json!({"id": UNKNOWN_ID})).await.problem(404, "not_found");
    assert_eq!(server.finished_delivery("").await, delivery);
}
