//! What each role sees of an endpoint, a payload and a receiver's answer.

use super::*;

const PATH: &str = "marked-path";
const QUERY: &str = "marked-query";
const DATA: &str = "marked-data";
const ANSWER: &str = "marked-answer";

/// An endpoint with a failed delivery, each part of which holds a marker.
async fn marked(settings: Settings<'_>) -> (TestServer, Value) {
    let server = TestServer::with(&[settings, &[ONE_ATTEMPT]].concat()).await;
    server.receiver.reply(Reply::status(500).body(ANSWER));
    server.add_endpoint(json!({"name": "Billing", "url": server.receiver.url(&format!("/{PATH}?{QUERY}"))})).await;
    let delivery = server.finished_delivery(&of(&server.publish_with(json!({"data": DATA})).await)).await;
    // As if from a public address. A test's receiver has none, which keeps its answers for instance admins.
    server.sandbox.query("UPDATE attempts SET internal = 0");
    (server, delivery)
}

/// The markers that a caller finds in all that the API and a workspace's pages tell of the delivery.
async fn markers_seen(caller: &Client, pages: &str, delivery: &Value) -> Vec<&'static str> {
    let [endpoint, event, delivery] = ["endpoint_id", "event_id", "id"].map(|field| delivery.text(field));
    let mut seen = caller.get(&format!("/events/{event}/data")).await.text;
    seen += &caller.submit(&format!("{pages}/events/{event}/data"), &[]).await.text;
    for (route, page, id) in
        [("endpoints", "webhooks", endpoint), ("events", "events", event), ("deliveries", "deliveries", delivery)]
    {
        for tail in [String::new(), format!("/{id}")] {
            seen += &caller.get(&format!("/{route}{tail}")).await.text;
            seen += &caller.fetch(&format!("{pages}/{page}{tail}")).await.text;
        }
    }
    for path in [format!("{pages}/overview"), format!("{pages}/audit"), "/api/v1/audit/export".into()] {
        seen += &caller.fetch(&path).await.text;
    }
    assert!(seen.contains(delivery), "the caller saw nothing at all");
    [PATH, QUERY, DATA, ANSWER].into_iter().filter(|marker| seen.contains(marker)).collect()
}

async fn assert_admins_see(settings: Settings<'_>, markers: &[&str]) {
    let (server, delivery) = marked(settings).await;
    let owner = server.add_owner().await;
    let portal = async |role: &str| (server.portal_visitor(WORKSPACE, json!({"role": role})).await, "/portal/w/acme");
    let member = async |role: &str| (owner.add_member(WORKSPACE, role).await.1, "/w/acme");
    let key = async |scope: &str| (server.caller(scope, &["--scope", scope]).await, "/w/acme");

    for (caller, pages) in
        [(owner.clone(), "/w/acme"), member("admin").await, portal("admin").await, key("manage").await]
    {
        assert_eq!(markers_seen(&caller, pages, &delivery).await, markers);
    }
    for (caller, pages) in [member("editor").await, member("viewer").await, portal("viewer").await, key("read").await] {
        assert_eq!(markers_seen(&caller, pages, &delivery).await, [""; 0]);
    }
}

#[tokio::test]
async fn only_admins_see_a_urls_path_a_payload_or_a_receivers_answer() {
    assert_admins_see(&[], &[PATH, QUERY, DATA, ANSWER]).await;
}

#[tokio::test]
async fn without_show_payloads_nobody_sees_a_payload_or_a_receivers_answer() {
    assert_admins_see(&[("SHOW_PAYLOADS", "false")], &[PATH, QUERY]).await;
}

#[tokio::test]
async fn a_viewer_sees_the_name_and_origin_and_learns_no_path_by_searching_or_sorting() {
    let (server, _) = marked(&[]).await;
    server.add_endpoint(json!({"name": "Chat", "url": server.receiver.url("/a")})).await;
    let (_, viewer) = server.add_owner().await.add_member(WORKSPACE, "viewer").await;
    let names =
        async |caller: &Client, query: &str| column(&caller.items(&format!("/endpoints?{query}")).await, "name");

    let origin = server.receiver.url("");
    viewer.items("/endpoints?q=billing").await[0]
        .assert_has(json!({"name": "Billing", "url": origin, "origin": origin}));
    assert_eq!(names(&server, &format!("q={PATH}")).await, json!(["Billing"]));
    assert_eq!(names(&viewer, &format!("q={PATH}")).await, json!([]));
    assert_eq!(names(&server, "sort=url&limit=1").await, json!(["Chat", "Billing"]));
    assert_eq!(names(&viewer, "sort=url&limit=1").await, json!(["Billing", "Chat"]));
}

#[tokio::test]
async fn under_human_only_admin_an_event_tells_keys_and_viewers_nothing_of_its_deliveries() {
    let server = TestServer::with(&[("HUMAN_ONLY_ADMIN", "true")]).await;
    let owner = server.add_owner().await;
    let endpoint = owner.post("/endpoints", server.endpoint_request(json!({}))).await.json(201);
    let (viewer, id) = (owner.add_member(WORKSPACE, "viewer").await.1, server.publish().await);

    for (caller, is_told) in [(&owner, true), (&server.client, false), (&viewer, false)] {
        let event = caller.get(&format!("/events/{id}")).await.json(200);
        assert_eq!(event.to_string().contains(endpoint.text("id")), is_told, "{event}");
    }
}
