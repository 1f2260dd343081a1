//! When a failed delivery is tried again, and what it carries then.

use std::time::SystemTime;

use crate::harness::*;

/// The seconds from a delivery's first attempt to the time set for its second.
async fn scheduled_delay(server: &TestServer, endpoint: &Value) -> f64 {
    let delivery = server.delivery_in("retrying", &to(endpoint)).await;
    delivery.time("next_attempt_at").duration_since(delivery["attempts"][0].time("started_at")).as_secs_f64()
}

#[tokio::test]
async fn a_retry_has_a_fresh_signature_and_the_same_ids_and_time_of_acceptance() {
    let server = TestServer::with(&[("WEBHOOK_RETRY_BASE_SECONDS", "1.1")]).await;
    let mut receivers = Vec::new();
    for format in FORMATS {
        receivers.push(server.add_receiver(Reply::status(500), json!({"format": format})).await);
    }
    let id = server.publish().await;

    let mut cases = Vec::new();
    for (receiver, endpoint) in &receivers {
        let (first, second) = (receiver.next().await, receiver.next().await);
        assert!(second.signed_at() > first.signed_at());
        assert_eq!(second.event_id(), id);
        assert_eq!(second.text(), first.text().replace(r#""attempt":1"#, r#""attempt":2"#));
        cases.push(evidence(endpoint, &second));
    }
    assert_verified(&cases).await;
}

#[tokio::test]
async fn a_receiver_that_always_fails_gets_exactly_the_attempts_allowed_ever_further_apart() {
    let server = TestServer::with(&[("WEBHOOK_MAX_ATTEMPTS", "3"), ("WEBHOOK_RETRY_BASE_SECONDS", "0.3")]).await;
    server.receiver.reply(Reply::status(500));

    let delivery = server.deliver_to(json!({})).await;
    delivery.assert_has(json!({"status": "failed", "attempt_count": 3, "next_attempt_at": null}));
    let gaps = gaps_in_seconds(&server.receiver.requests());
    assert!(gaps.len() == 2 && gaps[0] >= 0.29 && gaps[1] >= 0.59, "{gaps:?}");
}

#[tokio::test]
async fn the_first_retry_is_due_after_half_a_minute_by_default() {
    let mut sandbox = Sandbox::with(&[]).await;
    sandbox.unset("WEBHOOK_RETRY_BASE_SECONDS");
    let server = TestServer::start_in(sandbox, &[]).await;
    let (_receiver, endpoint) = server.add_receiver(Reply::status(500), json!({})).await;
    server.publish().await;

    let delay = scheduled_delay(&server, &endpoint).await;
    assert!((29.9..36.0).contains(&delay), "{delay}");
}

#[tokio::test]
async fn the_delay_stays_at_its_cap_through_a_hundred_attempts() {
    let delays = [("WEBHOOK_RETRY_BASE_SECONDS", "0.01"), ("WEBHOOK_RETRY_MAX_SECONDS", "0.02")];
    let server = TestServer::with(&[delays[0], delays[1], ("WEBHOOK_MAX_ATTEMPTS", "100")]).await;
    server.receiver.reply(Reply::status(500));

    server.deliver_to(json!({})).await.assert_has(json!({"status": "failed", "attempt_count": 100}));
    let gaps = gaps_in_seconds(&server.receiver.requests());
    assert!(gaps.len() == 99 && gaps[1..].iter().all(|gap| *gap >= 0.018), "{gaps:?}");
}

#[tokio::test]
async fn retry_after_is_honoured_capped_or_ignored() {
    let server =
        TestServer::with(&[("WEBHOOK_RETRY_BASE_SECONDS", "100"), ("WEBHOOK_RETRY_MAX_SECONDS", "1000")]).await;
    let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(700));
    let backoff = 99.9..115.0;
    let mut cases = Vec::new();
    for (status, retry_after, expected) in [
        (429, "500", 499.9..555.0),
        (503, "500", 499.9..555.0),
        (503, &date, 670.0..775.0),
        (429, "99999999999999999999999", 999.9..1005.0),
        (429, "1", backoff.clone()),
        (429, "-500", backoff.clone()),
        (429, "soon", backoff.clone()),
        (500, "500", backoff),
    ] {
        let reply = Reply::status(status).header("retry-after", retry_after);
        cases.push((server.add_receiver(reply, json!({})).await, status, retry_after, expected));
    }
    server.publish().await;

    for ((_receiver, endpoint), status, retry_after, expected) in cases {
        let delay = scheduled_delay(&server, &endpoint).await;
        assert!(expected.contains(&delay), "{status} with Retry-After: {retry_after} gave {delay} s");
    }
}

#[tokio::test]
async fn retry_after_pauses_the_endpoints_other_deliveries_too() {
    let server = TestServer::start().await;
    server.add_endpoint(json!({})).await;
    server.receiver.script([Reply::status(429).header("retry-after", "2")]);
    server.publish_many(3, json!({})).await;

    server.await_deliveries(3, "status=succeeded").await;
    let gaps = gaps_in_seconds(&server.receiver.requests());
    assert!(gaps.len() == 3 && gaps[0] >= 1.99, "{gaps:?}");
}
