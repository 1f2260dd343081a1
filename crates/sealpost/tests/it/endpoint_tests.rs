//! `POST /endpoints/{id}/test`.

use crate::harness::*;

async fn send_test(server: &TestServer, endpoint: &Value, body: Value) -> Answer {
    server.post(&format!("{}/test", endpoint_route(endpoint)), body).await
}

#[tokio::test]
async fn a_test_is_signed_recorded_and_sent_to_no_other_endpoint() {
    let server = TestServer::start().await;
    server.add_endpoint(json!({"event_types": ["*", "webhook.test"], "url": server.receiver.url("/bystander")})).await;
    let endpoint = server.add_endpoint(json!({})).await;

    let accepted = send_test(&server, &endpoint, json!({})).await.json(202);
    let request = server.receiver.next().await;
    request.json().assert_has(json!({"id": accepted["event_id"], "type": "webhook.test"}));
    request.json().assert_has(json!({"data": {"endpoint_id": endpoint["id"]}}));
    assert_verified(&[evidence(&endpoint, &request)]).await;
    let delivery = server.finished_delivery("").await;
    delivery.assert_has(json!({"id": accepted["delivery_id"], "endpoint_id": endpoint["id"], "status": "succeeded"}));
    server.get(&format!("/events/{}", accepted.text("event_id"))).await.json(200).assert_has(json!({"test": true}));
}

#[tokio::test]
async fn a_types_sample_is_sent_marked_as_a_test_in_every_format() {
    let server = TestServer::start().await;
    server.add_type("link.clicked", json!({"sample": {"link": 7}})).await;
    for format in FORMATS {
        let endpoint = server.add_endpoint(json!({"format": format})).await;
        send_test(&server, &endpoint, json!({"type": "link.clicked"})).await.json(202);
        server.receiver.next().await.json().assert_has(json!({"data": {"link": 7}, "test": true}));
    }
}

#[tokio::test]
async fn a_type_that_the_endpoint_could_not_subscribe_to_is_refused() {
    let server = TestServer::start().await;
    server.add_type("user.created", json!({"scope": "instance", "sample": {}})).await;
    let endpoint = server.add_endpoint(json!({})).await;
    for name in ["user.created", "no.such"] {
        send_test(&server, &endpoint, json!({"type": name})).await.json(422).assert_has(json!({"field": "type"}));
    }
    send_test(&server, &json!({"id": UNKNOWN_ID}), json!({})).await.problem(404, "not_found");
}

#[tokio::test]
async fn a_test_gets_one_attempt_even_at_a_disabled_endpoint() {
    let server = TestServer::start().await;
    let (receiver, endpoint) = server.add_receiver(Reply::status(500), json!({"enabled": false})).await;
    send_test(&server, &endpoint, json!({})).await.json(202);

    server.finished_delivery("").await.assert_has(json!({"status": "failed", "attempt_count": 1}));
    assert_eq!(receiver.request_count(), 1);
}

#[tokio::test]
async fn a_test_goes_before_the_endpoints_backlog() {
    let server = TestServer::with(&[("WEBHOOK_PER_ENDPOINT_CONCURRENCY", "1")]).await;
    let gate = Gate::closed();
    let (receiver, endpoint) = server.add_receiver(Reply::ok().held_by(&gate), json!({})).await;
    server.publish_many(50, json!({})).await;
    receiver.next().await;

    let accepted = send_test(&server, &endpoint, json!({})).await.json(202);
    gate.open();
    assert_eq!(receiver.next().await.event_id(), accepted["event_id"]);
}
