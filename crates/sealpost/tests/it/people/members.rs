//! Users' roles in a workspace.

use super::*;

const MEMBERS: &str = "/workspaces/acme/members";

#[tokio::test]
async fn each_change_of_a_membership_is_in_force_at_once_and_audited() {
    let server = TestServer::start().await;
    let (_, admin) = server.add_owner().await.add_member(WORKSPACE, "admin").await;
    let owner = server.signed_in(OWNER).await;
    let (user, member) = owner.add_member(WORKSPACE, "viewer").await;
    let route = member_route(WORKSPACE, &user);
    assert_eq!(column(&admin.items(&format!("{MEMBERS}?limit=1")).await, "role"), json!(["admin", "viewer"]));
    member.get(MEMBERS).await.problem(403, "forbidden");

    admin.put(&route, json!({"role": "admin"})).await.json(200);
    member.get(MEMBERS).await.json(200);

    admin.delete(&route).await.no_content();
    member.get("/deliveries").await.problem(403, "forbidden");
    admin.delete(&route).await.problem(404, "not_found");

    let audit = admin.audit(&format!("subject={}", user.text("id"))).await;
    assert_eq!(column(&audit, "action"), json!(["member.added", "member.updated", "member.removed"]));
    audit[1].assert_has(json!({"old": {"role": "viewer"}, "new": {"role": "admin"}}));
}

#[tokio::test]
async fn only_an_owner_makes_or_removes_an_owner_and_the_last_one_stays() {
    let server = TestServer::start().await;
    let staff = server.add_owner().await;
    let (first, owner) = staff.add_member(WORKSPACE, "owner").await;
    let (second, admin) = staff.add_member(WORKSPACE, "admin").await;
    let [first, second] = [first, second].map(|user| member_route(WORKSPACE, &user));

    admin.put(&second, json!({"role": "owner"})).await.problem(403, "forbidden");
    admin.post(MEMBERS, json!({"email": OWNER, "role": "owner"})).await.problem(403, "forbidden");
    admin.put(&first, json!({"role": "viewer"})).await.problem(403, "forbidden");
    admin.delete(&first).await.problem(403, "forbidden");
    owner.put(&first, json!({"role": "admin"})).await.problem(409, "conflict");
    owner.delete(&first).await.problem(409, "conflict");

    owner.put(&second, json!({"role": "owner"})).await.json(200);
    owner.delete(&first).await.no_content();
}

#[tokio::test]
async fn only_an_instance_admin_invites_someone_who_has_no_account() {
    let server = TestServer::start().await;
    let staff = server.add_owner().await;
    let (_, owner) = staff.add_member(WORKSPACE, "owner").await;
    let newcomer = json!({"email": "new@example.com", "role": "editor"});

    owner.post(MEMBERS, newcomer.clone()).await.refuses("email", "invalid_value");
    let path = path_of(staff.post(MEMBERS, newcomer).await.json(201).text("invitation_url"));

    let editor = server.keeping(&server.stranger().submit(&path, &[("password", PASSWORD)]).await);
    assert_eq!(column(&editor.items("/workspaces").await, "id"), json!([WORKSPACE]));
    editor.get("/users").await.problem(403, "forbidden");
}

#[tokio::test]
async fn a_new_workspace_of_the_same_id_lets_in_nobody_from_the_old_one() {
    let server = TestServer::start().await;
    let staff = server.add_owner().await;
    let (_, member) = staff.add_member(WORKSPACE, "owner").await;
    let visitor = server.portal_visitor(WORKSPACE, json!({})).await;
    let key = staff.add_key(json!({"name": "bound", "scopes": ["read"], "workspace": WORKSPACE})).await;

    server.delete("/workspaces/acme?purge=true").await.no_content();
    server.add_workspace(WORKSPACE).await;

    member.get("/workspaces/acme").await.problem(403, "forbidden");
    assert_eq!(visitor.fetch("/portal/w/acme/webhooks").await.status, 401);
    assert_signed_out(&key).await;
}
