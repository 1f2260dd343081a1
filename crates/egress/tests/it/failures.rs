//! Each way of getting no answer has its own cause.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use sealpost_egress::{Config, Egress, Failure, FailureKind, Policy};
use sealpost_testkit::{Authority, RawServer, Receiver, RefusedPort, read_request, reset};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::rig::{PATH, Rig, SHORT, answering, silent};

#[track_caller]
fn assert_cause(failure: Failure, kind: FailureKind, words: &str) {
    assert!(failure.kind == kind && failure.detail.contains(words), "{failure:?}");
}

#[tokio::test]
async fn no_such_name_or_a_silent_dns_server() {
    let rig = Rig::start().await;
    assert_cause(rig.failure("https://missing.test/marker").await, FailureKind::Dns, "no address for missing.test");
    rig.dns.set_silent(true);
    assert_cause(rig.failure_within("https://slow.test/marker", SHORT).await, FailureKind::Dns, "no answer");
}

#[tokio::test]
async fn a_refused_port() {
    let (rig, port) = (Rig::start().await, RefusedPort::reserve());
    assert_cause(rig.failure(&port.url(PATH)).await, FailureKind::Connect, "refused");
}

#[tokio::test]
async fn a_new_connection_that_is_reset_or_closed_is_not_tried_again() {
    let rig = Rig::start().await;
    let resetting = RawServer::start(|mut stream| async move {
        read_request(&mut stream).await?;
        reset(stream)
    });
    for server in [resetting.await, answering(b"").await] {
        assert_cause(rig.failure(&server.url(PATH)).await, FailureKind::Reset, "closed");
        assert_eq!(server.connection_count(), 1);
    }
}

#[tokio::test]
async fn a_bad_certificate_or_no_tls() {
    let (rig, stranger) = (Rig::start().await, Authority::generate());
    let untrusted = Receiver::builder().tls(&stranger).start().await;
    let misnamed = Receiver::builder().tls(&rig.authority).names(&["other.test"]).start().await;
    let plain = RawServer::start(|mut stream| async move {
        stream.write_all(b"HTTP/1.1 400 Bad Request\r\n\r\n").await?;
        stream.read_to_end(&mut Vec::new()).await.map(drop)
    });
    let plain = plain.await;
    assert_cause(rig.failure(&untrusted.url(PATH)).await, FailureKind::Tls, "trusted authority");
    let without_ca_file = Rig::with(|config| config.ca_file = None).await;
    assert_cause(without_ca_file.failure(&untrusted.url(PATH)).await, FailureKind::Tls, "trusted authority");
    assert_cause(rig.failure(&misnamed.url(PATH)).await, FailureKind::Tls, "another name");
    assert_cause(rig.failure(&format!("https://{}", plain.address())).await, FailureKind::Tls, "not answer in TLS");
    assert_eq!(untrusted.request_count() + misnamed.request_count(), 0);
}

#[tokio::test]
async fn silence() {
    let (rig, server) = (Rig::start().await, silent().await);
    assert_cause(rig.failure_within(&server.url(PATH), SHORT).await, FailureKind::Timeout, "not answer within 0.3 s");
    let https = format!("https://{}", server.address());
    assert_cause(rig.failure_within(&https, SHORT).await, FailureKind::Timeout, "handshake");
    server.wait_for_open_connections(0).await;
}

#[tokio::test]
async fn an_answer_that_is_not_http() {
    let (rig, server) = (Rig::start().await, answering(b"220 marker ESMTP\r\n").await);
    assert_cause(rig.failure(&server.url(PATH)).await, FailureKind::Protocol, "not valid HTTP");
}

/// The limit on files holds for a whole process, so this test runs itself again in one of its own.
#[tokio::test]
async fn running_out_of_files_is_our_own_trouble() {
    const IS_ALONE: &str = "EGRESS_TEST_IS_ALONE";
    if std::env::var_os(IS_ALONE).is_none() {
        let mut alone = std::process::Command::new(std::env::current_exe().unwrap());
        let output = alone.arg("running_out_of_files").env(IS_ALONE, "1").output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        return assert!(report.contains("1 passed"), "{report}");
    }
    let (rig, receiver) = (Rig::start().await, Receiver::start().await);
    rig.dns.set("a.test", &["127.0.0.1"], 60);
    let urls = [receiver.url(PATH), receiver.url_at("a.test", PATH)];
    let limit = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: Some(0), ..limit }).unwrap();
    for url in &urls {
        assert_cause(rig.failure(url).await, FailureKind::Local, "limits");
    }
    setrlimit(Resource::Nofile, limit).unwrap();
    rig.deliver(&urls[1]).await;
}

#[tokio::test]
async fn an_unusable_ca_file_stops_set_up() {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("empty.pem"), "").unwrap();
    for name in ["empty.pem", "missing.pem"] {
        let ca_file = Some(directory.path().join(name));
        let config =
            Config { policy: Policy::default(), dns_servers: Vec::new(), ca_file, proxy: None, max_connections: 1 };
        assert!(Egress::new(config).err().unwrap().to_string().contains(name));
    }
}
