//! Sharing an HTTP/2 connection, and leaving one that is full, dead or going away.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytes::Bytes;
use futures_util::future::join_all;
use h2::Reason;
use h2::server::{Connection, SendResponse};
use http::Response;
use sealpost_egress::FailureKind;
use sealpost_testkit::{Gate, RawServer, Receiver, Reply};
use tokio::net::TcpStream;
use tokio_rustls::server::TlsStream;

use crate::rig::{PATH, Rig, SHORT};

#[derive(Clone, Copy)]
enum Act {
    Answer,
    AnswerAndGoAway,
    GoAway,
    Reset(Reason),
    /// Stops reading and writing, and keeps the socket open.
    Freeze,
}

impl Act {
    async fn perform(self, connection: &mut Connection<TlsStream<TcpStream>, Bytes>, mut respond: SendResponse<Bytes>) {
        if matches!(self, Self::Answer | Self::AnswerAndGoAway) {
            respond.send_response(Response::builder().status(204).body(()).unwrap(), true).unwrap();
        }
        match self {
            Self::Answer => {}
            Self::AnswerAndGoAway => connection.graceful_shutdown(),
            Self::GoAway => connection.abrupt_shutdown(Reason::NO_ERROR),
            Self::Reset(reason) => respond.send_reset(reason),
            Self::Freeze => std::future::pending().await,
        }
    }
}

/// A server that meets requests, over all its connections, with `script` in turn and then again, and its URL.
async fn scripted(rig: &Rig, script: &'static [Act]) -> (RawServer, String) {
    let (tls, turn) = (rig.authority.acceptor(&["127.0.0.1"], "h2"), Arc::new(AtomicUsize::new(0)));
    let server = RawServer::start(move |stream| {
        let (tls, turn) = (tls.clone(), turn.clone());
        async move {
            let mut connection = h2::server::handshake(tls.accept(stream).await?).await.unwrap();
            while let Some(Ok((_, respond))) = connection.accept().await {
                script[turn.fetch_add(1, Ordering::Relaxed) % script.len()].perform(&mut connection, respond).await;
            }
            Ok(())
        }
    });
    let server = server.await;
    let url = format!("https://{}{PATH}", server.address());
    (server, url)
}

/// Sends `count` requests, none of which is answered until all have arrived.
async fn deliver_together(rig: &Rig, receiver: &Receiver, count: usize) {
    let (gate, url) = (Gate::closed(), receiver.url(PATH));
    receiver.reply(Reply::ok().held_by(&gate));
    tokio::join!(join_all((0..count).map(|_| rig.deliver(&url))), async {
        receiver.take(count).await;
        gate.open();
    });
}

#[tokio::test]
async fn simultaneous_first_attempts_share_one_connection() {
    let rig = Rig::start().await;
    let receiver = rig.http2_receiver().await;
    deliver_together(&rig, &receiver, 20).await;
    assert_eq!(receiver.connection_count(), 1);
}

#[tokio::test]
async fn a_full_connection_makes_nobody_queue() {
    let rig = Rig::start().await;
    let receiver = Receiver::builder().http2(&rig.authority).max_streams(2).start().await;
    deliver_together(&rig, &receiver, 7).await;
    assert_eq!(receiver.request_count(), 7);
}

#[tokio::test]
async fn a_request_that_is_turned_away_is_sent_again_at_once() {
    let rig = Rig::start().await;
    let scripts: [&[Act]; 3] =
        [&[Act::AnswerAndGoAway], &[Act::Answer, Act::GoAway], &[Act::Answer, Act::Reset(Reason::REFUSED_STREAM)]];
    for script in scripts {
        let (server, url) = scripted(&rig, script).await;
        for _ in 0..5 {
            rig.deliver(&url).await;
        }
        assert!(server.connection_count() > 1);
    }
}

#[tokio::test]
async fn a_receiver_that_recycles_busy_connections_fails_no_attempt() {
    let rig = Rig::start().await;
    let (server, url) = scripted(&rig, &[Act::Answer, Act::Answer, Act::Answer, Act::AnswerAndGoAway]).await;
    join_all((0..8).map(|_| async {
        for _ in 0..10 {
            rig.deliver(&url).await;
        }
    }))
    .await;
    assert!(server.connection_count() > 1);
}

#[tokio::test]
async fn resending_is_bounded_and_not_for_a_stream_that_failed() {
    let rig = Rig::start().await;
    // This GOAWAY counts the request as taken, so on a new connection it is a hang-up like any other.
    let cases =
        [(&[Act::Reset(Reason::REFUSED_STREAM)], 3), (&[Act::Reset(Reason::INTERNAL_ERROR)], 1), (&[Act::GoAway], 1)];
    for (script, connection_count) in cases {
        let (server, url) = scripted(&rig, script).await;
        assert_eq!((rig.failure(&url).await.kind, server.connection_count()), (FailureKind::Reset, connection_count));
    }
}

#[tokio::test]
async fn a_dead_connection_is_left_after_its_first_timeout() {
    let rig = Rig::start().await;
    let (server, url) = scripted(&rig, &[Act::Answer, Act::Freeze]).await;
    rig.deliver(&url).await;
    assert_eq!(rig.failure_within(&url, SHORT).await.kind, FailureKind::Timeout);
    rig.deliver(&url).await;
    assert_eq!(server.connection_count(), 2);
}

#[tokio::test]
async fn one_streams_timeout_does_not_harm_another() {
    let rig = Rig::start().await;
    let (receiver, gate) = (rig.http2_receiver().await, Gate::closed());
    receiver.script([Reply::ok().held_by(&gate), Reply::hang()]);
    let url = receiver.url(PATH);
    tokio::join!(rig.deliver(&url), async {
        receiver.next().await;
        assert_eq!(rig.failure_within(&url, SHORT).await.kind, FailureKind::Timeout);
        gate.open();
    });
    assert_eq!(receiver.connection_count(), 1);
}
