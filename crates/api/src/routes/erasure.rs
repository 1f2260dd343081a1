use axum::Json;
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::IntoResponse;
use sealpost_model::EventId;
use sealpost_service::erasure::{Erasure, NewErasure};

use crate::extract::{Body, Call, Id};
use crate::respond::Reply;

/// Read an event's data
///
/// Byte for byte as it was published. Each reading is audited, and erased data is 410. Needs `manage`.
#[utoipa::path(get, path = "/api/v1/events/{id}/data", tag = "Events", operation_id = "get_event_data",
    params(("id" = String, Path)), responses((status = 200, description = "The data.", body = serde_json::Value)))]
pub async fn data(Call(service, caller): Call, Id(id): Id<EventId>) -> Reply<impl IntoResponse> {
    Ok(([(CONTENT_TYPE, "application/json"), (CACHE_CONTROL, "no-store")], service.event_data(&caller, id).await?))
}

/// Erase an event's data
///
/// With its receivers' response text. Its unfinished deliveries are cancelled. Needs `manage`.
#[utoipa::path(delete, path = "/api/v1/events/{id}/data", tag = "Events", operation_id = "erase_event_data",
    params(("id" = String, Path)), responses((status = 204, description = "Erased.")))]
pub async fn erase_event(Call(service, caller): Call, Id(id): Id<EventId>) -> Reply<StatusCode> {
    service.erase_event(&caller, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Erase the data of a workspace's events with a tag
///
/// Answers once all are erased. Needs `manage`.
#[utoipa::path(post, path = "/api/v1/erasures", tag = "Events", operation_id = "create_erasure", request_body = NewErasure,
    responses((status = 200, description = "Erased.", body = Erasure)))]
pub async fn erase_tag(Call(service, caller): Call, Body(new): Body<NewErasure>) -> Reply<Json<Erasure>> {
    Ok(Json(service.erase_tag(&caller, new).await?))
}
