//! Portal links and their sessions.

use super::*;

const WEBHOOKS: &str = "/portal/w/acme/webhooks";

/// A session, and a link that has not been used.
struct Guest(Client, String);

impl Guest {
    async fn of(maker: &Client, workspace: &str) -> Self {
        Self(maker.portal_visitor(workspace, json!({})).await, maker.portal_link(workspace, json!({})).await)
    }

    async fn assert_let_in(&self, workspace: &str, expected: bool) {
        let session = self.0.fetch(&format!("/portal/w/{workspace}/webhooks")).await.status;
        let link = self.0.submit(&path_of(&self.1), &[]).await.headers.contains_key("set-cookie");
        assert_eq!((session, link), (if expected { 200 } else { 401 }, expected));
    }
}

#[tokio::test]
async fn a_link_lets_in_one_browser_and_fetching_it_does_not_use_it_up() {
    let server = TestServer::start().await;
    let (path, stranger) = (path_of(&server.portal_link(WORKSPACE, json!({})).await), server.stranger());
    assert_eq!(minutes_left(&server, "portal_link"), 10);
    stranger.page(&path).await;

    let mut answers = futures_util::future::join_all([(); 8].map(|()| stranger.submit(&path, &[]))).await;
    answers.retain(|answer| answer.headers.contains_key("set-cookie"));
    assert_eq!(answers.len(), 1);

    let attributes = ["HttpOnly", "Partitioned", "Path=/portal/w/acme", "SameSite=None", "Secure"];
    assert_eq!(sorted(answers[0].cookie().split_off(1)), attributes);
    server.keeping(&answers[0]).page(WEBHOOKS).await;
    assert_eq!(minutes_left(&server, "portal_session"), 60);
}

#[tokio::test]
async fn a_token_is_good_only_for_what_it_was_made_for() {
    let server = TestServer::start().await;
    let (owner, stranger) = (server.add_owner().await, server.stranger());
    let link = owner.portal_link(WORKSPACE, json!({"role": "admin"})).await;
    let entered = stranger.submit(&path_of(&owner.portal_link(WORKSPACE, json!({})).await), &[]).await;

    for token in [link.split(['=', '&']).nth(1).unwrap(), entered.cookie()[0].split_once('=').unwrap().1] {
        assert_signed_out(&stranger.with_header("cookie", &format!("sealpost_session={token}"))).await;
        assert_signed_out(&stranger.with_key(token)).await;
        for path in ["/enter", "/invitation"] {
            assert_eq!(stranger.submit(path, &[("token", token), ("password", PASSWORD)]).await.status, 401);
        }
    }

    let visitor = server.entering(&link.replace("workspace=acme", "workspace=other")).await;
    server.add_workspace("other").await;
    assert_eq!(visitor.fetch("/portal/w/other/webhooks").await.status, 404);
}

#[tokio::test]
async fn a_visitor_only_looks_unless_made_an_admin_and_is_audited_under_the_actor() {
    let server = TestServer::start().await;
    let url = server.receiver.url("/hook");
    let form = [("url", url.as_str()), ("event_types", EVENT_TYPE)];

    assert_eq!(server.portal_visitor(WORKSPACE, json!({})).await.submit(WEBHOOKS, &form).await.status, 403);
    let admin = server.portal_visitor(WORKSPACE, json!({"role": "admin", "actor": "dana@example.com"})).await;
    assert_eq!(admin.submit(WEBHOOKS, &form).await.status, 200);

    let audit = server.audit("actor=portal:dana@example.com").await;
    assert_eq!(column(&audit, "action"), json!(["portal.signed_in", "endpoint.created"]));
    audit[1].assert_has(json!({"workspace": WORKSPACE, "address": "127.0.0.1"}));
    let made = json!({"actor": "key:tests", "new": {"role": "admin", "actor": "dana@example.com"}});
    server.audit("action=portal_link.created").await[1].assert_has(made);
}

#[tokio::test]
async fn links_and_sessions_end_with_the_key_that_made_them() {
    let server = TestServer::start().await;
    let scope = ["--scope", "provision"];
    let ended = Guest::of(&server.caller("portal", &scope).await, WORKSPACE).await;
    let other = Guest::of(&server, WORKSPACE).await;

    server.sandbox.run(&["key", "revoke", "portal"]).await.succeeded();
    server.caller("portal", &scope).await;

    ended.assert_let_in(WORKSPACE, false).await;
    other.assert_let_in(WORKSPACE, true).await;
}

#[tokio::test]
async fn links_and_sessions_end_with_the_role_of_the_user_who_made_them() {
    let server = TestServer::start().await;
    let owner = server.add_owner().await;
    let (member, members_browser) = owner.add_member(WORKSPACE, "admin").await;
    let (removed, removed_browser) = owner.add_member(WORKSPACE, "owner").await;
    let staff = owner.add_user("staff@example.com", "admin").await;
    let mut guests = Vec::new();
    for maker in [members_browser, removed_browser, server.signed_in(staff.text("email")).await] {
        guests.push(Guest::of(&maker, WORKSPACE).await);
    }
    let other = Guest::of(&owner, WORKSPACE).await;

    owner.put(&member_route(WORKSPACE, &member), json!({"role": "viewer"})).await.json(200);
    owner.delete(&user_route(&removed)).await.no_content();
    owner.patch(&user_route(&staff), json!({"role": "user"})).await.json(200);

    for guest in guests {
        guest.assert_let_in(WORKSPACE, false).await;
    }
    other.assert_let_in(WORKSPACE, true).await;
}

#[tokio::test]
async fn one_workspaces_links_and_sessions_can_be_ended_and_all_expire() {
    let server = TestServer::start().await;
    server.add_workspace("other").await;
    let (ended, other) = (Guest::of(&server, WORKSPACE).await, Guest::of(&server, "other").await);

    server.delete("/workspaces/acme/portal-sessions").await.no_content();
    ended.assert_let_in(WORKSPACE, false).await;
    other.assert_let_in("other", true).await;

    let later = Guest::of(&server, WORKSPACE).await;
    let_tokens_expire(&server);
    later.assert_let_in(WORKSPACE, false).await;
}

#[tokio::test]
async fn bad_input_is_refused_by_its_field() {
    let server = TestServer::start().await;
    for (field, value) in [("role", "owner"), ("role", "editor"), ("actor", ""), ("actor", "two\nlines")] {
        server.post("/workspaces/acme/portal-links", json!({field: value})).await.refuses(field, "invalid_value");
    }
    server.post("/workspaces/missing/portal-links", json!({})).await.problem(404, "not_found");
}
