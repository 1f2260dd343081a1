use axum::Json;
use sealpost_model::DeliveryId;
use sealpost_service::Page;
use sealpost_service::deliveries::{Delivery, DeliveryDetail, DeliveryQuery};

use crate::extract::{Call, Id, Query};
use crate::respond::Reply;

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
