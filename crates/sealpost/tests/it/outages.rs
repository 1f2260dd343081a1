//! The store fails and recovers while the server runs. Each test chooses its store.

use crate::harness::*;

const LARGE_EVENT_BYTES: usize = 200_000;
const MAX_EVENTS_UNTIL_FULL: usize = 100;

/// Publishing gets 503 and readiness fails. Then everything resumes, with no restart and nothing lost.
async fn assert_rides_out(store: Store, fail: impl Fn(&mut TestServer), recover: impl Fn(&mut TestServer)) {
    let mut server = TestServer::on(store, &[("WEBHOOK_DELIVERY_TIMEOUT", NEVER)]).await;
    server.add_endpoint(json!({})).await;
    let gate = Gate::closed();
    server.receiver.reply(Reply::ok().held_by(&gate));
    let mut ids = server.publish_many(20, json!({})).await;
    server.receiver.wait_for_open_requests(1).await;

    fail(&mut server);
    let large = event(json!({"data": "x".repeat(LARGE_EVENT_BYTES)}));
    let refusal = loop {
        let answer = server.post("/events", large.clone()).await;
        if answer.status != 202 || ids.len() == MAX_EVENTS_UNTIL_FULL {
            break answer;
        }
        ids.push(answer.json(202).text("id").into());
    };
    refusal.problem(503, "unavailable");
    assert!(refusal.headers.contains_key("retry-after"));
    server.await_readiness(503).await;
    // The open attempt ends while its outcome may have nowhere to go.
    gate.open();
    server.post("/events", large.clone()).await.problem(503, "unavailable");
    assert_eq!(server.fetch("/healthz").await.status, 200);

    recover(&mut server);
    server.await_readiness(200).await;
    ids.push(server.publish_with(large).await);
    await_events(&server.receiver, &ids).await;
    server.await_deliveries(ids.len(), "status=succeeded").await;
    assert_eq!(server.items("/events").await.len(), ids.len(), "a refused event was stored");
    server.stop().await;
}

// Only Linux can change the limits of another process.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn sqlites_files_cannot_grow_for_a_while() {
    use rustix::process::{Resource, Rlimit, getrlimit, prlimit};

    let usual = getrlimit(Resource::Fsize);
    let limit_to = |current| {
        move |server: &mut TestServer| {
            prlimit(Some(server.process.pid()), Resource::Fsize, Rlimit { current, ..usual }).unwrap();
        }
    };
    assert_rides_out(Store::Sqlite, limit_to(Some(2_000_000)), limit_to(usual.current)).await;
}

fn resume(server: &mut TestServer) {
    server.sandbox.postgres_mut().resume();
}

#[tokio::test]
async fn postgresql_stops_for_a_while() {
    assert_rides_out(Store::Postgres, |server| server.sandbox.postgres_mut().stop(), resume).await;
}

#[tokio::test]
async fn postgresql_crashes() {
    assert_rides_out(Store::Postgres, |server| server.sandbox.postgres_mut().crash(), resume).await;
}
