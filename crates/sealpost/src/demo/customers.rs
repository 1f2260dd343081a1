//! Stand-ins for other customers' servers. They print nothing, and take any secret, so that it can be rotated.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use axum::{Router, extract::State, routing::post};
use http::StatusCode;
use tokio::time::sleep;

pub const HEALTHY: &str = "/healthy";
pub const SLOW: &str = "/slow";
pub const FLAKY: &str = "/flaky";

const SLOW_ANSWER: Duration = Duration::from_millis(1_800);
const FLAKY_ANSWERS: [StatusCode; 5] =
    [StatusCode::BAD_GATEWAY, StatusCode::OK, StatusCode::OK, StatusCode::INTERNAL_SERVER_ERROR, StatusCode::OK];

pub fn router() -> Router {
    Router::new()
        .route(HEALTHY, post(StatusCode::NO_CONTENT))
        .route(SLOW, post(async || sleep(SLOW_ANSWER).await))
        .route(FLAKY, post(answer_flakily))
        .with_state(Arc::default())
}

async fn answer_flakily(State(requests): State<Arc<AtomicUsize>>) -> StatusCode {
    FLAKY_ANSWERS[requests.fetch_add(1, Ordering::Relaxed) % FLAKY_ANSWERS.len()]
}
