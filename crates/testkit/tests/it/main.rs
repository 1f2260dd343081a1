//! What other tests take for granted of the receiver. The egress crate's tests exercise TLS and DNS.

use std::io::ErrorKind;

use sealpost_testkit::{Gate, Receiver, RefusedPort, Reply};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

async fn post(receiver: &Receiver) -> String {
    let mut stream = TcpStream::connect(receiver.address()).await.unwrap();
    stream.write_all(b"POST /a?b HTTP/1.1\r\nconnection: close\r\ncontent-length: 2\r\n\r\n{}").await.unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).await.unwrap();
    response
}

#[tokio::test]
async fn records_a_request_while_its_reply_is_held() {
    let (receiver, gate) = (Receiver::start().await, Gate::closed());
    receiver.script([Reply::status(503).body("busy").held_by(&gate)]);
    let (held, ()) = tokio::join!(post(&receiver), async {
        let request = receiver.next().await;
        assert_eq!((request.path.as_str(), request.text()), ("/a?b", "{}"));
        assert!(post(&receiver).await.starts_with("HTTP/1.1 204"));
        gate.open();
    });
    assert!(held.starts_with("HTTP/1.1 503") && held.ends_with("busy"));
    assert_eq!((receiver.next().await.index, receiver.peak_open_requests()), (1, 2));
}

#[tokio::test]
async fn refuses_while_stopped_and_serves_again_on_the_same_port() {
    let (receiver, refused) = (Receiver::start().await, RefusedPort::reserve());
    post(&receiver).await;
    receiver.stop().await;
    for address in [receiver.address(), refused.address()] {
        assert_eq!(TcpStream::connect(address).await.unwrap_err().kind(), ErrorKind::ConnectionRefused);
    }
    receiver.restart();
    post(&receiver).await;
    assert_eq!((receiver.request_count(), receiver.connection_count()), (2, 2));
}
