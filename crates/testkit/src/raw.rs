//! A TCP server for receivers that do not behave: resets, garbage, endless answers.

use std::io;
use std::net::SocketAddr;

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::net::TcpStream;

use crate::listener::{ANY_LOOPBACK_PORT, Listener};

pub struct RawServer(Listener);

impl RawServer {
    /// Hands each connection to `serve`. An error only ends that connection, as when the client hangs up.
    pub async fn start<F>(serve: impl Fn(TcpStream) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = io::Result<()>> + Send + 'static,
    {
        Self(Listener::start(ANY_LOOPBACK_PORT, move |stream| {
            let serving = serve(stream);
            async { drop(serving.await) }
        }))
    }

    pub fn address(&self) -> SocketAddr {
        self.0.address
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address())
    }

    /// Connections accepted so far.
    pub fn connection_count(&self) -> usize {
        self.0.connections.counts().total
    }

    pub async fn wait_for_open_connections(&self, count: usize) {
        self.0.connections.wait_for_open(count, "connections").await;
    }
}

/// Reads one HTTP/1.1 request with its `Content-Length` of body, and returns it as it was sent.
pub async fn read_request(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<Vec<u8>> {
    let mut request = Vec::new();
    while !request.ends_with(b"\r\n\r\n") {
        request.push(stream.read_u8().await?);
    }
    let head = String::from_utf8_lossy(&request).to_ascii_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length:")).unwrap_or("0");
    let head_bytes = request.len();
    request.resize(head_bytes + length.trim().parse::<usize>().map_err(io::Error::other)?, 0);
    stream.read_exact(&mut request[head_bytes..]).await?;
    Ok(request)
}

/// Closes the connection with a TCP reset.
pub fn reset(stream: TcpStream) -> io::Result<()> {
    stream.set_zero_linger()
}
