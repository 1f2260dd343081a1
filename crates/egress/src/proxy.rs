//! The operator's egress proxy. It is asked for a tunnel to an address that has passed the policy, and never for a
//! name, which it might resolve to another.

use std::net::SocketAddr;
use std::str::FromStr;
use std::{fmt, io};

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::time::Instant;
use url::Url;

use crate::connection::Stream;
use crate::{CHECK_TIMEOUT, Destination, Egress, Failure, FailureKind, tls};

const MAX_ANSWER_BYTES: u64 = 16 * 1024;
/// Small, since the tunnel keeps it. Larger reads go around it.
const READ_BUFFER_BYTES: usize = 256;

/// Read from `http://host:port` or `https://host:port`, with `user:password@` for Basic authentication.
#[derive(Clone)]
pub struct Proxy {
    at: Destination,
    /// A whole header line, or nothing.
    authorization: String,
}

/// The text never quotes the URL.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidProxy {
    #[error("it is not of the form http://user:password@host:port, with any `/?#%` in the password percent-encoded")]
    Form,
    #[error("SOCKS and other schemes are not supported")]
    Scheme,
}

impl FromStr for Proxy {
    type Err = InvalidProxy;

    fn from_str(text: &str) -> Result<Self, InvalidProxy> {
        let url = Url::parse(text).ok().filter(Url::has_host).ok_or(InvalidProxy::Form)?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(InvalidProxy::Scheme);
        }
        if url.path() != "/" || url.query().is_some() || url.fragment().is_some() {
            return Err(InvalidProxy::Form);
        }
        let credentials = format!("{}:{}", url.username(), url.password().unwrap_or_default());
        let authorization = match percent_decode_str(&credentials).collect::<Vec<u8>>().as_slice() {
            b":" => String::new(),
            decoded => format!("Proxy-Authorization: Basic {}\r\n", BASE64_STANDARD.encode(decoded)),
        };
        let at = Destination::parse(&url.origin().ascii_serialization()).map_err(|_| InvalidProxy::Form)?;
        Ok(Self { at, authorization })
    }
}

impl fmt::Debug for Proxy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Proxy").field(&self.at.origin()).finish()
    }
}

impl Proxy {
    /// Connects to the proxy itself. The operator chose it, so the policy does not apply.
    pub(crate) async fn reach(&self, egress: &Egress) -> Result<Box<dyn Stream>, Failure> {
        let addresses = match self.at.literal() {
            Some(address) => [address].into(),
            None => {
                let resolved = egress.resolve(&self.at, Instant::now() + CHECK_TIMEOUT).await;
                resolved.map_err(|_| unusable("its name does not resolve"))?
            }
        };
        let addresses: Vec<_> = addresses.iter().map(|address| SocketAddr::new(*address, self.at.port())).collect();
        let tcp = TcpStream::connect(addresses.as_slice()).await.map_err(unusable)?;
        tcp.set_nodelay(true).map_err(unusable)?;
        if !self.at.is_https() {
            return Ok(Box::new(tcp));
        }
        Ok(Box::new(tls::for_http1(&egress.tls).connect(self.at.server_name(), tcp).await.map_err(unusable)?))
    }

    /// Turns a connection to the proxy into one to `target`.
    pub(crate) async fn tunnel(&self, stream: Box<dyn Stream>, target: SocketAddr) -> Result<Box<dyn Stream>, Failure> {
        let mut stream = BufReader::with_capacity(READ_BUFFER_BYTES, stream);
        let request = format!("CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n{}\r\n", self.authorization);
        let status = ask(&mut stream, &request).await.map_err(unusable)?;
        let (kind, what, check) = match status {
            200..300 => return Ok(Box::new(stream)),
            403 => {
                (FailureKind::DestinationRefused, "refuses to connect", "that its rules allow this address and port")
            }
            504 => (FailureKind::Timeout, "ran out of time connecting", "the port and the receiver's firewall"),
            500 | 502 | 503 => (FailureKind::Connect, "could not connect", "that the receiver is running"),
            401 | 407 => return Err(unusable(format_args!("it refuses Sealpost's credentials ({status})"))),
            _ => return Err(unusable(format_args!("it answered CONNECT with {status}"))),
        };
        let port = target.port();
        Err(Failure::new(kind, format!("Sealpost's proxy {what} to port {port} ({status}). Check {check}.")))
    }
}

/// Gives the status of the final answer, and leaves the stream just after its headers.
async fn ask(stream: &mut BufReader<Box<dyn Stream>>, request: &str) -> io::Result<u16> {
    stream.write_all(request.as_bytes()).await?;
    stream.flush().await?;
    let mut lines = stream.take(MAX_ANSWER_BYTES).split(b'\n');
    let cut_short = || io::Error::other("its answer was cut short or too long");
    loop {
        let line = lines.next_segment().await?.ok_or_else(cut_short)?;
        let status = status_in(&line).ok_or_else(|| io::Error::other("its answer was not HTTP"))?;
        while !lines.next_segment().await?.ok_or_else(cut_short)?.trim_ascii().is_empty() {}
        if status >= 200 {
            return Ok(status);
        }
    }
}

fn status_in(line: &[u8]) -> Option<u16> {
    let code = line.strip_prefix(b"HTTP/1.")?.split(u8::is_ascii_whitespace).nth(1)?;
    http::StatusCode::from_bytes(code).ok().map(u16::from)
}

fn unusable(cause: impl fmt::Display) -> Failure {
    Failure::new(FailureKind::Local, format!("Sealpost cannot use its proxy: {cause}. Check SEALPOST_WEBHOOK_PROXY."))
}
