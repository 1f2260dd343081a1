//! What each answer of a receiver, or the lack of one, does to a delivery.

use tokio::io::AsyncWriteExt;

use crate::harness::*;

const TWO_ATTEMPTS: Settings = &[("WEBHOOK_MAX_ATTEMPTS", "2")];
const NO_CONTENT: &[u8] = b"HTTP/1.1 204 No Content\r\n\r\n";

/// Asserts how a delivery ends when an endpoint with `fields` always answers with one of `statuses`.
async fn assert_outcome(fields: Value, statuses: &[u16], status: &str, attempt_count: usize) {
    let server = TestServer::with(TWO_ATTEMPTS).await;
    server.receiver.reply_with(|request| Reply::status(request.path[1..].parse().unwrap()));
    let mut endpoints = Vec::new();
    for answer in statuses {
        let url = server.receiver.url(&format!("/{answer}"));
        endpoints.push(server.add_endpoint(fields.clone().with(json!({"url": url}))).await);
    }
    server.publish().await;
    for (endpoint, answer) in endpoints.iter().zip(statuses) {
        let expected = json!({"status": status, "attempt_count": attempt_count, "response_status": answer});
        server.finished_delivery(&to(endpoint)).await.assert_has(expected);
    }
    assert_eq!(server.receiver.request_count(), statuses.len() * attempt_count);
}

#[tokio::test]
async fn any_2xx_succeeds() {
    assert_outcome(json!({}), &[200, 201, 202, 204, 299], "succeeded", 1).await;
}

#[tokio::test]
async fn a_3xx_or_a_5xx_is_retried_in_every_format() {
    for format in FORMATS {
        assert_outcome(json!({"format": format}), &[300, 304, 500, 502, 503, 504], "failed", 2).await;
    }
}

#[tokio::test]
async fn a_4xx_fails_at_once_only_in_compact() {
    let statuses = [400, 401, 404, 408, 429];
    for (format, attempt_count) in [("compact", 1), ("standard", 2), ("versioned", 2)] {
        assert_outcome(json!({"format": format}), &statuses, "failed", attempt_count).await;
    }
}

#[tokio::test]
async fn an_endpoint_can_choose_whether_a_4xx_is_retried() {
    assert_outcome(json!({"format": "compact", "retry_client_errors": true}), &[400, 429], "failed", 2).await;
    assert_outcome(json!({"format": "standard", "retry_client_errors": false}), &[400, 404], "failed", 1).await;
}

#[tokio::test]
async fn a_410_ends_a_standard_delivery_but_not_a_versioned_one() {
    assert_outcome(json!({"format": "standard"}), &[410], "failed", 1).await;
    assert_outcome(json!({"format": "versioned"}), &[410], "failed", 2).await;
}

#[tokio::test]
async fn a_redirect_is_not_followed_but_retried_at_the_endpoints_url() {
    let server = TestServer::start().await;
    let elsewhere = Receiver::start().await;
    let statuses = [301, 302, 307, 308];
    server.receiver.script(statuses.map(|status| Reply::status(status).header("location", &elsewhere.url("/"))));

    let delivery = server.deliver_to(json!({})).await;
    assert_eq!(column(delivery.list("attempts"), "response_status"), json!([301, 302, 307, 308, 204]));
    assert_eq!(elsewhere.connection_count(), 0);
}

#[tokio::test]
async fn each_way_to_get_no_answer_is_retried_and_has_its_own_cause() {
    let server = TestServer::with(&[TWO_ATTEMPTS[0], ("WEBHOOK_DELIVERY_TIMEOUT", "2")]).await;
    server.receiver.reply(Reply::hang());
    server.sandbox.dns.set("gone.test", &["127.0.0.1"], 0);
    let refusing = RefusedPort::reserve();
    let untrusted = Receiver::builder().tls(&Authority::generate()).start().await;
    let resetting =
        RawServer::start(async |mut stream| read_request(&mut stream).await.and_then(|_| reset(stream))).await;
    let babbling = RawServer::start(async |mut stream| {
        read_request(&mut stream).await?;
        stream.write_all(b"220 this is not HTTP\r\n\r\n").await
    })
    .await;
    let mut endpoints = Vec::new();
    for (cause, url) in [
        ("dns", server.receiver.url_at("gone.test", "/")),
        ("connect", refusing.url("/")),
        ("reset", resetting.url("/")),
        ("tls", untrusted.url("/")),
        ("timeout", server.receiver.url("/")),
        ("protocol", babbling.url("/")),
    ] {
        endpoints.push((cause, server.add_endpoint(json!({"url": url})).await));
    }
    server.sandbox.dns.remove("gone.test");
    server.publish().await;

    for (cause, endpoint) in endpoints {
        let delivery = server.finished_delivery(&to(&endpoint)).await;
        delivery.assert_has(json!({"status": "failed", "response_status": null}));
        assert_eq!(column(delivery.list("attempts"), "error_code"), json!([cause, cause]));
        assert!(delivery["attempts"][0].text("error_detail").contains(' '), "{delivery}");
    }
    assert_eq!(untrusted.request_count(), 0);
}

#[tokio::test]
async fn a_binary_answer_leaves_history_readable_and_at_most_1_kib_of_it_is_kept() {
    let server = TestServer::start().await;
    let binary = [b"start\0\xff\xfe".as_slice(), &[b'x'; 5000]].concat();
    server.receiver.script([500, 200].map(|status| Reply::status(status).body(binary.clone())));

    let delivery = server.deliver_to(json!({})).await;
    delivery.assert_has(json!({"status": "succeeded", "attempt_count": 2}));
    let excerpt = delivery["attempts"][0].text("response_excerpt");
    assert!(excerpt.starts_with("start") && (1000..=1024).contains(&excerpt.chars().count()), "{excerpt:?}");
}

#[tokio::test]
async fn an_endless_body_does_not_hold_a_delivery() {
    let server = TestServer::start().await;
    let endless = RawServer::start(async |mut stream| {
        read_request(&mut stream).await?;
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
        loop {
            stream.write_all(&[b'x'; 4096]).await?;
        }
    })
    .await;

    let delivery = server.deliver_to(json!({"url": endless.url("/")})).await;
    delivery.assert_has(json!({"status": "succeeded", "attempt_count": 1}));
    endless.wait_for_open_connections(0).await;
}

#[tokio::test]
async fn a_connection_that_closes_as_it_is_reused_costs_no_attempt() {
    let server = TestServer::with(&[("WEBHOOK_MAX_ATTEMPTS", "1")]).await;
    let answers_once = RawServer::start(async |mut stream| {
        read_request(&mut stream).await?;
        stream.write_all(NO_CONTENT).await?;
        read_request(&mut stream).await.map(drop)
    })
    .await;
    server.deliver_to(json!({"url": answers_once.url("/")})).await;

    let id = server.publish().await;
    server.finished_delivery(&of(&id)).await.assert_has(json!({"status": "succeeded", "attempt_count": 1}));
    assert_eq!(answers_once.connection_count(), 2);
}
