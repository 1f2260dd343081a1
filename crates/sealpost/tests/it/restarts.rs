//! Stopping, crashing and starting again.

use rustix::process::Signal;

use crate::harness::*;

#[tokio::test]
async fn open_requests_and_scheduled_retries_finish_after_a_crash_with_nothing_new_published() {
    let mut server = TestServer::with(&[("WEBHOOK_RETRY_BASE_SECONDS", "2")]).await;
    let (hanging, hanging_endpoint) = server.add_receiver(Reply::hang(), json!({})).await;
    let (failing, failing_endpoint) = server.add_receiver(Reply::status(500), json!({})).await;
    server.publish_many(5, json!({})).await;
    server.await_deliveries(5, &format!("status=retrying&{}", to(&failing_endpoint))).await;
    server.await_deliveries(1, &format!("status=processing&{}", to(&hanging_endpoint))).await;

    server.kill().await;
    hanging.reply(Reply::ok());
    failing.reply(Reply::ok());
    server.resume().await;

    server.await_deliveries(10, "status=succeeded").await;
    let attempt_counts = column(&server.deliveries(&to(&hanging_endpoint)).await, "attempt_count");
    assert_eq!(attempt_counts, json!([1, 1, 1, 1, 1]), "an attempt that a crash cut off is not counted");
    assert_eq!(hanging.request_count(), 6);
}

#[tokio::test]
async fn a_restart_does_not_bring_a_retry_forward() {
    let mut server = TestServer::with(&[("WEBHOOK_RETRY_BASE_SECONDS", NEVER)]).await;
    server.add_endpoint(json!({})).await;
    server.receiver.script([Reply::status(500)]);
    let id = server.publish().await;
    let waiting = server.delivery_in("retrying", &of(&id)).await;

    server.restart().await;
    server.finished_delivery(&of(&server.publish().await)).await;
    assert_eq!(server.delivery_in("retrying", &of(&id)).await, waiting);
    assert_eq!(server.receiver.request_count(), 2);
}

#[tokio::test]
async fn sigterm_finishes_the_attempt_in_flight_and_exits_with_0() {
    let mut server = TestServer::start().await;
    let gate = Gate::closed();
    let (receiver, _) = server.add_receiver(Reply::ok().held_by(&gate), json!({})).await;
    server.publish().await;
    receiver.next().await;

    server.process.signal(Signal::TERM);
    let readiness = async || server.try_send("GET", "/readyz", "").await.ok().map(|answer| answer.status);
    eventually(readiness, |status| *status != Some(200)).await;
    gate.open();
    assert_eq!(server.process.finish().await.succeeded().stdout, "", "the address is all that a server prints");

    server.resume().await;
    server.deliveries("").await[0].assert_has(json!({"status": "succeeded", "attempt_count": 1}));
    assert_eq!(receiver.request_count(), 1);
}

#[tokio::test]
async fn what_was_configured_is_in_force_after_a_crash() {
    let mut server = TestServer::start().await;
    let deleted = server.add_endpoint(json!({})).await;
    server.delete(&endpoint_route(&deleted)).await.no_content();
    let endpoint = server.add_endpoint(json!({"event_types": ["order.*"], "format": "compact"})).await;
    let configuration = async |client: &Client| {
        (client.items("/workspaces").await, client.items("/event-types").await, client.items("/endpoints").await)
    };
    let before = configuration(&server).await;

    server.kill().await;
    server.resume().await;
    assert_eq!(configuration(&server).await, before);
    server.post("/events", event(json!({}))).await.json(202).assert_has(json!({"deliveries": 1}));
    assert_verified(&[evidence(&endpoint, &server.receiver.next().await)]).await;
}
