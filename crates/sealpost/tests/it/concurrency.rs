//! How many attempts are in flight, and what waiting in line costs.

use crate::harness::*;

#[tokio::test]
async fn an_endpoint_starts_with_one_request_and_widens_up_to_its_limit() {
    let server = TestServer::with(&[("WEBHOOK_PER_ENDPOINT_CONCURRENCY", "4")]).await;
    let gate = Gate::closed();
    let (receiver, _) = server.add_receiver(Reply::ok().held_by(&gate), json!({})).await;
    server.add_endpoint(json!({})).await;
    server.publish_many(100, json!({})).await;

    // By the time that its neighbour has had them all, this endpoint would have been sent more.
    server.receiver.take(100).await;
    receiver.wait_for_open_requests(1).await;
    assert_eq!(receiver.request_count(), 1);

    answer_slowly(&receiver, Duration::from_millis(50));
    gate.open();
    receiver.take(100).await;
    assert_eq!(receiver.peak_open_requests(), 4);
}

#[tokio::test]
async fn a_node_keeps_to_its_limit_over_all_endpoints() {
    let server = TestServer::with(&[("WEBHOOK_DELIVERY_CONCURRENCY", "8")]).await;
    answer_slowly(&server.receiver, Duration::from_millis(50));
    for _ in 0..20 {
        server.add_endpoint(json!({})).await;
    }
    server.publish_many(8, json!({})).await;

    server.receiver.take(160).await;
    let peak = server.receiver.peak_open_requests();
    assert!((7..=8).contains(&peak), "{peak}");
}

#[tokio::test]
async fn a_delivery_that_waited_in_line_is_signed_when_it_starts_and_gets_the_whole_timeout() {
    let server = TestServer::with(&[
        ("WEBHOOK_PER_ENDPOINT_CONCURRENCY", "1"),
        ("WEBHOOK_DELIVERY_TIMEOUT", "3"),
        ("WEBHOOK_SWEEP_SECONDS", "0.2"),
    ])
    .await;
    answer_slowly(&server.receiver, Duration::from_millis(2100));
    server.add_endpoint(json!({})).await;
    server.publish_many(2, json!({})).await;

    assert_eq!(column(&server.await_deliveries(2, "status=succeeded").await, "attempt_count"), json!([1, 1]));
    let [first, second] = &server.receiver.requests()[..] else {
        panic!("an answer inside the timeout was not enough")
    };
    assert!(second.signed_at() >= first.signed_at() + 2);
}

#[tokio::test]
async fn slots_are_shared_among_workspaces_before_their_endpoints() {
    let server = TestServer::with(&[("WEBHOOK_DELIVERY_CONCURRENCY", "8")]).await;
    server.add_workspace("small").await;
    answer_slowly(&server.receiver, Duration::from_millis(20));
    server.add_endpoint(json!({"workspace": "small", "url": server.receiver.url("/small")})).await;
    for _ in 0..20 {
        server.add_endpoint(json!({})).await;
    }
    let events = vec![[event(json!({})), event(json!({"workspace": "small"}))]; 200].concat();
    server.post("/events/batch", json!({"events": events})).await.json(202);

    // An even share among endpoints would give it 14 of these, and one among workspaces three or four slots of eight.
    let share = server.receiver.take(300).await.iter().filter(|request| request.path == "/small").count();
    assert!(share >= 100, "the small workspace got {share} of 300 requests");
}
