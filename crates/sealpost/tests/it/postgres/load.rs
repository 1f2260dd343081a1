//! Three nodes under load, with and without faults.

use std::collections::HashSet;

use rustix::process::Signal;
use tokio::{sync::watch, task::JoinSet, time};

use crate::harness::*;

const NODES: usize = 3;
const ENDPOINTS: usize = 12;
const PUBLISHERS: usize = 2 * NODES;
const MAX_CALLS_PER_PUBLISHER: usize = 3000;
/// Keeps the load within what debug builds deliver on two cores.
const CALL_INTERVAL: Duration = Duration::from_millis(40);
/// A frozen node never answers.
const CALL_TIMEOUT: Duration = Duration::from_secs(2);
const EVENTS_BETWEEN_FAULTS: usize = 40;
/// Long enough that every fault finds requests open.
const ANSWER_DELAY: Duration = Duration::from_millis(30);
const CLICKS: usize = 10_000;
const CLICKS_PER_CALL: usize = 8;

/// Publishers that call every node, whatever becomes of it.
struct Load {
    clients: watch::Sender<Vec<Client>>,
    acknowledged: watch::Sender<Vec<String>>,
    publishers: JoinSet<()>,
}

impl Load {
    fn start<F: Future<Output = ()> + Send + 'static>(
        cluster: &Cluster,
        publish: impl Fn(usize, watch::Receiver<Vec<Client>>, watch::Sender<Vec<String>>) -> F,
    ) -> Self {
        let mut load = Self { clients: <_>::default(), acknowledged: <_>::default(), publishers: JoinSet::new() };
        load.follow(cluster);
        for index in 0..PUBLISHERS {
            load.publishers.spawn(publish(index, load.clients.subscribe(), load.acknowledged.clone()));
        }
        load
    }

    /// Takes up the addresses of nodes that have started.
    fn follow(&self, cluster: &Cluster) {
        self.clients.send_replace(cluster.nodes.iter().map(|node| node.client.clone()).collect());
    }

    async fn await_progress(&self) {
        let goal = self.acknowledged.borrow().len() + EVENTS_BETWEEN_FAULTS;
        self.await_acknowledged(goal).await;
    }

    async fn await_acknowledged(&self, goal: usize) {
        let mut acknowledged = self.acknowledged.subscribe();
        within_deadline("more events to be acknowledged", acknowledged.wait_for(|ids| ids.len() >= goal))
            .await
            .unwrap();
    }

    /// Waits until every acknowledged event has arrived everywhere and no delivery is left.
    async fn finish(self, cluster: &Cluster) {
        drop(self.clients);
        self.publishers.join_all().await;
        let ids = self.acknowledged.borrow().clone();
        cluster.await_events(&ids).await;
        cluster.nodes[0].await_empty_queues().await;
        let (events, duplicates) = (ids.len(), cluster.duplicate_count());
        println!("{events} acknowledged events arrived at {ENDPOINTS} endpoints each, with {duplicates} duplicates");
    }
}

async fn publish(index: usize, clients: watch::Receiver<Vec<Client>>, acknowledged: watch::Sender<Vec<String>>) {
    for _ in (0..MAX_CALLS_PER_PUBLISHER).take_while(|_| clients.has_changed().is_ok()) {
        time::sleep(CALL_INTERVAL).await;
        let Some(client) = clients.borrow().get(index % NODES).cloned() else { continue };
        let call = client.try_send("POST", "/api/v1/events", event_text("{}"));
        if let Ok(Ok(answer)) = time::timeout(CALL_TIMEOUT, call).await
            && answer.status != 503
        {
            acknowledged.send_modify(|ids| ids.push(answer.json(202).text("id").into()));
        }
    }
}

// Publishers and receivers have a thread of their own, so that they go on while the test waits for PostgreSQL.
#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn every_acknowledged_event_arrives_through_kills_a_freeze_and_restarts_of_the_database() {
    let mut sandbox = Sandbox::on(Store::Postgres, &[]).await;
    // With this a host accepts losing its own last commits in a crash. It must not lose acknowledged events.
    sandbox.postgres_mut().configure("synchronous_commit = off\nwal_writer_delay = 10s");
    let mut cluster = Cluster::start(sandbox, NODES, ENDPOINTS).await;
    cluster.answer_slowly(ANSWER_DELAY);
    let load = Load::start(&cluster, publish);

    for round in 0..3 {
        for index in 0..NODES {
            load.await_progress().await;
            cluster.nodes[index].kill().await;
            cluster.resume(index).await;
            load.follow(&cluster);
        }
        cluster.await_even_shares(NODES).await;
        load.await_progress().await;
        if round == 0 {
            cluster.nodes[1].process.signal(Signal::STOP);
            cluster.await_even_shares(NODES - 1).await;
            load.await_progress().await;
            cluster.nodes[1].process.signal(Signal::CONT);
        } else {
            let end = if round == 1 { Postgres::stop } else { Postgres::crash };
            end(cluster.sandbox.postgres_mut());
            cluster.sandbox.postgres_mut().resume();
        }
        cluster.await_even_shares(NODES).await;
    }
    load.await_progress().await;

    // An event that arrived before the crash would hide that its commit was lost.
    let ids = load.acknowledged.borrow().clone();
    load.finish(&cluster).await;
    let stored = cluster.nodes[0].items("/events?limit=250").await;
    let stored = sorted_column(&stored, "id");
    assert!(ids.iter().all(|id| stored.binary_search(&id.as_str()).is_ok()), "an acknowledged event is not stored");
}

async fn limited_to(limit: usize, node_count: usize) -> Cluster {
    let sandbox = Sandbox::on(Store::Postgres, &[("WEBHOOK_PER_ENDPOINT_CONCURRENCY", &limit.to_string())]).await;
    let cluster = Cluster::start(sandbox, node_count, ENDPOINTS).await;
    cluster.answer_slowly(ANSWER_DELAY);
    cluster
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn without_faults_nothing_is_sent_twice_and_each_endpoints_limit_holds_over_all_nodes() {
    let cluster = limited_to(4, NODES).await;
    let load = Load::start(&cluster, publish);
    for _ in 0..10 {
        load.await_progress().await;
    }
    load.finish(&cluster).await;
    assert_eq!((cluster.duplicate_count(), cluster.peak_open_requests()), (0, 4));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn nodes_that_join_and_are_replaced_one_at_a_time_send_nothing_twice_and_keep_to_the_limit() {
    let mut cluster = limited_to(4, 1).await;
    let load = Load::start(&cluster, publish);
    for step in 1..2 * NODES {
        load.await_progress().await;
        if let Some(index) = step.checked_sub(NODES) {
            cluster.nodes[index].stop().await;
            cluster.resume(index).await;
        } else {
            cluster.add_node().await;
        }
        load.follow(&cluster);
        cluster.await_even_shares(cluster.nodes.len()).await;
    }
    load.finish(&cluster).await;
    assert_eq!((cluster.duplicate_count(), cluster.peak_open_requests()), (0, 4));
}

/// Sends its share of the clicks, each batch to one node after another until it is acknowledged.
async fn click(index: usize, clients: watch::Receiver<Vec<Client>>, acknowledged: watch::Sender<Vec<String>>) {
    let click = |number: usize| {
        event(json!({"type": "click.received", "data": {"link": {"id": "one"}}, "idempotency_key": number.to_string()}))
    };
    let mut nodes = (0..NODES).cycle().skip(index);
    // Two publishers have each share, so that a key also comes to two nodes at once.
    for first in (0..CLICKS).step_by(CLICKS_PER_CALL).skip(index / 2).step_by(PUBLISHERS / 2) {
        let batch = json!({"events": Vec::from_iter((first..first + CLICKS_PER_CALL).map(click))}).to_string();
        let acknowledgement = async {
            loop {
                let client = clients.borrow()[nodes.next().unwrap()].clone();
                match client.try_send("POST", "/api/v1/events/batch", batch.clone()).await {
                    Ok(answer) if answer.status != 503 => break answer.json(202),
                    _ => {}
                }
            }
        };
        let answer = within_deadline("a batch to be acknowledged", acknowledgement).await;
        acknowledged.send_modify(|ids| ids.extend(answer.list("items").iter().map(|item| item.text("id").into())));
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn ten_thousand_clicks_with_repeated_keys_and_kills_reach_each_milestone_once() {
    let mut cluster = Cluster::start(Sandbox::on(Store::Postgres, &[LINK_SHORTENER]).await, NODES, 0).await;
    let receiver = Receiver::start().await;
    let request = json!({"workspace": WORKSPACE, "url": receiver.url("/"), "event_types": ["click.milestone"]});
    cluster.nodes[0].post("/endpoints", request).await.json(201);

    let load = Load::start(&cluster, click);
    // Each click is acknowledged twice, so the first two kills fall about the first two milestones.
    for (round, acknowledged) in [150, 1_950, 5_000, 8_000, 11_000, 14_000].into_iter().enumerate() {
        load.await_acknowledged(acknowledged).await;
        cluster.nodes[round % NODES].kill().await;
        assert!(load.acknowledged.borrow().len() < 2 * CLICKS, "the clicks ended before kill {round}");
        cluster.resume(round % NODES).await;
        load.follow(&cluster);
    }
    load.publishers.join_all().await;

    let node = &cluster.nodes[0];
    assert_eq!(HashSet::<&String>::from_iter(&*load.acknowledged.borrow()).len(), CLICKS);
    let counts = node.get("/rules/click-milestone/counts?workspace=acme&scope=instance&key=one").await.json(200);
    assert_eq!(counts["counts"]["one"], CLICKS);
    let reached = node.data_of("click.milestone").await;
    assert_eq!(column(reached.as_array().unwrap(), "milestone"), json!([100, 1_000, 10_000]));
    assert_eq!(node.events_of("click.spike").await.len(), 1);
    let ids = Vec::from_iter(node.events_of("click.milestone").await.iter().map(|event| event.text("id").into()));
    await_events(&receiver, &ids).await;
}
