//! DNS, and the policy at the moment of sending.

use std::net::SocketAddr;
use std::time::Duration;

use sealpost_egress::{CheckError, FailureKind, Reach, Refusal};
use sealpost_testkit::{DEADLINE, Receiver};
use tokio::net::{TcpSocket, TcpStream};

use crate::rig::{PATH, Rig};

#[tokio::test]
async fn a_check_resolves_and_judges_but_does_not_connect() {
    let (rig, receiver) = (Rig::start().await, Receiver::start().await);
    let url = receiver.url_at("a.test", PATH);
    assert!(matches!(rig.check(&url).await, Err(CheckError::Unresolvable(_))));
    rig.dns.set("a.test", &["127.0.0.3"], 0);
    assert_eq!(rig.check(&url).await, Err(CheckError::Refused(Refusal::Loopback)));
    rig.dns.set("a.test", &["127.0.0.1"], 0);
    assert_eq!((rig.check(&url).await, receiver.connection_count()), (Ok(()), 0));
}

#[tokio::test]
async fn a_name_that_turns_refused_gets_nothing_even_on_a_pooled_connection() {
    let (rig, allowed) = (Rig::start().await, Receiver::start().await);
    let refused = Receiver::builder().ip("127.0.0.3").port(allowed.address().port()).start().await;
    let url = allowed.url_at("a.test", PATH);
    rig.dns.set("a.test", &["127.0.0.1"], 0);
    rig.check(&url).await.unwrap();
    rig.deliver(&url).await;
    for answer in [&["127.0.0.3"][..], &["127.0.0.1", "127.0.0.3"], &["127.0.0.1", "::ffff:127.0.0.3"]] {
        rig.dns.set("a.test", answer, 0);
        assert_eq!(rig.failure(&url).await.kind, FailureKind::DestinationRefused);
    }
    assert_eq!(rig.failure(&refused.url(PATH)).await.kind, FailureKind::DestinationRefused);
    assert_eq!((allowed.request_count(), refused.connection_count()), (1, 0));
}

#[tokio::test]
async fn a_workspace_never_inherits_the_instances_connection() {
    let rig = Rig::start().await;
    for http2 in [false, true] {
        let builder = || {
            let builder = Receiver::builder().tls(&rig.authority).names(&["a.test"]);
            if http2 { builder.http2(&rig.authority) } else { builder }
        };
        let outer = builder().start().await;
        let inner = builder().ip("127.0.0.2").port(outer.address().port()).start().await;
        let url = outer.url_at("a.test", PATH);
        rig.dns.set("a.test", &["127.0.0.2"], 0);
        rig.exchange(&url, Reach::Instance, DEADLINE).await.result.unwrap();
        assert_eq!(rig.failure(&url).await.kind, FailureKind::DestinationRefused);
        rig.dns.set("a.test", &["127.0.0.1"], 0);
        rig.deliver(&url).await;
        assert_eq!((inner.request_count(), outer.request_count()), (1, 1));
    }
}

#[tokio::test]
async fn answers_are_cached_until_their_ttl_and_no_longer() {
    let (rig, receiver) = (Rig::start().await, Receiver::start().await);
    let url = receiver.url_at("long.test", PATH);
    rig.dns.set("long.test", &["127.0.0.1"], 300);
    rig.deliver(&url).await;
    let query_count = rig.dns.query_count();
    rig.deliver(&url).await;
    assert_eq!(rig.dns.query_count(), query_count);

    rig.dns.set("short.test", &["127.0.0.1"], 1);
    rig.check("https://short.test").await.unwrap();
    rig.dns.set("short.test", &["127.0.0.3"], 1);
    // The resolver library reads the real clock, so the TTL has to pass in earnest.
    tokio::time::sleep(Duration::from_secs(1)).await;
    assert_eq!(rig.check("https://short.test").await, Err(CheckError::Refused(Refusal::Loopback)));
}

#[tokio::test]
async fn names_with_underscores_or_a_final_dot_work() {
    let rig = Rig::start().await;
    for name in ["my_app", "a.test."] {
        let receiver = Receiver::builder().tls(&rig.authority).names(&["my_app", "a.test"]).start().await;
        rig.dns.set(name, &["127.0.0.1"], 60);
        rig.deliver(&receiver.url_at(name, PATH)).await;
    }
}

#[tokio::test]
async fn localhost_needs_no_dns_in_either_family() {
    let rig = Rig::start().await;
    for ip in ["127.0.0.1", "::1"] {
        let receiver = Receiver::builder().ip(ip).start().await;
        rig.deliver(&receiver.url_at("app.localhost", PATH)).await;
    }
    assert_eq!(rig.dns.query_count(), 0);
}

#[tokio::test]
async fn a_dead_ipv6_address_does_not_cost_the_attempt() {
    let rig = Rig::start().await;
    rig.dns.set("a.test", &["::1", "127.0.0.1"], 60);
    for is_silent in [false, true] {
        let receiver = Receiver::start().await;
        let dead = SocketAddr::new("::1".parse().unwrap(), receiver.address().port());
        let socket = TcpSocket::new_v6().unwrap();
        socket.bind(dead).unwrap();
        // A port that is only bound refuses. One whose backlog is full ignores further connections.
        let _held = match is_silent {
            true => Ok((socket.listen(0).unwrap(), TcpStream::connect(dead).await.unwrap())),
            false => Err(socket),
        };
        let exchange = rig.exchange(&receiver.url_at("a.test", PATH), Reach::Workspace, DEADLINE).await;
        assert_eq!((exchange.address, exchange.result.unwrap().status), (Some(receiver.address().ip()), 204));
    }
}
