//! `key`, `demo` and `serve --dev`.

use crate::harness::*;

const GIVEN_KEY: &str = "a-key-of-24-characters-x";

async fn create_given_key(sandbox: &Sandbox, key: &str, options: &[&str]) -> Finished {
    let mut process = sandbox.spawn(&[&["key", "create", "--name", "given", "--key-stdin"], options].concat());
    process.write_input(&format!("{key}\n")).await;
    process.finish().await
}

#[tokio::test]
async fn key_create_prints_the_key_alone_and_refuses_a_name_in_use() {
    let sandbox = Sandbox::with(&[]).await;
    let arguments = ["key", "create", "--name", "billing"];
    let created = sandbox.run(&arguments).await.succeeded();
    let key = created.stdout.strip_suffix('\n').unwrap();
    assert!(key.len() >= 24 && !key.contains(char::is_whitespace) && !created.stderr.contains(key), "{created:?}");
    sandbox.run(&arguments).await.failed_naming("has this name");
}

#[tokio::test]
async fn a_key_can_be_given_and_set_up_again_without_harm() {
    let server = TestServer::start().await;
    create_given_key(&server.sandbox, &GIVEN_KEY[1..], &[]).await.failed_naming("24");
    for _ in 0..2 {
        create_given_key(&server.sandbox, GIVEN_KEY, &["--if-absent"]).await.succeeded();
        server.with_key(GIVEN_KEY).publish().await;
    }
}

#[tokio::test]
async fn key_commands_name_what_is_wrong() {
    let sandbox = Sandbox::with(&[]).await;
    sandbox.create_key("first", &[]).await;
    sandbox.run(&["key", "create", "--name", "a", "--scope", "publish,root"]).await.failed_naming("root");
    sandbox.run(&["key", "create", "--name", "a", "--workspace", "nobody"]).await.failed_naming("workspace");
    sandbox.run(&["key", "revoke", "missing"]).await.failed_naming("missing");
}

#[tokio::test]
async fn the_demo_verifies_a_failure_and_its_retry_and_leaves_the_real_store_alone() {
    let sandbox = Sandbox::with(&[]).await;
    let output = sandbox.run(&["demo", "--exit"]).await.succeeded().stdout.to_lowercase();
    assert!(
        output.contains("verified, answered 500") && output.matches("verified, answered 204").count() == 2,
        "{output}"
    );
    assert!(!sandbox.has_store());
}

#[tokio::test]
async fn dev_prints_a_key_that_works_and_a_first_curl() {
    let sandbox = Sandbox::with(&[]).await;
    let mut process = sandbox.spawn(&["serve", "--dev"]);
    let address = process.listening_address().await;
    let bearer = |line: &str| Some(line.split_once("Bearer ")?.1.split(['\'', '"', ' ']).next()?.to_owned());
    let caller = Client::anonymous(address).with_key(&process.find_in_output("a curl with a key", bearer).await);

    caller.add_type("dev.checked", json!({})).await;
    caller.publish_with(json!({"type": "dev.checked", "create_workspace": true})).await;
}

#[tokio::test]
async fn dev_allows_loopback_destinations_of_both_families() {
    for ip in [REFUSED_IP, "::1"] {
        let local = Receiver::builder().ip(ip).start().await;
        let server = TestServer::start_in(Sandbox::with(&[]).await, &["--dev"]).await;
        server.deliver_to(json!({"url": local.url("/")})).await.assert_has(json!({"status": "succeeded"}));
    }
}

#[tokio::test]
async fn dev_listens_on_loopback_only() {
    // No machine has this address, so nothing is exposed even if the check is broken.
    let sandbox = Sandbox::with(&[("LISTEN", "192.0.2.1:0")]).await;
    sandbox.run(&["serve", "--dev"]).await.failed_naming("loopback");
}
