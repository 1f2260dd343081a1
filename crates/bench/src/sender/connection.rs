//! One kept-alive connection to a sender's API.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use http::header::{AUTHORIZATION, CONTENT_TYPE, COOKIE, HOST, SET_COOKIE};
use http::{HeaderMap, HeaderValue, Method, Request, StatusCode, Uri};
use http_body_util::{BodyExt, Full};
use hyper::client::conn::http1::{self, SendRequest};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_util::task::AbortOnDropHandle;

const MAX_CALL_TIME: Duration = Duration::from_secs(60);

pub struct Connection {
    requests: SendRequest<Full<Bytes>>,
    headers: HeaderMap,
    _driver: AbortOnDropHandle<hyper::Result<()>>,
}

impl Connection {
    pub async fn open(address: SocketAddr, token: &str) -> Result<Self> {
        let stream = TcpStream::connect(address).await.with_context(|| format!("cannot connect to {address}"))?;
        stream.set_nodelay(true)?;
        let (requests, driver) = http1::handshake(TokioIo::new(stream)).await?;
        let headers = HeaderMap::from_iter([
            (HOST, address.to_string().try_into()?),
            (AUTHORIZATION, format!("Bearer {token}").try_into()?),
            (CONTENT_TYPE, HeaderValue::from_static("application/json")),
        ]);
        Ok(Self { requests, headers, _driver: AbortOnDropHandle::new(tokio::spawn(driver)) })
    }

    /// Fails unless the answer has one of the `expected` statuses.
    pub async fn call(&mut self, method: Method, uri: Uri, body: Bytes, expected: &[StatusCode]) -> Result<Bytes> {
        Ok(self.exchange(method, uri, body, expected).await?.1)
    }

    /// From then on it carries a user's cookie instead of the key.
    pub async fn sign_in(&mut self, email: &str, password: &str) -> Result<()> {
        self.headers.remove(AUTHORIZATION);
        let (body, done) = (json!({"email": email, "password": password}), [StatusCode::NO_CONTENT]);
        let (headers, _) = self.exchange(Method::POST, uri("sessions")?, body.to_string().into(), &done).await?;
        let cookie = headers.get(SET_COOKIE).context("signing in set no cookie")?.to_str()?;
        self.headers.insert(COOKIE, cookie.split(';').next().unwrap_or_default().try_into()?);
        Ok(())
    }

    async fn exchange(
        &mut self,
        method: Method,
        uri: Uri,
        body: Bytes,
        expected: &[StatusCode],
    ) -> Result<(HeaderMap, Bytes)> {
        let mut request = Request::new(Full::new(body));
        *request.method_mut() = method;
        *request.uri_mut() = uri;
        *request.headers_mut() = self.headers.clone();
        let exchange = async {
            self.requests.ready().await?;
            let (head, body) = self.requests.send_request(request).await?.into_parts();
            let body = body.collect().await?.to_bytes();
            ensure!(
                expected.contains(&head.status),
                "the API answered {}: {}",
                head.status,
                String::from_utf8_lossy(&body)
            );
            Ok((head.headers, body))
        };
        tokio::time::timeout(MAX_CALL_TIME, exchange).await.context("the API did not answer")?
    }

    pub async fn send(&mut self, method: Method, path: &str, body: Value) -> Result<Value> {
        let done = [StatusCode::OK, StatusCode::CREATED, StatusCode::ACCEPTED];
        Ok(serde_json::from_slice(&self.call(method, uri(path)?, body.to_string().into(), &done).await?)?)
    }

    pub async fn get(&mut self, path: &str) -> Result<Value> {
        Ok(serde_json::from_slice(&self.call(Method::GET, uri(path)?, Bytes::new(), &[StatusCode::OK]).await?)?)
    }

    /// A field of a list's first item.
    pub async fn first(&mut self, path: &str, field: &str) -> Result<String> {
        text(&self.get(path).await?["items"][0], field).with_context(|| format!("`{path}` found nothing"))
    }
}

pub fn uri(path: &str) -> Result<Uri> {
    Ok(format!("/api/v1/{path}").try_into()?)
}

pub fn text(object: &Value, field: &str) -> Result<String> {
    Ok(object[field].as_str().with_context(|| format!("the answer has no `{field}`"))?.to_owned())
}
