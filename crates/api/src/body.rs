//! Reading a request's body within its limits of size, time and memory.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::body::Body;
use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::body::{Body as _, Frame, Incoming, SizeHint};
use sealpost_model::limits;
use sealpost_service::{Code, Error, Result};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{Instant, timeout_at};

/// The longest that a client may fall silent in the middle of a request.
pub const STALL: Duration = Duration::from_secs(10);
const WHOLE_BODY: Duration = Duration::from_secs(60);

/// A body, which counts against the budget until this is dropped.
pub struct Held<'a> {
    pub bytes: Bytes,
    _permit: Option<SemaphorePermit<'a>>,
}

pub async fn read(mut body: Body, limit_bytes: usize, budget: &Semaphore) -> Result<Held<'_>> {
    let too_large = || Error::new(Code::TooLarge, format!("The body is too large; the limit is {limit_bytes} bytes."));
    let declared =
        usize::try_from(body.size_hint().lower()).ok().filter(|it| *it <= limit_bytes).ok_or_else(too_large)?;
    let deadline = Instant::now() + WHOLE_BODY;
    let (mut gathered, mut permit) = (Vec::new(), None::<SemaphorePermit<'_>>);
    while let Some(frame) =
        timeout_at(deadline.min(Instant::now() + STALL), body.frame()).await.map_err(|_| too_slow())?
    {
        let cut_off = |_| Error::new(Code::InvalidJson, "The body was cut off, or its chunks are malformed.");
        let Ok(chunk) = frame.map_err(cut_off)?.into_data() else { continue };
        if gathered.len() + chunk.len() > limit_bytes {
            return Err(too_large());
        }
        // Taken as bytes arrive, so that a declared length alone holds nothing.
        let more = budget.try_acquire_many(chunk.len() as u32).map_err(|_| too_many())?;
        match &mut permit {
            Some(permit) => permit.merge(more),
            None if chunk.len() == declared => return Ok(Held { bytes: chunk, _permit: Some(more) }),
            None => permit = Some(more),
        }
        gathered.reserve(declared.saturating_sub(gathered.len()));
        gathered.extend_from_slice(&chunk);
    }
    Ok(Held { bytes: gathered.into(), _permit: permit })
}

fn too_slow() -> Error {
    let detail = format!("The body stalled for {STALL:?}, or took over {WHOLE_BODY:?} in all. Send it again.");
    Error::new(Code::RequestTimeout, detail)
}

fn too_many() -> Error {
    let detail =
        format!("The limit is {} bytes of request bodies at once. Try again shortly.", limits::BODY_BYTES_HELD);
    Error::new(Code::TooManyRequests, detail)
}

/// A body that tells its connection whether any of it is left.
pub struct Tracked {
    body: Incoming,
    unread: Arc<AtomicBool>,
}

impl Tracked {
    pub fn new(body: Incoming, unread: Arc<AtomicBool>) -> Self {
        unread.store(!body.is_end_stream(), Ordering::Relaxed);
        Self { body, unread }
    }
}

impl hyper::body::Body for Tracked {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        let frame = ready!(Pin::new(&mut self.body).poll_frame(context));
        self.unread.store(frame.is_some() && !self.body.is_end_stream(), Ordering::Relaxed);
        Poll::Ready(frame)
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
