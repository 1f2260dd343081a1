//! History is pruned, and the store stops growing.

use crate::harness::*;

async fn with_retention_seconds(seconds: f64) -> TestServer {
    TestServer::with(&[("WEBHOOK_RETENTION_DAYS", &seconds_as_days(seconds)), QUICK_SWEEP, LATE_RETRIES]).await
}

#[tokio::test]
async fn an_event_is_removed_only_once_it_is_old_and_all_its_deliveries_have_finished() {
    let server = with_retention_seconds(2.0).await;
    server.add_endpoint(json!({})).await;
    let (flaky, endpoint) = server.add_receiver(Reply::status(500), json!({})).await;
    let unfinished = server.publish().await;
    flaky.next().await;
    flaky.reply(Reply::ok());
    let scheduled = server.publish_with(json!({"deliver_at": from_now(3600)})).await;
    let keyed = json!({"idempotency_key": "once", "tags": ["customer:1"]});
    let published_at = std::time::Instant::now();
    let finished = server.publish_with(keyed.clone()).await;

    server.await_removal(&format!("/events/{finished}")).await;
    assert!(published_at.elapsed() >= Duration::from_millis(1990));
    assert_eq!(sorted_column(&server.items("/events").await, "id"), sorted([&unfinished, &scheduled]));
    assert_eq!(server.deliveries("").await.len(), 4);
    assert_ne!(server.publish_with(keyed).await, finished, "an idempotency key outlasted its event");

    server
        .retry(&server.delivery_in("retrying", &format!("{}&{}", to(&endpoint), of(&unfinished))).await)
        .await
        .json(202);
    server.await_removal(&format!("/events/{unfinished}")).await;
    assert_eq!(flaky.requests().iter().filter(|request| request.event_id() == unfinished).count(), 2);
}

#[tokio::test]
async fn nothing_of_a_deleted_endpoints_history_is_left_after_its_retention() {
    let server = with_retention_seconds(1.0).await;
    let (receiver, endpoint) = server.add_receiver(Reply::status(500), json!({})).await;
    server.publish_many(20, json!({"tags": ["a", "b"]})).await;
    receiver.take(20).await;
    server.replay(&endpoint, json!({})).await;
    server.delete(&endpoint_route(&endpoint)).await.no_content();
    for table in ["events", "event_tags", "deliveries", "attempts", "replays", "endpoints", "health"] {
        let count = async || (table, server.sandbox.query(&format!("SELECT count(*) FROM {table}")));
        eventually(count, |(_, count)| count == "0").await;
    }
}

#[tokio::test]
async fn a_server_prunes_and_expires_when_it_starts_without_waiting_for_a_sweep() {
    let mut server = TestServer::with(&[("WEBHOOK_SWEEP_SECONDS", NEVER), LATE_RETRIES]).await;
    let unrouted = server.publish().await;
    let _failing = server.add_receiver(Reply::status(500), json!({})).await;
    let waiting = server.delivery_in("retrying", &of(&server.publish().await)).await;
    server.stop().await;
    await_time(waiting.time("created_at") + Duration::from_secs(1)).await;

    let second = seconds_as_days(1.0);
    server.sandbox.set(&[("WEBHOOK_RETENTION_DAYS", &second), ("WEBHOOK_EXPIRE_DAYS", &second)]);
    server.resume().await;
    server.await_removal(&format!("/events/{unrouted}")).await;
    server.delivery_in("failed", "").await;
}

#[tokio::test]
async fn the_audit_trail_has_a_retention_of_its_own() {
    let mut server = with_retention_seconds(1.0).await;
    server.await_removal(&format!("/events/{}", server.publish().await)).await;
    assert_eq!(server.audit("").await.len(), 3);

    server.sandbox.unset("WEBHOOK_RETENTION_DAYS");
    server.sandbox.set(&[("AUDIT_RETENTION_DAYS", &seconds_as_days(1.0))]);
    server.restart().await;
    server.publish().await;
    server.add_workspace("other").await;
    eventually(async || server.audit("").await, Vec::is_empty).await;
    assert_eq!(server.items("/events").await.len(), 1);
}

#[tokio::test]
async fn disk_use_levels_off_over_many_retention_periods() {
    const ROUNDS: usize = 16;
    const EVENTS_A_ROUND: usize = 100;
    const EVENT_BYTES: usize = 20_000;
    let mut server = with_retention_seconds(1.0).await;
    server.add_endpoint(json!({})).await;
    // An old event that must stay is no reason to keep those after it.
    server.publish_with(json!({"deliver_at": from_now(3600)})).await;
    let mut previous: Vec<String> = Vec::new();
    for _ in 0..ROUNDS {
        let current = server.publish_many(EVENTS_A_ROUND, json!({"data": "x".repeat(EVENT_BYTES)})).await;
        if let Some(last) = previous.last() {
            server.await_removal(&format!("/events/{last}")).await;
        }
        if Store::of_this_run() == Store::Postgres {
            // Autovacuum comes once a minute at most, which is many of these periods.
            server.sandbox.postgres().query("VACUUM sealpost.events");
        }
        previous = current;
    }
    server.receiver.take(ROUNDS * EVENTS_A_ROUND).await;
    server.stop().await;

    let rounds_on_disk = server.sandbox.store_bytes() as f64 / (EVENTS_A_ROUND * EVENT_BYTES) as f64;
    assert!((1.0..5.0).contains(&rounds_on_disk), "the store takes as much as {rounds_on_disk} of {ROUNDS} rounds");
}
