//! What the receivers and the operators of a site-analytics service expect.

use super::*;

/// The server, and an owner, because no key may touch an endpoint.
async fn analytics() -> (TestServer, Client) {
    let server = branded(&[SITE_ANALYTICS, ("API_VERSION", "2.11")]).await;
    let owner = server.add_owner().await;
    (server, owner)
}

async fn subscribe(server: &TestServer, owner: &Client, changes: Value) -> Value {
    let request = server.endpoint_request(json!({"event_types": ["*"]}).with(changes));
    owner.post("/endpoints", request).await.json(201)
}

fn site_updated() -> Value {
    json!({"type": "site.updated", "data": {"change": "MARKER"}})
}

#[tokio::test]
async fn the_four_headers_the_user_agent_and_the_envelope_are_exact() {
    let (server, owner) = analytics().await;
    let endpoint = subscribe(&server, &owner, json!({})).await;

    let id = server.publish_with(site_updated()).await;

    let (request, delivery) = (server.receiver.next().await, owner.finished_delivery("").await);
    let names = ["delivery-id", "event-id", "signature", "timestamp"].map(|name| format!("x-acme-co-{name}"));
    assert_eq!(own_headers(&request), names);
    assert_eq!([request.header(&names[0]), request.header(&names[1])], [delivery.text("id"), &id]);
    assert_eq!(request.header("user-agent"), "Acme-Co-Webhook/2.11");
    let head = format!(r#""api_version":"2.11","id":"{id}","delivery_id":{}"#, delivery["id"]);
    let tail = format!(r#""created_at":"{}","data":{{"change":"MARKER"}}"#, accepted_at(&server, &id).await);
    assert_eq!(request.text(), format!(r#"{{{head},"type":"site.updated",{tail}}}"#));
    assert_verified(&[unbranded(&endpoint, &request)]).await;
}

#[tokio::test]
async fn a_site_is_offered_9_types_and_the_instance_17() {
    let (server, owner) = analytics().await;
    let offered = async |scope: &str| column(&owner.items(&format!("/event-types?scope={scope}")).await, "name");
    let (for_site, for_instance) = (offered("workspace").await, offered("instance").await);
    assert_eq!([&for_site, &for_instance].map(|names| names.as_array().unwrap().len()), [9, 17]);

    subscribe(&server, &owner, json!({"event_types": for_site})).await;
    subscribe(&server, &owner, json!({"scope": "instance", "event_types": for_instance})).await;
    for name in ["site.created", "pageview", "webhook.endpoint.failing"] {
        let request = server.endpoint_request(json!({"event_types": [name]}));
        owner.post("/endpoints", request).await.refuses("event_types", "unknown_event_type");
    }
}

#[tokio::test]
async fn there_are_6_attempts_whatever_the_answer() {
    let (server, owner) = analytics().await;
    subscribe(&server, &owner, json!({})).await;
    // More failures in a row than would trip the breaker, were it on.
    server.receiver.script([[503; 24], [400; 24]].concat().into_iter().map(Reply::status));

    server.publish_many(8, site_updated()).await;

    let failed = owner.await_deliveries(8, "status=failed").await;
    assert_eq!((column(&failed, "attempt_count"), server.receiver.request_count()), (json!(vec![6; 8]), 48));
}

#[tokio::test]
async fn there_are_8_requests_at_once_and_1_for_each_endpoint() {
    let (server, owner) = analytics().await;
    let (gate, lone) = (Gate::closed(), Receiver::start().await);
    subscribe(&server, &owner, json!({"url": lone.url("/"), "event_types": ["goal.created"]})).await;
    for _ in 0..12 {
        subscribe(&server, &owner, json!({"event_types": ["site.updated"]})).await;
    }

    server.receiver.reply(Reply::ok().held_by(&gate));
    server.publish_many(5, site_updated()).await;
    server.receiver.wait_for_open_requests(8).await;
    answer_slowly(&server.receiver, Duration::from_millis(20));
    gate.open();
    server.receiver.take(60).await;
    answer_slowly(&lone, Duration::from_millis(20));
    server.publish_many(20, json!({"type": "goal.created"})).await;
    lone.take(20).await;

    assert_eq!((server.receiver.peak_open_requests(), lone.peak_open_requests()), (8, 1));
}

#[tokio::test]
async fn no_key_creates_or_rotates_and_a_rotation_revokes_the_old_secret_at_once() {
    let (server, owner) = analytics().await;
    let endpoint = subscribe(&server, &owner, json!({})).await;
    let bound = server.caller("bound", &["--scope", "publish,manage", "--workspace", WORKSPACE]).await;
    for key in [&server.client, &bound] {
        let request = server.endpoint_request(json!({"event_types": ["*"]}));
        key.post("/endpoints", request).await.problem(403, "forbidden");
        key.post_to(&endpoint, "rotate-secret", json!({})).await.problem(403, "forbidden");
        key.post("/workspaces/acme/portal-links", json!({"role": "admin"})).await.problem(403, "forbidden");
    }

    let rotated = endpoint.clone().with(json!({"secret": owner.rotate(&endpoint, json!({})).await}));
    server.publish_with(site_updated()).await;

    let request = server.receiver.next().await;
    assert_eq!(own_headers(&request).len(), 4);
    assert_eq!(verdicts(&[rotated, endpoint].map(|it| unbranded(&it, &request))).await, [true, false]);
}

#[tokio::test]
async fn no_page_or_route_returns_a_stored_body() {
    let (server, owner) = analytics().await;
    server.receiver.script([Reply::status(500).body("An echo of MARKER")]);
    subscribe(&server, &owner, json!({})).await;
    server.publish_with(site_updated().with(json!({"tags": ["person:1"]}))).await;
    let delivery = owner.finished_delivery("").await;
    let visitor = owner.portal_visitor(WORKSPACE, json!({"role": "admin"})).await;

    let document = server.fetch("/api/docs/v1/openapi.json").await.json(200);
    let routes = document["paths"].as_object().unwrap().keys().map(|path| ("GET".into(), path.clone()));
    let reading = |(method, path): &(String, String)| method == "GET" || path.ends_with("/data");
    let mut pages_with_the_delivery = 0;
    for (method, path) in sealpost_dashboard::routes().into_iter().chain(routes).filter(reading) {
        for id in ["id", "event_id", "endpoint_id"].map(|field| delivery.text(field)) {
            let path = path.replace("{ws}", WORKSPACE).replace("{id}", id).replace(['{', '}'], "");
            for caller in [&owner, &visitor, &server.client] {
                let answer = caller.try_send(&method, &path, "").await.unwrap();
                assert!(!answer.text.contains("MARKER"), "{answer:?}");
                pages_with_the_delivery += usize::from(answer.status == 200 && path.contains(delivery.text("id")));
            }
        }
    }
    assert!(pages_with_the_delivery >= 4);
}

#[tokio::test]
async fn a_page_view_and_a_custom_event_each_convert_their_own_goal_and_no_other_sites() {
    let (server, owner) = analytics().await;
    server.add_workspace("other").await;
    subscribe(&server, &owner, json!({"scope": "instance"})).await;
    let goals = [
        (WORKSPACE, "g1", "path", "pageview", json!({"path": "/done"})),
        (WORKSPACE, "g2", "event", "custom_event", json!({"name": "signup"})),
        ("other", "g1", "path", "pageview", json!({"path": "/paid"})),
        ("other", "g3", "event", "custom_event", json!({"name": "signup"})),
    ];
    for (site, id, kind, _, data) in &goals {
        let goal = json!({"like": format!("{kind}-goal"), "name": format!("\"{id}\" é"), "where": data});
        server.put(&format!("/rules/{id}?workspace={site}"), goal).await.json(201);
    }

    // Another site's path, the template's own, and a goal's data in the wrong type.
    for data in [json!({"path": "/paid"}), json!({"path": "/thanks"}), json!({"name": "signup"})] {
        server.publish_with(json!({"type": "pageview", "data": data})).await;
    }
    for (site, id, kind, source, data) in &goals {
        let view = server.publish_with(json!({"workspace": site, "type": source, "data": data})).await;
        let converted = json!({
            "site_id": site, "goal_id": id, "goal_name": format!("\"{id}\" é"), "goal_type": kind,
            "converted_at": accepted_at(&server, &view).await,
        });
        server.receiver.next().await.json().assert_has(json!({"type": "goal.converted", "data": converted}));
    }
    assert_eq!(owner.deliveries("").await.len(), goals.len());
}

#[tokio::test]
async fn one_call_keeps_a_goal_in_step() {
    let server = branded(&[SITE_ANALYTICS]).await;
    server.add_rule("g1", json!({"like": "path-goal", "name": "Done", "where": {"path": "/done"}})).await;
    let save = async |goal: Value| server.put(&rule_route("g1"), goal).await.json(200);
    let signup = json!({"type": "custom_event", "data": {"name": "signup"}});

    let renamed = save(json!({"like": "path-goal", "name": "Finished"})).await;
    renamed.assert_has(json!({"name": "Finished", "where": {"path": "/done"}, "template": false}));
    save(json!({"like": "event-goal", "where": {"name": "signup"}})).await.assert_has(json!({"name": "Finished"}));
    server.publish_with(json!({"type": "pageview", "data": {"path": "/done"}})).await;
    server.publish_with(signup.clone()).await;
    server.delete(&rule_route("g1")).await.no_content();
    server.publish_with(signup).await;

    assert_eq!(server.events_of("goal.converted").await.len(), 1);
}

#[tokio::test]
async fn an_editor_can_neither_forge_another_sites_conversion_nor_be_kept_from_disabling_a_goal() {
    let (server, owner) = analytics().await;
    let (_, editor) = owner.add_member(WORKSPACE, "editor").await;
    let (goal, forged) = (json!({"like": "path-goal"}), json!({"data": {"site_id": "other"}}));

    editor.put(&rule_route("own"), goal.clone().with(forged.clone())).await.refuses("data", "invalid_value");
    editor.put(&rule_route("own"), goal.clone()).await.json(201);
    editor.put(&rule_route("own"), forged.clone()).await.refuses("data", "invalid_value");

    server.put(&rule_route("hosts"), goal.with(forged)).await.json(201);
    server.put("/event-types/goal.converted", json!({"schema": {"required": ["goal_id"]}})).await.json(200);
    editor.put(&rule_route("hosts"), json!({"enabled": false})).await.json(200);
    editor.put(&rule_route("hosts"), json!({"enabled": true})).await.refuses("data", "schema_violation");
}
