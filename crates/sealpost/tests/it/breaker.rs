//! Holding back from a receiver that cannot be reached.

use crate::harness::*;

/// Probes are five seconds apart at the least; this leaves room for the rounding of clocks.
const PROBE_GAP_SECONDS: f64 = 4.9;

#[tokio::test]
async fn a_failed_probe_is_recorded_but_spends_no_attempt() {
    let server = TestServer::with(&[("WEBHOOK_BREAKER_FAILURES", "3"), ("WEBHOOK_MAX_ATTEMPTS", "4")]).await;
    server.receiver.script([502, 503, 504, 503].map(Reply::status));

    let delivery = server.deliver_to(json!({})).await;
    assert_eq!(column(delivery.list("attempts"), "response_status"), json!([502, 503, 504, 503, 204]));
    let gaps = gaps_in_seconds(&server.receiver.requests());
    assert!(gaps[2] >= PROBE_GAP_SECONDS && gaps[3] >= PROBE_GAP_SECONDS, "{gaps:?}");
}

#[tokio::test]
async fn an_open_breaker_sends_one_probe_at_a_time_and_any_other_answer_releases_everything() {
    let server = TestServer::with(&[("WEBHOOK_BREAKER_FAILURES", "3")]).await;
    server.add_endpoint(json!({})).await;
    server.receiver.script([503, 503, 503, 503, 500].map(Reply::status));
    server.publish_many(20, json!({})).await;

    server.await_deliveries(20, "status=succeeded").await;
    let gaps = gaps_in_seconds(&server.receiver.requests());
    let probes: Vec<_> = (0..gaps.len()).filter(|&index| gaps[index] >= PROBE_GAP_SECONDS).collect();
    assert_eq!((gaps.len(), probes), (24, vec![2, 3]), "{gaps:?}");
}

#[tokio::test]
async fn a_receiver_that_refuses_connections_for_a_while_loses_nothing() {
    let server = TestServer::with(&[("WEBHOOK_BREAKER_FAILURES", "2"), ("WEBHOOK_MAX_ATTEMPTS", "3")]).await;
    server.add_endpoint(json!({})).await;
    server.receiver.stop().await;
    server.publish().await;
    server.delivery_when("", |delivery| delivery.list("attempts").len() >= 3).await;
    server.publish_many(30, json!({})).await;

    server.receiver.restart();
    server.await_deliveries(31, "status=succeeded").await;
    assert_eq!(server.receiver.request_count(), 31);
}

#[tokio::test]
async fn zero_turns_the_breaker_off() {
    let delays = [("WEBHOOK_RETRY_BASE_SECONDS", "0.01"), ("WEBHOOK_RETRY_MAX_SECONDS", "0.01")];
    let server = TestServer::with(&[delays[0], delays[1], ("WEBHOOK_BREAKER_FAILURES", "0")]).await;
    server.receiver.reply(Reply::status(503));
    server.deliver_to(json!({})).await.assert_has(json!({"status": "failed", "attempt_count": 22}));
}
