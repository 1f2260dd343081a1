//! An endpoint's health: its figures, disabling, and what becomes of its unfinished deliveries.

use crate::harness::*;

#[tokio::test]
async fn an_endpoint_shows_its_state_backlog_success_rate_and_latency() {
    let mut server = TestServer::with(&[LATE_RETRIES]).await;
    let endpoint = server.add_endpoint(json!({})).await;
    let idle = json!({"state": "healthy", "backlog": 0, "attempts": 0, "success_rate": null, "latency_ms": null});
    server.shown(&endpoint).await["health"].assert_has(idle);

    answer_slowly(&server.receiver, Duration::from_millis(100));
    server.publish_many(3, json!({})).await;
    server.await_empty_queues().await;
    server.receiver.reply(Reply::status(500));
    server.delivery_in("retrying", &of(&server.publish().await)).await;
    server.restart().await;

    let health = server.shown(&endpoint).await["health"].clone();
    health.assert_has(json!({"state": "healthy", "backlog": 1, "attempts": 4, "success_rate": 0.75}));
    assert!(health["last_error"] == "HTTP 500" && health["failing_since"].is_string(), "{health}");
    let mut total_ms = 0.0;
    for delivery in server.deliveries("").await {
        total_ms +=
            server.get(&delivery_route(&delivery)).await.json(200)["attempts"][0]["duration_ms"].as_f64().unwrap();
    }
    assert!(total_ms >= 300.0 && health["latency_ms"] == total_ms / 4.0, "{total_ms} ms in all, but {health}");
    assert_eq!(server.items("/endpoints").await[0]["health"], health);
}

#[tokio::test]
async fn a_410_disables_a_standard_endpoint_and_no_other() {
    let server = TestServer::with(&[("WEBHOOK_MAX_ATTEMPTS", "2")]).await;
    server.receiver.reply(Reply::status(410));
    for (format, attempt_count, enabled) in [("standard", 1, false), ("compact", 1, true), ("versioned", 2, true)] {
        let delivery = server.deliver_to(json!({"format": format})).await;
        delivery.assert_has(json!({"status": "failed", "attempt_count": attempt_count}));
        let endpoint = json!({"id": delivery["endpoint_id"]});
        let shown = eventually(async || server.shown(&endpoint).await, |it| it["enabled"] == enabled).await;
        assert_eq!(shown["disabled_reason"], json!((!enabled).then_some("gone")));
        assert_eq!(shown["health"]["state"], if enabled { "healthy" } else { "disabled" });
    }
    assert_eq!(server.post("/events", event(json!({}))).await.json(202)["deliveries"], 2);
}

#[tokio::test]
async fn a_long_run_of_failures_disables_and_enabling_resumes_what_waited() {
    let hours = (0.5 / 3600.0).to_string();
    let server =
        TestServer::with(&[("WEBHOOK_DISABLE_AFTER_HOURS", &hours), ("WEBHOOK_RETRY_MAX_SECONDS", "0.2")]).await;
    let (receiver, endpoint) = server.add_receiver(Reply::status(500), json!({})).await;
    server.publish().await;
    let disabled = eventually(async || server.shown(&endpoint).await, |it| it["enabled"] == false).await;
    assert!(disabled["disabled_reason"] == "failing" && disabled["health"]["backlog"] == 1, "{disabled}");
    assert!(disabled.time("disabled_at") >= disabled["health"].time("failing_since") + Duration::from_millis(500));
    let entries = server.audit("action=endpoint.disabled").await;
    assert_eq!(
        (column(&entries, "subject"), column(&entries, "actor")),
        (json!([endpoint["id"]]), json!(["sealpost"]))
    );
    assert_eq!(server.post("/events", event(json!({}))).await.json(202)["deliveries"], 0);

    // One more failure must not disable it again at once.
    receiver.script([Reply::status(500)]);
    server.set_enabled(&endpoint, true).await;
    server.delivery_in("succeeded", "").await;
    server.shown(&endpoint).await.assert_has(json!({"enabled": true, "disabled_reason": null}));
}

#[tokio::test]
async fn a_disabling_period_of_zero_never_disables() {
    let server = TestServer::with(&[("WEBHOOK_DISABLE_AFTER_HOURS", "0"), QUICK_SWEEP]).await;
    server.receiver.script(vec![Reply::status(500); 4]);
    server.deliver_to(json!({})).await.assert_has(json!({"status": "succeeded", "attempt_count": 5}));
    assert_eq!(column(&server.items("/endpoints").await, "enabled"), json!([true]));
}

#[tokio::test]
async fn a_new_url_makes_waiting_retries_due_at_once_and_another_change_does_not() {
    let server = TestServer::with(&[LATE_RETRIES]).await;
    let (old, endpoint) = server.add_receiver(Reply::status(500), json!({})).await;
    let ids = server.publish_many(30, json!({})).await;
    let waiting = server.await_deliveries(30, "status=retrying").await;
    let route = endpoint_route(&endpoint);
    server.patch(&route, json!({"name": "Renamed", "url": endpoint["url"], "enabled": true})).await.json(200);
    assert_eq!(server.deliveries("").await, waiting);

    server.patch(&route, json!({"url": server.receiver.url("/new")})).await.json(200);
    server.await_empty_queues().await;
    assert_eq!((event_ids(&server.receiver.requests()), old.request_count()), (sorted(ids), 30));
}

#[tokio::test]
async fn a_delivery_that_stays_unfinished_expires_and_can_be_replayed() {
    let server = TestServer::with(&[("WEBHOOK_EXPIRE_DAYS", &seconds_as_days(3.0)), QUICK_SWEEP, LATE_RETRIES]).await;
    server.receiver.reply(Reply::status(500));
    let (failing, disabled) = (server.add_endpoint(json!({})).await, server.add_endpoint(json!({})).await);
    let scheduled = server.publish_with(json!({"deliver_at": from_now(3600)})).await;
    let id = server.publish().await;
    server.set_enabled(&disabled, false).await;

    for delivery in server.await_deliveries(2, "status=failed").await {
        assert!(jiff::Timestamp::now() >= delivery.time("created_at") + Duration::from_secs(3));
        let delivery = server.get(&delivery_route(&delivery)).await.json(200);
        delivery.assert_has(json!({"event_id": id, "error_code": "expired", "next_attempt_at": null}));
        assert!(!delivery.text("error_detail").is_empty());
    }
    server.receiver.reply(Reply::ok());
    server.replay(&failing, json!({"which": "failed"})).await;
    server.delivery_in("succeeded", &format!("{}&{}", to(&failing), of(&id))).await;
    assert_eq!(column(&server.deliveries(&of(&scheduled)).await, "status"), json!(["pending", "pending"]));
}

#[tokio::test]
async fn the_answer_of_a_url_that_was_replaced_meanwhile_costs_nothing() {
    let (server, gate) = (TestServer::with(&[ONE_ATTEMPT, NO_TIMEOUT, LATE_RETRIES]).await, Gate::closed());
    let (old, endpoint) = server.add_receiver(Reply::status(410).held_by(&gate), json!({})).await;
    server.publish().await;
    old.next().await;

    server.patch(&endpoint_route(&endpoint), json!({"url": server.receiver.url("/new")})).await.json(200);
    gate.open();

    let delivery = server.finished_delivery("").await;
    assert_eq!(column(delivery.list("attempts"), "response_status"), json!([410, 204]));
    assert_eq!(server.shown(&endpoint).await["enabled"], true);
}

#[tokio::test]
async fn a_new_url_finds_the_retries_behind_many_scheduled_events() {
    let server = TestServer::with(&[LATE_RETRIES, ("WEBHOOK_SWEEP_SECONDS", NEVER)]).await;
    let (_old, endpoint) = server.add_receiver(Reply::status(500), json!({})).await;
    for _ in 0..3 {
        server.publish_many(900, json!({"deliver_at": from_now(200)})).await;
    }
    let id = server.publish().await;
    server.delivery_in("retrying", &of(&id)).await;

    server.patch(&endpoint_route(&endpoint), json!({"url": server.receiver.url("/new")})).await.json(200);

    server.delivery_in("succeeded", &of(&id)).await;
    assert_eq!(server.receiver.request_count(), 1);
}
