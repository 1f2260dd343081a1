//! What is sent, and what is made of each kind of answer.

use std::time::{Duration, Instant};

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Method, Version};
use sealpost_egress::{Destination, FailureKind, Reach};
use sealpost_testkit::{DEADLINE, Receiver, Reply};

use crate::rig::{PATH, Rig, SHORT, answering, endless};

#[tokio::test]
async fn requests_arrive_unchanged_on_one_connection_in_each_protocol() {
    let rig = Rig::start().await;
    for (receiver, version) in rig.receivers().await.iter().zip([Version::HTTP_11, Version::HTTP_11, Version::HTTP_2]) {
        let to = Destination::parse(&receiver.url(PATH)).unwrap();
        for length in [0, 1000, 3_000_000, 1] {
            let body: Bytes = (0..length).map(|index| (index % 251) as u8).collect();
            let headers = HeaderMap::from_iter([("webhook-id".parse().unwrap(), HeaderValue::from_static("7"))]);
            let exchange = rig.egress.post(&to, Reach::Workspace, headers, body.clone(), DEADLINE).await;
            assert_eq!(exchange.address, Some(receiver.address().ip()));
            assert_eq!(exchange.result.unwrap().status, 204);
            let request = receiver.next().await;
            assert_eq!((&request.method, request.path.as_str(), request.version), (&Method::POST, PATH, version));
            assert_eq!((request.header("webhook-id"), request.header("content-length")), ("7", &*length.to_string()));
            assert!(version == Version::HTTP_2 || request.header("host") == receiver.address().to_string());
            assert!(request.body == body);
        }
        assert_eq!(receiver.connection_count(), 1);
    }
}

#[tokio::test]
async fn a_failure_keeps_a_kibibyte_and_retry_after() {
    let rig = Rig::start().await;
    for receiver in rig.receivers().await {
        receiver.reply(Reply::status(503).header("retry-after", "12").body(vec![b'x'; 30_000]));
        // More in all than one response's allowance, and than HTTP/2's window for the connection.
        for _ in 0..150 {
            let answer = rig.answer(&receiver.url(PATH)).await;
            assert_eq!((answer.status, answer.retry_after.as_deref()), (503, Some("12")));
            assert_eq!((answer.excerpt, answer.from_allowed_network), (vec![b'x'; 1024], true));
        }
        assert_eq!(receiver.connection_count(), 1);
    }
}

#[tokio::test]
async fn any_2xx_succeeds_whatever_its_body() {
    let rig = Rig::start().await;
    let responses: [(u16, &[u8]); 8] = [
        (200, b"HTTP/1.1 200 OK\r\ncontent-length: 3\r\n\r\n\0\0\0"),
        (201, b"HTTP/1.0 201 Created\r\n\r\n\xff\xfe"),
        (202, b"HTTP/1.1 202 \r\ncontent-encoding: gzip\r\ncontent-length: 3\r\n\r\n\x1f\x8b\x08"),
        (204, b"HTTP/1.1 204 No Content\r\n\r\n"),
        (299, b"HTTP/1.1 299 Fine\r\ncontent-length: 100\r\n\r\ncut short"),
        (200, b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\nnot a chunk"),
        (200, b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\n\r\n"),
        (200, b"HTTP/1.1 200 OK\r\nuntidy header : a\r\n\r\n"),
    ];
    for (status, response) in responses {
        let server = answering(response).await;
        let answer = rig.answer(&server.url(PATH)).await;
        assert_eq!((answer.status, answer.excerpt.len(), server.connection_count()), (status, 0, 1));
    }
}

#[tokio::test]
async fn an_endless_or_slow_body_neither_holds_the_result_nor_the_connection() {
    let rig = Rig::start().await;
    for (status, head) in [(200, "HTTP/1.1 200 OK\r\n\r\n"), (500, "HTTP/1.1 500 Oops\r\n\r\n")] {
        for pause in [Duration::ZERO, Duration::from_secs(1)] {
            let (server, started) = (endless(head, "x", pause).await, Instant::now());
            assert_eq!(rig.answer(&server.url(PATH)).await.status, status);
            assert!(started.elapsed() < DEADLINE / 3);
            server.wait_for_open_connections(0).await;
        }
    }
}

#[tokio::test]
async fn a_huge_body_or_head_does_not_spoil_the_next_attempt() {
    let rig = Rig::start().await;
    for receiver in rig.receivers().await {
        receiver.script([Reply::status(200).body(vec![0; 1_000_000]), Reply::ok().header("a", &"a".repeat(40_000))]);
        assert_eq!(rig.answer(&receiver.url(PATH)).await.status, 200);
        assert_eq!(rig.failure(&receiver.url(PATH)).await.kind, FailureKind::Protocol);
        rig.deliver(&receiver.url(PATH)).await;
        assert_eq!(receiver.request_count(), 3);
    }
}

#[tokio::test]
async fn a_head_that_never_ends_is_cut_off() {
    let rig = Rig::start().await;
    let ok = "HTTP/1.1 200 OK\r\na: ";
    for (start, filler) in [(ok, "a"), (ok, "a\r\na: "), ("", "HTTP/1.1 102 Processing\r\n\r\n")] {
        let server = endless(start, filler, Duration::ZERO).await;
        assert_eq!(rig.failure(&server.url(PATH)).await.kind, FailureKind::Protocol, "{filler}");
    }
    let dripping = endless(ok, "a", SHORT / 10).await;
    assert_eq!(rig.failure_within(&dripping.url(PATH), SHORT).await.kind, FailureKind::Timeout);
}

#[tokio::test]
async fn redirects_are_not_followed() {
    let (rig, receiver, elsewhere) = (Rig::start().await, Receiver::start().await, Receiver::start().await);
    for status in [301, 302, 307, 308] {
        receiver.reply(Reply::status(status).header("location", &elsewhere.url("/")));
        assert_eq!(rig.answer(&receiver.url(PATH)).await.status, status);
    }
    assert_eq!((receiver.request_count(), elsewhere.connection_count()), (4, 0));
}
