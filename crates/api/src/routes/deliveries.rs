use axum::Json;
use axum::response::Response;
use sealpost_model::DeliveryId;
use sealpost_service::Page;
use sealpost_service::deliveries::{Delivery, DeliveryDetail, DeliveryQuery};

use crate::extract::{Call, Id, Query};
use crate::respond::{Reply, accepted};

/// List deliveries
///
/// Needs `read`.
#[utoipa::path(get, path = "/api/v1/deliveries", tag = "Deliveries", operation_id = "list_deliveries", params(DeliveryQuery),
    responses((status = 200, description = "A page of deliveries.", body = Page<Delivery>)))]
pub async fn list(Call(service, caller): Call, Query(query): Query<DeliveryQuery>) -> Reply<Json<Page<Delivery>>> {
    Ok(Json(service.deliveries(&caller, query).await?))
}

/// Show a delivery and its attempts
///
/// Needs `read`, and `manage` for the receiver's response text.
#[utoipa::path(get, path = "/api/v1/deliveries/{id}", tag = "Deliveries", operation_id = "get_delivery",
    params(("id" = DeliveryId, Path)), responses((status = 200, description = "The delivery.", body = DeliveryDetail)))]
pub async fn get(Call(service, caller): Call, Id(id): Id<DeliveryId>) -> Reply<Json<DeliveryDetail>> {
    Ok(Json(service.delivery(&caller, id).await?))
}

/// Retry a delivery
///
/// One more attempt now, with the same ids. Needs `manage`.
#[utoipa::path(post, path = "/api/v1/deliveries/{id}/retry", tag = "Deliveries", operation_id = "retry_delivery",
    params(("id" = DeliveryId, Path)), responses((status = 202, description = "It is queued.", body = Delivery)))]
pub async fn retry(Call(service, caller): Call, Id(id): Id<DeliveryId>) -> Reply<Response> {
    Ok(accepted(service.retry_delivery(&caller, id).await?))
}

/// Cancel a delivery
///
/// Needs `manage`.
#[utoipa::path(post, path = "/api/v1/deliveries/{id}/cancel", tag = "Deliveries", operation_id = "cancel_delivery",
    params(("id" = DeliveryId, Path)), responses((status = 202, description = "No attempt starts any more.", body = Delivery)))]
pub async fn cancel(Call(service, caller): Call, Id(id): Id<DeliveryId>) -> Reply<Response> {
    Ok(accepted(service.cancel_delivery(&caller, id).await?))
}
