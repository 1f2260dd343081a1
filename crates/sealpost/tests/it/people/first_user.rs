//! The set-up link, and `sealpost user create`.

use super::*;

fn setup_path(server: &TestServer) -> Option<String> {
    server.process.log().split_whitespace().find(|word| word.contains("/setup?token=")).map(path_of)
}

async fn set_up(server: &TestServer, path: &str, email: &str, password: &str) -> Answer {
    server.stranger().submit(path, &[("email", email), ("password", password)]).await
}

#[tokio::test]
async fn the_set_up_link_makes_one_owner_and_is_not_printed_again() {
    let mut server = TestServer::start().await;
    let earlier = setup_path(&server).unwrap();
    assert_eq!(minutes_left(&server, "set_up"), 30);
    server.restart().await;
    let path = setup_path(&server).unwrap();

    assert_eq!(set_up(&server, "/setup?token=guess", OWNER, PASSWORD).await.status, 401);
    assert_eq!(set_up(&server, &path, OWNER, "short").await.status, 422);
    let owner = server.keeping(&set_up(&server, &path, OWNER, PASSWORD).await);
    for spent in [path, earlier] {
        assert_eq!(set_up(&server, &spent, "second@example.com", PASSWORD).await.status, 401);
    }

    let users = owner.items("/users").await;
    assert_eq!((column(&users, "email"), column(&users, "role")), (json!([OWNER]), json!(["owner"])));
    server.restart().await;
    assert_eq!(setup_path(&server), None);
}

#[tokio::test]
async fn the_set_up_link_expires() {
    let server = TestServer::start().await;
    let_tokens_expire(&server);
    assert_eq!(set_up(&server, &setup_path(&server).unwrap(), OWNER, PASSWORD).await.status, 401);
}

#[tokio::test]
async fn the_command_makes_a_user_before_any_server_and_never_changes_one() {
    let sandbox = Sandbox::with(&[]).await;
    let made = sandbox.create_user(OWNER, &format!("{PASSWORD}\n"), &["--role", "owner"]).await.succeeded();
    assert!(made.stdout.is_empty() && made.stderr.starts_with("Store: "), "{made:?}");

    sandbox.create_user(OWNER, "another password", &["--role", "user"]).await.failed_naming("already");
    sandbox.create_user(OWNER, "another password", &["--role", "user", "--if-absent"]).await.succeeded();
    sandbox.create_user("new@example.com", "short", &["--role", "admin"]).await.failed_naming("password");
    sandbox.create_user("nonsense", PASSWORD, &["--role", "admin"]).await.failed_naming("email");

    let server = TestServer::start_in(sandbox, &[]).await;
    assert_eq!(setup_path(&server), None);
    assert_eq!(column(&server.signed_in(OWNER).await.items("/users").await, "role"), json!(["owner"]));
    assert_eq!(column(&server.audit("action=user.created").await, "actor"), json!(["command"]));
}
