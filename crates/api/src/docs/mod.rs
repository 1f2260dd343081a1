//! The OpenAPI description and its readable page.

mod bodies;
mod page;

use axum::Router;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::Html;
use axum::routing::get;
use bytes::Bytes;
use sealpost_service::Problem;
use serde_json::{Value, json};
use utoipa::OpenApi;

use crate::App;

#[derive(OpenApi)]
#[openapi(
    info(title = "Sealpost", description = "Publish events; Sealpost stores, signs and delivers them as webhooks."),
    components(schemas(Problem, bodies::StandardPayload, bodies::CompactPayload, bodies::WebhookEventPayload))
)]
struct Frame;

pub fn router(paths: utoipa::openapi::OpenApi) -> Router<App> {
    let description = describe(paths);
    let (page, json) = (Bytes::from(page::render(&description)), Bytes::from(description.to_string()));
    let policy = [(CONTENT_SECURITY_POLICY, "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")];
    Router::new()
        .route("/api/docs/v1", get(async move || (policy, Html(page))))
        .route("/api/docs/v1/openapi.json", get(async move || ([(CONTENT_TYPE, "application/json")], json)))
}

/// Adds what is the same for every route, and the requests that Sealpost sends.
fn describe(paths: utoipa::openapi::OpenApi) -> Value {
    let mut description = json!(Frame::openapi().merge_from(paths));
    let schema = |name: &str| json!({"schema": {"$ref": format!("#/components/schemas/{name}")}});
    description["components"]["securitySchemes"] = json!({"api_key": {"type": "http", "scheme": "bearer"}, "session": {"type": "apiKey", "in": "cookie", "name": crate::SESSION_COOKIE}});
    description["security"] = json!([{"api_key": []}, {"session": []}]);
    let routes = description["paths"].as_object_mut().into_iter().flat_map(|paths| paths.values_mut());
    for operation in routes.filter_map(Value::as_object_mut).flat_map(|route| route.values_mut()) {
        operation["responses"]["default"] =
            json!({"description": "A problem document.", "content": {"application/problem+json": schema("Problem")}});
    }
    for (format, body, headers) in bodies::FORMATS {
        description["webhooks"][format]["post"] = json!({
            "summary": format!("A delivery in the {format} format"),
            "description": headers,
            "security": [],
            "requestBody": {"required": true, "content": {"application/json": schema(body)}},
            "responses": {"2XX": {"description": "The delivery has succeeded."}},
        });
    }
    description
}
