//! `POST /simulate`. Every address here is a listener of the test's own.

use crate::harness::*;

const DEVELOPMENT: (&str, &str) = ("WEBHOOK_ALLOW_DEVELOPMENT_TARGETS", "true");
/// More than either limit lets through at once.
const MAX_SENDS: usize = 200;

fn simulation(url: String) -> Value {
    json!({"url": url, "type": EVENT_TYPE})
}

fn usual(server: &TestServer, changes: Value) -> Value {
    simulation(server.receiver.url("/hook")).with(changes)
}

/// Calls until the answer is 429, and returns how many calls went through.
async fn sends_until_limited(send: impl AsyncFn(usize) -> Answer) -> usize {
    for count in 0..MAX_SENDS {
        let answer = send(count).await;
        if answer.status != 200 {
            answer.problem(429, "too_many_requests");
            return count;
        }
    }
    panic!("{MAX_SENDS} simulations were not limited");
}

#[tokio::test]
async fn the_sample_is_sent_once_as_reported_in_every_format_and_nothing_is_stored() {
    let server = TestServer::with(&[("SHOW_PAYLOADS", "false")]).await;
    let sample = r#"{"total": 1.50, "note":"é"}"#;
    server.send("PUT", &format!("/event-types/{EVENT_TYPE}"), format!(r#"{{"sample":{sample}}}"#)).await.json(200);
    server.receiver.reply(Reply::status(204));
    let audit = server.items("/audit").await;

    let mut cases = Vec::new();
    for format in FORMATS {
        let sent = server.post("/simulate", usual(&server, json!({"format": format}))).await.json(200);
        let request = server.receiver.next().await;
        sent.assert_has(json!({"response_status": 204, "error_code": null}));
        assert!(sent["duration_ms"].is_u64());
        assert_eq!((sent["request"].text("body"), request.data()), (request.text(), sample));
        assert_eq!(request.json()["test"], true);
        let mut case = evidence(&sent.clone().with(json!({"format": format})), &request);
        case["headers"].as_object_mut().unwrap().retain(|name, _| name != "host" && name != "content-length");
        assert_eq!(sent["request"]["headers"], case["headers"]);
        cases.push(case);
    }
    assert_verified(&cases).await;
    assert_ne!(cases[0]["secret"], cases[1]["secret"]);
    assert_eq!(server.receiver.request_count(), FORMATS.len());
    assert_eq!((server.items("/events").await, server.deliveries("").await), (vec![], vec![]));
    assert_eq!(server.items("/audit").await, audit);
}

#[tokio::test]
async fn a_given_secret_signs_in_the_default_format() {
    let server = TestServer::with(&[("DEFAULT_FORMAT", "compact")]).await;
    let sent = server.post("/simulate", usual(&server, json!({"secret": "known beforehand"}))).await.json(200);
    assert_eq!(sent["secret"], "known beforehand");
    assert_verified(&[evidence(&sent.with(json!({"format": "compact"})), &server.receiver.next().await)]).await;
}

#[tokio::test]
async fn a_failure_is_named_and_the_receivers_words_are_never_returned() {
    let server = TestServer::with(&[("WEBHOOK_DELIVERY_TIMEOUT", "1")]).await;
    for (reply, status, code) in [
        (Reply::status(200), json!(200), json!(null)),
        (Reply::status(500), json!(500), json!("http_status")),
        (Reply::status(307).header("location", "/elsewhere"), json!(307), json!("http_status")),
        (Reply::hang(), json!(null), json!("timeout")),
    ] {
        server.receiver.reply(reply.header("x-said", "private words").body("private words"));
        let answer = server.post("/simulate", usual(&server, json!({}))).await;
        answer.json(200).assert_has(json!({"response_status": status, "error_code": code}));
        assert!(!answer.text.contains("private words"));
    }
    assert_eq!(server.receiver.request_count(), 4);
    let closed = RefusedPort::reserve();
    let sent = server.post("/simulate", simulation(closed.url("/"))).await.json(200);
    assert!(sent["error_code"] == "connect" && sent.text("error_detail").contains("Check"), "{sent}");
}

#[tokio::test]
async fn bad_input_is_refused_by_its_field() {
    let server = TestServer::start().await;
    for (changes, field, code) in [
        (json!({"url": ""}), "url", "invalid_value"),
        (json!({"url": "nonsense"}), "url", "invalid_value"),
        (json!({"url": server.receiver.url("/#fragment")}), "url", "destination_refused"),
        (json!({"url": server.receiver.url_at("missing.test", "/")}), "url", "destination_unresolvable"),
        (json!({"type": "order.payed"}), "type", "unknown_event_type"),
        (json!({"type": "<b>"}), "type", "invalid_value"),
        (json!({"format": "other"}), "format", "invalid_value"),
        (json!({"secret": "not base64"}), "secret", "invalid_value"),
        (json!({"data": {}}), "data", "unknown_field"),
    ] {
        server.post("/simulate", usual(&server, changes)).await.refuses(field, code);
    }
    assert_eq!(server.receiver.connection_count(), 0);
}

#[tokio::test]
async fn it_needs_a_manage_key_or_a_public_guide() {
    let server = TestServer::start().await;
    let request = usual(&server, json!({}));
    server.stranger().post("/simulate", request.clone()).await.problem(401, "unauthorized");
    let reader = server.caller("reader", &["--scope", "publish,read,provision"]).await;
    reader.post("/simulate", request).await.problem(403, "forbidden");
    assert_eq!(server.receiver.connection_count(), 0);

    let server = TestServer::with(&[PUBLIC_GUIDE, DEVELOPMENT]).await;
    let other_site = server.stranger().with_header("sec-fetch-site", "cross-site");
    other_site.post("/simulate", usual(&server, json!({}))).await.problem(403, "forbidden");
    let sent = server.stranger().post("/simulate", usual(&server, json!({}))).await.json(200);
    assert_eq!(sent["request"].text("body"), server.receiver.next().await.text());
}

#[tokio::test]
async fn hidden_types_are_sent_for_nobody_and_instance_types_for_instance_admins() {
    let server = TestServer::with(&[PUBLIC_GUIDE, DEVELOPMENT]).await;
    server.add_type("page.viewed", json!({"hidden": true})).await;
    server.add_type("user.created", json!({"scope": "instance"})).await;
    let bound = server.caller("bound", &["--scope", "manage", "--workspace", WORKSPACE]).await;
    let of_type = |name: &str| usual(&server, json!({"type": name}));

    server.post("/simulate", of_type("page.viewed")).await.refuses("type", "unknown_event_type");
    for caller in [bound, server.stranger()] {
        for name in ["page.viewed", "user.created"] {
            caller.post("/simulate", of_type(name)).await.refuses("type", "unknown_event_type");
            let near_miss = caller.post("/simulate", of_type(&name[1..])).await;
            assert!(!near_miss.refuses("type", "unknown_event_type").text("detail").contains(name));
        }
    }
    server.post("/simulate", of_type("user.created")).await.json(200);
    server.receiver.next().await.json().assert_has(json!({"type": "user.created", "workspace": null}));
}

#[tokio::test]
async fn each_kind_of_caller_reaches_only_its_own_networks() {
    let network = format!("{REFUSED_IP}/{}", if REFUSED_IP.contains(':') { 128 } else { 32 });
    let server = TestServer::with(&[PUBLIC_GUIDE, ("WEBHOOK_INSTANCE_NETWORKS", &network)]).await;
    let (allowed, internal) = (&server.receiver, &Receiver::builder().ip(REFUSED_IP).start().await);
    let (stranger, publisher) = (server.stranger(), server.caller("publisher", &[]).await);
    let bound = server.caller("bound", &["--scope", "manage", "--workspace", WORKSPACE]).await;

    for (caller, receiver) in [(&stranger, allowed), (&stranger, internal), (&publisher, allowed), (&bound, internal)] {
        caller.post("/simulate", simulation(receiver.url("/"))).await.refuses("url", "destination_refused");
    }
    assert_eq!(allowed.connection_count() + internal.connection_count(), 0);
    for (caller, receiver) in [(&bound, allowed), (&server.client, internal)] {
        assert_eq!(caller.post("/simulate", simulation(receiver.url("/"))).await.json(200)["response_status"], 204);
    }
}

#[tokio::test]
async fn a_name_that_later_points_at_a_refused_address_gets_no_connection() {
    let server = TestServer::start().await;
    let refused = Receiver::builder().ip(REFUSED_IP).port(server.receiver.address().port()).start().await;
    let request = simulation(server.receiver.url_at("moving.test", "/"));
    server.sandbox.dns.set("moving.test", &["127.0.0.1"], 0);
    assert_eq!(server.post("/simulate", request.clone()).await.json(200)["response_status"], 204);

    for addresses in [&[REFUSED_IP][..], &["127.0.0.1", REFUSED_IP]] {
        server.sandbox.dns.set("moving.test", addresses, 0);
        server.post("/simulate", request.clone()).await.refuses("url", "destination_refused");
    }
    assert_eq!((refused.connection_count(), server.receiver.request_count()), (0, 1));
}

#[tokio::test]
async fn one_caller_is_limited_over_all_destinations() {
    let server = TestServer::start().await;
    let to_new_name = |number| {
        let name = format!("host-{number}.test");
        server.sandbox.dns.set(&name, &["127.0.0.1"], 60);
        simulation(server.receiver.url_at(&name, "/"))
    };
    let count = sends_until_limited(async |number| server.post("/simulate", to_new_name(number)).await).await;
    assert!(count > 0 && server.receiver.request_count() == count);
    server.caller("other", &["--scope", "manage"]).await.post("/simulate", to_new_name(0)).await.json(200);
}

#[tokio::test]
async fn strangers_are_limited_by_address_and_in_ipv6_by_prefix() {
    let server = TestServer::with(&[PUBLIC_GUIDE, DEVELOPMENT, BEHIND_PROXY]).await;
    let send = async |address: String| {
        server.stranger().forwarded_for(&address).post("/simulate", usual(&server, json!({}))).await
    };
    sends_until_limited(async |number| send(format!("2001:db8::{number}")).await).await;
    send("2001:db8:0:1::1".into()).await.json(200);
}

#[tokio::test]
async fn one_host_is_limited_over_all_callers_ports_and_paths() {
    let server = TestServer::with(&[PUBLIC_GUIDE, DEVELOPMENT, BEHIND_PROXY]).await;
    let from = |number| server.stranger().forwarded_for(&format!("192.0.2.{number}"));
    let send = async |number: usize| {
        from(number).post("/simulate", simulation(server.receiver.url(&format!("/{number}")))).await
    };
    let count = sends_until_limited(send).await;
    assert!(count > 0 && server.receiver.request_count() == count);

    let other_port = Receiver::start().await;
    // The limit lets one more through every two seconds.
    assert!(sends_until_limited(async |_| server.post("/simulate", simulation(other_port.url("/"))).await).await < 5);
    server.sandbox.dns.set("other.test", &["127.0.0.1"], 60);
    server.post("/simulate", simulation(other_port.url_at("other.test", "/"))).await.json(200);
}
