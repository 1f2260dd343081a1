//! What each API key may do.

use crate::harness::*;

#[tokio::test]
async fn a_call_without_a_valid_key_is_unauthorized() {
    let server = TestServer::start().await;
    let anonymous = Client::anonymous(server.address);
    let callers = [
        anonymous.with_key(&format!("{}x", server.key)),
        anonymous.with_key(""),
        anonymous.with_header("authorization", &format!("Basic {}", server.key)),
        anonymous,
    ];
    for caller in callers {
        caller.post("/events", event(json!({}))).await.problem(401, "unauthorized");
        caller.get("/deliveries").await.problem(401, "unauthorized");
    }
    assert_eq!(server.items("/events").await.len(), 0);
}

#[tokio::test]
async fn each_scope_opens_only_its_own_routes() {
    let server = TestServer::start().await;
    let delivery = server.deliver_to(json!({})).await;
    let endpoint = format!("/endpoints/{}", delivery.text("endpoint_id"));
    let (empty, readers) = (json!({}), "read,manage");
    let routes = [
        ("POST", "/events", event(json!({})), "publish"),
        ("POST", "/events/batch", json!({"events": [event(json!({}))]}), "publish"),
        ("GET", "/events", json!(null), readers),
        ("GET", &format!("/events/{}", delivery.text("event_id")), json!(null), readers),
        ("GET", "/deliveries", json!(null), readers),
        ("GET", &format!("/deliveries/{}", delivery.text("id")), json!(null), readers),
        ("GET", "/event-types", json!(null), readers),
        ("GET", "/event-types/order.paid", json!(null), readers),
        ("GET", "/workspaces", json!(null), "read,provision,manage"),
        ("GET", "/workspaces/acme", json!(null), "read,provision,manage"),
        ("PUT", "/workspaces/new", empty.clone(), "provision,manage"),
        ("PUT", "/event-types/new.type", empty.clone(), "manage"),
        ("DELETE", "/event-types/new.type", json!(null), "manage"),
        ("POST", "/endpoints", server.endpoint_request(json!({})), "manage"),
        ("GET", "/endpoints", json!(null), "manage"),
        ("GET", &endpoint, json!(null), "manage"),
        ("PATCH", &endpoint, empty.clone(), "manage"),
        ("POST", &format!("{endpoint}/test"), empty, "manage"),
        ("DELETE", &endpoint, json!(null), "manage"),
    ];

    for scope in ["publish", "read", "provision", "metrics", "manage"] {
        let caller = server.caller(scope, &["--scope", scope]).await;
        for (method, route, body, scopes) in &routes {
            let answer =
                caller.send(method, route, if body.is_null() { String::new() } else { body.to_string() }).await;
            let allowed = scopes.contains(scope);
            assert!(if allowed { answer.status < 300 } else { answer.status == 403 }, "{scope}: {answer:?}");
        }
    }
}

#[tokio::test]
async fn a_key_only_publishes_unless_it_is_given_more() {
    let server = TestServer::start().await;
    let caller = server.caller("plain", &[]).await;
    caller.publish().await;
    caller.post("/endpoints", server.endpoint_request(json!({}))).await.problem(403, "forbidden");
    caller.get("/events").await.problem(403, "forbidden");
}

#[tokio::test]
async fn response_text_from_an_allowed_network_is_for_instance_admins_only() {
    let server = TestServer::start().await;
    server.receiver.script([Reply::status(500).body("Internal secrets")]);
    let route = format!("/deliveries/{}", server.deliver_to(json!({})).await.text("id"));
    let reader = server.caller("reader", &["--scope", "read"]).await;
    let workspace_admin = server.caller("admin", &["--scope", "manage", "--workspace", WORKSPACE]).await;

    for (caller, sees_text) in [(&server.client, true), (&reader, false), (&workspace_admin, false)] {
        assert_eq!(caller.get(&route).await.json(200).to_string().contains("Internal secrets"), sees_text);
    }
}

async fn bound_caller(server: &TestServer, workspace: &str) -> Client {
    server.caller("bound", &["--scope", "publish,read,manage", "--workspace", workspace]).await
}

#[tokio::test]
async fn a_bound_key_finds_nothing_of_another_workspace() {
    let server = TestServer::start().await;
    server.add_workspace("other").await;
    let delivery = server.deliver_to(json!({"name": "Untouched"})).await;
    let endpoint = format!("/endpoints/{}", delivery.text("endpoint_id"));
    let stranger = bound_caller(&server, "other").await;

    for answer in [
        stranger.get("/workspaces/acme").await,
        stranger.post("/events", event(json!({}))).await,
        stranger.post("/events/batch", json!({"events": [event(json!({}))]})).await,
        stranger.get(&format!("/events/{}", delivery.text("event_id"))).await,
        stranger.get(&format!("/deliveries/{}", delivery.text("id"))).await,
        stranger.get(&format!("/deliveries?{}", of(delivery.text("event_id")))).await,
        stranger.get(&format!("/deliveries?endpoint={}", delivery.text("endpoint_id"))).await,
        stranger.post("/endpoints", server.endpoint_request(json!({}))).await,
        stranger.get(&endpoint).await,
        stranger.patch(&endpoint, json!({"name": "Taken"})).await,
        stranger.post(&format!("{endpoint}/test"), json!({})).await,
        stranger.delete(&endpoint).await,
    ] {
        answer.problem(404, "not_found");
    }
    for list in ["/events", "/deliveries", "/endpoints"] {
        assert_eq!(stranger.items(list).await.len(), 0, "{list}");
        stranger.get(&format!("{list}?workspace=acme")).await.problem(404, "not_found");
        assert_eq!(server.items(list).await.len(), 1, "{list}");
    }
    assert_eq!(stranger.items("/workspaces").await.len(), 1);
    server.get(&endpoint).await.json(200).assert_has(json!({"name": "Untouched"}));
}

#[tokio::test]
async fn a_bound_key_works_in_its_workspace_and_gets_nothing_instance_wide() {
    let server = TestServer::start().await;
    server.add_type("user.created", json!({"scope": "instance"})).await;
    let instance_endpoint = server.add_endpoint(json!({"scope": "instance"})).await;
    let caller = bound_caller(&server, WORKSPACE).await;
    let own = caller.post("/endpoints", server.endpoint_request(json!({}))).await.json(201);
    let id = caller.publish().await;

    let shown = caller.get(&format!("/events/{id}")).await.json(200);
    assert!(!shown.to_string().contains(instance_endpoint.text("id")), "{shown}");
    assert_eq!(column(&caller.deliveries("").await, "endpoint_id"), json!([own["id"]]));
    assert_eq!(column(&caller.items("/endpoints").await, "id"), json!([own["id"]]));
    caller.get(&endpoint_route(&instance_endpoint)).await.problem(404, "not_found");
    for instance_event in [event(json!({"type": "user.created"})), json!({"type": "user.created", "data": {}})] {
        caller.post("/events", instance_event).await.problem(403, "forbidden");
    }
    for answer in [
        caller.post("/endpoints", server.endpoint_request(json!({"scope": "instance"}))).await,
        caller.post("/events", event(json!({"workspace": "new", "create_workspace": true}))).await,
        caller.put("/event-types/new.type", json!({})).await,
        caller.put("/workspaces/new", json!({})).await,
    ] {
        assert!([403, 404].contains(&answer.status), "{answer:?}");
    }
    assert_eq!(column(&server.items("/workspaces").await, "id"), json!([WORKSPACE]));
}

#[tokio::test]
async fn a_key_revoked_beside_a_running_server_fails_on_its_next_call() {
    let server = TestServer::start().await;
    let publisher = server.caller("publisher", &[]).await;
    let reader = server.caller("reader", &["--scope", "read"]).await;
    publisher.publish().await;
    reader.get("/events").await.json(200);

    server.sandbox.run(&["key", "revoke", "publisher"]).await.succeeded();
    publisher.post("/events", event(json!({}))).await.problem(401, "unauthorized");
    server.sandbox.run(&["key", "revoke", "reader"]).await.succeeded();
    reader.get("/events").await.problem(401, "unauthorized");
    assert_eq!(server.items("/events").await.len(), 1);
}
