//! One kept-alive connection to a sender's API.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use http::header::{AUTHORIZATION, CONTENT_TYPE, HOST};
use http::{HeaderMap, HeaderValue, Method, Request, StatusCode, Uri};
use http_body_util::{BodyExt, Full};
use hyper::client::conn::http1::{self, SendRequest};
use hyper_util::rt::TokioIo;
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
    pub async fn call(&mut self, method: Method, uri: Uri, body: Bytes, expected: &[StatusCode]) -> Result<()> {
        let mut request = Request::new(Full::new(body));
        *request.method_mut() = method;
        *request.uri_mut() = uri;
        *request.headers_mut() = self.headers.clone();
        let exchange = async {
            self.requests.ready().await?;
            let (head, mut body) = self.requests.send_request(request).await?.into_parts();
            ensure!(
                expected.contains(&head.status),
                "the API answered {}: {}",
                head.status,
                String::from_utf8_lossy(&body.collect().await?.to_bytes())
            );
            while body.frame().await.transpose()?.is_some() {}
            Ok(())
        };
        tokio::time::timeout(MAX_CALL_TIME, exchange).await.context("the API did not answer")?
    }
}
