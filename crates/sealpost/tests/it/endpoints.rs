//! Creating, reading, changing and deleting endpoints.

use base64::{Engine, prelude::BASE64_STANDARD};

use crate::harness::*;

#[tokio::test]
async fn a_generated_secret_is_shown_only_on_creation() {
    let server = TestServer::start().await;
    let fields =
        json!({"name": "Billing", "description": "Paid orders", "external_id": "x1", "retry_client_errors": false});
    let endpoint = server.add_endpoint(fields.clone()).await;
    let secret = endpoint.text("secret").strip_prefix("whsec_").unwrap();
    assert_eq!(BASE64_STANDARD.decode(secret).unwrap().len(), 32);
    assert_ne!(server.add_endpoint(json!({})).await["secret"], endpoint["secret"]);

    let route = endpoint_route(&endpoint);
    let expected = server.endpoint_request(fields).with(json!({"enabled": true, "format": "standard"}));
    endpoint.assert_has(expected.clone());
    server.get(&route).await.json(200).assert_has(expected);
    for answer in [server.get(&route).await, server.get("/endpoints").await, server.patch(&route, json!({})).await] {
        assert!(answer.status == 200 && !answer.text.contains(secret), "{answer:?}");
    }
}

#[tokio::test]
async fn a_given_secret_is_kept_unless_the_format_cannot_use_it() {
    let server = TestServer::start().await;
    let secret = "a secret that is not base64!";
    server
        .post("/endpoints", server.endpoint_request(json!({"secret": secret})))
        .await
        .refuses("secret", "invalid_value");

    let endpoint = server.add_endpoint(json!({"secret": secret, "format": "compact"})).await;
    assert_eq!(endpoint["secret"], secret);
    server.patch(&endpoint_route(&endpoint), json!({"format": "standard"})).await.problem(422, "invalid_value");
    server.publish().await;
    assert_verified(&[evidence(&endpoint, &server.receiver.next().await)]).await;
}

#[tokio::test]
async fn an_endpoint_needs_exactly_one_owner() {
    let server = TestServer::start().await;
    let ownerless = json!({"url": server.receiver.url("/"), "event_types": [EVENT_TYPE]});
    for owner in [json!({}), json!({"scope": "workspace"}), json!({"scope": "instance", "workspace": WORKSPACE})] {
        server.post("/endpoints", ownerless.clone().with(owner)).await.problem(422, "invalid_value");
    }
    server.post("/endpoints", ownerless.with(json!({"workspace": "nobody"}))).await.problem(404, "not_found");
    assert_eq!(server.items("/endpoints").await.len(), 0);
}

#[tokio::test]
async fn each_subscription_must_match_a_type_that_the_scope_allows() {
    let server = TestServer::start().await;
    server.add_type("user.created", json!({"scope": "instance"})).await;
    server.add_type("pageview", json!({"hidden": true})).await;
    let route = endpoint_route(&server.add_endpoint(json!({})).await);
    for types in
        [&[][..], &["no.such"], &["no.*"], &["user.created"], &["user.*"], &["pageview"], &[EVENT_TYPE, "no.such"]]
    {
        let changes = json!({"event_types": types});
        let created = server.post("/endpoints", server.endpoint_request(changes.clone())).await;
        for answer in [created, server.patch(&route, changes).await] {
            assert!(answer.json(422).text("field").starts_with("event_types"), "{answer:?}");
        }
    }
    server.get(&route).await.json(200).assert_has(json!({"event_types": [EVENT_TYPE]}));
}

#[tokio::test]
async fn a_repeated_external_id_conflicts_within_its_workspace() {
    let server = TestServer::start().await;
    server.add_workspace("other").await;
    let request = server.endpoint_request(json!({"external_id": "crm-7"}));
    let first = server.add_endpoint(request.clone()).await;

    server
        .post("/endpoints", request.clone())
        .await
        .problem(409, "conflict")
        .assert_has(json!({"endpoint_id": first["id"]}));
    server.add_endpoint(request.clone().with(json!({"workspace": "other"}))).await;
    server.delete(&endpoint_route(&first)).await.no_content();
    server.add_endpoint(request).await;
}

#[tokio::test]
async fn the_list_searches_names_and_urls() {
    let server = TestServer::start().await;
    server.add_workspace("other").await;
    server.add_endpoint(json!({"name": "Billing"})).await;
    server.add_endpoint(json!({"name": "Ledger", "url": server.receiver.url("/billing")})).await;
    server.add_endpoint(json!({"name": "100% chat", "workspace": "other"})).await;
    for (query, expected) in [
        ("", vec!["100% chat", "Billing", "Ledger"]),
        ("q=illing", vec!["Billing", "Ledger"]),
        ("q=%25", vec!["100% chat"]),
        ("q=nothing", vec![]),
        ("workspace=other", vec!["100% chat"]),
    ] {
        assert_eq!(
            sorted_column(&server.items(&format!("/endpoints?limit=1&{query}")).await, "name"),
            expected,
            "{query}"
        );
    }
}

#[tokio::test]
async fn a_patch_keeps_what_it_omits_and_is_in_force_at_once() {
    let server = TestServer::start().await;
    server.add_type("order.refunded", json!({})).await;
    let endpoint = server.add_endpoint(json!({"name": "Billing", "description": "Kept"})).await;
    let changes = json!({"name": "Refunds", "event_types": ["order.refunded"], "format": "versioned"});

    let patched = server.patch(&endpoint_route(&endpoint), changes.clone()).await.json(200);
    patched.assert_has(changes.clone().with(json!({"description": "Kept", "url": endpoint["url"], "enabled": true})));
    server.post("/events", event(json!({}))).await.json(202).assert_has(json!({"deliveries": 0}));
    server.publish_with(json!({"type": "order.refunded"})).await;
    assert_verified(&[evidence(&endpoint.with(changes), &server.receiver.next().await)]).await;
}

#[tokio::test]
async fn a_new_url_applies_to_unfinished_deliveries() {
    let server = TestServer::start().await;
    let gate = Gate::closed();
    let (old_receiver, endpoint) = server.add_receiver(Reply::status(500).held_by(&gate), json!({})).await;
    let ids = server.publish_many(3, json!({})).await;
    old_receiver.next().await;

    server.patch(&endpoint_route(&endpoint), json!({"url": server.receiver.url("/new?a=b%20c")})).await.json(200);
    gate.open();
    await_events(&server.receiver, &ids).await;
    assert_eq!((server.receiver.requests()[0].path.as_str(), old_receiver.request_count()), ("/new?a=b%20c", 1));
}

#[tokio::test]
async fn a_deleted_endpoint_is_gone_but_its_history_stays() {
    let server = TestServer::start().await;
    let delivery = server.deliver_to(json!({})).await;
    let route = format!("/endpoints/{}", delivery.text("endpoint_id"));
    server.delete(&route).await.no_content();

    for answer in [server.get(&route).await, server.patch(&route, json!({})).await, server.delete(&route).await] {
        answer.problem(404, "not_found");
    }
    server.post("/events", event(json!({}))).await.json(202).assert_has(json!({"deliveries": 0}));
    assert_eq!(server.items("/endpoints").await.len(), 0);
    assert_eq!(server.finished_delivery(&format!("endpoint={}", delivery.text("endpoint_id"))).await, delivery);
}

#[tokio::test]
async fn deleting_an_endpoint_cancels_its_queue_quietly() {
    let server = TestServer::start().await;
    let gate = Gate::closed();
    let (receiver, endpoint) = server.add_receiver(Reply::status(500).held_by(&gate), json!({})).await;
    server.publish_many(1000, json!({})).await;
    receiver.next().await;
    let lines_before = server.process.log().lines().count();

    server.delete(&endpoint_route(&endpoint)).await.no_content();
    gate.open();
    server.deliver_to(json!({})).await;
    server.await_deliveries(1000, "status=cancelled").await;
    assert_eq!(receiver.request_count(), 1);
    assert!(server.process.log().lines().count() <= lines_before + 5);
}
