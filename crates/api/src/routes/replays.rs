use axum::Json;
use axum::response::Response;
use sealpost_model::{EndpointId, ReplayId};
use sealpost_service::Page;
use sealpost_service::replays::{NewReplay, Replay, ReplayQuery};

use crate::extract::{Body, Call, Id, Query};
use crate::respond::{Reply, accepted};

/// Replay a period's events to an endpoint
///
/// It runs in the background, and survives a restart. Needs `manage`.
#[utoipa::path(post, path = "/api/v1/endpoints/{id}/replay", tag = "Replays", operation_id = "create_replay",
    params(("id" = EndpointId, Path)), request_body = NewReplay,
    responses((status = 202, description = "It has begun, or the dry run is done.", body = Replay)))]
pub async fn create(
    Call(service, caller): Call,
    Id(id): Id<EndpointId>,
    Body(new): Body<NewReplay>,
) -> Reply<Response> {
    Ok(accepted(service.replay_to(&caller, id, new).await?))
}

/// List an endpoint's replays
///
/// Needs `manage`.
#[utoipa::path(get, path = "/api/v1/replays", tag = "Replays", operation_id = "list_replays", params(ReplayQuery),
    responses((status = 200, description = "A page of replays.", body = Page<Replay>)))]
pub async fn list(Call(service, caller): Call, Query(query): Query<ReplayQuery>) -> Reply<Json<Page<Replay>>> {
    Ok(Json(service.replays(&caller, query).await?))
}

/// Show a replay's progress
///
/// Needs `manage`.
#[utoipa::path(get, path = "/api/v1/replays/{id}", tag = "Replays", operation_id = "get_replay",
    params(("id" = ReplayId, Path)), responses((status = 200, description = "The replay.", body = Replay)))]
pub async fn get(Call(service, caller): Call, Id(id): Id<ReplayId>) -> Reply<Json<Replay>> {
    Ok(Json(service.replay(&caller, id).await?))
}

/// Cancel a replay
///
/// The few deliveries that it has already queued are still sent. Needs `manage`.
#[utoipa::path(post, path = "/api/v1/replays/{id}/cancel", tag = "Replays", operation_id = "cancel_replay",
    params(("id" = ReplayId, Path)), responses((status = 202, description = "It queues no more.", body = Replay)))]
pub async fn cancel(Call(service, caller): Call, Id(id): Id<ReplayId>) -> Reply<Response> {
    Ok(accepted(service.cancel_replay(&caller, id).await?))
}
