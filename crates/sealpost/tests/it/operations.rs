//! Metrics, logs and the egress proxy.

use tokio::{io::AsyncWriteExt, net::TcpStream, sync::mpsc};

use crate::harness::*;

/// `-secret-of-`, as a dump spells it in a column of bytes.
const SECRET_PART_IN_HEX: &str = "2d7365637265742d6f662d";

async fn scraper(server: &TestServer) -> Client {
    server.caller("scraper", &["--scope", "metrics"]).await
}

#[tokio::test]
async fn metrics_need_the_metrics_scope() {
    let server = TestServer::start().await;
    Client::anonymous(server.address).fetch("/metrics").await.problem(401, "unauthorized");
    for (name, options) in [
        ("lesser", &["--scope", "publish,read,provision"][..]),
        ("bound", &["--scope", "manage", "--workspace", WORKSPACE]),
    ] {
        server.caller(name, options).await.fetch("/metrics").await.problem(403, "forbidden");
    }
    for caller in [&scraper(&server).await, &server.client] {
        assert_eq!(caller.metrics().await["ready"], 1.0);
    }
}

#[tokio::test]
async fn metrics_count_events_attempts_delay_commits_and_the_backlog() {
    let server = TestServer::with(&[LATE_RETRIES, NO_TIMEOUT]).await;
    let (scraper, refusing) = (scraper(&server).await, RefusedPort::reserve());
    server.receiver.script([Reply::status(500)]);
    server.add_endpoint(json!({})).await;
    let unreachable = server.add_endpoint(json!({"url": refusing.url("/")})).await;
    server.publish_many(3, json!({})).await;
    for _ in 0..2 {
        server.publish_with(json!({"idempotency_key": "once"})).await;
    }
    server.await_deliveries(5, "status=retrying").await;
    server.await_deliveries(3, "status=succeeded").await;

    let metrics = scraper.metrics().await;
    for (series, value) in [
        ("events_accepted_total", 4.0),
        (r#"attempts_total{outcome="succeeded"}"#, 3.0),
        (r#"attempts_total{outcome="http_status"}"#, 1.0),
        (r#"attempts_total{outcome="connect"}"#, 4.0),
        (r#"attempts_total{outcome="timeout"}"#, 0.0),
        ("delivery_delay_seconds_count", 8.0),
        ("backlog", 5.0),
        ("backlog_oldest_age_seconds", 0.0),
    ] {
        assert_eq!(metrics.get(series), Some(&value), "{series} in {metrics:?}");
    }
    assert!(metrics["commit_seconds_count"] >= 2.0 && metrics["commit_seconds_sum"] > 0.0);
    assert!(!metrics.keys().any(|series| series.contains(WORKSPACE) || series.contains(unreachable.text("id"))));

    server.receiver.reply(Reply::hang());
    server.publish().await;
    let age = eventually(async || scraper.metrics().await["backlog_oldest_age_seconds"], |age| *age > 0.2).await;
    assert!(age < DEADLINE.as_secs_f64());
}

#[tokio::test]
async fn every_line_of_a_json_log_is_an_object_with_a_time_a_level_and_a_message() {
    let mut server = TestServer::with(&[("LOG_FORMAT", "json"), ("WEBHOOK_ALLOW_DEVELOPMENT_TARGETS", "true")]).await;
    let (_gone, endpoint) = server.add_receiver(Reply::status(410), json!({})).await;
    server.publish().await;
    eventually(async || server.shown(&endpoint).await, |it| it["enabled"] == false).await;
    server.stop().await;

    let lines = Vec::from_iter(server.process.log().lines().map(|line| line.parse::<Value>().expect(line)));
    for line in &lines {
        assert!(line.time("timestamp") <= jiff::Timestamp::now() && !line.text("message").is_empty());
    }
    assert!(
        lines.iter().any(|line| line["level"] == "WARN") && lines.iter().any(|line| line["endpoint"] == endpoint["id"])
    );
}

#[tokio::test]
async fn the_proxy_is_asked_to_connect_to_the_checked_address() {
    let authority = Authority::generate();
    let receiver = Receiver::builder().tls(&authority).names(&["secure.test"]).start().await;
    let (target, (seen, mut requests)) = (receiver.address(), mpsc::unbounded_channel());
    let proxy = RawServer::start(move |mut client| {
        let seen = seen.clone();
        async move {
            let _ = seen.send(String::from_utf8_lossy(&read_request(&mut client).await?).into_owned());
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
            tokio::io::copy_bidirectional(&mut client, &mut TcpStream::connect(target).await?).await.map(drop)
        }
    })
    .await;
    let ca_file = authority.ca_file().to_string_lossy().into_owned();
    let server = TestServer::with(&[("WEBHOOK_PROXY", &proxy.url("")), ("WEBHOOK_CA_FILE", &ca_file)]).await;
    server.sandbox.dns.set("secure.test", &["127.0.0.1"], 60);

    server
        .deliver_to(json!({"url": receiver.url_at("secure.test", "/")}))
        .await
        .assert_has(json!({"status": "succeeded"}));
    assert!(requests.try_recv().unwrap().starts_with(&format!("CONNECT {target} HTTP/1.1\r\n")));
    assert_eq!((proxy.connection_count(), receiver.connection_count()), (1, 1));
}

#[tokio::test]
async fn no_secret_path_or_payload_is_in_the_audit_trail_metrics_notices_or_log() {
    let mut server = TestServer::with(&[ONE_ATTEMPT, ("LOG_FORMAT", "json")]).await;
    let (watcher, _) = server.add_receiver(Reply::ok(), json!({"event_types": ["webhook.*"]})).await;
    server.receiver.reply(Reply::status(500).header("x-echo", "MARKER-header").body("MARKER-payload"));
    let url = |step: &str| server.receiver.url(&format!("/MARKER-{step}?token=MARKER-query"));
    let request = json!({"url": url("first"), "format": "versioned", "secret": "MARKER-first-secret-of-the-endpoint"});
    let endpoint = server.add_endpoint(request).await;
    let id = server.publish_with(json!({"data": "MARKER-payload"})).await;
    let mut texts = vec![watcher.next().await.text().to_owned()];

    server.rotate(&endpoint, json!({"secret": "MARKER-second-secret-of-the-endpoint"})).await;
    server.patch(&endpoint_route(&endpoint), json!({"url": url("second")})).await.json(200);
    texts.push(server.replay(&endpoint, json!({})).await.to_string());
    texts.push(server.retry(&server.finished_delivery(&of(&id)).await).await.json(202).to_string());
    server.finished_delivery(&of(&id)).await;
    texts.push(server.shown(&endpoint).await["health"].to_string());
    texts.push(server.post_to(&endpoint, "rotate-secret", json!({"secret": ["MARKER"]})).await.json(422).to_string());
    let dump = server.sandbox.dump().to_lowercase();
    assert!(dump.contains("marker-second?") && !dump.contains("-secret-of-") && !dump.contains(SECRET_PART_IN_HEX));
    server.get(&format!("/events/{id}/data")).await.json(200);
    let generated = server.rotate(&endpoint, json!({})).await;
    server.delete(&endpoint_route(&endpoint)).await.no_content();
    for path in ["/api/v1/audit", "/api/v1/audit/export", "/metrics"] {
        let answer = server.fetch(path).await;
        assert_eq!(answer.status, 200);
        texts.push(answer.text);
    }
    server.stop().await;

    for text in texts.into_iter().chain([server.process.log()]) {
        assert!(!["MARKER", &server.key, generated.as_str().unwrap()].iter().any(|it| text.contains(it)), "{text}");
    }
}
