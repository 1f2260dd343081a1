//! Endpoints move when a node joins, stops, dies or freezes.

use std::time::Instant;

use rustix::process::Signal;

use crate::harness::*;

async fn with_default_lease(node_count: usize) -> Cluster {
    let mut sandbox = Sandbox::on(Store::Postgres, &[]).await;
    sandbox.unset("LEASE_SECONDS");
    Cluster::start(sandbox, node_count, ENDPOINTS_FOR_EVERY_NODE).await
}

#[tokio::test]
async fn a_node_that_joins_takes_its_share() {
    let mut cluster = Cluster::start(Sandbox::on(Store::Postgres, &[]).await, 1, ENDPOINTS_FOR_EVERY_NODE).await;
    for senders in [&[0, 1][..], &[0, 1, 2]] {
        cluster.add_node().await;
        cluster.await_even_shares(senders.len()).await;
        assert_eq!(cluster.senders_of_an_event_from(0).await, senders);
    }
    assert_eq!(cluster.duplicate_count(), 0);
}

#[tokio::test]
async fn a_node_that_stops_cleanly_hands_over_at_once() {
    let mut cluster = with_default_lease(2).await;
    assert_eq!(cluster.senders_of_an_event_from(0).await, [0, 1]);

    let stopped_at = Instant::now();
    cluster.nodes[1].stop().await;
    assert_eq!(cluster.senders_of_an_event_from(0).await, [0]);
    assert!(stopped_at.elapsed() < Duration::from_secs(3), "the hand-over took {:?}", stopped_at.elapsed());
    assert_eq!(cluster.duplicate_count(), 0);
}

#[tokio::test]
async fn the_work_of_a_dead_node_and_a_frozen_one_resumes_within_30_seconds_by_default() {
    let mut cluster = with_default_lease(3).await;
    assert_eq!(cluster.senders_of_an_event_from(0).await, [0, 1, 2]);

    let failed_at = Instant::now();
    cluster.nodes[1].kill().await;
    cluster.nodes[2].process.signal(Signal::STOP);
    assert_eq!(cluster.senders_of_an_event_from(0).await, [0]);
    assert!(failed_at.elapsed() < Duration::from_secs(30), "work resumed after {:?}", failed_at.elapsed());
}

#[tokio::test]
async fn a_node_that_thaws_sends_nothing_from_its_old_queues_and_joins_again() {
    let sandbox = Sandbox::on(Store::Postgres, &[("WEBHOOK_DELIVERY_TIMEOUT", NEVER)]).await;
    let cluster = Cluster::start(sandbox, 2, ENDPOINTS_FOR_EVERY_NODE).await;
    let gate = Gate::closed();
    cluster.receivers.iter().for_each(|receiver| receiver.reply(Reply::ok().held_by(&gate)));
    cluster.nodes[1].publish_many(5, json!({})).await;
    for receiver in &cluster.receivers {
        receiver.wait_for_open_requests(1).await;
    }

    cluster.nodes[1].process.signal(Signal::STOP);
    gate.open();
    cluster.nodes[0].await_empty_queues().await;
    let (duplicates, history) = (cluster.duplicate_count(), cluster.nodes[0].deliveries("").await);
    cluster.nodes[1].process.signal(Signal::CONT);

    cluster.await_even_shares(2).await;
    assert_eq!(cluster.nodes[0].deliveries("").await, history);
    assert_eq!(cluster.senders_of_an_event_from(1).await, [0, 1]);
    assert_eq!(cluster.duplicate_count(), duplicates);
}

#[tokio::test]
async fn a_node_that_freezes_inside_a_transaction_does_not_keep_the_others_from_publishing() {
    // The other node comes later, so that whoever waits for the lock is this one.
    let mut cluster = Cluster::start(Sandbox::on(Store::Postgres, &[]).await, 1, 1).await;
    let (postgres, frozen) = (cluster.sandbox.postgres(), &cluster.nodes[0]);
    // The node is frozen while it waits for the head, and so gets the lock when it can no longer give it up.
    let head = postgres.hold("SELECT FROM sealpost.head FOR UPDATE");
    let _call = {
        let client = frozen.client.clone();
        tokio::spawn(async move { client.try_send("POST", "/api/v1/events", event_text("{}")).await.is_ok() })
    };
    let waiting = "SELECT count(*) FROM pg_locks WHERE locktype = 'tuple' AND relation = 'sealpost.head'::regclass";
    eventually(async || postgres.query(waiting), |count| count != "0").await;
    frozen.process.signal(Signal::STOP);
    drop(head);
    let frozen_at = Instant::now();
    let holding = "SELECT count(*) FROM sealpost.head JOIN pg_stat_activity ON backend_xid = head.xmax";
    eventually(async || postgres.query(holding), |count| count == "1").await;

    cluster.add_node().await;
    let publish = async || cluster.nodes[1].post("/events", event(json!({}))).await;
    let accepted = eventually(publish, |answer| answer.status != 503).await.json(202);
    assert!(frozen_at.elapsed() < Duration::from_secs(15), "publishing resumed after {:?}", frozen_at.elapsed());
    cluster.await_events(&[accepted.text("id").into()]).await;
}
