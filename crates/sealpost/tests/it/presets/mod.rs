//! The two built-in presets, and a user's own.

mod link_shortener;
mod own;
mod site_analytics;

use crate::harness::*;

/// A server with a brand, and with the preset's catalogue alone.
async fn branded(settings: Settings<'_>) -> TestServer {
    let server = TestServer::with(&[settings, &[("BRAND", "Acme-Co")]].concat()).await;
    server.delete(&format!("/event-types/{EVENT_TYPE}")).await.no_content();
    server
}

/// The names of a request's headers, but for those that every request has.
fn own_headers(request: &Received) -> Vec<&str> {
    let names = request.headers.keys().map(|name| name.as_str());
    sorted(names.filter(|name| !["host", "content-length", "content-type", "user-agent"].contains(name)))
}

/// The verifiers know only the default brand's headers.
fn unbranded(endpoint: &Value, request: &Received) -> Value {
    evidence(endpoint, request).to_string().replace("x-acme-co-", "x-sealpost-").parse().unwrap()
}

/// When an event was accepted, as envelopes spell it.
async fn accepted_at(client: &Client, event_id: &str) -> String {
    let event = client.get(&format!("/events/{event_id}")).await.json(200);
    event.time("created_at").strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}
