//! Deleting a workspace, in good order or at once.

use crate::harness::*;

const ROUTE: &str = "/workspaces/acme";

async fn delete(server: &TestServer) {
    assert_eq!(server.delete(ROUTE).await.status, 202);
}

#[tokio::test]
async fn what_was_published_just_before_still_arrives_even_across_a_crash() {
    let mut server =
        TestServer::with(&[NO_TIMEOUT, ("WEBHOOK_RETRY_MAX_SECONDS", "0.2"), ("WEBHOOK_MAX_ATTEMPTS", "1000")]).await;
    server.add_type("site.deleted", json!({})).await;
    let mut receivers = Vec::new();
    for owner in [json!({}), json!({"scope": "instance"})] {
        receivers.push(server.add_receiver(Reply::status(500), owner.with(json!({"event_types": ["*"]}))).await);
    }
    let id = server.publish_with(json!({"type": "site.deleted"})).await;
    delete(&server).await;
    server.kill().await;
    server.resume().await;

    server.put(ROUTE, json!({})).await.problem(409, "conflict");
    for changes in [json!({}), json!({"create_workspace": true})] {
        let refusal = server.post("/events", event(changes)).await;
        assert!([404, 409].contains(&refusal.status), "{refusal:?}");
    }
    server.post("/endpoints", server.endpoint_request(json!({}))).await.problem(404, "not_found");
    for (receiver, _) in &receivers {
        assert!(server.get(ROUTE).await.json(200)["deleted_at"].is_string());
        let (accepted, mut acceptances) = tokio::sync::mpsc::unbounded_channel();
        receiver.reply_with(move |request| {
            let _ = accepted.send(request.event_id());
            Reply::ok()
        });
        assert_eq!(within_deadline("the last event", acceptances.recv()).await.as_ref(), Some(&id));
    }
    server.await_removal(ROUTE).await;
}

#[tokio::test]
async fn what_is_disabled_or_not_yet_due_does_not_hold_up_a_deletion() {
    let server = TestServer::with(&[LATE_RETRIES]).await;
    let (failing, disabled) = server.add_receiver(Reply::status(500), json!({})).await;
    server.delivery_in("retrying", &of(&server.publish().await)).await;
    server.set_enabled(&disabled, false).await;
    server.add_endpoint(json!({})).await;
    server.add_endpoint(json!({"scope": "instance"})).await;
    server.publish_with(json!({"deliver_at": from_now(3600)})).await;

    delete(&server).await;
    server.await_removal(ROUTE).await;
    server.await_empty_queues().await;
    assert_eq!((failing.request_count(), server.receiver.request_count()), (1, 0));
}

#[tokio::test]
async fn all_of_a_workspace_goes_but_instance_endpoints_keep_their_history() {
    for purge in [false, true] {
        let server = TestServer::start().await;
        server.add_workspace("other").await;
        let bound = ["--scope", "publish,read,manage", "--workspace", WORKSPACE];
        let old_owner = server.caller("old", &bound).await;
        let own = server.add_endpoint(json!({})).await;
        let kept = [json!({"scope": "instance"}), json!({"workspace": "other"})];
        let kept = futures_util::future::join_all(kept.map(|owner| server.add_endpoint(owner))).await;
        let keyed = json!({"idempotency_key": "once", "data": "private"});
        let id = old_owner.publish_with(keyed.clone()).await;
        let foreign = server.publish_with(json!({"workspace": "other"})).await;
        server.await_empty_queues().await;
        let mut history = server.deliveries("").await;
        history.retain(|delivery| delivery["endpoint_id"] != own["id"]);

        if purge {
            server.delete(&format!("{ROUTE}?purge=true")).await.no_content();
        } else {
            delete(&server).await;
            server.await_removal(ROUTE).await;
        }
        server.get(ROUTE).await.problem(404, "not_found");
        server.delete(ROUTE).await.problem(404, "not_found");
        assert_eq!(sorted_column(&server.items("/endpoints").await, "id"), sorted_column(&kept, "id"));
        assert_eq!(server.deliveries("").await, history);
        assert!([404, 410].contains(&server.get(&format!("/events/{id}/data")).await.status));
        server.get(&format!("/events/{foreign}/data")).await.json(200);

        // The next customer with this id inherits nothing.
        server.add_workspace(WORKSPACE).await;
        old_owner.get("/events").await.problem(401, "unauthorized");
        old_owner.post("/events", event(json!({}))).await.problem(401, "unauthorized");
        let new_owner = server.caller("new", &bound).await;
        for list in ["/events", "/deliveries", "/endpoints"] {
            assert_eq!(new_owner.items(list).await, [] as [Value; 0], "{list}");
        }
        new_owner.get(&format!("/events/{id}")).await.problem(404, "not_found");
        assert_eq!(column(&new_owner.audit("").await, "action"), json!(["workspace.created", "api_key.created"]));
        assert_ne!(new_owner.publish_with(keyed).await, id);
    }
}

#[tokio::test]
async fn a_purge_waits_for_nothing_and_ends_a_deletion_that_does() {
    let server = TestServer::with(&[NO_TIMEOUT]).await;
    let gate = Gate::closed();
    server.receiver.reply(Reply::status(500).held_by(&gate));
    server.add_endpoint(json!({})).await;
    let operator = server.add_endpoint(json!({"scope": "instance"})).await;
    for _ in 0..3 {
        server.publish_many(500, json!({})).await;
    }
    server.receiver.wait_for_open_requests(2).await;
    delete(&server).await;
    server.delete(&format!("{ROUTE}?purge=true")).await.no_content();

    server.get(ROUTE).await.problem(404, "not_found");
    server.receiver.reply(Reply::ok());
    gate.open();
    let fresh = server.publish_with(json!({"workspace": "other", "create_workspace": true})).await;
    server.delivery_in("succeeded", &of(&fresh)).await;
    assert_eq!(server.deliveries(&format!("status=cancelled&{}", to(&operator))).await.len(), 1500);
    assert_eq!((server.deliveries("").await.len(), server.receiver.request_count()), (1501, 3));
}
