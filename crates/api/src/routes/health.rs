use axum::Json;
use axum::extract::State;
use sealpost_service::{Code, Error};
use serde::Serialize;
use utoipa::ToSchema;

use crate::App;
use crate::respond::Reply;

#[derive(Serialize, ToSchema)]
pub struct Fine {
    /// Always `ok`.
    status: &'static str,
}

/// Say that the process lives
#[utoipa::path(get, path = "/healthz", tag = "Operations", operation_id = "live", security(()),
    responses((status = 200, description = "It lives.", body = Fine)))]
pub async fn live() -> Json<Fine> {
    Json(Fine { status: "ok" })
}

/// Say whether events can be stored and delivered
#[utoipa::path(get, path = "/readyz", tag = "Operations", operation_id = "ready", security(()),
    responses((status = 200, description = "They can.", body = Fine)))]
pub async fn ready(State(app): State<App>) -> Reply<Json<Fine>> {
    if app.service.is_ready().await {
        return Ok(live().await);
    }
    Err(Error::new(Code::Unavailable, "Events cannot be stored or delivered now. The server's log has the cause.")
        .into())
}
