//! The calls that most tests make on their way to the one that they check.

use super::*;

pub const WORKSPACE: &str = "acme";
pub const EVENT_TYPE: &str = "order.paid";
pub const FORMATS: [&str; 3] = ["standard", "compact", "versioned"];
pub const UNKNOWN_ID: &str = "01900000-0000-7000-8000-000000000000";
/// Seconds that no test outlasts, for a retry or a timeout that must not come.
pub const NEVER: &str = "300";

/// A valid event, with `changes` laid over it.
pub fn event(changes: Value) -> Value {
    json!({"workspace": WORKSPACE, "type": EVENT_TYPE, "data": {"order": 1}}).with(changes)
}

/// The text of a valid event whose `data` is exactly these bytes.
pub fn event_text(data: &str) -> String {
    format!(r#"{{"workspace":"{WORKSPACE}","type":"{EVENT_TYPE}","data":{data}}}"#)
}

pub fn endpoint_route(endpoint: &Value) -> String {
    format!("/endpoints/{}", endpoint.text("id"))
}

/// The filter for an endpoint's deliveries.
pub fn to(endpoint: &Value) -> String {
    format!("endpoint={}", endpoint.text("id"))
}

/// The filter for an event's deliveries.
pub fn of(event_id: &str) -> String {
    format!("event={event_id}")
}

impl Client {
    pub async fn add_workspace(&self, id: &str) {
        self.put(&format!("/workspaces/{id}"), json!({})).await.json(201);
    }

    pub async fn add_type(&self, name: &str, fields: Value) {
        self.put(&format!("/event-types/{name}"), fields).await.json(201);
    }

    /// Publishes the usual event and returns its id.
    pub async fn publish(&self) -> String {
        self.publish_with(json!({})).await
    }

    pub async fn publish_with(&self, changes: Value) -> String {
        self.post("/events", event(changes)).await.json(202).text("id").into()
    }

    /// Publishes one batch of equal events and returns their ids.
    pub async fn publish_many(&self, count: usize, changes: Value) -> Vec<String> {
        let answer = self.post("/events/batch", json!({"events": vec![event(changes); count]})).await.json(202);
        answer.list("items").iter().map(|item| item.text("id").into()).collect()
    }

    /// Every delivery that matches a query such as `status=failed`.
    pub async fn deliveries(&self, query: &str) -> Vec<Value> {
        self.items(&format!("/deliveries?limit=250&{query}")).await
    }

    /// Waits until the one delivery that matches `query` is as `wanted`, and returns it with its attempts.
    pub async fn delivery_when(&self, query: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        let deliveries = self.deliveries(query).await;
        assert_eq!(deliveries.len(), 1, "deliveries with {query}: {deliveries:?}");
        let route = format!("/deliveries/{}", deliveries[0].text("id"));
        eventually(async || self.get(&route).await.json(200), wanted).await
    }

    pub async fn delivery_in(&self, status: &str, query: &str) -> Value {
        self.delivery_when(query, |delivery| delivery["status"] == status).await
    }

    pub async fn finished_delivery(&self, query: &str) -> Value {
        self.delivery_when(query, |delivery| ["succeeded", "failed", "cancelled"].contains(&delivery.text("status")))
            .await
    }

    /// Waits until every delivery has succeeded or was cancelled.
    pub async fn await_empty_queues(&self) {
        for status in ["pending", "processing", "retrying", "failed"] {
            self.await_deliveries(0, &format!("status={status}")).await;
        }
    }

    /// Waits until `/readyz` answers with `status`.
    pub async fn await_readiness(&self, status: u16) {
        eventually(async || self.fetch("/readyz").await.status, |found| *found == status).await;
    }

    /// Waits until exactly `count` deliveries match `query`, and returns them.
    pub async fn await_deliveries(&self, count: usize, query: &str) -> Vec<Value> {
        eventually(async || self.deliveries(query).await.len(), |found| *found == count).await;
        self.deliveries(query).await
    }
}
