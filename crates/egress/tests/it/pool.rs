//! Reuse, the limit on sockets, expiry and cancellation.

use std::time::Duration;

use futures_util::future::{FutureExt, join_all};
use sealpost_egress::FailureKind;
use sealpost_testkit::{RawServer, Receiver, Reply, read_request, reset};
use tokio::io::AsyncWriteExt;

use crate::rig::{PATH, Rig, SHORT};

#[tokio::test]
async fn a_connection_that_closes_as_it_is_reused_is_replaced_at_once() {
    let rig = Rig::start().await;
    for resets in [false, true] {
        let server = RawServer::start(move |mut stream| async move {
            read_request(&mut stream).await?;
            stream.write_all(b"HTTP/1.1 204 No Content\r\n\r\n").await?;
            read_request(&mut stream).await?;
            if resets { reset(stream) } else { Ok(()) }
        });
        let server = server.await;
        for count in 1..=3 {
            rig.deliver(&server.url(PATH)).await;
            assert_eq!(server.connection_count(), count);
        }
    }
}

#[tokio::test]
async fn connections_that_closed_while_idle_are_replaced_at_once() {
    let rig = Rig::start().await;
    for receiver in rig.receivers().await {
        let url = receiver.url(PATH);
        join_all((0..5).map(|_| rig.deliver(&url))).await;
        receiver.stop().await;
        receiver.restart();
        rig.deliver(&url).await;
        assert_eq!(receiver.request_count(), 6);
    }
}

#[tokio::test]
async fn the_longest_idle_connection_makes_room() {
    let rig = Rig::with(|config| config.max_connections = 2).await;
    let receivers = rig.receivers().await;
    for index in [0, 1, 2, 1, 0, 1] {
        rig.deliver(&receivers[index].url(PATH)).await;
    }
    assert_eq!(receivers.each_ref().map(Receiver::connection_count), [2, 1, 1]);
    receivers[2].wait_for_open_connections(0).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn more_attempts_than_sockets_all_get_their_turn() {
    let rig = std::sync::Arc::new(Rig::with(|config| config.max_connections = 2).await);
    let receivers = rig.receivers().await;
    let mut attempts = tokio::task::JoinSet::new();
    for receiver in receivers.iter().cycle().take(30) {
        let (rig, url) = (rig.clone(), receiver.url(PATH));
        attempts.spawn(async move {
            for _ in 0..5 {
                rig.deliver(&url).await;
            }
        });
    }
    attempts.join_all().await;
    assert_eq!(receivers.each_ref().map(Receiver::request_count), [50; 3]);
}

#[tokio::test]
async fn a_full_pool_is_our_own_trouble_and_cancelling_frees_it() {
    let (rig, other) = (Rig::with(|config| config.max_connections = 1).await, Receiver::start().await);
    for hanging in rig.receivers().await {
        hanging.reply(Reply::hang());
        let url = hanging.url(PATH);
        let crowded_out = async {
            hanging.next().await;
            rig.failure_within(&other.url(PATH), SHORT).await
        };
        tokio::select! {
            answer = rig.answer(&url) => panic!("{answer:?}"),
            failure = crowded_out => assert_eq!(failure.kind, FailureKind::Local),
        }
        hanging.wait_for_open_connections(0).await;
        rig.deliver(&other.url(PATH)).await;
    }
}

#[tokio::test]
async fn waiting_for_a_socket_leaves_the_receiver_its_whole_timeout() {
    let rig = Rig::with(|config| config.max_connections = 1).await;
    let (hanging, patient) = (Receiver::start().await, Receiver::start().await);
    hanging.reply(Reply::hang());
    patient.reply(Reply::hang());
    let (hanging_url, patient_url, limit) = (hanging.url(PATH), patient.url(PATH), Duration::from_secs(20));
    let mut holder = Box::pin(rig.answer(&hanging_url));
    tokio::select! {
        answer = &mut holder => panic!("{answer:?}"),
        _ = hanging.next() => {}
    }
    let mut waiter = Box::pin(rig.failure_within(&patient_url, limit));
    assert!((&mut waiter).now_or_never().is_none());
    skip(limit / 2).await;
    drop(holder);
    tokio::select! {
        failure = &mut waiter => panic!("{failure:?}"),
        _ = patient.next() => {}
    }
    tokio::time::pause();
    let sent_at = tokio::time::Instant::now();
    assert_eq!(waiter.await.kind, FailureKind::Timeout);
    assert!(sent_at.elapsed() > limit * 3 / 4, "{:?}", sent_at.elapsed());
}

async fn skip(time: Duration) {
    tokio::time::pause();
    tokio::time::advance(time).await;
    tokio::time::resume();
}

#[tokio::test]
async fn idle_connections_expire() {
    let rig = Rig::start().await;
    for receiver in rig.receivers().await {
        rig.deliver(&receiver.url(PATH)).await;
        skip(Duration::from_secs(36)).await;
        // The sweep is due at once, so this cannot be met by waiting out the idle time.
        tokio::time::timeout(Duration::from_secs(10), receiver.wait_for_open_connections(0)).await.unwrap();
    }
}
