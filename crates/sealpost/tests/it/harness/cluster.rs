//! Several nodes on one PostgreSQL, and endpoints that each have a receiver and get every event.

use std::collections::{BTreeSet, HashSet};

use futures_util::future::join_all;
use sealpost_model::{NodeId, Shards};

use super::*;

const SHARDS: usize = 256;
/// Shards fall to nodes by a hash. This is six standard deviations of a share.
const MAX_CHANCE_DEVIATION: usize = 48;
/// With this many, the chance that one of three nodes has none is about one in a million.
pub const ENDPOINTS_FOR_EVERY_NODE: usize = 40;

pub struct Cluster {
    // Dropped before the sandbox, which holds their logs.
    pub nodes: Vec<Node>,
    pub receivers: Vec<Receiver>,
    pub sandbox: Sandbox,
    key: String,
}

impl Cluster {
    /// Returns once the nodes have shared out the endpoints.
    pub async fn start(sandbox: Sandbox, node_count: usize, endpoint_count: usize) -> Self {
        let server = TestServer::start_in(sandbox, &["--api-version", "0"]).await;
        let mut receivers = Vec::new();
        for _ in 0..endpoint_count {
            receivers.push(server.add_receiver(Reply::ok(), json!({})).await.0);
        }
        let mut cluster = Self { nodes: vec![server.node], receivers, sandbox: server.sandbox, key: server.key };
        while cluster.nodes.len() < node_count {
            cluster.add_node().await;
        }
        cluster.await_even_shares(node_count).await;
        cluster
    }

    /// A node's index is its API version, so that each request tells in its user agent who sent it.
    async fn start_node(&self, index: usize) -> Node {
        Node::start(&self.sandbox, &self.key, &["--api-version", &index.to_string()]).await
    }

    pub async fn add_node(&mut self) {
        self.nodes.push(self.start_node(self.nodes.len()).await);
    }

    /// Starts a node in place of one that has ended.
    pub async fn resume(&mut self, index: usize) {
        self.nodes[index] = self.start_node(index).await;
    }

    /// Waits until exactly this many nodes are alive, and each holds all of its share of the shards and no more.
    pub async fn await_even_shares(&self, node_count: usize) {
        let sql = "SELECT id, count(shard) FROM sealpost.nodes LEFT JOIN sealpost.shards ON node = id GROUP BY id";
        let holder = |row: &str| {
            let (node, count) = row.split_once('|').expect("two columns");
            (NodeId(node.parse().expect("an id")), count.parse::<usize>().expect("a count"))
        };
        let read = async || self.sandbox.postgres().query(sql).lines().map(holder).unzip();
        let (_, held) = eventually(read, |(nodes, held): &(Vec<_>, Vec<_>)| {
            let shares = nodes.iter().map(|node| Shards::share_of(*node, nodes).iter().count());
            nodes.len() == node_count && shares.eq(held.iter().copied())
        })
        .await;
        assert_eq!(held.iter().sum::<usize>(), SHARDS);
        assert!(held.iter().all(|count| count.abs_diff(SHARDS / node_count) <= MAX_CHANCE_DEVIATION), "{held:?}");
    }

    /// Publishes `count` events on each node at once, one a call.
    pub async fn publish_on_each(&self, count: usize) -> Vec<String> {
        join_all(self.nodes.iter().flat_map(|node| (0..count).map(|_| node.publish()))).await
    }

    /// Waits until each of these events has arrived at every endpoint.
    pub async fn await_events(&self, event_ids: &[String]) {
        for receiver in &self.receivers {
            await_events(receiver, event_ids).await;
        }
    }

    /// Publishes an event on one node, waits until it has arrived everywhere, and returns the nodes that sent it.
    pub async fn senders_of_an_event_from(&self, index: usize) -> Vec<usize> {
        let id = self.nodes[index].publish().await;
        self.await_events(std::slice::from_ref(&id)).await;
        let requests = self.receivers.iter().flat_map(Receiver::requests).filter(|request| request.event_id() == id);
        let sender = |request: Received| request.header("user-agent").rsplit('/').next()?.parse::<usize>().ok();
        Vec::from_iter(BTreeSet::from_iter(requests.map(|request| sender(request).expect("a node's index"))))
    }

    /// The requests that repeated an event at an endpoint.
    pub fn duplicate_count(&self) -> usize {
        let repeats = |requests: Vec<Received>| {
            requests.len() - requests.iter().map(Received::event_id).collect::<HashSet<_>>().len()
        };
        self.receivers.iter().map(Receiver::requests).map(repeats).sum()
    }

    /// The most requests that any one endpoint had open at once.
    pub fn peak_open_requests(&self) -> usize {
        self.receivers.iter().map(Receiver::peak_open_requests).max().expect("an endpoint")
    }

    pub fn answer_slowly(&self, delay: Duration) {
        self.receivers.iter().for_each(|receiver| answer_slowly(receiver, delay));
    }
}
