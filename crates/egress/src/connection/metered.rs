//! A stream that reads only so much for each request, whether as headers, interim responses or body.

use std::io::{self, ErrorKind, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, ReadBuf, Take};

use super::Stream;
use crate::exchange::MAX_RESPONSE_BYTES;

/// The way to reach the stream once hyper owns it.
#[derive(Clone, Default)]
pub(super) struct Allowance(Arc<AtomicBool>);

impl Allowance {
    pub fn renew(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

pub(super) struct Metered {
    stream: Take<Box<dyn Stream>>,
    allowance: Allowance,
}

impl Metered {
    pub fn new(stream: Box<dyn Stream>, allowance: Allowance) -> Self {
        Self { stream: stream.take(MAX_RESPONSE_BYTES as u64), allowance }
    }

    fn writer(self: Pin<&mut Self>) -> Pin<&mut Box<dyn Stream>> {
        Pin::new(self.get_mut().stream.get_mut())
    }
}

impl AsyncRead for Metered {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        if self.allowance.0.swap(false, Ordering::Relaxed) {
            self.stream.set_limit(MAX_RESPONSE_BYTES as u64);
        }
        if self.stream.limit() == 0 {
            return Poll::Ready(Err(ErrorKind::QuotaExceeded.into()));
        }
        Pin::new(&mut self.stream).poll_read(cx, buffer)
    }
}

impl AsyncWrite for Metered {
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.writer().poll_write(cx, bytes)
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        parts: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.writer().poll_write_vectored(cx, parts)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.get_ref().is_write_vectored()
    }

    fn poll_flush(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.writer().poll_flush(cx)
    }

    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.writer().poll_shutdown(cx)
    }
}
