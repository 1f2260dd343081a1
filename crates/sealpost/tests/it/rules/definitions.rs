//! Saving, reading and deleting rules.

use super::*;

#[tokio::test]
async fn a_put_keeps_what_it_omits_and_is_audited_only_where_it_changes_something() {
    let server = TestServer::for_rules(&[]).await;
    let created = server.add_rule("orders", milestone(&[5])).await;
    created.assert_has(milestone(&[5]).with(json!({"id": "orders", "workspace": WORKSPACE, "enabled": true})));
    assert_eq!(server.put(&rule_route("orders"), milestone(&[5])).await.json(200), created);

    let renamed = server.put(&rule_route("orders"), json!({"name": "Zoë's <b>"})).await.json(200);

    assert_eq!(renamed, created.with(json!({"name": "Zoë's <b>", "updated_at": renamed["updated_at"]})));
    assert_eq!(server.get(&rule_route("orders")).await.json(200), renamed);
    server.put(&rule_route("orders"), spike(json!({}))).await.json(200);
    let entries = server.audit("subject=orders").await;
    assert_eq!(column(&entries, "action"), json!(["rule.created", "rule.updated", "rule.updated"]));
    assert_eq!([&entries[2]["old"]["thresholds"][0], &entries[2]["new"]["minimum"]], [5, 3]);
    entries[1].assert_has(json!({"workspace": WORKSPACE, "old": {"name": ""}, "new": {"name": "Zoë's <b>"}}));
}

#[tokio::test]
async fn each_owner_has_its_own_ids_and_one_must_be_named() {
    let server = TestServer::for_rules(&[]).await;
    server.add_workspace("other").await;
    let owners = ["workspace=acme", "workspace=other", "scope=instance"];
    for owner in owners {
        server.put(&format!("/rules/same?{owner}"), rule(json!({"name": owner}))).await.json(201);
    }
    for owner in owners {
        assert_eq!(column(&server.items(&format!("/rules?{owner}")).await, "name"), json!([owner]));
    }

    server.put("/rules/new", rule(json!({}))).await.refuses("workspace", "invalid_value");
    server.put("/rules/new?workspace=acme&scope=instance", rule(json!({}))).await.refuses("scope", "invalid_value");
    server.put("/rules/new?workspace=missing", rule(json!({}))).await.problem(404, "not_found");
    for route in ["/rules?workspace=%00", "/rules/same?workspace=%00", "/rules/same?workspace=", &rule_route("%00")] {
        assert!([404, 422].contains(&server.get(route).await.status), "{route}");
    }
}

#[tokio::test]
async fn only_the_instances_admins_touch_its_rules_or_their_counts() {
    let server = TestServer::for_rules(&[]).await;
    server.put(&instance_rule_route("orders"), milestone(&[5])).await.json(201);
    let bound = server.caller("bound", &["--scope", "manage", "--workspace", WORKSPACE]).await;
    let (_, member) = server.add_owner().await.add_member(WORKSPACE, "owner").await;

    for caller in [bound, member] {
        for (method, route, body) in [
            ("GET", "/rules?scope=instance", ""),
            ("GET", "/rules/orders?scope=instance", ""),
            ("PUT", "/rules/orders?scope=instance", "{}"),
            ("DELETE", "/rules/orders?scope=instance", ""),
            ("POST", "/rules/orders/try?scope=instance", "{}"),
            ("GET", "/rules/orders/counts?scope=instance&workspace=acme", ""),
            ("PUT", "/rules/orders/counts?scope=instance&workspace=acme", r#"{"counts": {}}"#),
        ] {
            caller.send(method, route, body).await.problem(403, "forbidden");
        }
        caller.put("/rules/own", json!({"like": "orders"})).await.refuses("like", "invalid_value");
        assert_eq!(caller.put("/rules/own", rule(json!({}))).await.json(201)["workspace"], WORKSPACE);
        caller.delete("/rules/own").await.no_content();
    }
}

#[tokio::test]
async fn a_bad_rule_is_refused_by_its_field() {
    let server = TestServer::for_rules(&[]).await;
    server.add_type("user.noted", json!({"scope": "instance", "derived": true})).await;
    for (field, value, code) in [
        ("kind", json!("sum"), "invalid_value"),
        ("name", json!("a\0b"), "invalid_value"),
        ("source", json!("order.piad"), "unknown_event_type"),
        ("source", json!("user.noted"), "unknown_event_type"),
        ("source", json!("webhook.test"), "unknown_event_type"),
        ("emit", json!(EVENT_TYPE), "unknown_event_type"),
        ("emit", json!("user.noted"), "unknown_event_type"),
        ("template", json!(true), "invalid_value"),
        ("like", json!("missing"), "invalid_value"),
        ("where", json!({"path": {"matches": ".*"}}), "invalid_value"),
        ("key", json!("link..id"), "invalid_value"),
        ("thresholds", json!([10, 5]), "invalid_value"),
        ("window_seconds", json!(60), "invalid_value"),
        ("data", json!({"usual": {"from": "baseline"}}), "invalid_value"),
        ("threshold", json!(5), "unknown_field"),
    ] {
        server.put(&rule_route("bad"), milestone(&[5]).with(json!({field: value}))).await.refuses(field, code);
    }
    server.put(&rule_route("two%20words"), rule(json!({}))).await.refuses("id", "invalid_value");
    assert_eq!(server.items("/rules?workspace=acme").await.len(), 0);
}

#[tokio::test]
async fn the_deepest_rule_that_is_accepted_can_be_read_back_and_runs() {
    let server = TestServer::for_rules(&[]).await;
    for depth in (120..130).rev() {
        let nested = (0..depth).fold(json!(1), |inner, _| json!([inner]));
        let answer = server.put(&rule_route("deep"), rule(json!({"data": {"nested": nested}}))).await;
        if answer.status == 201 {
            break;
        }
        assert_eq!(answer.status, 422, "{answer:?}");
    }

    server.publish().await;

    assert_eq!(server.events_of(DERIVED_TYPE).await.len(), 1);
    for route in ["/rules?workspace=acme", "/audit"] {
        assert_eq!(server.get(route).await.status, 200, "{route}");
    }
}

#[tokio::test]
async fn a_type_that_a_rule_uses_cannot_be_deleted_nor_lose_its_mark() {
    let server = TestServer::for_rules(&[]).await;
    server.add_rule("paused", rule(json!({"enabled": false}))).await;
    let [source, derived] = [EVENT_TYPE, DERIVED_TYPE].map(|name| format!("/event-types/{name}"));

    for answer in [
        server.delete(&source).await,
        server.delete(&derived).await,
        server.put(&derived, json!({"derived": false})).await,
    ] {
        assert!(answer.problem(409, "conflict").text("detail").contains("`paused` of acme"), "{answer:?}");
    }

    server.delete(&rule_route("paused")).await.no_content();
    server.put(&derived, json!({"derived": false})).await.json(200);
    server.delete(&source).await.no_content();
}
