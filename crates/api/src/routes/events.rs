use axum::Json;
use sealpost_model::EventId;
use sealpost_service::Page;
use sealpost_service::events::{Event, EventDetail, EventQuery};

use crate::extract::{Call, Id, Query};
use crate::respond::Reply;

/// List events
///
/// Needs `read`.
#[utoipa::path(get, path = "/api/v1/events", tag = "Events", operation_id = "list_events", params(EventQuery),
    responses((status = 200, description = "A page of events.", body = Page<Event>)))]
pub async fn list(Call(service, caller): Call, Query(query): Query<EventQuery>) -> Reply<Json<Page<Event>>> {
    Ok(Json(service.events(&caller, query).await?))
}

/// Show an event
///
/// With each endpoint's delivery or, as far as is known, why it has none. Needs `read`.
#[utoipa::path(get, path = "/api/v1/events/{id}", tag = "Events", operation_id = "get_event",
    params(("id" = String, Path, description = "A UUID, or its `evt_` spelling.")),
    responses((status = 200, description = "The event.", body = EventDetail)))]
pub async fn get(Call(service, caller): Call, Id(id): Id<EventId>) -> Reply<Json<EventDetail>> {
    Ok(Json(service.event(&caller, id).await?))
}
