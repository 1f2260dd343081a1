//! Events with a `deliver_at`.

use jiff::Timestamp;

use crate::harness::*;

const DAY_SECONDS: u64 = 86_400;

#[tokio::test]
async fn a_scheduled_event_waits_for_its_time_with_or_without_a_restart_and_holds_up_no_other() {
    for restart in [false, true] {
        let mut server = TestServer::with(&[("WEBHOOK_SWEEP_SECONDS", NEVER)]).await;
        server.add_endpoint(json!({})).await;
        let distant = server.publish_with(json!({"deliver_at": from_now(364 * DAY_SECONDS)})).await;
        let overdue = server.publish_with(json!({"deliver_at": LONG_AGO})).await;
        server.delivery_in("succeeded", &of(&overdue)).await;
        let soon = json!({"deliver_at": from_now(2)});
        let id = server.publish_with(soon.clone()).await;
        if restart {
            server.restart().await;
        }

        let request = server.receiver.take(2).await.remove(1);
        assert!(request.event_id() == id && Timestamp::now() >= soon.time("deliver_at"));
        assert!(request.signed_at() >= soon.time("deliver_at").as_second());
        let waiting = server.delivery_in("pending", &of(&distant)).await;
        assert_eq!(waiting["next_attempt_at"], server.get(&format!("/events/{distant}")).await.json(200)["deliver_at"]);
    }
}

#[tokio::test]
async fn neither_a_replay_nor_a_new_url_sends_a_scheduled_event_early() {
    let server = TestServer::start().await;
    let first = server.add_endpoint(json!({})).await;
    let later = json!({"deliver_at": from_now(3600)});
    let id = server.publish_with(later.clone()).await;
    for endpoint in [first, server.add_endpoint(json!({})).await] {
        server.replay(&endpoint, json!({"which": "all"})).await;
        server.patch(&endpoint_route(&endpoint), json!({"url": server.receiver.url("/new")})).await.json(200);
        assert_eq!(
            server.delivery_in("pending", &to(&endpoint)).await.time("next_attempt_at"),
            later.time("deliver_at")
        );
    }
    assert_eq!((server.deliveries(&of(&id)).await.len(), server.receiver.request_count()), (2, 0));
}

#[tokio::test]
async fn a_time_long_past_is_due_now_and_does_not_expire() {
    let server = TestServer::with(&[QUICK_SWEEP, ("WEBHOOK_RETRY_BASE_SECONDS", "0.5")]).await;
    server.receiver.script([Reply::status(500)]);
    server.add_endpoint(json!({})).await;
    server.publish_with(json!({"deliver_at": "1970-01-01T00:00:00Z"})).await;
    server.finished_delivery("").await.assert_has(json!({"status": "succeeded", "attempt_count": 2}));
}

#[tokio::test]
async fn a_time_over_a_year_ahead_or_malformed_is_refused() {
    let server = TestServer::start().await;
    for (time, code) in [(from_now(368 * DAY_SECONDS), "limit_exceeded"), ("tomorrow".into(), "invalid_value")] {
        server.post("/events", event(json!({"deliver_at": time}))).await.refuses("deliver_at", code);
    }
}
