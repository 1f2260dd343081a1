use axum::Json;
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use sealpost_service::{Code, Error, Saved};
use serde::Serialize;

pub type Reply<T> = Result<T, Failure>;

/// An error on its way to becoming a problem document.
pub struct Failure(Error);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let Self(Error(problem)) = self;
        let status = StatusCode::from_u16(problem.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let mut response = (status, [(CONTENT_TYPE, "application/problem+json")], Json(&problem)).into_response();
        let advice = match problem.code {
            Code::Unauthorized => Some((WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))),
            Code::TooManyRequests | Code::Unavailable => {
                Some((RETRY_AFTER, problem.retry_after_seconds.unwrap_or(1).into()))
            }
            _ => None,
        };
        response.headers_mut().extend(advice);
        response
    }
}

pub fn saved<T: Serialize>(saved: Saved<T>) -> Response {
    match saved {
        Saved::Created(item) => created(item),
        Saved::Updated(item) => Json(item).into_response(),
    }
}

pub fn created(item: impl Serialize) -> Response {
    (StatusCode::CREATED, Json(item)).into_response()
}

pub fn accepted(item: impl Serialize) -> Response {
    (StatusCode::ACCEPTED, Json(item)).into_response()
}
