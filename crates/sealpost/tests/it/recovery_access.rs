//! Who may rotate, retry, replay, erase, delete and audit.

use crate::harness::*;

struct Call {
    method: &'static str,
    route: String,
    body: Value,
}

impl Call {
    async fn by(&self, caller: &Client) -> Answer {
        caller
            .send(self.method, &self.route, if self.body.is_null() { String::new() } else { self.body.to_string() })
            .await
    }
}

/// Calls on an endpoint of `owner`, its delivery and its replay. Each succeeds in turn for one who may make it.
async fn calls_on_an_endpoint(server: &TestServer, owner: Value) -> Vec<Call> {
    let endpoint = server.add_endpoint(owner).await;
    let replay = replay_route(&server.replay(&endpoint, json!({})).await);
    let delivery = delivery_route(&server.deliveries(&to(&endpoint)).await[0]);
    let route = endpoint_route(&endpoint);
    calls([
        ("POST", format!("{route}/rotate-secret"), json!({})),
        ("POST", format!("{route}/replay"), json!({"since": LONG_AGO, "dry_run": true})),
        ("POST", format!("{route}/replay"), json!({"since": LONG_AGO})),
        ("GET", format!("/replays?{}", to(&endpoint)), Value::Null),
        ("GET", replay.clone(), Value::Null),
        ("POST", format!("{replay}/cancel"), Value::Null),
        ("POST", format!("{delivery}/cancel"), Value::Null),
        ("POST", format!("{delivery}/retry"), Value::Null),
    ])
}

fn calls_on_an_events_data(id: &str) -> Vec<Call> {
    calls(["GET", "DELETE"].map(|method| (method, format!("/events/{id}/data"), Value::Null)))
}

fn calls(rows: impl IntoIterator<Item = (&'static str, String, Value)>) -> Vec<Call> {
    rows.into_iter().map(|(method, route, body)| Call { method, route, body }).collect()
}

async fn publish_for_later(server: &TestServer) -> String {
    server.publish_with(json!({"deliver_at": from_now(3600), "tags": ["person:1"]})).await
}

async fn assert_refused(server: &TestServer, caller: &Client, calls: &[Call], status: u16, code: &str) {
    let state = async || (server.audit("").await, server.deliveries("").await, server.items("/events").await);
    let before = state().await;
    for call in calls {
        call.by(caller).await.problem(status, code);
    }
    assert_eq!(state().await, before);
}

#[tokio::test]
async fn a_workspaces_things_are_open_to_its_own_managers_alone() {
    let server = TestServer::start().await;
    server.add_workspace("other").await;
    let id = publish_for_later(&server).await;
    let mut all = calls_on_an_endpoint(&server, json!({})).await;
    all.extend(calls_on_an_events_data(&id));
    all.extend(calls([
        ("POST", "/erasures".into(), json!({"workspace": WORKSPACE, "tag": "person:1"})),
        ("GET", "/audit?workspace=acme".into(), Value::Null),
        ("GET", "/audit/export?workspace=acme".into(), Value::Null),
    ]));
    let deletions = calls(["", "?purge=true"].map(|query| ("DELETE", format!("/workspaces/acme{query}"), Value::Null)));

    let stranger = server.caller("stranger", &["--scope", "publish,read,manage", "--workspace", "other"]).await;
    let lesser = server.caller("lesser", &["--scope", "publish,read,provision,metrics"]).await;
    let anonymous = Client::anonymous(server.address);
    for (caller, status, code) in
        [(stranger, 404, "not_found"), (lesser, 403, "forbidden"), (anonymous, 401, "unauthorized")]
    {
        assert_refused(&server, &caller, &all, status, code).await;
        assert_refused(&server, &caller, &deletions, status, code).await;
    }
    let owner = server.caller("owner", &["--scope", "manage", "--workspace", WORKSPACE]).await;
    assert_refused(&server, &owner, &deletions, 403, "forbidden").await;
    for call in all {
        let answer = call.by(&owner).await;
        assert!(answer.status < 300, "{answer:?}");
    }
}

#[tokio::test]
async fn a_bound_key_cannot_touch_an_instance_endpoint_or_event_though_they_concern_its_workspace() {
    let server = TestServer::start().await;
    server.add_type("user.created", json!({"scope": "instance"})).await;
    publish_for_later(&server).await;
    let id = server.publish_with(json!({"type": "user.created", "tags": ["person:2"]})).await;
    let mut all = calls_on_an_endpoint(&server, json!({"scope": "instance"})).await;
    all.extend(calls_on_an_events_data(&id));

    let bound = server.caller("bound", &["--scope", "manage", "--workspace", WORKSPACE]).await;
    assert_refused(&server, &bound, &all, 404, "not_found").await;
    assert_eq!(
        bound.post("/erasures", json!({"workspace": WORKSPACE, "tag": "person:2"})).await.json(200)["events"],
        0
    );
    server.get(&format!("/events/{id}/data")).await.json(200);
}
