use axum::Json;
use axum::body::Body;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use futures_util::stream::{self, StreamExt};
use sealpost_model::limits;
use sealpost_service::audit::{AuditEntry, AuditQuery};
use sealpost_service::{Error, Page};

use crate::extract::{Call, Query};
use crate::respond::Reply;

/// List audit entries
///
/// Needs `manage`.
#[utoipa::path(get, path = "/api/v1/audit", tag = "Audit", operation_id = "list_audit", params(AuditQuery),
    responses((status = 200, description = "A page of entries.", body = Page<AuditEntry>)))]
pub async fn list(Call(service, caller): Call, Query(query): Query<AuditQuery>) -> Reply<Json<Page<AuditEntry>>> {
    Ok(Json(service.audit(&caller, query).await?))
}

/// Export audit entries
///
/// All that match, one JSON object a line, whatever `limit` says. Needs `manage`.
#[utoipa::path(get, path = "/api/v1/audit/export", tag = "Audit", operation_id = "export_audit", params(AuditQuery),
    responses((status = 200, description = "JSON lines.", content_type = "application/x-ndjson", body = String)))]
pub async fn export(Call(service, caller): Call, Query(query): Query<AuditQuery>) -> Reply<impl IntoResponse> {
    let query = AuditQuery { limit: Some(limits::PAGE_ITEMS), ..query };
    // A refusal gets its status. A later failure breaks the connection, so that a part never looks like the whole.
    let first = service.audit(&caller, query.clone()).await?;
    let rest = stream::try_unfold(first.next_cursor, move |cursor| {
        let (service, caller, query) = (service.clone(), caller.clone(), query.clone());
        async move {
            let Some(cursor) = cursor else { return Ok::<_, Error>(None) };
            let page = service.audit(&caller, AuditQuery { cursor: Some(cursor), ..query }).await?;
            Ok(Some((lines(&page.items), page.next_cursor)))
        }
    });
    Ok((
        [(CONTENT_TYPE, "application/x-ndjson")],
        Body::from_stream(stream::iter([Ok(lines(&first.items))]).chain(rest)),
    ))
}

fn lines(entries: &[AuditEntry]) -> String {
    entries.iter().map(|entry| serde_json::json!(entry).to_string() + "\n").collect()
}
