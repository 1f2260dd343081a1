//! Backing up a store that is in use, and restoring it.

use std::{collections::HashSet, fs, os::unix::fs::PermissionsExt};

use futures_util::future::join_all;

use crate::{harness::*, load::publish_until_down};

fn backup_path(server: &TestServer) -> String {
    server.sandbox.path().join("store.backup").to_string_lossy().into()
}

#[tokio::test]
async fn a_backup_taken_under_load_restores_into_a_server_that_delivers_all_that_was_acknowledged_before() {
    let mut server = TestServer::on(Store::Sqlite, &[NO_TIMEOUT]).await;
    let file = backup_path(&server);
    server.add_endpoint(json!({})).await;
    let (stalled, endpoint) = server.add_receiver(Reply::hang(), json!({})).await;
    let client = Client::clone(&server);
    let (_, acknowledged) = tokio::join!(join_all((0..4).map(|_| publish_until_down(&client))), async {
        server.receiver.take(200).await;
        let mut ids = Vec::from_iter(server.receiver.requests().iter().map(Received::event_id));
        ids.extend(server.publish_many(200, json!({})).await);
        server.sandbox.run(&["backup", &file]).await.succeeded();
        server.kill().await;
        ids
    });
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o077, 0);

    let sandbox = Sandbox::on(Store::Sqlite, &[]).await;
    sandbox.run(&["restore", &file]).await.succeeded();
    stalled.reply(Reply::ok());
    let restored = Node::start(&sandbox, &server.key, &[]).await;
    let fresh = restored.publish().await;
    let expected = [acknowledged, vec![fresh]].concat();
    await_events(&stalled, &expected).await;
    restored.await_empty_queues().await;

    let arrived: HashSet<_> = event_ids(&server.receiver.requests()).into_iter().collect();
    assert!(expected.iter().all(|id| arrived.contains(id)));
    assert_eq!(
        restored.deliveries("status=succeeded").await.len(),
        2 * restored.items("/events?limit=250").await.len()
    );
    assert_verified(&[evidence(&endpoint, stalled.requests().last().unwrap())]).await;
}

#[tokio::test]
async fn a_restore_needs_an_empty_store_a_whole_file_and_the_master_key_that_was_given() {
    let server = TestServer::on(Store::Sqlite, &[("MASTER_KEY", MASTER_KEY)]).await;
    let (file, endpoint) = (backup_path(&server), server.add_endpoint(json!({})).await);
    server.sandbox.run(&["backup", &file]).await.succeeded();
    server.sandbox.run(&["restore", &file]).await.failed_naming("empty");
    let (bytes, cut) = (fs::read(&file).unwrap(), format!("{file}.cut"));
    assert!(!String::from_utf8_lossy(&bytes).contains(MASTER_KEY));
    fs::write(&cut, &bytes[..bytes.len() / 2]).unwrap();

    let mut sandbox = Sandbox::on(Store::Sqlite, &[]).await;
    sandbox.run(&["restore", &file]).await.failed_naming("master");
    sandbox.set(&[("MASTER_KEY", OTHER_MASTER_KEY)]);
    sandbox.run(&["restore", &file]).await.failed_naming("master");
    sandbox.set(&[("MASTER_KEY", MASTER_KEY)]);
    sandbox.run(&["restore", &cut]).await.failed_naming("cannot restore");
    assert!(!sandbox.has_store());

    sandbox.run(&["restore", &file]).await.succeeded();
    let restored = Node::start(&sandbox, &server.key, &[]).await;
    restored.publish().await;
    assert_verified(&[evidence(&endpoint, &server.receiver.next().await)]).await;
}
