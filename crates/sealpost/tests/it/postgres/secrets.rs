//! Changing secrets and the master key while several nodes run.

use std::collections::HashMap;

use jiff::Timestamp;
use rustix::process::Signal;

use crate::harness::*;

/// How long a change may take to apply to other nodes' attempts.
const TIME_TO_REACH_EVERY_NODE: Duration = Duration::from_secs(1);

#[tokio::test]
async fn a_retry_pending_on_one_node_carries_the_secret_rotated_on_another() {
    let sandbox = Sandbox::on(Store::Postgres, &[NO_TIMEOUT]).await;
    let cluster = Cluster::start(sandbox, 2, 1).await;
    let (receiver, gate) = (&cluster.receivers[0], Gate::closed());
    let endpoint = cluster.nodes[0].items("/endpoints").await.remove(0);
    let first_secret = cluster.nodes[0].rotate(&endpoint, json!({"overlap_seconds": 0})).await;
    await_time(Timestamp::now() + TIME_TO_REACH_EVERY_NODE).await;
    receiver.script([Reply::status(500).held_by(&gate)]);

    let sender = cluster.senders_of_an_event_from(0).await[0];
    let second_secret = cluster.nodes[1 - sender].rotate(&endpoint, json!({"overlap_seconds": 0})).await;
    await_time(Timestamp::now() + TIME_TO_REACH_EVERY_NODE).await;
    gate.open();

    assert!(receiver.next().await.header("user-agent").ends_with(&format!("/{sender}")));
    assert_eq!(signers(&endpoint, &[first_secret, second_secret], &receiver.requests()).await, json!([[0], [1]]));
}

/// Endpoints by their paths at one receiver, with what has arrived there.
struct Witness {
    receiver: Receiver,
    endpoints: HashMap<String, Value>,
    cases: Vec<Value>,
}

impl Witness {
    /// Each node makes endpoints, which fall to either node, and then all endpoints get an event.
    async fn exercise(&mut self, cluster: &Cluster) {
        cluster.await_even_shares(2).await;
        for node in cluster.nodes.iter().cycle().take(16) {
            let path = format!("/{}", self.endpoints.len());
            let request = json!({"workspace": WORKSPACE, "url": self.receiver.url(&path), "event_types": [EVENT_TYPE]});
            self.endpoints.insert(path, node.post("/endpoints", request).await.json(201));
        }
        cluster.nodes[0].publish().await;
        for request in self.receiver.take(self.endpoints.len()).await {
            self.cases.push(evidence(&self.endpoints[&request.path], &request));
        }
        cluster.nodes[0].await_empty_queues().await;
    }

    async fn roll(&mut self, cluster: &mut Cluster) {
        for index in 0..2 {
            cluster.nodes[index].stop().await;
            cluster.resume(index).await;
            self.exercise(cluster).await;
        }
    }
}

#[tokio::test]
async fn the_master_key_is_changed_one_node_at_a_time() {
    let mut cluster = Cluster::start(Sandbox::on(Store::Postgres, &[QUICK_SWEEP]).await, 2, 0).await;
    let mut witness = Witness { receiver: Receiver::start().await, endpoints: HashMap::new(), cases: Vec::new() };
    witness.exercise(&cluster).await;

    cluster.sandbox.set(&[("MASTER_KEY", OTHER_MASTER_KEY), ("MASTER_KEY_PREVIOUS", MASTER_KEY)]);
    witness.roll(&mut cluster).await;
    eventually(async || cluster.nodes[0].audit("action=master_key.changed").await.len(), |count| *count == 1).await;
    cluster.sandbox.unset("MASTER_KEY_PREVIOUS");
    witness.roll(&mut cluster).await;

    assert_verified(&witness.cases).await;
    cluster.sandbox.set(&[("MASTER_KEY", MASTER_KEY)]);
    cluster.sandbox.run(&["serve"]).await.failed_naming("master");
}

#[tokio::test]
async fn a_node_that_slept_through_a_change_of_the_master_key_takes_no_endpoints() {
    let sandbox = Sandbox::on(Store::Postgres, &[QUICK_SWEEP]).await;
    let mut cluster = Cluster::start(sandbox, 2, 8).await;
    cluster.nodes[1].process.signal(Signal::STOP);
    cluster.sandbox.set(&[("MASTER_KEY", OTHER_MASTER_KEY), ("MASTER_KEY_PREVIOUS", MASTER_KEY)]);
    cluster.nodes[0].stop().await;
    cluster.resume(0).await;
    eventually(async || cluster.nodes[0].audit("action=master_key.changed").await.len(), |count| *count == 1).await;

    cluster.nodes[1].process.signal(Signal::CONT);

    eventually(async || cluster.nodes[1].process.log(), |log| log.contains("that this node lacks")).await;
    cluster.nodes[1].await_readiness(503).await;
    assert_eq!(cluster.senders_of_an_event_from(0).await, [0]);
}
