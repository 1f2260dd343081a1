//! A replay in the background: its progress, cancelling it, and restarts.

use crate::harness::*;

const EVENTS: usize = 600;

/// A replay that has begun, and cannot go on until the gate opens.
struct Stalled {
    server: TestServer,
    endpoint: Value,
    replay: Value,
    event_ids: Vec<String>,
    gate: Gate,
}

async fn stalled_replay() -> Stalled {
    let (server, gate) = (TestServer::with(&[NO_TIMEOUT]).await, Gate::closed());
    let event_ids = server.publish_many(EVENTS, json!({})).await;
    let endpoint = server.add_endpoint(json!({})).await;
    server.receiver.reply(Reply::ok().held_by(&gate));
    let started = server.start_replay(&endpoint, json!({})).await;
    server.receiver.wait_for_open_requests(1).await;
    let replay = server.replay_when(&started, |it| it["deliveries"] != 0).await;
    replay.assert_has(json!({"status": "running", "finished_at": null, "which": "undelivered"}));
    assert!(replay["deliveries"].as_u64() < Some(EVENTS as u64) && replay["progress"].as_f64() < Some(1.0), "{replay}");
    Stalled { server, endpoint, replay, event_ids, gate }
}

#[tokio::test]
async fn a_replay_reports_its_progress_and_lets_a_fresh_event_pass() {
    let Stalled { server, endpoint, replay, mut event_ids, gate } = stalled_replay().await;
    let fresh = server.publish().await;
    gate.open();
    let finished = server.finished_replay(&replay).await;
    finished.assert_has(json!({"deliveries": EVENTS, "progress": 1.0, "endpoint_id": endpoint["id"]}));
    assert!(finished.time("finished_at") >= finished.time("created_at"));
    assert_eq!(server.items(&format!("/replays?{}", to(&endpoint))).await, [finished]);

    server.await_empty_queues().await;
    let arrived = Vec::from_iter(server.receiver.requests().iter().map(Received::event_id));
    assert!(arrived[..EVENTS / 2].contains(&fresh), "the fresh event waited behind the replay");
    event_ids.push(fresh);
    assert_eq!(sorted(arrived), sorted(event_ids));
}

#[tokio::test]
async fn a_replay_goes_on_after_a_crash() {
    let Stalled { mut server, replay, event_ids, gate, .. } = stalled_replay().await;
    server.kill().await;
    gate.open();
    server.resume().await;
    assert_eq!(server.finished_replay(&replay).await["deliveries"], EVENTS);
    let delivered = server.await_deliveries(EVENTS, "status=succeeded").await;
    assert_eq!(sorted_column(&delivered, "event_id"), sorted(&event_ids));
    await_events(&server.receiver, &event_ids).await;
    // Only the request that was open at the crash is repeated.
    assert_eq!(server.receiver.request_count(), EVENTS + 1);
}

#[tokio::test]
async fn a_cancelled_replay_queues_no_more_and_another_sends_the_rest() {
    let Stalled { mut server, endpoint, replay, event_ids: published, gate } = stalled_replay().await;
    let cancelled = server.send("POST", &format!("{}/cancel", replay_route(&replay)), "").await.json(202);
    assert_eq!(cancelled["status"], "cancelled");
    gate.open();
    server.await_empty_queues().await;
    server.restart().await;

    let sent = server.receiver.request_count();
    assert!(cancelled["deliveries"] == sent && sent < EVENTS, "{sent} were sent by {cancelled}");
    assert_eq!(server.replay(&endpoint, json!({})).await["deliveries"], EVENTS - sent);
    server.await_empty_queues().await;
    assert_eq!(event_ids(&server.receiver.requests()), sorted(published));
    assert_eq!(server.get(&replay_route(&replay)).await.json(200), cancelled);
}

#[tokio::test]
async fn deleting_its_endpoint_ends_a_replay() {
    let Stalled { server, endpoint, replay, gate, .. } = stalled_replay().await;
    server.delete(&endpoint_route(&endpoint)).await.no_content();
    gate.open();
    server.replay_when(&replay, |it| it["status"] == "cancelled").await;
    server.await_empty_queues().await;
    assert_eq!(server.receiver.request_count(), 1);
}
