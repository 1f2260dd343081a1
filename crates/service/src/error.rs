use std::fmt;

use sealpost_engine::Violation;
use sealpost_model::{EndpointId, EventId};
use serde::Serialize;
use utoipa::ToSchema;

/// The stable name of a kind of error.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    InvalidJson,
    Unauthorized,
    Forbidden,
    NotFound,
    MethodNotAllowed,
    RequestTimeout,
    Conflict,
    IdempotencyConflict,
    Erased,
    TooLarge,
    InvalidValue,
    UnknownField,
    UnknownEventType,
    SchemaViolation,
    LimitExceeded,
    DestinationRefused,
    DestinationUnresolvable,
    TooManyRequests,
    Unavailable,
}

impl Code {
    fn status(self) -> (u16, &'static str) {
        match self {
            Self::InvalidJson => (400, "Bad Request"),
            Self::Unauthorized => (401, "Unauthorized"),
            Self::Forbidden => (403, "Forbidden"),
            Self::NotFound => (404, "Not Found"),
            Self::MethodNotAllowed => (405, "Method Not Allowed"),
            Self::RequestTimeout => (408, "Request Timeout"),
            Self::Conflict | Self::IdempotencyConflict => (409, "Conflict"),
            Self::Erased => (410, "Gone"),
            Self::TooLarge => (413, "Content Too Large"),
            Self::InvalidValue
            | Self::UnknownField
            | Self::UnknownEventType
            | Self::SchemaViolation
            | Self::LimitExceeded
            | Self::DestinationRefused
            | Self::DestinationUnresolvable => (422, "Unprocessable Content"),
            Self::TooManyRequests => (429, "Too Many Requests"),
            Self::Unavailable => (503, "Service Unavailable"),
        }
    }
}

/// An RFC 9457 problem document. It never repeats a secret, a URL's path or a payload.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Problem {
    pub status: u16,
    pub title: &'static str,
    pub code: Code,
    /// What is wrong, and how to mend it.
    pub detail: String,
    /// The field or parameter at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// Where in that field a schema is broken, as a JSON Pointer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pointer: Option<String>,
    /// The event at fault in a batch, counted from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index: Option<usize>,
    /// The event that already holds the idempotency key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event_id: Option<EventId>,
    /// The endpoint that stands in the way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub endpoint_id: Option<EndpointId>,
    /// For the `Retry-After` header, where the wait is known.
    #[serde(skip)]
    pub retry_after_seconds: Option<u64>,
    /// The end of `detail` that names a route, which pages leave out.
    #[serde(skip)]
    pub api_advice: &'static str,
}

/// Boxed, so that results stay small on the fast path.
#[derive(Debug, Clone)]
pub struct Error(pub Box<Problem>);

impl Error {
    pub fn new(code: Code, detail: impl Into<String>) -> Self {
        let ((status, title), detail) = (code.status(), detail.into());
        Self(Box::new(Problem {
            status,
            title,
            code,
            detail,
            field: None,
            pointer: None,
            index: None,
            event_id: None,
            endpoint_id: None,
            retry_after_seconds: None,
            api_advice: "",
        }))
    }

    pub fn in_field(code: Code, field: &str, complaint: impl fmt::Display) -> Self {
        let mut error = Self::new(code, format!("`{field}`: {complaint}"));
        error.0.field = Some(field.into());
        error
    }

    pub fn invalid(field: &str, complaint: impl fmt::Display) -> Self {
        Self::in_field(Code::InvalidValue, field, complaint)
    }

    /// `what` says which schema the field breaks.
    pub(crate) fn violation(field: &str, what: &str, Violation { path, complaint }: Violation) -> Self {
        let place = if path.is_empty() { String::new() } else { format!(" at {path}") };
        let mut error = Self::in_field(Code::SchemaViolation, field, format!("{what}{place}: {complaint}."));
        error.0.pointer = Some(path);
        error
    }

    /// The same whether the thing is absent or another workspace's.
    pub fn not_found(what: &str) -> Self {
        Self::new(Code::NotFound, format!("There is no such {what}. Check its id."))
    }

    pub(crate) fn with_api_advice(mut self, advice: &'static str) -> Self {
        (self.0.api_advice, self.0.detail) = (advice, format!("{} {advice}", self.0.detail));
        self
    }

    pub(crate) fn at_index(mut self, index: usize) -> Self {
        (self.0.index, self.0.detail) = (Some(index), format!("events[{index}]: {}", self.0.detail));
        self
    }

    pub(crate) fn about_event(mut self, id: Option<EventId>) -> Self {
        self.0.event_id = id;
        self
    }

    pub(crate) fn about_endpoint(mut self, id: EndpointId) -> Self {
        self.0.endpoint_id = Some(id);
        self
    }

    pub(crate) fn retry_after(mut self, seconds: u64) -> Self {
        self.0.retry_after_seconds = Some(seconds);
        self
    }

    pub(crate) fn unavailable() -> Self {
        Self::new(Code::Unavailable, "The store is not available. Try again shortly; the server's log has the cause.")
    }
}

impl From<sealpost_store::Error> for Error {
    fn from(error: sealpost_store::Error) -> Self {
        tracing::error!(%error, "a request failed in the store");
        Self::unavailable()
    }
}

impl From<sealpost_rules::Fault> for Error {
    fn from(fault: sealpost_rules::Fault) -> Self {
        Self::invalid(fault.field, fault.complaint)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.detail)
    }
}

impl std::error::Error for Error {}
