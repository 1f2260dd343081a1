//! Crashes, hanging receivers and backlogs, at sizes that a debug build handles in seconds.

mod history;

use futures_util::future::{join_all, select_all};
use tokio::io::AsyncWriteExt;

use crate::harness::*;

const MAX_EVENTS_PER_PUBLISHER: usize = 10_000;

/// Publishes until the server stops answering, and returns the ids that it acknowledged.
pub async fn publish_until_down(client: &Client) -> Vec<String> {
    let mut ids = Vec::new();
    while ids.len() < MAX_EVENTS_PER_PUBLISHER
        && let Ok(answer) = client.try_send("POST", "/api/v1/events", event_text("{}")).await
    {
        ids.push(answer.json(202).text("id").into());
    }
    ids
}

#[tokio::test]
async fn every_acknowledged_event_arrives_though_the_server_is_killed_again_and_again() {
    let mut server = TestServer::start().await;
    server.add_endpoint(json!({})).await;
    let mut acknowledged = Vec::new();
    let mut arrived = std::collections::HashSet::new();
    for _ in 0..6 {
        let client = Client::clone(&server);
        let publishers = join_all((0..16).map(|_| publish_until_down(&client)));
        let (ids, ()) = tokio::join!(publishers, async {
            // More than the round before can have left behind, so that the publishers are at work.
            let backlog = acknowledged.iter().filter(|id| !arrived.contains(*id)).count();
            arrived.extend(server.receiver.take(backlog + 300).await.iter().map(Received::event_id));
            server.kill().await;
        });
        acknowledged.extend(ids.concat());
        server.resume().await;
    }

    assert!(acknowledged.len() >= 300, "only {} events were published", acknowledged.len());
    acknowledged.retain(|id| !arrived.contains(id));
    await_events(&server.receiver, &acknowledged).await;
    server.await_empty_queues().await;
}

#[tokio::test]
async fn fifty_hanging_endpoints_with_a_backlog_do_not_hold_up_a_healthy_one() {
    let server = TestServer::with(&[("WEBHOOK_DELIVERY_TIMEOUT", NEVER), ("WEBHOOK_DELIVERY_CONCURRENCY", "64")]).await;
    server.receiver.reply(Reply::hang());
    for _ in 0..50 {
        server.add_endpoint(json!({})).await;
    }
    server.publish_many(600, json!({})).await;
    server.receiver.wait_for_open_requests(50).await;

    let (healthy, _) = server.add_receiver(Reply::ok(), json!({})).await;
    for _ in 0..50 {
        let id = server.publish().await;
        assert_eq!(healthy.next().await.event_id(), id);
    }
    assert_eq!(server.receiver.request_count(), 50);
}

#[tokio::test]
async fn a_backlog_drains_once_each_and_lets_anothers_fresh_event_pass() {
    const BACKLOG: usize = 6000;
    let server = TestServer::with(&[("WEBHOOK_DELIVERY_TIMEOUT", NEVER), ("WEBHOOK_DELIVERY_CONCURRENCY", "8")]).await;
    server.add_workspace("other").await;
    server.add_endpoint(json!({"workspace": "other"})).await;
    server.add_endpoint(json!({})).await;
    let gate = Gate::closed();
    server.receiver.reply(Reply::ok().held_by(&gate));
    let mut ids = Vec::new();
    while ids.len() < BACKLOG {
        ids.extend(server.publish_many(1000, json!({})).await);
    }

    gate.open();
    let mut requests = server.receiver.take(100).await;
    let fresh = server.publish_with(json!({"workspace": "other"})).await;
    requests.extend(server.receiver.take(BACKLOG + 1 - 100).await);

    let arrived: Vec<_> = requests.iter().map(Received::event_id).collect();
    assert!(arrived[..BACKLOG / 2].contains(&fresh), "the fresh event waited behind the backlog");
    ids.push(fresh);
    assert!(sorted(arrived) == sorted(ids), "some events arrived twice");
}

#[tokio::test]
async fn request_bodies_held_at_once_are_bounded() {
    const BODY_BYTES: usize = 15_000_000;
    let server = TestServer::start().await;
    let all_but_the_last_byte = vec![b' '; BODY_BYTES - 1];
    let uploads = (0..20).map(|_| {
        Box::pin(async {
            let mut stream = server.begin_post("/events/batch", &format!("content-length: {BODY_BYTES}")).await;
            let (mut reader, mut writer) = stream.split();
            tokio::select! {
                problem = read_problem(&mut reader) => problem,
                // The server may close the connection that it refuses while this still writes.
                never = async { _ = writer.write_all(&all_but_the_last_byte).await; std::future::pending().await } => never,
            }
        })
    });

    let (problem, _, uploads) = select_all(uploads).await;
    assert!(problem["status"] == 429 && problem.text("detail").contains("256"), "{problem}");
    drop(uploads);
    eventually(async || server.post("/events", event(json!({}))).await.status, |status| *status == 202).await;
}
