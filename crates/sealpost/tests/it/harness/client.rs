//! JSON calls over real sockets.

use std::{error::Error, net::SocketAddr};

use bytes::Bytes;
use http::{HeaderMap, Request, header};
use http_body_util::{BodyExt, Full};
use hyper_util::{
    client::legacy::{self, connect::HttpConnector},
    rt::TokioExecutor,
};
use serde_json::{Value, json};

use super::{Json, within_deadline};

/// A caller of one server, with the headers that it sends on every request.
#[derive(Clone)]
pub struct Client {
    pool: legacy::Client<HttpConnector, Full<Bytes>>,
    pub address: SocketAddr,
    headers: HeaderMap,
}

impl Client {
    pub fn anonymous(address: SocketAddr) -> Self {
        let mut connector = HttpConnector::new();
        connector.set_nodelay(true);
        let pool = legacy::Client::builder(TokioExecutor::new()).build(connector);
        Self { pool, address, headers: HeaderMap::new() }.with_header("content-type", "application/json")
    }

    pub fn with_header(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.insert(name, value.parse().expect("a header value"));
        client
    }

    pub fn with_key(&self, key: &str) -> Self {
        self.with_header("authorization", &format!("Bearer {key}"))
    }

    /// Sends to a path from the root. It fails where no answer comes, as when the server was killed.
    pub async fn try_send(&self, method: &str, path: &str, body: impl Into<Bytes>) -> Result<Answer, Box<dyn Error>> {
        let url = format!("http://{}{path}", self.address);
        let mut request = Request::builder().method(method).uri(url).body(Full::new(body.into()))?;
        *request.headers_mut() = self.headers.clone();
        let call = format!("{method} {path}");
        let (head, body) = within_deadline(&call, self.pool.request(request)).await?.into_parts();
        let body = within_deadline(&call, body.collect()).await?.to_bytes();
        Ok(Answer { call, status: head.status.as_u16(), headers: head.headers, text: String::from_utf8(body.into())? })
    }

    /// Gets a path from the root.
    pub async fn fetch(&self, path: &str) -> Answer {
        self.try_send("GET", path, "").await.unwrap_or_else(|error| panic!("GET {path}: {error:?}"))
    }

    /// Sends exact bytes to a route under `/api/v1`.
    pub async fn send(&self, method: &str, route: &str, body: impl Into<Bytes>) -> Answer {
        let answer = self.try_send(method, &format!("/api/v1{route}"), body).await;
        answer.unwrap_or_else(|error| panic!("{method} {route}: {error:?}"))
    }

    pub async fn get(&self, route: &str) -> Answer {
        self.send("GET", route, "").await
    }

    pub async fn delete(&self, route: &str) -> Answer {
        self.send("DELETE", route, "").await
    }

    pub async fn post(&self, route: &str, body: Value) -> Answer {
        self.send("POST", route, body.to_string()).await
    }

    pub async fn put(&self, route: &str, body: Value) -> Answer {
        self.send("PUT", route, body.to_string()).await
    }

    pub async fn patch(&self, route: &str, body: Value) -> Answer {
        self.send("PATCH", route, body.to_string()).await
    }

    /// Every item of a list, from all of its pages.
    pub async fn items(&self, route: &str) -> Vec<Value> {
        let separator = if route.contains('?') { '&' } else { '?' };
        let mut items = Vec::new();
        let mut page = self.get(route).await.json(200);
        loop {
            items.extend_from_slice(page.list("items"));
            let Some(cursor) = page["next_cursor"].as_str() else { return items };
            let cursor: String = form_urlencoded::byte_serialize(cursor.as_bytes()).collect();
            let next_page = self.get(&format!("{route}{separator}cursor={cursor}")).await.json(200);
            assert_ne!(next_page["next_cursor"], page["next_cursor"], "the cursor of {route} does not advance");
            page = next_page;
        }
    }
}

#[derive(Debug)]
#[must_use = "check the answer with `json`, `problem` or `no_content`"]
pub struct Answer {
    call: String,
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Answer {
    /// Asserts the status and returns the body.
    #[track_caller]
    pub fn json(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{} answered {}", self.call, self.text);
        serde_json::from_str(&self.text).unwrap_or_else(|error| panic!("{error} in {self:?}"))
    }

    #[track_caller]
    pub fn no_content(&self) {
        assert_eq!((self.status, self.text.as_str()), (204, ""), "{}", self.call);
    }

    /// Asserts that this is a whole problem document with that status and code, and returns it.
    #[track_caller]
    pub fn problem(&self, status: u16, code: &str) -> Value {
        let problem = self.json(status);
        assert_eq!(self.headers[header::CONTENT_TYPE], "application/problem+json", "{}", self.call);
        problem.assert_has(json!({"status": status, "code": code}));
        assert!(!problem.text("title").is_empty() && !problem.text("detail").is_empty(), "{problem}");
        problem
    }

    /// Asserts a 422 with that code which points at `field`, or at a part of it.
    #[track_caller]
    pub fn refuses(&self, field: &str, code: &str) -> Value {
        let problem = self.problem(422, code);
        assert!(problem.text("field").starts_with(field), "`{field}` is not the field of {problem}");
        problem
    }
}
