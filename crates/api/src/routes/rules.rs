use axum::Json;
use axum::http::StatusCode;
use axum::response::Response;
use sealpost_service::Page;
use sealpost_service::rules::{CountQuery, Counts, Definition, NewTrial, Owner, Rule, RuleQuery, Trial};

use crate::extract::{Body, Call, Id, Query};
use crate::respond::{Reply, saved};

/// List a workspace's rules, or the instance's
///
/// Needs `manage`.
#[utoipa::path(get, path = "/api/v1/rules", tag = "Rules", operation_id = "list_rules", params(RuleQuery),
    responses((status = 200, description = "A page of rules.", body = Page<Rule>)))]
pub async fn list(Call(service, caller): Call, Query(query): Query<RuleQuery>) -> Reply<Json<Page<Rule>>> {
    Ok(Json(service.rules(&caller, query).await?))
}

/// Create or update a rule
///
/// A new `kind`, `source` or `key` starts its counts again. Needs `manage`.
#[utoipa::path(put, path = "/api/v1/rules/{id}", tag = "Rules", operation_id = "save_rule",
    params(("id" = String, Path, pattern = "^[A-Za-z0-9_.:-]{1,128}$"), Owner), request_body = Definition,
    responses((status = 200, description = "Updated.", body = Rule), (status = 201, description = "Created.", body = Rule)))]
pub async fn save(
    Call(service, caller): Call,
    Id(id): Id<String>,
    Query(owner): Query<Owner>,
    Body(definition): Body<Definition>,
) -> Reply<Response> {
    Ok(saved(service.save_rule(&caller, owner, id, definition).await?))
}

/// Show a rule
///
/// Needs `manage`.
#[utoipa::path(get, path = "/api/v1/rules/{id}", tag = "Rules", operation_id = "get_rule",
    params(("id" = String, Path), Owner), responses((status = 200, description = "The rule.", body = Rule)))]
pub async fn get(Call(service, caller): Call, Id(id): Id<String>, Query(owner): Query<Owner>) -> Reply<Json<Rule>> {
    Ok(Json(service.rule(&caller, owner, id).await?))
}

/// Delete a rule
///
/// Its counts go with it. Needs `manage`.
#[utoipa::path(delete, path = "/api/v1/rules/{id}", tag = "Rules", operation_id = "delete_rule",
    params(("id" = String, Path), Owner), responses((status = 204, description = "Deleted.")))]
pub async fn delete(Call(service, caller): Call, Id(id): Id<String>, Query(owner): Query<Owner>) -> Reply<StatusCode> {
    service.delete_rule(&caller, owner, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Try a rule on a sample
///
/// The rule need not be saved. Nothing is stored, counted or sent. Needs `manage`.
#[utoipa::path(post, path = "/api/v1/rules/{id}/try", tag = "Rules", operation_id = "try_rule",
    params(("id" = String, Path), Owner), request_body = NewTrial,
    responses((status = 200, description = "What the rule would do.", body = Trial)))]
pub async fn try_on_sample(
    Call(service, caller): Call,
    Id(id): Id<String>,
    Query(owner): Query<Owner>,
    Body(new): Body<NewTrial>,
) -> Reply<Json<Trial>> {
    Ok(Json(service.try_rule(&caller, owner, id, new).await?))
}

/// Show a milestone's count for a key
///
/// Needs `manage`.
#[utoipa::path(get, path = "/api/v1/rules/{id}/counts", tag = "Rules", operation_id = "get_rule_counts",
    params(("id" = String, Path), CountQuery), responses((status = 200, description = "The count.", body = Counts)))]
pub async fn counts(
    Call(service, caller): Call,
    Id(id): Id<String>,
    Query(query): Query<CountQuery>,
) -> Reply<Json<Counts>> {
    Ok(Json(service.rule_counts(&caller, id, query).await?))
}

/// Set a milestone's counts
///
/// For a host with history. It fires nothing, and leaves other keys as they are. Needs `manage`.
#[utoipa::path(put, path = "/api/v1/rules/{id}/counts", tag = "Rules", operation_id = "set_rule_counts",
    params(("id" = String, Path), CountQuery), request_body = Counts,
    responses((status = 200, description = "They are set.", body = Counts)))]
pub async fn set_counts(
    Call(service, caller): Call,
    Id(id): Id<String>,
    Query(query): Query<CountQuery>,
    Body(new): Body<Counts>,
) -> Reply<Json<Counts>> {
    Ok(Json(service.set_rule_counts(&caller, id, query, new).await?))
}
