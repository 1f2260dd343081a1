//! Signing in and out.

use super::*;

const WRONG: &str = "wrong password";

#[tokio::test]
async fn a_session_serves_in_place_of_a_key_until_it_is_ended_and_outlasts_a_restart() {
    let mut server = TestServer::start().await;
    let first = server.add_owner().await;
    let second = server.stranger().sign_in(" Owner@Example.COM", PASSWORD).await;
    first.post("/endpoints", server.endpoint_request(json!({}))).await.json(201);

    assert!(first.delete("/sessions").await.cookie().contains(&"Max-Age=0"));
    assert_signed_out(&first).await;

    server.restart().await;
    assert_eq!(server.keeping(&second).items("/endpoints").await.len(), 1);
    assert_eq!(minutes_left(&server, "session"), 14 * 24 * 60);
    let_tokens_expire(&server);
    assert_signed_out(&server.keeping(&second)).await;
}

#[tokio::test]
async fn the_cookie_is_kept_from_scripts_and_other_sites_and_follows_the_public_url() {
    for (url, attributes) in [
        ("http://hooks.test", &["HttpOnly", "Max-Age=1209600", "Path=/", "SameSite=Lax"][..]),
        ("https://hooks.test/admin/", &["HttpOnly", "Max-Age=1209600", "Path=/admin", "SameSite=Lax", "Secure"]),
    ] {
        let server = TestServer::with(&[("PUBLIC_URL", url)]).await;
        server.add_owner().await;
        assert_eq!(sorted(server.stranger().sign_in(OWNER, PASSWORD).await.cookie().split_off(1)), attributes);
    }
}

#[tokio::test]
async fn another_site_can_neither_sign_in_nor_use_a_session() {
    let server = TestServer::with(&[("PUBLIC_URL", "https://hooks.test")]).await;
    let owner = server.add_owner().await;
    let audit = server.audit("").await;

    for (name, value) in [
        ("sec-fetch-site", "cross-site"),
        ("sec-fetch-site", "same-site"),
        ("origin", "https://hooks.test.other.test"),
        ("origin", "http://hooks.test"),
        ("origin", "null"),
    ] {
        let browser = owner.with_header(name, value);
        browser.put("/workspaces/new", json!({})).await.problem(403, "forbidden");
        browser.delete("/sessions").await.problem(403, "forbidden");
        browser.sign_in(OWNER, PASSWORD).await.problem(403, "forbidden");
        assert_eq!(browser.submit("/instance/workspaces", &[("id", "new")]).await.status, 403);
    }
    assert_eq!(server.audit("").await, audit);

    // No browser adds a key by itself, so a key is good from anywhere.
    for caller in [
        owner.with_header("origin", "https://hooks.test"),
        owner.with_header("sec-fetch-site", "same-origin"),
        server.with_header("sec-fetch-site", "cross-site"),
    ] {
        caller.put("/workspaces/acme", json!({})).await.json(200);
    }
}

#[tokio::test]
async fn failures_look_alike_and_are_audited_without_what_was_typed() {
    let server = TestServer::with(&[BEHIND_PROXY]).await;
    let owner = server.add_owner().await;
    owner.post("/users", json!({"email": "invited@example.com", "role": "admin"})).await.json(201);
    let stranger = server.stranger().forwarded_for("192.0.2.7");

    let refusal = stranger.sign_in(OWNER, WRONG).await.problem(401, "unauthorized");
    for (email, password) in [("invited@example.com", ""), ("typo@example.com", PASSWORD), (PASSWORD, "\0")] {
        let answer = stranger.sign_in(email, password).await;
        assert!(answer.json(401) == refusal && !answer.headers.contains_key("set-cookie"), "{answer:?}");
    }
    let session = stranger.sign_in(OWNER, PASSWORD).await;
    owner.delete("/sessions").await.no_content();

    let (actor, failed) = (format!("user:{OWNER}"), server.audit("action=user.sign_in_failed").await);
    assert_eq!(column(&failed, "actor"), json!([actor, "user:invited@example.com", "unknown", "unknown"]));
    assert_eq!(column(&failed, "address"), json!(vec!["192.0.2.7"; 4]));
    assert_eq!(column(&server.audit("action=user.signed_in").await, "address"), json!(["127.0.0.1", "192.0.2.7"]));
    assert_eq!(column(&server.audit("action=user.signed_out").await, "actor"), json!([actor]));

    let (kept, token) = (server.sandbox.dump() + &server.process.log(), session.cookie()[0].split_once('=').unwrap().1);
    for secret in [PASSWORD, WRONG, "typo@", token] {
        assert!(!kept.contains(secret) && !kept.contains(&hex::encode(secret)), "{secret}");
    }
}

#[tokio::test]
async fn five_wrong_passwords_stop_that_address_and_no_other() {
    let server = TestServer::with(&[BEHIND_PROXY]).await;
    server.add_owner().await;
    let from = |address: &str| server.stranger().forwarded_for(address);

    for number in 1..=5 {
        let browser = from(&format!("2001:db8::{number}"));
        browser.sign_in(OWNER, PASSWORD).await.no_content();
        browser.sign_in(OWNER, WRONG).await.problem(401, "unauthorized");
    }

    let guesser = from("2001:db8::6");
    let refusal = guesser.sign_in(&OWNER.to_uppercase(), PASSWORD).await;
    let wait = refusal.headers["retry-after"].to_str().unwrap();
    assert!(
        wait != "1" && refusal.problem(429, "too_many_requests").text("detail").contains(&format!("Wait {wait} s"))
    );
    assert_eq!(guesser.submit("/sign-in", &[("email", OWNER), ("password", PASSWORD)]).await.status, 429);
    from("2001:db8:0:1::1").sign_in(OWNER, PASSWORD).await.no_content();
}

#[tokio::test]
async fn one_address_is_limited_over_all_emails_whatever_it_claims_to_forward() {
    let server = TestServer::start().await;
    let attempt = async |number: usize| {
        let stranger = server.stranger().forwarded_for(&format!("192.0.2.{number}"));
        stranger.sign_in(&format!("{number}@example.com"), WRONG).await.status
    };
    let statuses = futures_util::future::join_all((0..40).map(attempt)).await;
    assert_eq!(sorted(statuses), [[401; 30].as_slice(), &[429; 10]].concat());
}

#[tokio::test]
async fn a_new_password_needs_the_old_one_and_ends_the_other_sessions() {
    let server = TestServer::start().await;
    let (owner, elsewhere) = (server.add_owner().await, server.signed_in(OWNER).await);
    let change = async |old, new| owner.put("/password", json!({"current_password": old, "new_password": new})).await;

    change(WRONG, "battery staple").await.refuses("current_password", "invalid_value");
    change(PASSWORD, "short").await.refuses("new_password", "invalid_value");
    elsewhere.get("/users").await.json(200);

    server.keeping(&change(PASSWORD, "battery staple").await).get("/users").await.json(200);
    assert_signed_out(&owner).await;
    assert_signed_out(&elsewhere).await;
    server.stranger().sign_in(OWNER, PASSWORD).await.problem(401, "unauthorized");
    server.stranger().sign_in(OWNER, "battery staple").await.no_content();
    assert_eq!(server.audit("action=user.password_changed").await.len(), 1);
}

#[tokio::test]
async fn signing_in_leads_on_only_to_the_servers_own_pages() {
    let server = TestServer::start().await;
    server.add_owner().await;
    for (next, onward) in [("/w/acme/events", "/w/acme/events"), ("//other.test", "/"), ("https://other.test", "/")] {
        let form = [("email", OWNER), ("password", PASSWORD), ("next", next)];
        assert_eq!(server.stranger().submit("/sign-in", &form).await.headers["location"], onward);
    }
}

#[tokio::test]
async fn a_stranger_may_send_only_a_small_body() {
    let (server, long) = (TestServer::start().await, "x".repeat(32_000));
    let stranger = server.stranger();
    assert_eq!(stranger.submit("/sign-in", &[("email", OWNER), ("password", &long)]).await.status, 413);
    assert_eq!(stranger.submit("/sign-in", &[("a", ""); 2_001]).await.status, 413);
    stranger.post("/sessions", json!({"email": OWNER, "password": long})).await.problem(413, "too_large");
    assert_eq!(stranger.submit("/instance/workspaces", &[("id", &long)]).await.status, 401);
}
