//! What holds for the embedded store alone: its files, and its one server.

mod backup;

use std::{fs, os::unix::fs::PermissionsExt, path::PathBuf};

use base64::{Engine, prelude::BASE64_STANDARD};

use crate::harness::*;

fn store_files(server: &TestServer) -> Vec<PathBuf> {
    let files =
        Vec::from_iter(fs::read_dir(server.sandbox.data_directory()).unwrap().map(|entry| entry.unwrap().path()));
    assert!(!files.is_empty());
    files
}

fn store_contains(server: &TestServer, needle: &[u8]) -> bool {
    store_files(server).iter().any(|file| fs::read(file).unwrap().windows(needle.len()).any(|bytes| bytes == needle))
}

#[tokio::test]
async fn the_data_directory_and_its_files_are_owner_only() {
    let server = TestServer::on(Store::Sqlite, &[]).await;
    server.deliver_to(json!({})).await;
    for path in store_files(&server).into_iter().chain([server.sandbox.data_directory()]) {
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

#[tokio::test]
async fn no_secret_or_key_is_readable_in_the_stores_files() {
    let master_key = b"a master key of exactly 32 bytes";
    let mut server = TestServer::on(Store::Sqlite, &[("MASTER_KEY", &BASE64_STANDARD.encode(master_key))]).await;
    let endpoint = server.add_endpoint(json!({"name": "A name in plain sight"})).await;
    server.kill().await;

    assert!(store_contains(&server, b"A name in plain sight"));
    assert!(!store_contains(&server, server.key.as_bytes()));
    let secret = BASE64_STANDARD.decode(endpoint.text("secret").trim_start_matches("whsec_")).unwrap();
    for bytes in [&secret[..], master_key] {
        assert!(!store_contains(&server, bytes) && !store_contains(&server, BASE64_STANDARD.encode(bytes).as_bytes()));
    }
}

#[tokio::test]
async fn a_second_server_on_the_same_store_refuses_to_start() {
    let server = TestServer::on(Store::Sqlite, &[]).await;
    let gate = Gate::closed();
    let (receiver, _) = server.add_receiver(Reply::ok().held_by(&gate), json!({})).await;
    server.publish().await;
    receiver.next().await;

    server.sandbox.run(&["serve"]).await.failed_naming("another");
    gate.open();
    server.finished_delivery("").await.assert_has(json!({"status": "succeeded", "attempt_count": 1}));
    assert_eq!(receiver.request_count(), 1);
}

#[tokio::test]
async fn the_store_is_in_sealpost_data_unless_a_setting_moves_it_and_commands_name_it() {
    let mut sandbox = Sandbox::on(Store::Sqlite, &[]).await;
    sandbox.unset("DATA_DIR");
    let created = sandbox.run(&["key", "create", "--name", "first"]).await.succeeded();
    assert!(created.stderr.contains("sealpost-data") && sandbox.path().join("sealpost-data").is_dir(), "{created:?}");
}
