//! Rules, presets and what they derive.

use super::*;

pub const DERIVED_TYPE: &str = "order.noted";
pub const LINK_SHORTENER: (&str, &str) = ("PRESET", "link-shortener");
pub const SITE_ANALYTICS: (&str, &str) = ("PRESET", "site-analytics");

/// A valid `match` rule for every usual event, with `changes` laid over it.
pub fn rule(changes: Value) -> Value {
    json!({"kind": "match", "source": EVENT_TYPE, "emit": DERIVED_TYPE, "data": {"copy": {"from": "data"}}})
        .with(changes)
}

/// A rule that counts by `order`, and sends the order with its count.
pub fn milestone(thresholds: &[u64]) -> Value {
    let data = json!({"order": {"from": "data.order"}, "count": {"from": "count"}});
    rule(json!({"kind": "milestone", "key": "order", "thresholds": thresholds, "data": data}))
}

/// `path` is the id of one of the usual workspace's rules, and perhaps a route under it.
pub fn rule_route(path: &str) -> String {
    format!("/rules/{path}?workspace={WORKSPACE}")
}

pub fn instance_rule_route(path: &str) -> String {
    format!("/rules/{path}?scope=instance")
}

impl TestServer {
    /// Its catalogue has a type that rules may emit.
    pub async fn for_rules(settings: Settings<'_>) -> Self {
        let server = Self::with(settings).await;
        server.add_derived_type().await;
        server
    }
}

impl Client {
    pub async fn add_derived_type(&self) {
        self.add_type(DERIVED_TYPE, json!({"derived": true})).await;
    }

    /// In the usual workspace.
    pub async fn add_rule(&self, id: &str, definition: Value) -> Value {
        self.put(&rule_route(id), definition).await.json(201)
    }

    /// The count of one of the usual workspace's rules.
    pub async fn count(&self, id: &str, key: &str) -> Value {
        self.get(&format!("/rules/{id}/counts?workspace={WORKSPACE}&key={key}")).await.json(200)["counts"][key].clone()
    }

    /// The stored events of a type, oldest first.
    pub async fn events_of(&self, event_type: &str) -> Vec<Value> {
        self.items(&format!("/events?type={event_type}&sort=created_at&limit=250")).await
    }

    /// The data of each, as an array.
    pub async fn data_of(&self, event_type: &str) -> Value {
        let mut found = Vec::new();
        for event in self.events_of(event_type).await {
            found.push(self.get(&format!("/events/{}/data", event.text("id"))).await.json(200));
        }
        found.into()
    }
}
