//! Sessions, users, members, API keys and portal links. `permissions` has who may call which route.

mod first_user;
mod keys;
mod members;
mod portal;
mod sessions;
mod users;
mod views;

use crate::harness::*;

/// Has every session and link expire, since no test can wait for that.
fn let_tokens_expire(server: &TestServer) {
    server.sandbox.query("UPDATE tokens SET expires_at = 1");
}

/// The whole minutes, rounded up, that the one token of this kind has left.
fn minutes_left(server: &TestServer, kind: &str) -> u64 {
    let expiry: u64 =
        server.sandbox.query(&format!("SELECT expires_at FROM tokens WHERE kind = '{kind}'")).parse().unwrap();
    (expiry - jiff::Timestamp::now().as_millisecond().unsigned_abs()).div_ceil(60_000)
}

async fn assert_signed_out(browser: &Client) {
    browser.get("/events").await.problem(401, "unauthorized");
}
