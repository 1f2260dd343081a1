//! The relay's API.

use std::borrow::Cow;

use axum::Router;
use axum::extract::{Json, State};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post, put};
use bytes::Bytes;
use http::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use uuid::Uuid;

use super::forward::{Event, Forwarder};

type Shared = State<&'static Forwarder>;

#[derive(Deserialize)]
struct NewEndpoint {
    workspace: String,
    url: String,
}

#[derive(Deserialize)]
struct NewEvent<'a> {
    #[serde(borrow)]
    workspace: Cow<'a, str>,
    #[serde(borrow, rename = "type")]
    event_type: Cow<'a, str>,
    #[serde(borrow)]
    data: &'a RawValue,
}

#[derive(Deserialize)]
struct NewBatch<'a> {
    #[serde(borrow)]
    events: Vec<NewEvent<'a>>,
}

#[derive(Serialize)]
struct Accepted {
    id: Uuid,
    deliveries: usize,
}

#[derive(Serialize)]
struct AcceptedBatch {
    items: Vec<Accepted>,
}

struct Refusal(anyhow::Error);

pub fn router(forwarder: &'static Forwarder) -> Router {
    Router::new()
        .route("/readyz", get(StatusCode::OK))
        // Every endpoint gets every type, and a workspace is no more than its endpoints.
        .route("/api/v1/event-types/{name}", put("{}"))
        .route("/api/v1/workspaces/{id}", put("{}"))
        .route("/api/v1/endpoints", post(add_endpoint))
        .route("/api/v1/events", post(publish))
        .route("/api/v1/events/batch", post(publish_batch))
        .with_state(forwarder)
}

async fn add_endpoint(State(forwarder): Shared, Json(endpoint): Json<NewEndpoint>) -> Result<&'static str, Refusal> {
    forwarder.add_endpoint(endpoint.workspace, &endpoint.url)?;
    Ok("{}")
}

async fn publish(State(forwarder): Shared, body: Bytes) -> Result<impl IntoResponse, Refusal> {
    let event = serde_json::from_slice(&body)?;
    forwarder.reserve(1).await?;
    Ok((StatusCode::ACCEPTED, Json(accept(forwarder, &body, event))))
}

async fn publish_batch(State(forwarder): Shared, body: Bytes) -> Result<impl IntoResponse, Refusal> {
    let NewBatch { events } = serde_json::from_slice(&body)?;
    forwarder.reserve(events.len()).await?;
    let items = events.into_iter().map(|event| accept(forwarder, &body, event)).collect();
    Ok((StatusCode::ACCEPTED, Json(AcceptedBatch { items })))
}

fn accept(forwarder: &'static Forwarder, body: &Bytes, event: NewEvent) -> Accepted {
    let id = Uuid::now_v7();
    let data = body.slice_ref(event.data.get().as_bytes());
    let event = Event::new(forwarder, id, event.workspace.into(), event.event_type.into(), data);
    Accepted { id, deliveries: forwarder.forward(event) }
}

impl<E: Into<anyhow::Error>> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (StatusCode::UNPROCESSABLE_ENTITY, self.0.to_string()).into_response()
    }
}
