//! Each bad request gets a clear error, and the server goes on.

use std::time::Instant;

use tokio::io::AsyncWriteExt;

use crate::harness::*;

#[tokio::test]
async fn a_body_that_is_not_json_is_a_400() {
    let server = TestServer::start().await;
    let valid = event_text("{}");
    let (trailing, bad_data) = (format!("{valid} x"), event_text("{'a':1}"));
    let not_utf8 = [&valid.as_bytes()[..valid.len() - 3], b"\"\xff\"}"].concat();
    for body in [b"{".as_slice(), b"not json", b"\0", trailing.as_bytes(), bad_data.as_bytes(), &not_utf8] {
        server.send("POST", "/events", body.to_vec()).await.problem(400, "invalid_json");
    }
    for (method, route) in
        [("POST", "/events/batch"), ("POST", "/endpoints"), ("PUT", "/workspaces/a"), ("PUT", "/event-types/a")]
    {
        server.send(method, route, "{").await.problem(400, "invalid_json");
    }
    server.send("POST", "/events", "").await.problem(400, "invalid_json");
    assert_eq!(server.items("/events").await.len(), 0);
}

#[tokio::test]
async fn a_wrong_value_is_a_422_that_names_the_field() {
    let server = TestServer::start().await;
    for (field, value) in [
        ("type", json!(5)),
        ("workspace", json!(["acme"])),
        ("tags", json!("red")),
        ("tags", json!([1])),
        ("idempotency_key", json!({})),
        ("create_workspace", json!("yes")),
    ] {
        let problem = server.post("/events", event(json!({field: value}))).await.refuses(field, "invalid_value");
        assert!(problem.text("detail").contains(field), "{problem}");
    }
    for (field, value) in
        [("url", json!(5)), ("format", json!("xml")), ("enabled", json!("no")), ("event_types", json!("*"))]
    {
        server.post("/endpoints", server.endpoint_request(json!({field: value}))).await.refuses(field, "invalid_value");
    }
    server.put("/event-types/a", json!({"scope": "galaxy"})).await.refuses("scope", "invalid_value");
    server.post("/events", json!({"workspace": WORKSPACE, "type": EVENT_TYPE})).await.refuses("data", "invalid_value");
    for not_an_object in [json!("text"), json!(null), json!([WORKSPACE, EVENT_TYPE, {}])] {
        server.post("/events", not_an_object).await.problem(422, "invalid_value");
    }
    server.publish().await;
}

#[tokio::test]
async fn an_unknown_field_is_a_422_that_names_it() {
    let server = TestServer::start().await;
    let endpoint = endpoint_route(&server.add_endpoint(json!({})).await);
    for (method, route, body) in [
        ("POST", "/events", event(json!({}))),
        ("POST", "/events/batch", json!({"events": [event(json!({}))]})),
        ("POST", "/endpoints", server.endpoint_request(json!({}))),
        ("PATCH", &endpoint, json!({})),
        ("POST", &format!("{endpoint}/test"), json!({})),
        ("PUT", "/workspaces/a", json!({})),
        ("PUT", "/event-types/a", json!({})),
    ] {
        let answer = server.send(method, route, body.with(json!({"colour": "red"})).to_string()).await;
        assert!(answer.refuses("colour", "unknown_field").text("detail").contains("colour"), "{answer:?}");
    }
}

#[tokio::test]
async fn a_bad_query_is_a_422_that_names_the_parameter() {
    let server = TestServer::start().await;
    for query in [
        "limit=0",
        "limit=251",
        "limit=many",
        "cursor=nonsense",
        "sort=colour",
        "status=lost",
        "since=today",
        "endpoint=7",
        "colour=red",
    ] {
        let problem = server.get(&format!("/deliveries?{query}")).await.json(422);
        assert_eq!(problem.text("field"), query.split_once('=').unwrap().0, "{problem}");
    }
}

#[tokio::test]
async fn an_unknown_route_id_or_method_gets_a_problem_document() {
    let server = TestServer::start().await;
    for route in ["/nothing", "/events/not-an-id", "/deliveries/7", "/endpoints/%00"] {
        server.get(route).await.problem(404, "not_found");
    }
    server.delete("/events").await.problem(405, "method_not_allowed");
}

#[tokio::test]
async fn a_body_declared_past_the_limit_is_refused_before_it_is_sent() {
    let server = TestServer::start().await;
    for route in ["/events", "/events/batch", "/endpoints"] {
        let mut stream = server.begin_post(route, "content-length: 17000000").await;
        read_problem(&mut stream).await.assert_has(json!({"status": 413, "code": "too_large"}));
    }
    server.publish().await;
}

#[tokio::test]
async fn a_chunked_body_is_refused_once_it_passes_the_limit() {
    let server = TestServer::start().await;
    let mut stream = server.begin_post("/events", "transfer-encoding: chunked").await;
    let (mut reader, mut writer) = stream.split();
    let chunks = format!("10000\r\n{}\r\n", " ".repeat(0x10000)).repeat(40);

    // The write fails if the server closes the connection first.
    let (problem, _) = tokio::join!(read_problem(&mut reader), writer.write_all(chunks.as_bytes()));
    problem.assert_has(json!({"status": 413, "code": "too_large"}));
    server.publish().await;
}

#[tokio::test]
async fn a_client_that_stalls_is_dropped_after_ten_seconds_while_others_are_served() {
    let server = TestServer::start().await;
    let started_at = Instant::now();
    let silent = server.send_raw("").await;
    let in_headers = server.send_raw("POST /api/v1/events HTTP/1.1\r\nhost: sealpost\r\n").await;
    let mut in_body = server.begin_post("/events", "content-length: 100").await;
    in_body.write_all(b"{").await.unwrap();
    server.publish().await;

    read_problem(&mut in_body).await.assert_has(json!({"status": 408, "code": "request_timeout"}));
    assert!(started_at.elapsed() >= Duration::from_secs(9));
    for stream in [silent, in_headers, in_body] {
        read_until_closed(stream).await;
    }
    assert!(started_at.elapsed() < Duration::from_secs(20));
    server.publish().await;
}

#[tokio::test]
async fn bytes_that_are_not_http_get_a_400() {
    let server = TestServer::start().await;
    let answer = read_until_closed(server.send_raw("HELO \0 there\r\n\r\n").await).await;
    assert!(answer.starts_with("HTTP/1.1 400 "), "{answer}");
    server.publish().await;
}

// SQLite stores a NUL in text and PostgreSQL cannot, which must not pass for the store being down.
#[tokio::test]
async fn a_nul_in_any_text_is_kept_or_refused_as_a_wrong_value() {
    let server = TestServer::start().await;
    let text = "a\0b";
    let mut answers = vec![
        server.put("/workspaces/new", json!({"name": text})).await,
        server.put("/event-types/new.type", json!({"description": text})).await,
        server.post("/events", event(json!({"idempotency_key": text}))).await,
        server.post("/events", event(json!({"tags": [text]}))).await,
    ];
    for field in ["name", "description", "external_id"] {
        answers.push(server.post("/endpoints", server.endpoint_request(json!({field: text}))).await);
    }
    for route in ["/events?tag=", "/events?type=", "/events?workspace=", "/events?idempotency_key=", "/events?cursor="]
        .into_iter()
        .chain(["/deliveries?type=", "/deliveries?workspace=", "/endpoints?q=", "/workspaces/", "/event-types/"])
    {
        answers.push(server.get(&format!("{route}a%00b")).await);
    }
    answers.retain(|answer| answer.status >= 300 && ![404, 422].contains(&answer.status));
    assert!(answers.is_empty(), "{answers:#?}");
}

#[tokio::test]
async fn an_answer_that_leaves_the_body_unread_says_that_the_connection_closes() {
    let server = TestServer::start().await;
    let refused = server.with_key("unknown").post("/events", event(json!({}))).await;
    assert!(refused.status == 401 && refused.headers["connection"] == "close", "{refused:?}");
    for kept_open in [server.post("/events", json!({})).await, server.get("/events").await] {
        assert!(!kept_open.headers.contains_key("connection"), "{kept_open:?}");
    }
}
