//! `copy-store`: from SQLite to PostgreSQL.

use std::fs;

use crate::{harness::*, payloads::publish_payloads};

async fn copy(sandbox: &Sandbox, target: &Postgres) -> Finished {
    let finished = sandbox.run(&["copy-store", "--to", &target.url()]).await;
    assert!(!finished.stderr.contains(Postgres::PASSWORD), "{finished:?}");
    finished
}

/// Starts a stopped server on the copy, with the key that its SQLite store generated.
async fn move_to(target: &Postgres, server: &mut TestServer) {
    let key = fs::read_to_string(server.sandbox.data_directory().join("master.key")).unwrap();
    server.sandbox.set(&[("DATABASE_URL", &target.url()), ("MASTER_KEY", key.trim())]);
    server.resume().await;
}

/// All that the API shows of a store.
async fn contents(client: &Client) -> Vec<Value> {
    let mut contents = vec![client.count("orders", "1").await];
    for list in ["workspaces?", "rules?workspace=acme&", "event-types?", "endpoints?", "events?", "events?tag=kept&"] {
        contents.extend(client.items(&format!("/{list}limit=250")).await);
    }
    for delivery in client.deliveries("").await {
        contents.push(client.get(&format!("/deliveries/{}", delivery.text("id"))).await.json(200));
    }
    contents
}

#[tokio::test]
async fn ids_secrets_history_and_unfinished_deliveries_are_copied_whole_and_the_source_is_untouched() {
    let mut server = TestServer::on(Store::Sqlite, &[]).await;
    server.add_derived_type().await;
    server.add_rule("orders", milestone(&[1_000_000])).await;
    for _ in 0..3 {
        server.publish_many(1000, json!({})).await;
    }
    server.add_type("user.created", json!({"scope": "instance", "sample": {"é": 1}})).await;
    server.receiver.script([Reply::status(500).body(&b"\0\xff"[..])]);
    let retried = server.deliver_to(json!({"name": "Zoë", "external_id": "first"})).await;
    server.delete(&format!("/endpoints/{}", retried.text("endpoint_id"))).await.no_content();
    let (waiting, endpoint) = server.add_receiver(Reply::status(500), json!({})).await;
    let payloads = publish_payloads(&server).await;
    let keyed = json!({"idempotency_key": "once", "tags": ["kept"]});
    let keyed_id = server.publish_with(keyed.clone()).await;
    server.patch(&endpoint_route(&endpoint), json!({"enabled": false})).await.json(200);
    // No attempt is open afterwards, so the history holds still.
    server.restart().await;
    let before = contents(&server).await;
    server.stop().await;

    let directory = server.sandbox.data_directory();
    let source_files = || ["sealpost.db", "master.key"].map(|name| fs::read(directory.join(name)).unwrap());
    let (files, target) = (source_files(), Postgres::start());
    let progress = copy(&server.sandbox, &target).await.succeeded().stderr;
    let event_count = (3002 + payloads.len()).to_string();
    assert!(progress.lines().any(|line| line.contains("events") && line.contains(&event_count)), "{progress}");
    assert!(source_files() == files, "the source changed");

    move_to(&target, &mut server).await;
    assert!(contents(&server).await == before, "the copy differs from the source");
    assert_eq!(server.publish_with(keyed).await, keyed_id);
    let new_id = server.publish().await;
    assert_eq!(server.get("/events").await.json(200)["items"][0]["id"], new_id);

    let earlier = waiting.request_count();
    waiting.reply(Reply::ok());
    server.patch(&endpoint_route(&endpoint), json!({"enabled": true})).await.json(200);
    server.await_deliveries(payloads.len() + 1, &format!("status=succeeded&{}", to(&endpoint))).await;
    let requests = waiting.requests().split_off(earlier);
    assert_eq!(requests.len(), payloads.len() + 1);
    for request in requests.iter().filter(|request| request.event_id() != keyed_id) {
        assert_eq!(request.data(), payloads[&request.event_id()]);
    }
    assert_verified(&Vec::from_iter(requests.iter().map(|request| evidence(&endpoint, request)))).await;
}

#[tokio::test]
async fn it_refuses_while_a_server_runs_and_copies_what_a_crash_left() {
    let (mut server, target) = (TestServer::on(Store::Sqlite, &[]).await, Postgres::start());
    let (receiver, _) = server.add_receiver(Reply::hang(), json!({})).await;
    let id = server.publish().await;
    server.delivery_in("processing", &of(&id)).await;
    copy(&server.sandbox, &target).await.failed_naming("running");

    server.kill().await;
    receiver.reply(Reply::ok());
    copy(&server.sandbox, &target).await.succeeded();
    move_to(&target, &mut server).await;
    server.finished_delivery(&of(&id)).await.assert_has(json!({"status": "succeeded", "attempt_count": 1}));
}

#[tokio::test]
async fn it_writes_nothing_without_a_source_or_with_a_wrong_master_key() {
    let (mut sandbox, target) = (Sandbox::on(Store::Sqlite, &[("MASTER_KEY", MASTER_KEY)]).await, Postgres::start());
    let empty = target.dump(&[]);
    copy(&sandbox, &target).await.failed_naming(&sandbox.data_directory().to_string_lossy());
    assert!(!sandbox.has_store());

    sandbox.create_key("first", &[]).await;
    Node::start(&sandbox, "none", &[]).await.stop().await;
    sandbox.set(&[("MASTER_KEY", OTHER_MASTER_KEY)]);
    copy(&sandbox, &target).await.failed_naming("master");
    assert_eq!(target.dump(&[]), empty);
}

#[tokio::test]
async fn it_refuses_a_target_that_holds_data() {
    let (mut server, target) = (TestServer::on(Store::Sqlite, &[]).await, Postgres::start());
    server.publish().await;
    server.stop().await;
    copy(&server.sandbox, &target).await.succeeded();

    let copied = target.dump(&[]);
    copy(&server.sandbox, &target).await.failed_naming("already");
    assert_eq!(target.dump(&[]), copied);
}
