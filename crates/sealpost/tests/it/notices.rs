//! Who is told of an endpoint's trouble, and who never is.

use crate::harness::*;

const DISABLED: &str = "webhook.endpoint.disabled";
const FAILED: &str = "webhook.delivery.failed";

fn watching(owner: Value) -> Value {
    owner.with(json!({"event_types": ["webhook.*"]}))
}

async fn notices(server: &TestServer, name: &str) -> Vec<Value> {
    server.items(&format!("/events?type={name}")).await
}

#[tokio::test]
async fn a_notice_reaches_only_subscribers_who_may_see_the_endpoint_and_never_the_endpoint_itself() {
    for owner in [json!({}), json!({"scope": "instance"})] {
        let server = TestServer::start().await;
        server.add_workspace("other").await;
        let neighbour = server.add_endpoint(watching(json!({}))).await;
        let (receiver, operator) = server.add_receiver(Reply::ok(), watching(json!({"scope": "instance"}))).await;
        server.add_endpoint(watching(json!({"workspace": "other"}))).await;
        server.add_endpoint(json!({"event_types": ["*"]})).await;
        let subscription = json!({"event_types": [EVENT_TYPE, "webhook.*"]});
        let (_gone, endpoint) = server.add_receiver(Reply::status(410), owner.clone().with(subscription)).await;
        server.publish().await;

        let arrived = Vec::from_iter(receiver.take(2).await.iter().map(Received::json));
        assert_eq!(sorted_column(&arrived, "type"), [FAILED, DISABLED]);
        let told = if owner["scope"].is_null() { vec![neighbour, operator] } else { vec![operator] };
        for notice in arrived {
            assert_eq!(notice["workspace"], endpoint["workspace"]);
            notice["data"].assert_has(json!({"endpoint_id": endpoint["id"], "reason": "HTTP 410", "backlog": 0}));
            assert!(notice["data"].time("since") >= endpoint.time("created_at"));
            let deliveries = server.deliveries(&of(notice.text("id"))).await;
            assert_eq!(sorted_column(&deliveries, "endpoint_id"), sorted_column(&told, "id"));
        }

        server.set_enabled(&endpoint, true).await;
        for other in server.items("/endpoints").await {
            assert_eq!(server.replay(&other, json!({"which": "missed"})).await["deliveries"], 0, "{other}");
        }
    }
}

#[tokio::test]
async fn an_endpoint_disabled_for_failing_makes_exactly_one_notice() {
    let mut server =
        TestServer::with(&[("WEBHOOK_DISABLE_AFTER_HOURS", &(0.3 / 3600.0).to_string()), QUICK_SWEEP]).await;
    server.add_endpoint(watching(json!({}))).await;
    let (_failing, endpoint) = server.add_receiver(Reply::status(500), json!({})).await;
    server.publish_many(10, json!({})).await;

    let notice = server.receiver.next().await.json();
    assert_eq!(notice["type"], DISABLED);
    notice["data"].assert_has(json!({"endpoint_id": endpoint["id"], "reason": "HTTP 500", "backlog": 10}));
    server.restart().await;
    server.publish().await;
    assert_eq!(notices(&server, DISABLED).await.len(), 1);
}

#[tokio::test]
async fn failed_deliveries_make_one_notice_a_minute_and_a_notices_own_failure_makes_none() {
    let server = TestServer::with(&[ONE_ATTEMPT, QUICK_SWEEP]).await;
    server.receiver.reply(Reply::status(500));
    for _ in 0..2 {
        server.add_endpoint(watching(json!({}))).await;
    }
    let endpoint = server.add_endpoint(json!({"event_types": [EVENT_TYPE, FAILED]})).await;
    for _ in 0..5 {
        server.finished_delivery(&of(&server.publish().await)).await;
    }

    server.await_deliveries(2, &format!("status=failed&type={FAILED}")).await;
    let all = notices(&server, FAILED).await;
    assert_eq!((all.len(), server.receiver.request_count()), (1, 7));
    let data = server.get(&format!("/events/{}/data", all[0].text("id"))).await.json(200);
    data.assert_has(json!({"endpoint_id": endpoint["id"], "count": 1}));
}

#[tokio::test]
async fn a_410_to_a_notice_disables_but_is_not_told_as_a_failed_delivery() {
    let server = TestServer::with(&[ONE_ATTEMPT]).await;
    let (_gone, watcher) = server.add_receiver(Reply::status(410), watching(json!({}))).await;
    server.receiver.reply(Reply::status(500));
    server.deliver_to(json!({})).await;
    eventually(async || server.shown(&watcher).await, |it| it["enabled"] == false).await;
    assert_eq!(sorted_column(&server.items("/events").await, "type"), [EVENT_TYPE, FAILED, DISABLED]);
}

#[tokio::test]
async fn notices_that_are_turned_off_are_neither_offered_nor_sent() {
    let mut server = TestServer::start().await;
    let offered = async |server: &TestServer| {
        let types = server.items("/event-types?scope=workspace").await;
        json!(sorted_column(&types, "name"))
    };
    let (failing, recovered) = ("webhook.endpoint.failing", "webhook.endpoint.recovered");
    assert_eq!(offered(&server).await, json!([EVENT_TYPE, FAILED, DISABLED, failing, recovered, "webhook.test"]));
    server.post("/events", event(json!({"type": DISABLED}))).await.json(422);
    server.add_endpoint(watching(json!({}))).await;
    server.sandbox.set(&[("WEBHOOK_NOTICES", "false")]);
    server.restart().await;

    assert_eq!(offered(&server).await, json!([EVENT_TYPE, "webhook.test"]));
    let request = server.endpoint_request(json!({"event_types": [DISABLED]}));
    server.post("/endpoints", request).await.refuses("event_types", "unknown_event_type");
    let (_gone, endpoint) = server.add_receiver(Reply::status(410), json!({})).await;
    server.publish().await;
    eventually(async || server.shown(&endpoint).await, |it| it["enabled"] == false).await;
    assert_eq!((server.items("/events").await.len(), server.receiver.request_count()), (1, 0));
}
