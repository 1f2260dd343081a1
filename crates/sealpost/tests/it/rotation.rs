//! Rotating an endpoint's secret, and signing with Ed25519.

use base64::{Engine, prelude::BASE64_STANDARD};

use crate::harness::*;

const GIVEN_SECRET: &str = "whsec_YSBzZWNyZXQgdGhhdCB0aGUgaG9zdCBoYXMgY2hvc2Vu";

/// An endpoint with its receiver, and every secret that it has had.
struct Rotated {
    receiver: Receiver,
    endpoint: Value,
    secrets: Vec<Value>,
}

impl Rotated {
    async fn add(server: &TestServer, changes: Value) -> Self {
        let (receiver, endpoint) = server.add_receiver(Reply::ok(), changes).await;
        Self { receiver, secrets: vec![endpoint["secret"].clone()], endpoint }
    }

    async fn rotate(&mut self, server: &TestServer, rotation: Value) {
        self.secrets.push(server.rotate(&self.endpoint, rotation).await);
    }

    async fn next_request(&self, server: &TestServer) -> Received {
        server.publish().await;
        self.receiver.next().await
    }

    async fn signers(&self, requests: &[Received]) -> Value {
        signers(&self.endpoint, &self.secrets, requests).await
    }
}

async fn for_each_format(test: impl AsyncFn(&str)) {
    futures_util::future::join_all(FORMATS.map(|format| test(format))).await;
}

#[tokio::test]
async fn both_secrets_sign_in_each_overlap_and_only_the_new_one_after_it() {
    for_each_format(async |format| {
        let server = TestServer::with(&[("WEBHOOK_ROTATION_OVERLAP_SECONDS", "3"), NO_TIMEOUT]).await;
        let mut rotated = Rotated::add(&server, json!({"format": format})).await;
        let gate = Gate::closed();
        rotated.receiver.script([Reply::ok(), Reply::status(500).held_by(&gate)]);

        rotated.rotate(&server, json!({})).await;
        rotated.next_request(&server).await;
        await_time(server.shown(&rotated.endpoint).await.time("overlap_until")).await;
        let failed = rotated.next_request(&server).await;
        rotated.rotate(&server, json!({})).await;
        gate.open();
        assert_eq!(rotated.receiver.next().await.event_id(), failed.event_id());
        await_time(server.shown(&rotated.endpoint).await.time("overlap_until")).await;
        rotated.next_request(&server).await;

        assert_eq!(rotated.signers(&rotated.receiver.requests()).await, json!([[1, 0], [1], [2, 1], [2]]), "{format}");
    })
    .await;
}

#[tokio::test]
async fn an_overlap_outlasts_a_restart_and_one_of_zero_revokes_every_earlier_secret() {
    for_each_format(async |format| {
        let mut server = TestServer::start().await;
        let mut rotated = Rotated::add(&server, json!({"format": format})).await;
        rotated.rotate(&server, json!({"overlap_seconds": 3600})).await;
        server.restart().await;
        let before = rotated.next_request(&server).await;
        rotated.rotate(&server, json!({"overlap_seconds": 0})).await;
        let after = rotated.next_request(&server).await;

        assert!(!after.headers.contains_key(PREVIOUS_HEADER));
        assert_eq!(rotated.signers(&[before, after]).await, json!([[1, 0], [2]]), "{format}");
    })
    .await;
}

#[tokio::test]
async fn a_given_secret_is_kept_as_it_is_or_refused_and_is_never_shown_again() {
    let server = TestServer::start().await;
    let mut rotated = Rotated::add(&server, json!({})).await;
    for (rotation, field, code) in [
        (json!({"secret": "not base64!"}), "secret", "invalid_value"),
        (json!({"secret": ""}), "secret", "invalid_value"),
        (json!({"overlap_seconds": -1}), "overlap_seconds", "invalid_value"),
        (json!({"overlap_seconds": u64::MAX}), "overlap_seconds", "limit_exceeded"),
    ] {
        server.post_to(&rotated.endpoint, "rotate-secret", rotation).await.refuses(field, code);
    }
    let unchanged = rotated.next_request(&server).await;
    rotated.rotate(&server, json!({"secret": GIVEN_SECRET})).await;
    // As a caller does whose first answer was lost.
    assert_eq!(server.rotate(&rotated.endpoint, json!({"secret": GIVEN_SECRET})).await, GIVEN_SECRET);
    let changed = rotated.next_request(&server).await;

    assert_eq!(rotated.secrets[1], GIVEN_SECRET);
    assert_eq!(rotated.signers(&[unchanged, changed]).await, json!([[0], [1, 0]]));
    assert!(!server.shown(&rotated.endpoint).await.to_string().contains("whsec_"));
}

#[tokio::test]
async fn after_a_rotation_refusals_of_the_signature_are_retried_and_spend_no_attempt() {
    let server = TestServer::with(&[("WEBHOOK_MAX_ATTEMPTS", "2"), ("WEBHOOK_RETRY_MAX_SECONDS", "0.1")]).await;
    let mut expected = Vec::new();
    for format in FORMATS {
        for (statuses, status) in [(&[400, 401, 403, 401, 204][..], "succeeded"), (&[401, 500, 403, 500], "failed")] {
            let mut rotated = Rotated::add(&server, json!({"format": format})).await;
            rotated.receiver.script(statuses.iter().copied().map(Reply::status));
            rotated.rotate(&server, json!({"overlap_seconds": 0})).await;
            expected.push((rotated, statuses, status));
        }
    }
    server.publish().await;
    for (rotated, statuses, status) in expected {
        let delivery = server.finished_delivery(&to(&rotated.endpoint)).await;
        assert_eq!(column(delivery.list("attempts"), "response_status"), json!(statuses));
        assert_eq!(delivery["status"], status);
    }
}

#[tokio::test]
async fn the_grace_covers_no_other_refusal_and_ends_with_the_longer_of_overlap_and_setting() {
    let server = TestServer::with(&[("WEBHOOK_ROTATION_OVERLAP_SECONDS", "0")]).await;
    for (overlap_seconds, refusal, status) in [(3600, 401, "succeeded"), (3600, 404, "failed"), (0, 401, "failed")] {
        let mut rotated = Rotated::add(&server, json!({"format": "compact"})).await;
        rotated.receiver.script([Reply::status(refusal)]);
        rotated.rotate(&server, json!({"overlap_seconds": overlap_seconds})).await;
        server.publish().await;
        assert_eq!(server.finished_delivery(&to(&rotated.endpoint)).await["status"], status, "{refusal}");
    }
}

#[tokio::test]
async fn ed25519_verifies_with_the_public_key_alone_through_a_rotation() {
    let server = TestServer::start().await;
    let mut rotated = Rotated::add(&server, json!({"signature": "ed25519"})).await;
    let first = rotated.next_request(&server).await;
    rotated.rotate(&server, json!({})).await;
    let second = rotated.next_request(&server).await;
    let tampered = Received { body: second.text().replace("order", "other").into(), ..second.clone() };

    assert!(second.header("webhook-signature").split(' ').all(|entry| entry.starts_with("v1a,")));
    assert!(rotated.secrets.iter().all(|key| key.as_str().unwrap().starts_with("whpk_")));
    assert_eq!(rotated.signers(&[first, second, tampered]).await, json!([[0], [1, 0], []]));
    server.shown(&rotated.endpoint).await.assert_has(json!({"signature": "ed25519", "public_key": rotated.secrets[1]}));
}

#[tokio::test]
async fn ed25519_takes_a_given_private_key_and_only_the_standard_format() {
    let server = TestServer::start().await;
    let private_key = format!("whsk_{}", BASE64_STANDARD.encode([7; 32]));
    let rotated = Rotated::add(&server, json!({"signature": "ed25519", "secret": private_key})).await;
    assert!(!rotated.endpoint.to_string().contains("whsk_"));
    assert_eq!(rotated.signers(&[rotated.next_request(&server).await]).await, json!([[0]]));

    for answer in [
        server.post("/endpoints", server.endpoint_request(json!({"signature": "ed25519", "format": "compact"}))).await,
        server.patch(&endpoint_route(&rotated.endpoint), json!({"format": "versioned"})).await,
        server.post_to(&rotated.endpoint, "rotate-secret", json!({"secret": GIVEN_SECRET})).await,
    ] {
        answer.problem(422, "invalid_value");
    }
}
