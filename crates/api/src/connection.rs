//! One client's connection, and its deadlines.
//!
//! hyper's own header timeout also runs while a connection is idle. A short one would close connections under load
//! balancers that keep them for a minute, so the two deadlines are kept apart here.

use std::io::{self, IoSlice};
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};
use std::task::{Context, Poll};
use std::time::Duration;

use axum::Router;
use hyper::header::{CONNECTION, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use sealpost_service::{Code, Error};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Instant, interval, timeout};
use tokio_util::sync::CancellationToken;
use tower_service::Service;

use crate::body::{STALL, Tracked};
use crate::client::Peer;

/// Longer than common load balancers keep an idle connection.
const IDLE: Duration = Duration::from_secs(620);
const WATCH_INTERVAL: Duration = Duration::from_secs(1);
/// Bounds a request's head too.
const BUFFER_BYTES: usize = 128 << 10;
/// Closing with unread input resets the connection, and the client would lose the answer that says why.
const LINGER: Duration = Duration::from_secs(2);

const AWAITING_REQUEST: u8 = 0;
const READING_HEAD: u8 = 1;
const HANDLING: u8 = 2;
/// Set by the watch, and cleared by every change of phase.
const SEEN: u8 = 4;

pub async fn serve(mut stream: TcpStream, peer: Peer, router: Router, stop: CancellationToken) {
    let _ = stream.set_nodelay(true);
    let phase = AtomicU8::new(READING_HEAD);
    converse(Watched { stream: &mut stream, phase: &phase }, peer, router, &stop).await;
    let stalled = phase.into_inner() == READING_HEAD | SEEN;
    let closing = async {
        if stalled {
            stream.write_all(stalled_head().as_bytes()).await?;
        }
        stream.shutdown().await?;
        tokio::io::copy(&mut stream, &mut tokio::io::sink()).await
    };
    stop.run_until_cancelled(timeout(LINGER, closing)).await;
}

async fn converse(stream: Watched<'_>, peer: Peer, router: Router, stop: &CancellationToken) {
    let (phase, unread) = (stream.phase, &Arc::new(AtomicBool::new(false)));
    let service = service_fn(|mut request: hyper::Request<_>| {
        request.extensions_mut().insert(peer);
        phase.store(HANDLING, Ordering::Relaxed);
        let handling = router.clone().call(request.map(|body| Tracked::new(body, unread.clone())));
        async move {
            let mut response = handling.await;
            phase.store(AWAITING_REQUEST, Ordering::Relaxed);
            // hyper would close it unannounced, under a client's next request.
            if let (Ok(response), true) = (&mut response, unread.load(Ordering::Relaxed)) {
                response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
            }
            response
        }
    });
    // With `half_close`, a request whose client has left still runs to its end, and holds its share of the budget.
    let connection = http1::Builder::new()
        .half_close(true)
        .max_buf_size(BUFFER_BYTES)
        .serve_connection(TokioIo::new(stream), service);
    let (mut connection, mut stopped) = (pin!(connection), pin!(stop.cancelled()));
    let (mut watch, mut since, mut idle) = (interval(WATCH_INTERVAL), Instant::now(), IDLE);
    loop {
        tokio::select! {
            biased;
            _ = &mut connection => return,
            () = &mut stopped, if idle == IDLE => {
                connection.as_mut().graceful_shutdown();
                idle = LINGER;
            }
            now = watch.tick() => match phase.fetch_or(SEEN, Ordering::Relaxed) {
                unchanged if unchanged == AWAITING_REQUEST | SEEN && now - since >= idle => return,
                unchanged if unchanged == READING_HEAD | SEEN && now - since >= STALL.min(idle) => return,
                changed if changed & SEEN == 0 => since = now,
                _ => {}
            },
        }
    }
}

fn stalled_head() -> String {
    let problem = Error::new(Code::RequestTimeout, format!("The request's headers did not arrive within {STALL:?}."));
    let body = serde_json::to_string(&problem.0).unwrap_or_default();
    let head = "HTTP/1.1 408 Request Timeout\r\ncontent-type: application/problem+json\r\nconnection: close";
    format!("{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len())
}

/// Notes when the first byte of a request arrives.
struct Watched<'a> {
    stream: &'a mut TcpStream,
    phase: &'a AtomicU8,
}

impl AsyncRead for Watched<'_> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let before = buffer.filled().len();
        let polled = Pin::new(&mut *self.stream).poll_read(context, buffer);
        if buffer.filled().len() > before && self.phase.load(Ordering::Relaxed) & !SEEN == AWAITING_REQUEST {
            self.phase.store(READING_HEAD, Ordering::Relaxed);
        }
        polled
    }
}

impl AsyncWrite for Watched<'_> {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut *self.stream).poll_write(context, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut *self.stream).poll_write_vectored(context, slices)
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    /// Left to `serve`, which may have more to say.
    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
