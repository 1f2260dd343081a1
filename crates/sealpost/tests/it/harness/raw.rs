//! Requests that no HTTP client would send.

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use super::*;

impl TestServer {
    /// Opens a connection and sends exactly `text`.
    pub async fn send_raw(&self, text: &str) -> TcpStream {
        let mut stream = TcpStream::connect(self.address).await.expect("the server takes a connection");
        stream.write_all(text.as_bytes()).await.expect("the server reads");
        stream
    }

    /// Sends the head of a POST whose `framing` header promises a body.
    pub async fn begin_post(&self, route: &str, framing: &str) -> TcpStream {
        let headers = format!("host: {}\r\nauthorization: Bearer {}\r\n{framing}", self.address, self.key);
        self.send_raw(&format!("POST /api/v1{route} HTTP/1.1\r\ncontent-type: application/json\r\n{headers}\r\n\r\n"))
            .await
    }
}

/// The problem document that the server answers with.
pub async fn read_problem(stream: &mut (impl AsyncReadExt + Unpin)) -> Value {
    // An answer with a `Content-Length` is framed just as a request is.
    let answer = within_deadline("an answer", read_request(stream)).await.expect("a whole answer");
    let answer = String::from_utf8(answer).expect("text");
    let (head, body) = answer.split_once("\r\n\r\n").expect("a head");
    let problem: Value = serde_json::from_str(body).unwrap_or_else(|error| panic!("{error} in {answer}"));
    assert!(head.starts_with(&format!("HTTP/1.1 {} ", problem["status"])), "{answer}");
    problem
}

/// Everything that the server sends before it closes the connection.
pub async fn read_until_closed(mut stream: TcpStream) -> String {
    let mut answer = Vec::new();
    // A reset closes the connection too.
    let _ = within_deadline("the connection to close", stream.read_to_end(&mut answer)).await;
    String::from_utf8_lossy(&answer).into()
}
