//! The demo's stand-in for a customer's server. It verifies each request, as a real one must.

use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use anyhow::{Context, Result};
use axum::{Router, extract::State, routing::post};
use bytes::Bytes;
use http::{HeaderMap, StatusCode, header};
use sealpost_signature::{Brand, SigningKey, VerifyError, verify};
use tokio::{net::TcpListener, sync::mpsc};
use tokio_util::task::AbortOnDropHandle;

use super::customers;

pub const PATH: &str = "/webhooks";
const MAX_UNPRINTED_ARRIVALS: usize = 64;

pub struct Receiver {
    shared: Arc<Shared>,
    arrivals: mpsc::Receiver<Arrival>,
    _server: AbortOnDropHandle<std::io::Result<()>>,
}

struct Shared {
    key: SigningKey,
    brand: Brand,
    fail_next: AtomicBool,
    arrivals: mpsc::Sender<Arrival>,
}

pub struct Arrival {
    headers: HeaderMap,
    body: Bytes,
    pub verdict: Result<(), VerifyError>,
    answer: StatusCode,
}

impl Receiver {
    pub fn start(listener: TcpListener, key: SigningKey, brand: Brand) -> Self {
        let (sender, arrivals) = mpsc::channel(MAX_UNPRINTED_ARRIVALS);
        let shared = Arc::new(Shared { key, brand, fail_next: AtomicBool::new(false), arrivals: sender });
        let router = Router::new().route(PATH, post(receive)).with_state(shared.clone()).merge(customers::router());
        let server = tokio::spawn(axum::serve(listener, router).into_future());
        Self { shared, arrivals, _server: AbortOnDropHandle::new(server) }
    }

    pub fn fail_next(&self) {
        self.shared.fail_next.store(true, Ordering::Relaxed);
    }

    pub async fn next(&mut self) -> Result<Arrival> {
        self.arrivals.recv().await.context("the receiver has stopped")
    }
}

async fn receive(State(shared): State<Arc<Shared>>, headers: HeaderMap, body: Bytes) -> StatusCode {
    let verdict = verify(&shared.key, &shared.brand, &headers, &body, jiff::Timestamp::now().as_second());
    let answer = match verdict {
        Err(_) => StatusCode::UNAUTHORIZED,
        Ok(()) if shared.fail_next.swap(false, Ordering::Relaxed) => StatusCode::INTERNAL_SERVER_ERROR,
        Ok(()) => StatusCode::NO_CONTENT,
    };
    let printed = shared.arrivals.send(Arrival { headers, body, verdict, answer }).await;
    printed.map_or(StatusCode::SERVICE_UNAVAILABLE, |()| answer)
}

impl fmt::Display for Arrival {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "   ┌ POST {PATH}")?;
        let routine = [header::HOST, header::CONTENT_LENGTH, header::CONTENT_TYPE];
        for (name, value) in self.headers.iter().filter(|(name, _)| !routine.contains(name)) {
            writeln!(f, "   │ {name}: {}", String::from_utf8_lossy(value.as_bytes()))?;
        }
        for line in String::from_utf8_lossy(&self.body).lines() {
            writeln!(f, "   │ {line}")?;
        }
        match &self.verdict {
            Ok(()) => write!(f, "   └ ✓ signature verified, answered {}", self.answer),
            Err(error) => write!(f, "   └ ✗ refused: {error}"),
        }
    }
}
