//! Where Sealpost connects, and where it does not. Every address here is a listener of the test's own.

use http::Version;

use crate::harness::*;

/// A listener outside the allowed network, on the same port as the server's receiver.
pub async fn refused_twin(server: &TestServer) -> Receiver {
    Receiver::builder().ip(REFUSED_IP).port(server.receiver.address().port()).start().await
}

#[tokio::test]
async fn a_refused_destination_cannot_be_saved() {
    let server = TestServer::start().await;
    let refused = refused_twin(&server).await;
    server.sandbox.dns.set("inside.test", &[REFUSED_IP], 60);
    server.sandbox.dns.set("both.test", &["127.0.0.1", REFUSED_IP], 60);
    let route = endpoint_route(&server.add_endpoint(json!({})).await);
    let over_https = |url: String| url.replace("http:", "https:");

    for (url, code) in [
        (refused.url("/"), "destination_refused"),
        (over_https(refused.url("/")), "destination_refused"),
        (over_https(refused.url_at("inside.test", "/")), "destination_refused"),
        (over_https(refused.url_at("both.test", "/")), "destination_refused"),
        (server.receiver.url_at("user:password@127.0.0.1", "/"), "destination_refused"),
        (server.receiver.url("/#fragment"), "destination_refused"),
        (server.receiver.url("/").replace("http:", "ftp:"), "destination_refused"),
        (over_https(server.receiver.url_at("missing.test", "/")), "destination_unresolvable"),
    ] {
        server.post("/endpoints", server.endpoint_request(json!({"url": url}))).await.refuses("url", code);
        server.patch(&route, json!({"url": url})).await.refuses("url", code);
    }
    assert_eq!(column(&server.items("/endpoints").await, "url"), json!([server.receiver.url("/hook")]));
    assert_eq!(refused.connection_count() + server.receiver.connection_count(), 0);
}

#[tokio::test]
async fn a_name_that_later_points_at_a_refused_address_gets_no_connection() {
    for addresses in [&[REFUSED_IP][..], &["127.0.0.1", REFUSED_IP]] {
        let server = TestServer::with(&[("WEBHOOK_MAX_ATTEMPTS", "2")]).await;
        let refused = refused_twin(&server).await;
        server.sandbox.dns.set("moving.test", &["127.0.0.1"], 0);
        let endpoint = server.add_endpoint(json!({"url": server.receiver.url_at("moving.test", "/")})).await;
        server.sandbox.dns.set("moving.test", addresses, 0);

        let published = server.publish().await;
        let tested = server.post(&format!("{}/test", endpoint_route(&endpoint)), json!({})).await.json(202);
        for (id, attempt_count) in [(published.as_str(), 2), (tested.text("event_id"), 1)] {
            let delivery = server.finished_delivery(&of(id)).await;
            assert_eq!(
                column(delivery.list("attempts"), "error_code"),
                json!(vec!["destination_refused"; attempt_count])
            );
        }
        assert_eq!(refused.connection_count() + server.receiver.connection_count(), 0);
    }
}

#[tokio::test]
async fn an_instance_network_is_open_to_instance_endpoints_only() {
    let network = format!("{REFUSED_IP}/{}", if REFUSED_IP.contains(':') { 128 } else { 32 });
    let server = TestServer::with(&[("WEBHOOK_INSTANCE_NETWORKS", &network)]).await;
    let internal = refused_twin(&server).await;
    let url = json!({"url": internal.url("/")});

    server.post("/endpoints", server.endpoint_request(url.clone())).await.refuses("url", "destination_refused");
    server.deliver_to(url.with(json!({"scope": "instance"}))).await.assert_has(json!({"status": "succeeded"}));
}

#[tokio::test]
async fn development_targets_are_allowed_with_a_warning() {
    let server = TestServer::with(&[("WEBHOOK_ALLOW_DEVELOPMENT_TARGETS", "true")]).await;
    let local = refused_twin(&server).await;
    server.deliver_to(json!({"url": local.url("/")})).await.assert_has(json!({"status": "succeeded"}));
    assert!(server.process.log().contains("WARN"));
}

#[tokio::test]
async fn proxy_variables_are_ignored() {
    let proxy = Receiver::start().await;
    let authority = Authority::generate();
    let secure = Receiver::builder().tls(&authority).names(&["secure.test"]).start().await;
    let mut sandbox = Sandbox::with(&[("WEBHOOK_CA_FILE", &authority.ca_file().to_string_lossy())]).await;
    sandbox.dns.set("secure.test", &["127.0.0.1"], 60);
    sandbox.dns.set("plain.test", &["127.0.0.1"], 60);
    for name in ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"] {
        sandbox.environment.extend([name.into(), name.to_lowercase()].map(|name| (name, proxy.url(""))));
    }
    let server = TestServer::start_in(sandbox, &[]).await;

    for url in [secure.url_at("secure.test", "/"), server.receiver.url_at("plain.test", "/")] {
        server.deliver_to(json!({"url": url})).await.assert_has(json!({"status": "succeeded"}));
    }
    assert_eq!(proxy.connection_count(), 0);
}

#[tokio::test]
async fn https_works_in_both_versions_of_http_over_one_connection_each() {
    let authority = Authority::generate();
    let server = TestServer::with(&[("WEBHOOK_CA_FILE", &authority.ca_file().to_string_lossy())]).await;
    let receivers = [
        (Receiver::builder().tls(&authority).start().await, Version::HTTP_11),
        (Receiver::builder().http2(&authority).start().await, Version::HTTP_2),
    ];
    for (receiver, _) in &receivers {
        server.add_endpoint(json!({"url": receiver.url("/")})).await;
    }
    for round in 1..=3 {
        server.publish().await;
        server.await_deliveries(round * 2, "status=succeeded").await;
    }
    for (receiver, version) in receivers {
        assert_eq!((receiver.next().await.version, receiver.connection_count()), (version, 1));
    }
}

#[tokio::test]
async fn a_name_with_an_underscore_is_resolved_once_and_delivered_to_at_the_first_attempt() {
    let server = TestServer::start().await;
    server.sandbox.dns.set("my_app", &["127.0.0.1"], 300);
    let delivery = server.deliver_to(json!({"url": server.receiver.url_at("my_app", "/")})).await;
    delivery.assert_has(json!({"status": "succeeded", "attempt_count": 1}));
    assert!(server.receiver.next().await.header("host").starts_with("my_app:"));

    let query_count = server.sandbox.dns.query_count();
    server.finished_delivery(&of(&server.publish().await)).await;
    assert_eq!(server.sandbox.dns.query_count(), query_count);
}
