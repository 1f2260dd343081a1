//! Each limit holds exactly, and its refusal names it.

use crate::harness::*;

#[track_caller]
fn assert_names_limit(answer: &Answer, limit: usize) {
    assert!([413, 422].contains(&answer.status), "{answer:?}");
    let detail = answer.json(answer.status).text("detail").replace(',', "");
    assert!(detail.contains(&limit.to_string()), "the limit {limit} is not in {answer:?}");
}

/// Asserts that a call of size `limit` is accepted, and one of the next size is not.
async fn assert_limit(limit: usize, call: impl AsyncFn(usize) -> Answer) {
    assert_names_limit(&call(limit + 1).await, limit);
    let at_limit = call(limit).await;
    assert!(at_limit.status < 300, "{at_limit:?}");
}

async fn publish_bytes(server: &TestServer, size_bytes: usize) -> Answer {
    server.post("/events", event(json!({"data": "x".repeat(size_bytes - 2)}))).await
}

#[tokio::test]
async fn the_largest_data_fits_a_receivers_1_mib() {
    let server = TestServer::start().await;
    server.add_endpoint(json!({"format": "versioned"})).await;
    assert_limit(1_000_000, async |size| publish_bytes(&server, size).await).await;
    publish_bytes(&server, 1_000_001).await.problem(413, "too_large");

    let request = server.receiver.next().await;
    assert!(request.data().len() == 1_000_000 && request.body.len() <= 1 << 20);
}

#[tokio::test]
async fn the_size_of_data_is_a_setting_that_holds_in_a_batch_too() {
    let server = TestServer::with(&[("MAX_EVENT_BYTES", "500")]).await;
    assert_limit(500, async |size| publish_bytes(&server, size).await).await;
    let batch = json!({"events": [event(json!({})), event(json!({"data": "x".repeat(499)}))]});
    server.post("/events/batch", batch).await.problem(413, "too_large").assert_has(json!({"index": 1}));
}

#[tokio::test]
async fn data_is_at_most_128_levels_deep() {
    let server = TestServer::start().await;
    let nested = async |depth: usize| {
        server.send("POST", "/events", event_text(&("[".repeat(depth) + &"]".repeat(depth)))).await
    };
    assert_limit(128, nested).await;
    assert_names_limit(&nested(400_000).await, 128);
    server.publish_with(json!({"data": format!("\"{}", "[".repeat(200))})).await;
}

#[tokio::test]
async fn an_event_has_at_most_10_tags_of_128_characters() {
    let server = TestServer::start().await;
    let tagged = async |tags: Vec<String>| server.post("/events", event(json!({"tags": tags}))).await;
    assert_limit(10, async |count| tagged((0..count).map(|tag| tag.to_string()).collect()).await).await;
    assert_limit(128, async |length| tagged(vec!["é".repeat(length)]).await).await;
}

#[tokio::test]
async fn a_batch_has_at_most_1000_events() {
    let server = TestServer::start().await;
    assert_limit(1000, async |count| {
        server.post("/events/batch", json!({"events": vec![event(json!({})); count]})).await
    })
    .await;
}

#[tokio::test]
async fn a_batch_may_be_far_larger_than_one_event() {
    let server = TestServer::start().await;
    assert_eq!(server.publish_many(15, json!({"data": "x".repeat(999_998)})).await.len(), 15);
}

#[tokio::test]
async fn a_batch_makes_at_most_50000_deliveries() {
    let server = TestServer::start().await;
    for _ in 0..51 {
        server.add_endpoint(json!({})).await;
    }
    let answer = server.post("/events/batch", json!({"events": vec![event(json!({})); 1000]})).await;
    assert_names_limit(&answer, 50_000);
    assert_eq!((server.items("/events").await.len(), server.receiver.request_count()), (0, 0));
}

#[tokio::test]
async fn urls_names_and_descriptions_have_a_greatest_length() {
    let server = TestServer::start().await;
    let create = async |changes| server.post("/endpoints", server.endpoint_request(changes)).await;
    assert_limit(4096, async |length| create(json!({"url": format!("{:x<length$}", server.receiver.url("/"))})).await)
        .await;
    assert_limit(120, async |length| create(json!({"name": "é".repeat(length)})).await).await;
    assert_limit(500, async |length| create(json!({"description": "é".repeat(length)})).await).await;
    assert_limit(120, async |length| server.put("/workspaces/a", json!({"name": "é".repeat(length)})).await).await;
    assert_limit(500, async |length| server.put("/event-types/a", json!({"description": "é".repeat(length)})).await)
        .await;
}

#[tokio::test]
async fn a_workspace_has_200_endpoints_unless_a_setting_says_otherwise() {
    for (settings, limit) in [(&[][..], 200), (&[("MAX_ENDPOINTS_PER_WORKSPACE", "3")], 3)] {
        let server = TestServer::with(settings).await;
        let creations = (0..limit + 5).map(|_| server.post("/endpoints", server.endpoint_request(json!({}))));
        let answers = futures_util::future::join_all(creations).await;

        let (created, refused): (Vec<_>, Vec<_>) = answers.iter().partition(|answer| answer.status == 201);
        assert_eq!(created.len(), limit);
        refused[0].problem(422, "limit_exceeded");
        assert_names_limit(refused[0], limit);
        server.add_workspace("other").await;
        server.add_endpoint(json!({"workspace": "other"})).await;
        server.delete(&endpoint_route(&created[0].json(201))).await.no_content();
        server.add_endpoint(json!({})).await;
    }
}
