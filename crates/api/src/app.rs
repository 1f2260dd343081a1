//! What every handler shares, in the API and in the pages.

use std::net::IpAddr;
use std::sync::Arc;

use axum::body::Body;
use axum::http::request::Parts;
use bytes::Bytes;
use ipnet::IpNet;
use sealpost_model::limits;
use sealpost_service::{Caller, Code, Error, Result, Service};
use tokio::sync::Semaphore;

use crate::client::Peer;
use crate::extract::bearer;
use crate::{SESSION_COOKIE, Site, body, cookie};

/// For every request but those that publish.
const BODY_BYTES: usize = 1_000_000;
/// Room for two of the longest passwords, or the longest URL.
const STRANGER_BODY_BYTES: usize = 32_000;

/// Whether a request's credentials were checked before its body is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sender {
    Known,
    Anyone,
}

#[derive(Clone)]
pub struct App {
    pub service: Service,
    pub site: Arc<Site>,
    /// One permit for each byte of request bodies that may be held at once.
    pub(crate) body_budget: Arc<Semaphore>,
    trusted_proxies: Arc<[IpNet]>,
}

impl App {
    pub fn new(service: Service, site: Site, trusted_proxies: Vec<IpNet>) -> Self {
        let body_budget = Arc::new(Semaphore::new(limits::BODY_BYTES_HELD));
        Self { service, site: Arc::new(site), body_budget, trusted_proxies: trusted_proxies.into() }
    }

    pub fn client(&self, parts: &Parts) -> Option<IpAddr> {
        parts.extensions.get::<Peer>().map(|peer| peer.client(&parts.headers, &self.trusted_proxies))
    }

    /// By the request's API key or else its cookie; `None` where it has neither.
    pub async fn caller(&self, parts: &Parts) -> Result<Option<Caller>> {
        let mut caller = match (bearer(&parts.headers), cookie(&parts.headers, SESSION_COOKIE)) {
            (None, None) => return Ok(None),
            (None, Some(session)) => {
                if !parts.method.is_safe() {
                    self.check_same_origin(parts)?;
                }
                self.service.authenticate_user(session).await?
            }
            (key, _) => self.service.authenticate(key).await?,
        };
        caller.address = self.client(parts);
        Ok(Some(caller))
    }

    pub(crate) async fn required_caller(&self, parts: &Parts) -> Result<Caller> {
        match self.caller(parts).await? {
            Some(caller) => Ok(caller),
            None => self.service.authenticate(None).await,
        }
    }

    pub fn check_same_origin(&self, parts: &Parts) -> Result<()> {
        if self.site.is_own_request(&parts.headers) {
            return Ok(());
        }
        Err(Error::new(
            Code::Forbidden,
            "Requests from other sites are refused. Behind a proxy, set SEALPOST_PUBLIC_URL.",
        ))
    }

    /// Once it is read it no longer counts against the bodies held at once, so a stranger's must be small.
    pub async fn read_body(&self, body: Body, from: Sender) -> Result<Bytes> {
        let limit_bytes = if from == Sender::Known { BODY_BYTES } else { STRANGER_BODY_BYTES };
        Ok(body::read(body, limit_bytes, &self.body_budget).await?.bytes)
    }
}
