//! A database, and a pooler, that the host uses too.

use crate::harness::*;

/// Has every node accept, read and deliver.
async fn assert_works(cluster: &Cluster) {
    let mut ids = Vec::new();
    for _ in 0..5 {
        ids.extend(cluster.publish_on_each(4).await);
    }
    cluster.await_events(&ids).await;
    for node in &cluster.nodes {
        node.await_deliveries(ids.len() * cluster.receivers.len(), "status=succeeded").await;
    }
    assert_eq!(cluster.duplicate_count(), 0);
}

#[tokio::test]
async fn the_hosts_own_tables_are_untouched_though_they_have_the_same_names() {
    let sandbox = Sandbox::on(Store::Postgres, &[]).await;
    for table in ["events", "endpoints", "deliveries", "workspaces", "head", "nodes", "store_format"] {
        sandbox.postgres().query(&format!("CREATE TABLE public.{table} AS SELECT 99 AS version, 'the host' AS name"));
    }
    // By default a user's own schema is searched first, which would hide a query that does not name it.
    sandbox.postgres().query("ALTER ROLE CURRENT_USER SET search_path = public");
    let hosts_part = |sandbox: &Sandbox| sandbox.postgres().dump(&["--exclude-schema=sealpost"]);
    let before = hosts_part(&sandbox);

    let cluster = Cluster::start(sandbox, 2, 4).await;
    assert_works(&cluster).await;
    assert!(before.contains("the host"));
    assert_eq!(hosts_part(&cluster.sandbox), before);
}

#[tokio::test]
async fn the_hosts_defaults_for_sessions_change_nothing() {
    let mut sandbox = Sandbox::on(Store::Postgres, &[]).await;
    sandbox.postgres_mut().configure("default_transaction_isolation = serializable\nstandard_conforming_strings = off");
    let cluster = Cluster::start(sandbox, 2, 4).await;
    assert_works(&cluster).await;
    assert_eq!(cluster.nodes[0].items("/endpoints?q=hook").await.len(), 4);
}

#[tokio::test]
async fn a_schema_made_beforehand_serves_a_user_who_may_not_make_one() {
    let sandbox = Sandbox::on(Store::Postgres, &[]).await;
    sandbox.postgres().query("CREATE SCHEMA sealpost; REVOKE CREATE ON DATABASE postgres FROM CURRENT_USER");
    assert_works(&Cluster::start(sandbox, 1, 1).await).await;
}

#[tokio::test]
async fn nodes_work_through_pgbouncer_in_transaction_mode_and_leave_nothing_in_its_sessions() {
    let mut sandbox = Sandbox::on(Store::Postgres, &[]).await;
    let pooler = PgBouncer::start(sandbox.postgres());
    sandbox.set(&[("DATABASE_URL", &pooler.url())]);
    let mut cluster = Cluster::start(sandbox, 2, 10).await;
    assert_works(&cluster).await;

    cluster.nodes[1].kill().await;
    assert_eq!(cluster.senders_of_an_event_from(0).await, [0]);
    cluster.nodes[0].stop().await;
    // PgBouncer itself sets the last two for each client.
    let leftovers = "SELECT pg_listening_channels()
        UNION ALL SELECT 'an advisory lock' FROM pg_locks WHERE locktype = 'advisory'
        UNION ALL SELECT name FROM pg_settings
            WHERE source = 'session' AND name NOT IN ('application_name', 'client_encoding')";
    assert_eq!(pooler.query_each_connection(leftovers).concat(), "");
}

#[tokio::test]
async fn no_secret_or_key_is_readable_in_the_database() {
    let server = TestServer::on(Store::Postgres, &[]).await;
    let secret = "a-secret-that-the-host-chose";
    server.add_endpoint(json!({"name": "A name in plain sight", "format": "compact", "secret": secret})).await;

    let dump = server.sandbox.postgres().dump(&[]);
    assert!(dump.contains("A name in plain sight"));
    for text in [secret, &server.key, MASTER_KEY] {
        let hex: String = text.bytes().map(|byte| format!("{byte:02x}")).collect();
        assert!(!dump.contains(text) && !dump.contains(&hex));
    }
}
