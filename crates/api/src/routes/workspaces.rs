use axum::Json;
use axum::http::StatusCode;
use axum::response::Response;
use sealpost_service::Page;
use sealpost_service::workspaces::{Deletion, Workspace, WorkspaceChanges, WorkspaceQuery};

use crate::extract::{Body, Call, Id, Query};
use crate::respond::{Reply, saved};

/// List workspaces
///
/// Needs `read` or `provision`.
#[utoipa::path(get, path = "/api/v1/workspaces", tag = "Workspaces", operation_id = "list_workspaces", params(WorkspaceQuery),
    responses((status = 200, description = "A page of workspaces.", body = Page<Workspace>)))]
pub async fn list(Call(service, caller): Call, Query(query): Query<WorkspaceQuery>) -> Reply<Json<Page<Workspace>>> {
    Ok(Json(service.workspaces(&caller, query).await?))
}

/// Create or update a workspace
///
/// Needs `provision`.
#[utoipa::path(put, path = "/api/v1/workspaces/{id}", tag = "Workspaces", operation_id = "save_workspace",
    params(("id" = String, Path, pattern = "^[A-Za-z0-9_.:-]{1,128}$")), request_body = WorkspaceChanges,
    responses((status = 200, description = "Updated.", body = Workspace), (status = 201, description = "Created.", body = Workspace)))]
pub async fn save(
    Call(service, caller): Call,
    Id(id): Id<String>,
    Body(changes): Body<WorkspaceChanges>,
) -> Reply<Response> {
    Ok(saved(service.save_workspace(&caller, id, changes).await?))
}

/// Show a workspace
///
/// Needs `read` or `provision`.
#[utoipa::path(get, path = "/api/v1/workspaces/{id}", tag = "Workspaces", operation_id = "get_workspace",
    params(("id" = String, Path)), responses((status = 200, description = "The workspace.", body = Workspace)))]
pub async fn get(Call(service, caller): Call, Id(id): Id<String>) -> Reply<Json<Workspace>> {
    Ok(Json(service.workspace(&caller, id).await?))
}

/// Delete a workspace
///
/// New events are refused. What is on its way still arrives, and then the workspace is erased with its endpoints, events
/// and keys. Needs `manage`.
#[utoipa::path(delete, path = "/api/v1/workspaces/{id}", tag = "Workspaces", operation_id = "delete_workspace",
    params(("id" = String, Path), Deletion),
    responses((status = 202, description = "It will be erased."), (status = 204, description = "It is erased.")))]
pub async fn delete(
    Call(service, caller): Call,
    Id(id): Id<String>,
    Query(deletion): Query<Deletion>,
) -> Reply<StatusCode> {
    let purge = deletion.purge.unwrap_or(false);
    service.delete_workspace(&caller, id, purge).await?;
    Ok(if purge { StatusCode::NO_CONTENT } else { StatusCode::ACCEPTED })
}
