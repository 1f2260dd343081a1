//! Changing the master key of one server.

use crate::harness::*;

#[tokio::test]
async fn every_secret_moves_to_the_new_master_key_and_the_old_one_no_longer_opens_the_store() {
    let mut server = TestServer::with(&[("MASTER_KEY", MASTER_KEY), QUICK_SWEEP]).await;
    // More than are moved in one transaction.
    for _ in 0..120 {
        server.add_endpoint(json!({})).await;
    }
    let (receiver, endpoint) = server.add_receiver(Reply::ok(), json!({})).await;
    let secrets = [endpoint["secret"].clone(), server.rotate(&endpoint, json!({})).await];

    server.sandbox.set(&[("MASTER_KEY", OTHER_MASTER_KEY), ("MASTER_KEY_PREVIOUS", MASTER_KEY)]);
    server.restart().await;
    server.publish().await;
    server.await_deliveries(121, "status=succeeded").await;
    eventually(async || server.audit("action=master_key.changed").await.len(), |count| *count == 1).await;
    server.stop().await;
    assert!(!server.process.log().contains(MASTER_KEY) && !server.process.log().contains(OTHER_MASTER_KEY));

    server.sandbox.unset("MASTER_KEY_PREVIOUS");
    server.sandbox.set(&[("MASTER_KEY", MASTER_KEY)]);
    server.sandbox.run(&["serve"]).await.failed_naming("master");
    server.sandbox.set(&[("MASTER_KEY", OTHER_MASTER_KEY)]);
    server.resume().await;
    server.publish().await;
    server.await_deliveries(242, "status=succeeded").await;
    assert_eq!(signers(&endpoint, &secrets, &receiver.requests()).await, json!([[1, 0], [1, 0]]));
}

#[tokio::test]
async fn a_wrong_previous_key_stops_start_up_and_changes_nothing() {
    let mut server = TestServer::with(&[("MASTER_KEY", MASTER_KEY)]).await;
    let endpoint = server.add_endpoint(json!({})).await;
    server.stop().await;
    let third_key = "AwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwM=";
    server.sandbox.set(&[("MASTER_KEY", OTHER_MASTER_KEY), ("MASTER_KEY_PREVIOUS", third_key)]);
    server.sandbox.run(&["serve"]).await.failed_naming("master");

    server.sandbox.unset("MASTER_KEY_PREVIOUS");
    server.sandbox.set(&[("MASTER_KEY", MASTER_KEY)]);
    server.resume().await;
    server.publish().await;
    assert_verified(&[evidence(&endpoint, &server.receiver.next().await)]).await;
}
