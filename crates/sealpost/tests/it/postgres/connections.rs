//! The database's URL: TLS, the password, and what a bad one does.

use crate::harness::*;

/// Runs a command with this query on the URL.
async fn connect_with(sandbox: &mut Sandbox, query: &str) -> Finished {
    let url = format!("{}?{query}", sandbox.postgres().url());
    sandbox.set(&[("DATABASE_URL", url.trim_end_matches('?'))]);
    let finished = sandbox.run(&["key", "create", "--name", "first", "--if-absent"]).await;
    assert!(!finished.stderr.contains(Postgres::PASSWORD), "{finished:?}");
    finished
}

fn trusting(authority: &Authority, mode: &str) -> String {
    format!("sslmode={mode}&sslrootcert={}", authority.ca_file().display())
}

/// Its database admits nobody without TLS, so to connect at all shows that TLS was used.
async fn with_certificate(name: &str) -> (Sandbox, Authority) {
    let (mut sandbox, authority) = (Sandbox::on(Store::Postgres, &[]).await, Authority::generate());
    sandbox.postgres_mut().require_tls(&authority, name);
    (sandbox, authority)
}

#[tokio::test]
async fn only_disable_and_prefer_go_without_tls() {
    let mut sandbox = Sandbox::on(Store::Postgres, &[]).await;
    for query in ["", "sslmode=disable", "sslmode=prefer"] {
        connect_with(&mut sandbox, query).await.succeeded();
    }
    let authority = Authority::generate();
    for query in ["sslmode=require", &trusting(&authority, "verify-ca"), &trusting(&authority, "verify-full")] {
        connect_with(&mut sandbox, query).await.failed_naming("TLS");
    }
}

#[tokio::test]
async fn prefer_and_require_encrypt_with_any_certificate_and_disable_does_not() {
    let (mut sandbox, _) = with_certificate("another.test").await;
    for query in ["", "sslmode=prefer", "sslmode=require"] {
        connect_with(&mut sandbox, query).await.succeeded();
    }
    connect_with(&mut sandbox, "sslmode=disable").await.failed_naming("no encryption");
}

#[tokio::test]
async fn a_certificate_from_another_authority_is_refused() {
    let (mut sandbox, _) = with_certificate("127.0.0.1").await;
    let stranger = Authority::generate();
    // As in libpq, `require` verifies the chain once it is given a root.
    for mode in ["verify-ca", "verify-full", "require"] {
        connect_with(&mut sandbox, &trusting(&stranger, mode)).await.failed_naming("certificate");
    }
    connect_with(&mut sandbox, "sslmode=verify-full").await.failed_naming("cert");
}

#[tokio::test]
async fn only_verify_full_checks_the_name() {
    let (mut sandbox, authority) = with_certificate("another.test").await;
    connect_with(&mut sandbox, &trusting(&authority, "verify-ca")).await.succeeded();
    connect_with(&mut sandbox, &trusting(&authority, "verify-full")).await.failed_naming("certificate");
}

#[tokio::test]
async fn a_server_delivers_over_verify_full_and_never_shows_the_password() {
    let (mut sandbox, authority) = with_certificate("127.0.0.1").await;
    connect_with(&mut sandbox, &trusting(&authority, "verify-full")).await.succeeded();
    let mut server = TestServer::start_in(sandbox, &[]).await;
    server.deliver_to(json!({})).await.assert_has(json!({"status": "succeeded"}));
    server.stop().await;
    assert!(!server.process.log().contains(Postgres::PASSWORD));
}

#[tokio::test]
async fn a_bad_option_in_the_url_is_named() {
    let mut sandbox = Sandbox::on(Store::Postgres, &[]).await;
    connect_with(&mut sandbox, "sslmode=always").await.failed_naming("sslmode");
    connect_with(&mut sandbox, "colour=red").await.failed_naming("colour");
}

#[tokio::test]
async fn a_bad_url_is_named_without_its_password() {
    let (mut sandbox, _) = with_certificate("127.0.0.1").await;
    connect_with(&mut sandbox, "sslmode=verify-full&sslrootcert=missing.pem").await.failed_naming("sslrootcert");

    let url = sandbox.postgres().url().replace(Postgres::PASSWORD, "MARKER");
    let closed = RefusedPort::reserve();
    for (url, named) in [
        (url.clone(), "password"),
        (url.replace("postgres://", "mysql://"), "DATABASE_URL"),
        (format!("postgres://sealpost:MARKER@{}/postgres", closed.address()), "refused"),
    ] {
        sandbox.set(&[("DATABASE_URL", &url)]);
        assert!(!sandbox.run(&["serve"]).await.failed_naming(named).stderr.contains("MARKER"));
    }
}

#[tokio::test]
async fn the_url_can_come_from_a_file_and_needs_a_master_key() {
    let mut sandbox = Sandbox::on(Store::Postgres, &[]).await;
    let file = sandbox.write_file("url", &format!("{}\n", sandbox.postgres().url()));
    sandbox.unset("DATABASE_URL");
    sandbox.set(&[("DATABASE_URL_FILE", &file)]);
    sandbox.unset("MASTER_KEY");
    sandbox.run(&["serve"]).await.failed_naming("MASTER_KEY");

    sandbox.set(&[("MASTER_KEY", MASTER_KEY)]);
    let created = sandbox.run(&["key", "create", "--name", "first"]).await.succeeded();
    assert!(created.stderr.contains("PostgreSQL") && !sandbox.data_directory().exists(), "{created:?}");
}
