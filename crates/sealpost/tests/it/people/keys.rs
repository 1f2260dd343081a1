//! API keys, as an owner manages them.

use super::*;

async fn listed(owner: &Client, name: &str) -> Value {
    owner.items("/api-keys?limit=1").await.into_iter().find(|key| key["name"] == name).unwrap()
}

#[tokio::test]
async fn a_key_is_shown_once_stored_hashed_and_refused_once_revoked() {
    let server = TestServer::start().await;
    let owner = server.add_owner().await;
    let created = owner.post("/api-keys", json!({"name": "shop/é 1"})).await.json(201);
    let (key, caller) = (created.text("key"), server.with_key(created.text("key")));
    caller.publish().await;

    listed(&owner, "shop/é 1").await.assert_has(json!({"scopes": ["publish"], "workspace": null, "expires_at": null}));
    let kept = [owner.get("/api-keys").await.text, server.sandbox.dump(), server.process.log()].concat();
    assert!(!kept.contains(key) && !kept.to_lowercase().contains(&hex::encode(key)));

    owner.delete("/api-keys/shop%2F%C3%A9%201").await.no_content();
    caller.post("/events", event(json!({}))).await.problem(401, "unauthorized");
    let audit = server.audit("subject=shop%2F%C3%A9%201").await;
    assert_eq!(column(&audit, "action"), json!(["api_key.created", "api_key.revoked"]));
}

#[tokio::test]
async fn a_key_expires_and_so_do_the_portal_sessions_that_it_made() {
    let server = TestServer::start().await;
    let owner = server.add_owner().await;
    let request = json!({"name": "brief", "scopes": ["publish", "manage"], "expires_at": from_now(4)});
    let caller = owner.add_key(request.clone()).await;
    let visitor = caller.portal_visitor(WORKSPACE, json!({})).await;
    caller.publish().await;
    visitor.page("/portal/w/acme/webhooks").await;

    await_time(request.time("expires_at")).await;
    caller.post("/events", event(json!({}))).await.problem(401, "unauthorized");
    assert_signed_out(&caller).await;
    assert_eq!(caller.fetch("/metrics").await.status, 401);
    assert_eq!(visitor.fetch("/portal/w/acme/webhooks").await.status, 401);
}

#[tokio::test]
async fn a_key_shows_when_it_was_last_used() {
    let server = TestServer::with(&[QUICK_SWEEP]).await;
    let owner = server.add_owner().await;
    let caller = owner.add_key(json!({"name": "busy", "scopes": ["publish", "read"]})).await;
    owner.add_key(json!({"name": "idle"})).await;
    let used_after = async |earlier: &Value| {
        eventually(async || listed(&owner, "busy").await, |key| key["last_used_at"] != earlier["last_used_at"]).await
    };

    caller.publish().await;
    let first = used_after(&Value::Null).await;
    caller.get("/events").await.json(200);
    assert!(used_after(&first).await.time("last_used_at") > first.time("last_used_at"));
    listed(&owner, "idle").await.assert_has(json!({"last_used_at": null}));
}

#[tokio::test]
async fn bad_input_is_refused_by_its_field() {
    let server = TestServer::start().await;
    let owner = server.add_owner().await;
    for (field, value, status) in [
        ("name", json!(""), 422),
        ("name", json!("tests"), 409),
        ("scopes", json!([]), 422),
        ("scopes", json!(["everything"]), 422),
        ("workspace", json!("missing"), 404),
        ("expires_at", json!(LONG_AGO), 422),
    ] {
        let problem = owner.post("/api-keys", json!({"name": "new"}).with(json!({field: value}))).await.json(status);
        assert!(problem.text("field").starts_with(field), "{problem}");
    }
    owner.delete("/api-keys/new").await.problem(404, "not_found");
}
