//! `data` arrives byte for byte.

use std::collections::HashMap;

use crate::harness::*;

/// JSON that changes, or breaks, when it is parsed and printed again or stored as text.
const PAYLOADS: &str = include_str!("../data/payloads.txt");

/// Publishes each payload alone and in a batch, and returns the payloads by event id.
pub async fn publish_payloads(server: &TestServer) -> HashMap<String, &'static str> {
    let events: Vec<_> = PAYLOADS.lines().map(event_text).collect();
    let batch = server.send("POST", "/events/batch", format!(r#"{{"events":[{}]}}"#, events.join(","))).await;
    let mut accepted = batch.json(202).list("items").to_vec();
    for event in events {
        accepted.push(server.send("POST", "/events", event).await.json(202));
    }
    assert_eq!(accepted.len(), 2 * PAYLOADS.lines().count());
    accepted.iter().map(|item| item.text("id").into()).zip(PAYLOADS.lines().cycle()).collect()
}

/// Takes requests, from `first_index` on, until each of `deliveries` has been attempted `times` times.
async fn attempts(receiver: &Receiver, first_index: usize, deliveries: usize, times: usize) -> Vec<Received> {
    let mut counts = HashMap::<_, usize>::new();
    let mut requests = Vec::new();
    while requests.len() < deliveries * times {
        let request = receiver.next().await;
        if request.index >= first_index {
            let count = counts.entry((request.path.clone(), request.event_id())).or_default();
            *count += 1;
            requests.extend((*count <= times).then_some(request));
        }
    }
    requests
}

#[tokio::test]
async fn every_payload_is_unchanged_and_signed_on_a_first_attempt_a_retry_and_after_a_crash() {
    let mut server = TestServer::with(&[("WEBHOOK_RETRY_BASE_SECONDS", "0.5")]).await;
    let mut endpoints = HashMap::new();
    for format in FORMATS {
        let path = format!("/{format}");
        let endpoint = server.add_endpoint(json!({"format": format, "url": server.receiver.url(&path)})).await;
        endpoints.insert(path, endpoint);
    }
    server.receiver.reply(Reply::status(500));
    let payloads = publish_payloads(&server).await;
    let deliveries = payloads.len() * FORMATS.len();

    let mut requests = attempts(&server.receiver, 0, deliveries, 2).await;
    server.kill().await;
    // Closing its connections keeps the dead server's last requests from passing for the new one's.
    server.receiver.stop().await;
    server.receiver.reply(Reply::ok());
    server.receiver.restart();
    let first_index = server.receiver.request_count();
    server.resume().await;
    requests.extend(attempts(&server.receiver, first_index, deliveries, 1).await);

    for request in &requests {
        assert_eq!(request.data(), payloads[&request.event_id()], "{}", request.path);
    }
    assert_verified(&Vec::from_iter(requests.iter().map(|request| evidence(&endpoints[&request.path], request)))).await;
}

#[tokio::test]
async fn line_breaks_inside_data_are_kept() {
    let server = TestServer::start().await;
    server.add_endpoint(json!({})).await;
    let data = "{\r\n\t\"a\" : [ 1 ,\n2 ]\n}";
    server.send("POST", "/events", event_text(data)).await.json(202);
    assert_eq!(server.receiver.next().await.data(), data);
}
