//! What the receivers of a link shortener expect.

use super::*;

const TYPES: [&str; 12] = [
    "assistant.intent",
    "click.milestone",
    "click.received",
    "click.spike",
    "lead.created",
    "link.created",
    "link.deleted",
    "link.updated",
    "page.click",
    "page.viewed",
    "rss.item.created",
    "sale.completed",
];

async fn sample(server: &TestServer, name: &str) -> Value {
    server.get(&format!("/event-types/{name}")).await.json(200)["sample"].clone()
}

#[tokio::test]
async fn each_of_the_twelve_types_arrives_in_the_compact_envelope_with_its_samples_fields() {
    let server = branded(&[LINK_SHORTENER]).await;
    let endpoint = server.add_endpoint(json!({"event_types": ["*"]})).await;
    let mut offered = server.items("/event-types?scope=workspace").await;
    offered.retain(|it| !it.text("name").starts_with("webhook."));
    assert_eq!(sorted_column(&offered, "name"), TYPES);

    let mut cases = Vec::new();
    for name in TYPES {
        let data = sample(&server, name).await;
        assert!(data.as_object().is_some_and(|fields| fields.len() >= 2), "{name}");
        let id = server.publish_with(json!({"type": name, "data": data})).await;

        let (request, time) = (server.receiver.next().await, accepted_at(&server, &id).await);
        let head = format!(r#""id":"{}","event":"{name}","createdAt":"{time}""#, evt_spelling(&id));
        assert_eq!(request.text(), format!(r#"{{{head},"workspaceId":"acme","attempt":1,"data":{data}}}"#));
        assert_eq!(own_headers(&request), ["x-acme-co-signature"]);
        assert_eq!(request.header("user-agent"), "Acme-Co-Webhook/1.0");
        cases.push(unbranded(&endpoint, &request));
    }
    assert_verified(&cases).await;
}

#[tokio::test]
async fn a_5xx_is_retried_with_attempt_counting_up_and_a_4xx_is_final() {
    let server = branded(&[LINK_SHORTENER]).await;
    server.add_endpoint(json!({"event_types": ["link.*"]})).await;
    for status in [400, 404, 410, 429] {
        server.receiver.script([500, 503, status].map(Reply::status));

        let id = server.publish_with(json!({"type": "link.created"})).await;

        server.finished_delivery(&of(&id)).await.assert_has(json!({"status": "failed", "attempt_count": 3}));
        let bodies = Vec::from_iter(server.receiver.take(3).await.iter().map(Received::json));
        assert_eq!(column(&bodies, "attempt"), json!([1, 2, 3]));
    }
}

#[tokio::test]
async fn the_hundredth_click_on_a_new_link_is_a_milestone_and_a_spike_with_their_samples_fields() {
    let server = branded(&[LINK_SHORTENER]).await;
    let mut receivers = Vec::new();
    for name in ["click.milestone", "click.spike"] {
        receivers.push((name, server.add_receiver(Reply::ok(), json!({"event_types": [name]})).await.0));
    }
    let data = sample(&server, "click.received").await;
    let click = json!({"type": "click.received", "data": data});
    server.publish_many(99, click.clone()).await;
    server.publish_many(99, click.clone().with(json!({"data": {"link": {"id": "another"}}}))).await;
    assert_eq!(server.deliveries("").await.len(), 0);

    let time = accepted_at(&server, &server.publish_many(300, click).await[0]).await;

    let figures = [
        json!({"milestone": 100, "totalClicks": 100, "reachedAt": time}),
        json!({"window": "15m", "clicksInWindow": 100, "baselinePerWindow": 1, "multiplier": 100, "detectedAt": time}),
    ];
    for ((name, receiver), figures) in receivers.into_iter().zip(figures) {
        let (body, expected) = (receiver.next().await.json(), figures.with(json!({"link": data["link"]})));
        body.assert_has(json!({"event": name, "workspaceId": WORKSPACE, "data": expected}));
        assert_eq!(sample(&server, name).await.with(expected.clone()), expected, "the sample has other fields");
    }
    assert_eq!(server.deliveries("").await.len(), 2);
}

#[tokio::test]
async fn the_guide_and_the_simulator_are_public_and_three_types_are_marked_high_volume() {
    let server = branded(&[LINK_SHORTENER, ("WEBHOOK_ALLOW_DEVELOPMENT_TARGETS", "true")]).await;
    let stranger = server.stranger();

    let guide = stranger.page("/guide").await;
    let named_last_in = |text: &str| TYPES.into_iter().max_by_key(|name| text.rfind(name)).unwrap();
    for mark in [">High volume<", " (high volume)</option>"] {
        let marked = guide.match_indices(mark).map(|(at, _)| named_last_in(&guide[..at]));
        assert_eq!(sorted(marked), ["click.received", "page.click", "page.viewed"]);
    }
    assert!(guide.contains("X-Acme-Co-Signature") && TYPES.iter().all(|name| guide.contains(name)));

    stranger.post("/simulate", json!({"url": server.receiver.url("/"), "type": "click.spike"})).await.json(200);
    let sent = json!({"event": "click.spike", "attempt": 1, "data": sample(&server, "click.spike").await});
    server.receiver.next().await.json().assert_has(sent);
}
