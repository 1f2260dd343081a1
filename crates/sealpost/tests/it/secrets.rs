//! The master key, and what must never be shown.

use crate::harness::*;

#[tokio::test]
async fn a_wrong_master_key_stops_start_up_and_the_right_one_still_signs() {
    let mut server = TestServer::with(&[("MASTER_KEY", MASTER_KEY)]).await;
    let endpoint = server.add_endpoint(json!({})).await;
    server.stop().await;

    server.sandbox.set(&[("MASTER_KEY", OTHER_MASTER_KEY)]);
    let refusal = server.sandbox.run(&["serve"]).await.failed_naming("master");
    assert!(!refusal.stderr.contains(OTHER_MASTER_KEY));
    server.sandbox.unset("MASTER_KEY");
    server.sandbox.run(&["serve"]).await.failed_naming("master");

    let file = server.sandbox.write_file("given.key", &format!("{MASTER_KEY}\n"));
    server.sandbox.set(&[("MASTER_KEY_FILE", &file)]);
    server.resume().await;
    server.publish().await;
    assert_verified(&[evidence(&endpoint, &server.receiver.next().await)]).await;
}

#[tokio::test]
async fn a_malformed_master_key_is_not_repeated_in_the_error() {
    let sandbox = Sandbox::with(&[("MASTER_KEY", "MARKER, not base64")]).await;
    assert!(!sandbox.run(&["serve"]).await.failed_naming("MASTER_KEY").stderr.contains("MARKER"));
}

#[tokio::test]
async fn no_secret_header_path_or_payload_is_in_the_log_or_in_an_error() {
    let mut server = TestServer::with(&[("WEBHOOK_MAX_ATTEMPTS", "2"), ("WEBHOOK_DELIVERY_TIMEOUT", "0.5")]).await;
    let path = "/MARKER-path?token=MARKER-query";
    let (refusing, refused) = (RefusedPort::reserve(), Receiver::builder().ip(REFUSED_IP).start().await);
    let untrusted = Receiver::builder().tls(&Authority::generate()).start().await;
    server.receiver.script([Reply::status(500).header("location", path), Reply::hang()]);
    for url in [server.receiver.url(path), refusing.url(path), untrusted.url(path)] {
        server
            .add_endpoint(json!({"url": url, "format": "versioned", "secret": "MARKER-secret-of-the-endpoint"}))
            .await;
    }
    server.publish_with(json!({"data": "MARKER-payload"})).await;

    let mut errors = Vec::new();
    for delivery in server.await_deliveries(3, "status=failed").await {
        errors.push(server.get(&format!("/deliveries/{}", delivery.text("id"))).await);
    }
    for changes in [
        json!({"url": refused.url(path)}),
        json!({"url": server.receiver.url_at("missing.test", path)}),
        json!({"url": server.receiver.url_at("user:MARKER-password@127.0.0.1", "/")}),
        json!({"url": path}),
        json!({"secret": "MARKER secret, not base64"}),
    ] {
        let refusal = server.post("/endpoints", server.endpoint_request(changes)).await;
        refusal.json(422);
        errors.push(refusal);
    }
    errors.push(server.with_key("MARKER-key").get("/events").await);
    errors.push(server.send("POST", "/events", event_text(r#"{"MARKER-payload"}"#)).await);
    errors.push(server.post("/events", json!("MARKER-payload")).await);
    server.stop().await;

    for text in errors.into_iter().map(|answer| answer.text).chain([server.process.log()]) {
        assert!(!text.contains("MARKER") && !text.contains(&server.key), "{text}");
    }
}
