//! A preset from a file, and what restarts do with it.

use super::*;

const FILE: &str = "shop.json";

fn install(sandbox: &mut Sandbox, preset: &Value) {
    let path = sandbox.write_file(FILE, &format!("{preset:#}"));
    sandbox.set(&[("PRESET", &path)]);
}

async fn start(preset: &Value) -> TestServer {
    let mut sandbox = Sandbox::with(&[]).await;
    install(&mut sandbox, preset);
    TestServer::start_in(sandbox, &[]).await
}

async fn restart_with(server: &mut TestServer, preset: &Value) {
    install(&mut server.sandbox, preset);
    server.restart().await;
}

/// A type and a rule for each of `names`, all labelled with `edition`.
fn shop(edition: &str, names: &[&str]) -> Value {
    let event_type = |name: &&str| json!({"name": name, "description": edition, "derived": true, "sample": {"a": [1]}});
    let rule = |name: &&str| rule(json!({"id": name, "name": edition, "source": name, "emit": name}));
    json!({"event_types": Value::from_iter(names.iter().map(event_type)), "rules": Value::from_iter(names.iter().map(rule))})
}

/// The description of the type and the name of the rule that have this name, each `null` where there is none.
async fn labels(server: &TestServer, name: &str) -> Value {
    let shown = async |route: String| server.get(&route).await.text.parse::<Value>().unwrap();
    json!([shown(format!("/event-types/{name}")).await["description"], shown(instance_rule_route(name)).await["name"]])
}

#[tokio::test]
async fn a_preset_beats_only_the_defaults() {
    let sandbox = Sandbox::with(&[("API_VERSION", "environment")]).await;
    let settings =
        json!({"brand": "Preset", "api_version": "preset", "default_format": "compact", "webhook_max_attempts": 2});
    let preset = sandbox.write_file(FILE, &json!({"settings": settings}).to_string());
    let file = sandbox.write_file("settings.toml", &format!("preset = '{preset}'\ndefault_format = 'versioned'"));
    let server = TestServer::start_in(sandbox, &["--config", &file, "--brand", "Flag"]).await;
    server.receiver.reply(Reply::status(500));

    assert_eq!(server.deliver_to(json!({})).await["attempt_count"], 2);

    let request = server.receiver.next().await;
    assert_eq!(request.header("user-agent"), "Flag-Webhook/environment");
    assert_eq!(request.header("x-flag-event-id"), request.event_id());
}

#[tokio::test]
async fn a_restart_changes_nothing_and_counts_go_on_under_a_changed_rule() {
    let preset = |threshold: u64| {
        let types =
            json!([{"name": "order.sent"}, {"name": DERIVED_TYPE, "derived": true, "schema": {"type": "object"}}]);
        json!({"event_types": types, "rules": [milestone(&[threshold]).with(json!({"id": "sent", "source": "order.sent"}))]})
    };
    let mut server = start(&preset(100)).await;
    server.publish_with(json!({"type": "order.sent"})).await;
    let audit = server.audit("").await;

    server.restart().await;
    assert_eq!(server.audit("").await, audit);
    restart_with(&mut server, &preset(2)).await;
    server.publish_with(json!({"type": "order.sent"})).await;

    assert_eq!(server.data_of(DERIVED_TYPE).await, json!([{"order": 1, "count": 2}]));
}

#[tokio::test]
async fn what_a_user_made_changed_or_deleted_stays_so_and_the_rest_follows_the_preset() {
    let mut server = start(&shop("first", &["untouched", "changed", "deleted", "dropped"])).await;
    for name in ["changed", "made"] {
        let own_type = json!({"description": "mine", "derived": true});
        assert!(server.put(&format!("/event-types/{name}"), own_type).await.status < 300);
        assert!(server.put(&instance_rule_route(name), rule(json!({"name": "mine", "emit": name}))).await.status < 300);
    }
    server.delete(&instance_rule_route("deleted")).await.no_content();
    server.delete("/event-types/deleted").await.no_content();

    for edition in ["first", "second", "third"] {
        restart_with(&mut server, &shop(edition, &["untouched", "changed", "deleted", "made", "added"])).await;
        for (name, label) in [
            ("untouched", Some(edition)),
            ("added", Some(edition)),
            ("dropped", Some("first")),
            ("changed", Some("mine")),
            ("made", Some("mine")),
            ("deleted", None),
        ] {
            assert_eq!(labels(&server, name).await, json!([label, label]), "{name} in the {edition} edition");
        }
    }
}

#[tokio::test]
async fn what_a_user_did_to_the_catalogue_never_stops_a_changed_preset_from_starting() {
    let mut server = start(&shop("first", &["strict", "deleted", "used"]).with(json!({"rules": []}))).await;
    server.put("/event-types/strict", json!({"schema": {"required": ["a"]}})).await.json(200);
    server.delete("/event-types/deleted").await.no_content();
    server.add_type("made", json!({"description": "mine"})).await;
    server.add_rule("mine", rule(json!({"emit": "used"}))).await;
    let mut preset = shop("second", &["strict", "deleted", "made"]);
    preset["event_types"].as_array_mut().unwrap().push(json!({"name": "used", "description": "no longer derived"}));

    restart_with(&mut server, &preset).await;

    for (name, description) in
        [("strict", Some("first")), ("deleted", None), ("made", Some("mine")), ("used", Some("first"))]
    {
        assert_eq!(labels(&server, name).await, json!([description, null]), "{name}");
        assert!(server.process.log().contains(&format!(" {name}: ")), "no warning about {name}");
    }
}

#[tokio::test]
async fn a_bad_preset_stops_start_up_and_its_fault_is_named() {
    let mut sandbox = Sandbox::with(&[("PRESET", "link-shortner")]).await;
    sandbox.run(&["serve"]).await.failed_naming("link-shortner").failed_naming("link-shortener");
    sandbox.set(&[("PRESET", FILE)]);
    let with_rule = |changes: Value| {
        let mut preset = shop("first", &["sold"]);
        preset["rules"][0] = preset["rules"][0].take().with(changes);
        preset.to_string()
    };

    for (content, named) in [
        ("", "shop.json is not JSON"),
        ("{\n\"rules\": [,]}", "line 2"),
        ("[]", "object"),
        (r#"{"types": []}"#, "event_types"),
        (r#"{"settings": {"public_giude": true}}"#, "public_guide"),
        (r#"{"settings": {"webhook_max_attempts": 0}}"#, "webhook_max_attempts"),
        (r#"{"settings": {"brand": null}}"#, "brand"),
        (r#"{"settings": {"workspace_label": {"one": "Site"}}}"#, "workspace_label"),
        (r#"{"settings": {"brand": "One", "BRAND": "Two"}}"#, "brand"),
        (r#"{"settings": {"preset": "site-analytics"}}"#, "another"),
        (r#"{"event_types": [{}]}"#, "event_types[0].name"),
        (r#"{"event_types": [{"name": "a"}, {"name": "a"}]}"#, "event_types[1].name"),
        (r#"{"event_types": [{"name": "webhook.mine"}]}"#, "reserved"),
        (r#"{"event_types": [{"name": "a", "hiden": true}]}"#, "a: `hiden`"),
        (r#"{"event_types": [{"name": "a", "sample": 1, "schema": false}]}"#, "a: `sample`"),
        (&with_rule(json!({"id": "two words"})), "two words"),
        (&with_rule(json!({"source": "slod"})), "rule sold: `source`"),
        (&with_rule(json!({"kind": "milestone"})), "rule sold: `thresholds`"),
    ] {
        sandbox.write_file(FILE, content);
        sandbox.run(&["serve"]).await.failed_naming(FILE).failed_naming(named);
    }
}
