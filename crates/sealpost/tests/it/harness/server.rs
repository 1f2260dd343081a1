//! A running server with a key, a workspace, an event type and a receiver.

use std::ops::{Deref, DerefMut};

use super::*;

/// Calls made on it carry a key with the scopes `publish`, `read` and `manage`.
pub struct TestServer {
    // Dropped before the sandbox, which holds its log.
    pub node: Node,
    pub sandbox: Sandbox,
    /// Where an endpoint points unless the test gives a URL.
    pub receiver: Receiver,
    pub key: String,
}

impl TestServer {
    pub async fn start() -> Self {
        Self::with(&[]).await
    }

    pub async fn with(settings: Settings<'_>) -> Self {
        Self::start_in(Sandbox::with(settings).await, &[]).await
    }

    /// For a test that is about one of the stores.
    pub async fn on(store: Store, settings: Settings<'_>) -> Self {
        Self::start_in(Sandbox::on(store, settings).await, &[]).await
    }

    /// `options` are further arguments of `serve`.
    pub async fn start_in(sandbox: Sandbox, options: &[&str]) -> Self {
        let key = sandbox.create_key("tests", &["--scope", "publish,read,manage"]).await;
        let node = Node::start(&sandbox, &key, options).await;
        node.add_workspace(WORKSPACE).await;
        node.add_type(EVENT_TYPE, json!({})).await;
        Self { node, sandbox, receiver: Receiver::start().await, key }
    }

    /// A caller with a new key. `options` are arguments of `key create`.
    pub async fn caller(&self, name: &str, options: &[&str]) -> Client {
        self.with_key(&self.sandbox.create_key(name, options).await)
    }

    /// A valid request for an endpoint, with `changes` laid over it. Giving a `scope` leaves the workspace out.
    pub fn endpoint_request(&self, changes: Value) -> Value {
        let owner = if changes.get("scope").is_some() { json!({}) } else { json!({"workspace": WORKSPACE}) };
        owner.with(json!({"url": self.receiver.url("/hook"), "event_types": [EVENT_TYPE]})).with(changes)
    }

    /// Creates an endpoint and returns it with its secret.
    pub async fn add_endpoint(&self, changes: Value) -> Value {
        self.post("/endpoints", self.endpoint_request(changes)).await.json(201)
    }

    /// Creates an endpoint with a receiver of its own, which gives every request `reply`.
    pub async fn add_receiver(&self, reply: Reply, changes: Value) -> (Receiver, Value) {
        let receiver = Receiver::start().await;
        receiver.reply(reply);
        let endpoint = self.add_endpoint(json!({"url": receiver.url("/hook")}).with(changes)).await;
        (receiver, endpoint)
    }

    /// Creates an endpoint, publishes one event and returns that endpoint's delivery once it has finished.
    pub async fn deliver_to(&self, changes: Value) -> Value {
        let endpoint = self.add_endpoint(changes).await;
        self.publish().await;
        self.finished_delivery(&to(&endpoint)).await
    }

    /// Starts a stopped server again, on the same store and a new port.
    pub async fn resume(&mut self) {
        self.node = Node::start(&self.sandbox, &self.key, &[]).await;
    }

    pub async fn restart(&mut self) {
        self.stop().await;
        self.resume().await;
    }
}

impl Deref for TestServer {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.node
    }
}

impl DerefMut for TestServer {
    fn deref_mut(&mut self) -> &mut Node {
        &mut self.node
    }
}
