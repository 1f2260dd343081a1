//! Which endpoints get an event.

use crate::harness::*;

/// Publishes an event and returns the paths that it then arrives at.
async fn paths_reached(server: &TestServer, event: Value) -> Vec<String> {
    let accepted = server.post("/events", event).await.json(202);
    let requests = server.receiver.take(serde_json::from_value(accepted["deliveries"].clone()).unwrap()).await;
    assert!(requests.iter().all(|request| request.event_id() == accepted["id"]));
    sorted(requests.into_iter().map(|request| request.path))
}

#[tokio::test]
async fn workspace_endpoints_get_their_own_events_and_instance_endpoints_get_all() {
    let server = TestServer::start().await;
    server.add_workspace("other").await;
    server.add_type("user.created", json!({"scope": "instance"})).await;
    for (path, owner) in
        [("/acme", json!({})), ("/other", json!({"workspace": "other"})), ("/instance", json!({"scope": "instance"}))]
    {
        server.add_endpoint(owner.with(json!({"url": server.receiver.url(path), "event_types": ["*"]}))).await;
    }

    assert_eq!(paths_reached(&server, event(json!({}))).await, ["/acme", "/instance"]);
    assert_eq!(paths_reached(&server, event(json!({"workspace": "other"}))).await, ["/instance", "/other"]);
    assert_eq!(paths_reached(&server, event(json!({"type": "user.created"}))).await, ["/instance"]);
    assert_eq!(paths_reached(&server, json!({"type": "user.created", "data": {}})).await, ["/instance"]);
    server.receiver.requests().last().unwrap().json().assert_has(json!({"workspace": null}));
}

#[tokio::test]
async fn patterns_take_in_later_types_and_overlap_without_duplicates() {
    let server = TestServer::start().await;
    for (path, types) in
        [("/all", &["*", "order.*", EVENT_TYPE][..]), ("/orders", &["order.*"]), ("/paid", &[EVENT_TYPE])]
    {
        server.add_endpoint(json!({"url": server.receiver.url(path), "event_types": types})).await;
    }
    server.add_type("order.item.added", json!({})).await;
    server.add_type("orders.exported", json!({})).await;
    server.add_type("order.viewed", json!({"hidden": true})).await;

    for (name, expected) in [
        (EVENT_TYPE, vec!["/all", "/orders", "/paid"]),
        ("order.item.added", vec!["/all", "/orders"]),
        ("orders.exported", vec!["/all"]),
        ("order.viewed", vec![]),
    ] {
        assert_eq!(paths_reached(&server, event(json!({"type": name}))).await, expected, "{name}");
    }
}

#[tokio::test]
async fn an_event_published_right_after_its_endpoint_was_created_always_arrives() {
    let server = TestServer::start().await;
    let rounds = (0..50).map(async |round| {
        let workspace = format!("w{round}");
        server.add_workspace(&workspace).await;
        server.add_endpoint(json!({"workspace": workspace})).await;
        server.publish_with(json!({"workspace": workspace})).await
    });
    let ids = futures_util::future::join_all(rounds).await;
    await_events(&server.receiver, &ids).await;
}
