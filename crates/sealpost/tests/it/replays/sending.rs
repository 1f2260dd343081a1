//! What a replayed delivery is like.

use std::collections::HashMap;

use crate::{harness::*, payloads::publish_payloads};

#[tokio::test]
async fn two_overlapping_replays_send_each_failed_delivery_once_and_no_succeeded_one() {
    let server = TestServer::with(&[ONE_ATTEMPT, NO_TIMEOUT]).await;
    server.receiver.reply_with(|request| Reply::status(if request.index % 3 == 0 { 204 } else { 500 }));
    let endpoint = server.add_endpoint(json!({})).await;
    server.publish_many(300, json!({})).await;
    let failed = server.await_deliveries(200, "status=failed").await;
    server.await_deliveries(100, "status=succeeded").await;

    let gate = Gate::closed();
    server.receiver.reply(Reply::ok().held_by(&gate));
    let start = || server.start_replay(&endpoint, json!({"which": "failed"}));
    let (first, second) = tokio::join!(start(), start());
    gate.open();
    server.finished_replay(&first).await;
    server.finished_replay(&second).await;
    server.await_empty_queues().await;
    assert_eq!(event_ids(&server.receiver.requests()[300..]), sorted_column(&failed, "event_id"));
}

#[tokio::test]
async fn a_reopened_delivery_keeps_its_ids_and_gets_a_fresh_allowance() {
    let server = TestServer::with(&[("WEBHOOK_MAX_ATTEMPTS", "3")]).await;
    server.receiver.reply(Reply::status(500));
    let before = server.deliver_to(json!({"format": "versioned"})).await;
    server.replay(&json!({"id": before["endpoint_id"]}), json!({"which": "failed"})).await;

    let after = server.finished_delivery("").await;
    after.assert_has(json!({"id": before["id"], "status": "failed"}));
    assert_eq!(column(after.list("attempts"), "number"), json!([1, 2, 3, 4, 5, 6]));
    let requests = server.receiver.take(6).await;
    assert!(requests.iter().all(|request| request.body == requests[0].body));
}

#[tokio::test]
async fn every_payload_is_unchanged_and_signed_in_a_replay_after_a_restart() {
    let mut server = TestServer::start().await;
    let payloads = publish_payloads(&server).await;
    let mut endpoints = HashMap::new();
    for format in FORMATS {
        let path = format!("/{format}");
        let endpoint = server.add_endpoint(json!({"format": format, "url": server.receiver.url(&path)})).await;
        endpoints.insert(path, endpoint);
    }
    let mut cases = Vec::new();
    for which in ["missed", "all"] {
        server.restart().await;
        for endpoint in endpoints.values() {
            assert_eq!(server.replay(endpoint, json!({"which": which})).await["deliveries"], payloads.len());
        }
        for request in server.receiver.take(payloads.len() * FORMATS.len()).await {
            assert_eq!(request.data(), payloads[&request.event_id()], "{}", request.path);
            cases.push(evidence(&endpoints[&request.path], &request));
        }
        server.await_empty_queues().await;
    }
    assert_verified(&cases).await;
    for (id, payload) in payloads {
        assert_eq!(server.get(&format!("/events/{id}/data")).await.text, payload);
    }
}

#[tokio::test]
async fn neither_a_replay_nor_a_retry_connects_to_a_name_that_now_points_at_a_refused_address() {
    for addresses in [&[REFUSED_IP][..], &["127.0.0.1", REFUSED_IP]] {
        let server = TestServer::with(&[ONE_ATTEMPT]).await;
        let refused = crate::destinations::refused_twin(&server).await;
        server.publish().await;
        server.sandbox.dns.set("moving.test", &["127.0.0.1"], 0);
        let endpoint = server.add_endpoint(json!({"url": server.receiver.url_at("moving.test", "/")})).await;
        server.sandbox.dns.set("moving.test", addresses, 0);

        for which in ["missed", "failed"] {
            server.replay(&endpoint, json!({"which": which})).await;
            server.finished_delivery("").await;
        }
        server.retry(&server.deliveries("").await[0]).await.json(202);
        let delivery = server.finished_delivery("").await;
        assert_eq!(column(delivery.list("attempts"), "error_code"), json!(vec!["destination_refused"; 3]));
        assert_eq!(refused.connection_count() + server.receiver.connection_count(), 0);
    }
}

#[tokio::test]
async fn two_overlapping_replays_send_once_even_what_fails_again() {
    let server = TestServer::with(&[ONE_ATTEMPT, NO_TIMEOUT]).await;
    server.receiver.reply(Reply::status(500));
    let endpoint = server.add_endpoint(json!({})).await;
    let ids = server.publish_many(300, json!({})).await;
    server.await_deliveries(300, "status=failed").await;
    let gate = Gate::closed();
    server.receiver.reply(Reply::status(500).held_by(&gate));

    let first = server.start_replay(&endpoint, json!({"which": "failed"})).await;
    let second = server.start_replay(&endpoint, json!({"which": "failed"})).await;
    await_time(jiff::Timestamp::now() + Duration::from_millis(2)).await;
    gate.open();

    assert_eq!(server.finished_replay(&first).await["deliveries"], 300);
    assert_eq!(server.finished_replay(&second).await["deliveries"], 0);
    server.await_deliveries(300, "status=failed").await;
    assert_eq!(event_ids(&server.receiver.requests()[300..]), sorted(ids));
}
