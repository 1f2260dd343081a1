//! A large history, read and pruned while events keep coming.

use std::cell::Cell;

use crate::harness::*;

const ROWS: usize = 20_000;

/// Makes finished deliveries without the time that sending them would take, and returns their events' ids.
async fn fill_history(server: &TestServer) -> Vec<String> {
    let gate = Gate::closed();
    let (_hanging, endpoint) = server.add_receiver(Reply::status(500).held_by(&gate), json!({})).await;
    let mut ids = Vec::new();
    while ids.len() < ROWS {
        ids.extend(server.publish_many(1000, json!({})).await);
    }
    server.delete(&endpoint_route(&endpoint)).await.no_content();
    gate.open();
    ids
}

#[tokio::test]
async fn publishing_goes_on_while_a_large_history_is_pruned() {
    let mut server = TestServer::with(&[NO_TIMEOUT]).await;
    let last = fill_history(&server).await.pop().unwrap();
    server.add_endpoint(json!({})).await;
    server.sandbox.set(&[("WEBHOOK_RETENTION_DAYS", &seconds_as_days(1.0)), QUICK_SWEEP]);
    server.restart().await;

    let midway = Cell::new(0);
    let publish_and_count = async || {
        let id = server.publish().await;
        assert_eq!(server.receiver.next().await.event_id(), id);
        let pruned = server.metrics().await["events_pruned_total"] as usize;
        midway.set(midway.get() + usize::from((1..ROWS).contains(&pruned)));
        pruned
    };
    eventually(publish_and_count, |pruned| *pruned >= ROWS).await;
    assert!(midway.get() >= 3, "only {} events were published between slices", midway.get());
    server.await_removal(&format!("/events/{last}")).await;
}

#[tokio::test]
async fn every_page_and_a_rare_status_come_with_no_gaps_or_repeats() {
    let server = TestServer::with(&[ONE_ATTEMPT, NO_TIMEOUT]).await;
    server.receiver.script([Reply::status(500)]);
    let rare = server.deliver_to(json!({})).await;
    server.delete(&format!("/endpoints/{}", rare.text("endpoint_id"))).await.no_content();
    let expected = [vec![rare.text("event_id").into()], fill_history(&server).await].concat();
    server.add_endpoint(json!({})).await;

    let (mut seen, mut query) = (Vec::<String>::new(), String::new());
    loop {
        let page = server.get(&format!("/deliveries?limit=250{query}")).await.json(200);
        seen.extend(page.list("items").iter().map(|item| item.text("event_id").into()));
        server.publish_many(5, json!({})).await;
        let Some(cursor) = page["next_cursor"].as_str().filter(|_| seen.len() <= expected.len()) else { break };
        query = format!("&cursor={}", String::from_iter(form_urlencoded::byte_serialize(cursor.as_bytes())));
    }
    assert!(seen.iter().rev().eq(&expected), "the pages had {} of {} rows", seen.len(), expected.len());
    assert_eq!(column(&server.deliveries("status=failed").await, "id"), json!([rare["id"]]));
}
