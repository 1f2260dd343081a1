//! The demo's calls to the API, made as any host would make them.

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use http::{
    Method, Request,
    header::{AUTHORIZATION, CONTENT_TYPE},
};
use http_body_util::{BodyExt, Full};
use hyper_util::{
    client::legacy::{self, connect::HttpConnector},
    rt::TokioExecutor,
};
use serde_json::Value;

use crate::first_steps::Caller;

pub struct Client {
    pub caller: Caller,
    http: legacy::Client<HttpConnector, Full<Bytes>>,
}

impl Client {
    pub fn new(caller: Caller) -> Self {
        Self { caller, http: legacy::Client::builder(TokioExecutor::new()).build_http() }
    }

    pub async fn get(&self, path: &str) -> Result<Value> {
        self.send(Method::GET, path, String::new()).await
    }

    pub async fn send(&self, method: Method, path: &str, body: String) -> Result<Value> {
        let request = Request::builder()
            .method(&method)
            .uri(self.caller.url(path))
            .header(AUTHORIZATION, format!("Bearer {}", self.caller.key))
            .header(CONTENT_TYPE, "application/json")
            .body(body.into())?;
        let response = self.http.request(request).await?;
        let status = response.status();
        let answer: Value = serde_json::from_slice(&response.into_body().collect().await?.to_bytes())?;
        ensure!(status.is_success(), "{method} {path} got {status}: {}", answer["detail"]);
        Ok(answer)
    }
}

pub fn text<'a>(answer: &'a Value, field: &str) -> Result<&'a str> {
    answer[field].as_str().with_context(|| format!("the API's answer has no {field}"))
}
