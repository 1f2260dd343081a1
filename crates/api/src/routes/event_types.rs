use axum::Json;
use axum::http::StatusCode;
use axum::response::Response;
use sealpost_service::Page;
use sealpost_service::event_types::{EventType, EventTypeChanges, EventTypeQuery};

use crate::extract::{Body, Call, Id, Query};
use crate::respond::{Reply, saved};

/// List event types
///
/// Needs `read`.
#[utoipa::path(get, path = "/api/v1/event-types", tag = "Event types", operation_id = "list_event_types", params(EventTypeQuery),
    responses((status = 200, description = "A page of event types.", body = Page<EventType>)))]
pub async fn list(Call(service, caller): Call, Query(query): Query<EventTypeQuery>) -> Reply<Json<Page<EventType>>> {
    Ok(Json(service.event_types(&caller, &query)?))
}

/// Create or update an event type
///
/// `{}` is enough. Needs `manage`.
#[utoipa::path(put, path = "/api/v1/event-types/{name}", tag = "Event types", operation_id = "save_event_type",
    params(("name" = String, Path, pattern = "^[A-Za-z0-9_.:-]{1,128}$")), request_body = EventTypeChanges,
    responses((status = 200, description = "Updated.", body = EventType), (status = 201, description = "Created.", body = EventType)))]
pub async fn save(
    Call(service, caller): Call,
    Id(name): Id<String>,
    Body(changes): Body<EventTypeChanges>,
) -> Reply<Response> {
    Ok(saved(service.save_event_type(&caller, name, changes).await?))
}

/// Show an event type
///
/// Needs `read`.
#[utoipa::path(get, path = "/api/v1/event-types/{name}", tag = "Event types", operation_id = "get_event_type",
    params(("name" = String, Path)), responses((status = 200, description = "The event type.", body = EventType)))]
pub async fn get(Call(service, caller): Call, Id(name): Id<String>) -> Reply<Json<EventType>> {
    Ok(Json(service.event_type(&caller, &name)?))
}

/// Delete an event type
///
/// Refused while an endpoint's subscription or a rule depends on it. Needs `manage`.
#[utoipa::path(delete, path = "/api/v1/event-types/{name}", tag = "Event types", operation_id = "delete_event_type",
    params(("name" = String, Path)), responses((status = 204, description = "Deleted.")))]
pub async fn delete(Call(service, caller): Call, Id(name): Id<String>) -> Reply<StatusCode> {
    service.delete_event_type(&caller, name).await?;
    Ok(StatusCode::NO_CONTENT)
}
