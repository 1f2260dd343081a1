//! The endpoints: one HTTP/1.1 server, with a path for each.

use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use bytes::Bytes;
use http::{Request, Response, StatusCode};
use http_body_util::{BodyExt, Empty};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use sealpost_testkit::Authority;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;
use tokio_util::task::AbortOnDropHandle;

use super::{Ledger, Tag};
use crate::sender::HANGING_PATH;
use crate::workload::Workload;

/// Every format's envelope and the stamp fit in this much of a body.
const STAMP_WITHIN_BYTES: usize = 384;
/// A sender may open all its connections at once.
const LISTEN_BACKLOG: u32 = 4096;

pub struct Receiver {
    /// Bound but not listening: the port is ours, and connections to it are refused.
    closed: Option<TcpSocket>,
    base_url: String,
    authority: Option<Authority>,
    endpoints: Arc<Endpoints>,
    accepting: Option<AbortOnDropHandle<()>>,
}

struct Endpoints {
    workload: Workload,
    tag: Tag,
    ledger: Arc<Ledger>,
    tls: Option<TlsAcceptor>,
}

impl Receiver {
    /// Takes a port, which refuses connections until [`Self::open`].
    pub fn bind(workload: &Workload, tag: Tag, ledger: Arc<Ledger>) -> Result<Self> {
        let socket = TcpSocket::new_v4()?;
        socket.bind((Ipv4Addr::LOCALHOST, 0).into())?;
        let base_url = format!("{}://{}", if workload.tls { "https" } else { "http" }, socket.local_addr()?);
        let authority = workload.tls.then(Authority::generate);
        let tls = authority.as_ref().map(|authority| authority.acceptor(&["127.0.0.1"], "http/1.1"));
        let endpoints = Arc::new(Endpoints { workload: *workload, tag, ledger, tls });
        Ok(Self { closed: Some(socket), base_url, authority, endpoints, accepting: None })
    }

    pub fn base_url(&self) -> &str {
        &self.base_url
    }

    pub fn ca_file(&self) -> Option<&Path> {
        self.authority.as_ref().map(Authority::ca_file)
    }

    /// Serves until dropped.
    pub fn open(&mut self) -> Result<()> {
        let listener = self.closed.take().context("the receiver is open already")?.listen(LISTEN_BACKLOG)?;
        self.accepting = Some(AbortOnDropHandle::new(tokio::spawn(self.endpoints.clone().accept(listener))));
        Ok(())
    }
}

impl Endpoints {
    async fn accept(self: Arc<Self>, listener: TcpListener) {
        let mut connections = JoinSet::new();
        loop {
            match listener.accept().await {
                Ok((stream, _)) => connections.spawn(self.clone().greet(stream)),
                Err(error) => return eprintln!("The receiver stopped accepting: {error}"),
            };
            while connections.try_join_next().is_some() {}
        }
    }

    /// A connection that breaks is the sender's to retry; the ledger notices if it does not.
    async fn greet(self: Arc<Self>, stream: TcpStream) -> Result<()> {
        stream.set_nodelay(true)?;
        match &self.tls {
            Some(tls) => self.serve(tls.accept(stream).await?).await,
            None => self.serve(stream).await,
        }
    }

    async fn serve(&self, stream: impl AsyncRead + AsyncWrite + Unpin) -> Result<()> {
        let service = service_fn(|request| self.answer(request));
        Ok(http1::Builder::new().auto_date_header(false).serve_connection(TokioIo::new(stream), service).await?)
    }

    async fn answer(&self, request: Request<Incoming>) -> hyper::Result<Response<Empty<Bytes>>> {
        let (head, mut body) = request.into_parts();
        let mut start = [0; STAMP_WITHIN_BYTES];
        let mut body_bytes = 0;
        while let Some(frame) = body.frame().await {
            let Ok(data) = frame?.into_data() else { continue };
            if let Some(room) = start.get_mut(body_bytes..) {
                let fits = room.len().min(data.len());
                room[..fits].copy_from_slice(&data[..fits]);
            }
            body_bytes += data.len();
        }
        if head.uri.path() == HANGING_PATH {
            std::future::pending::<()>().await;
        }
        let endpoint = head.uri.path().trim_start_matches('/').parse();
        match (self.tag.read_stamp(&start), endpoint) {
            (Some(stamp), Ok(endpoint)) if body_bytes >= self.workload.data_bytes => {
                self.ledger.record(&stamp, endpoint, Instant::now());
            }
            _ => self.ledger.record_stray(),
        }
        if !self.workload.answer_after.is_zero() {
            tokio::time::sleep(self.workload.answer_after).await;
        }
        let mut response = Response::new(Empty::new());
        *response.status_mut() = StatusCode::NO_CONTENT;
        Ok(response)
    }
}
