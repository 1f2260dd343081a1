//! Stores that other releases wrote.
//!
//! `tests/data/stores` has an SQL dump of each format for each database. Its first line holds what a user would have
//! kept: a key, secrets and ids. `scripts/refresh-store-fixtures` writes those of the current format.

use std::{fs, path::Path};

use crate::harness::*;

const DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/stores");
/// Stands for the receiver, whose port differs in each run.
const RECEIVER: &str = "{receiver}";
const CENTURY_DAYS: &str = "36500";
const YEAR_2200_MS: i64 = 7_258_118_400_000;

fn suffix(store: Store) -> &'static str {
    if store == Store::Sqlite { ".sqlite.sql" } else { ".postgres.sql" }
}

fn fixture_path(store: Store, sandbox: &Sandbox) -> String {
    format!("{DIRECTORY}/format-{}{}", sandbox.query("SELECT max(version) FROM store_format"), suffix(store))
}

/// Dumps a store with history, a rule with a count, a rotation in its overlap, and a retry that is waiting.
async fn write_fixture(store: Store) {
    let mut server = TestServer::on(store, &[("MASTER_KEY", MASTER_KEY), ("WEBHOOK_RETRY_BASE_SECONDS", "2")]).await;
    server.put("/workspaces/other", json!({"name": "Bücher"})).await.json(201);
    let signed = server.add_endpoint(json!({"workspace": "other", "signature": "ed25519"})).await;
    let rotated = server.add_endpoint(json!({})).await;
    server.add_derived_type().await;
    server.add_rule("second-order", milestone(&[2])).await;
    let finished = server.publish_with(json!({"idempotency_key": "once", "tags": ["person:1"]})).await;
    server.finished_delivery("").await;
    server.replay(&rotated, json!({})).await;
    let secrets = [rotated["secret"].clone(), server.rotate(&rotated, json!({})).await];
    server.receiver.reply(Reply::status(500).body("Try later"));
    let unfinished = server.publish_with(json!({"data": {"name": "Zoë"}})).await;
    server.delivery_in("retrying", &of(&unfinished)).await;
    let audit = column(&server.audit("").await, "action");
    server.stop().await;

    // No request may ask for an overlap that lasts as long as the fixture.
    server.sandbox.query(&format!("UPDATE endpoints SET overlap_until = {YEAR_2200_MS} WHERE overlap_until > 0"));
    let facts = json!({
        "key": server.key, "secrets": secrets, "public_key": signed["secret"],
        "finished": finished, "unfinished": unfinished, "audit": audit,
    });
    let dump = server.sandbox.dump().replace(&server.receiver.url(""), RECEIVER);
    fs::write(fixture_path(store, &server.sandbox), format!("-- {facts}\n{dump}\n")).unwrap();
}

#[tokio::test]
#[ignore = "it rewrites the fixtures: run scripts/refresh-store-fixtures"]
async fn refresh_the_fixtures() {
    for store in [Store::Sqlite, Store::Postgres] {
        write_fixture(store).await;
    }
}

async fn open_and_deliver(fixture: &Path) {
    let (receiver, dump) = (Receiver::start().await, fs::read_to_string(fixture).unwrap());
    let facts: Value = dump.lines().next().unwrap().trim_start_matches("-- ").parse().unwrap();
    let lifetimes = ["WEBHOOK_RETENTION_DAYS", "WEBHOOK_EXPIRE_DAYS", "AUDIT_RETENTION_DAYS"];
    let mut sandbox = Sandbox::with(&lifetimes.map(|name| (name, CENTURY_DAYS))).await;
    sandbox.set(&[("MASTER_KEY", MASTER_KEY)]);
    sandbox.load(&dump.replace(RECEIVER, &receiver.url("")));
    let node = Node::start(&sandbox, facts.text("key"), &[]).await;

    let retried = receiver.next().await;
    assert_eq!((retried.event_id().as_str(), retried.data()), (facts.text("unfinished"), r#"{"name":"Zoë"}"#));
    let standard = json!({"format": "standard"});
    assert_eq!(signers(&standard, facts.list("secrets"), &[retried]).await, json!([[1, 0]]));
    let delivery = node.delivery_in("succeeded", &of(facts.text("unfinished"))).await;
    assert_eq!(delivery["attempts"][0]["response_excerpt"], "Try later");
    node.delivery_in("succeeded", &of(facts.text("finished"))).await;
    assert_eq!(column(&node.items("/events?tag=person:1").await, "id"), json!([facts["finished"]]));
    assert_eq!(node.publish_with(json!({"idempotency_key": "once"})).await, facts.text("finished"));
    assert_eq!(column(&node.audit("").await, "action"), facts["audit"]);
    assert_eq!(node.get("/workspaces/other").await.json(200)["name"], "Bücher");

    node.publish_with(json!({"workspace": "other"})).await;
    assert_eq!(signers(&standard, &[facts["public_key"].clone()], &[receiver.next().await]).await, json!([[0]]));
    node.publish().await;
    assert_eq!(node.data_of(DERIVED_TYPE).await, json!([{"order": 1, "count": 2}]));
}

#[tokio::test]
async fn every_stored_format_opens_and_delivers_with_its_stored_secrets() {
    let files = fs::read_dir(DIRECTORY).unwrap().map(|entry| entry.unwrap().path());
    let fixtures = Vec::from_iter(files.filter(|path| path.to_string_lossy().ends_with(suffix(Store::of_this_run()))));
    assert!(!fixtures.is_empty());
    for fixture in fixtures {
        open_and_deliver(&fixture).await;
    }
}

#[tokio::test]
async fn the_current_format_has_a_fixture() {
    let sandbox = Sandbox::with(&[]).await;
    sandbox.create_key("tests", &[]).await;
    let path = fixture_path(Store::of_this_run(), &sandbox);
    assert!(Path::new(&path).exists(), "there is no {path}; run scripts/refresh-store-fixtures");
}

#[tokio::test]
async fn a_newer_format_is_refused_untouched_unless_it_says_that_this_release_may_use_it() {
    let mut server = TestServer::start().await;
    server.stop().await;
    server.sandbox.query("INSERT INTO store_format (version, needs) VALUES (999, 1)");
    server.resume().await;
    server.deliver_to(json!({})).await.assert_has(json!({"status": "succeeded"}));
    server.stop().await;

    server.sandbox.query("INSERT INTO store_format (version, needs) VALUES (1000, 1000)");
    let before = server.sandbox.dump();
    for command in [&["serve"][..], &["key", "create", "--name", "second"]] {
        server.sandbox.run(command).await.failed_naming("newer").failed_naming("1000").failed_naming("upgrade");
    }
    assert_eq!(server.sandbox.dump(), before);
}
