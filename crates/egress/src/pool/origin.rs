//! The pooled connections to one origin.

use std::net::IpAddr;
use std::sync::Arc;

use tokio::sync::watch;
use tokio::time::Instant;

use crate::connection::{Connection, Http2};

pub(super) struct Pooled {
    pub connection: Connection,
    pub used_at: Instant,
    /// Always 0 for HTTP/1.1, since such a connection leaves the pool while it is used.
    pub open_streams: usize,
}

impl Pooled {
    pub fn is_idle(&self) -> bool {
        self.open_streams == 0
    }
}

#[derive(Default)]
pub(super) struct Origin {
    /// The newest last. Taking from that end lets surplus connections grow old and expire.
    pub connections: Vec<Pooled>,
    pub speaks_http1: bool,
    /// Closes when the attempt that is opening a connection, which might turn out to be shareable, is done.
    pub opening: Option<watch::Receiver<()>>,
}

impl Origin {
    /// A connection to one of `addresses` that has room for a request.
    pub fn take(&mut self, addresses: &[IpAddr], shared_only: bool) -> Option<Connection> {
        let index = self.connections.iter().rposition(|pooled| match &pooled.connection {
            Connection::Http1(http1) => !shared_only && addresses.contains(&http1.address),
            Connection::Http2(http2) => {
                addresses.contains(&http2.address) && !http2.is_closed() && pooled.open_streams < http2.max_streams()
            }
        })?;
        let pooled = &mut self.connections[index];
        let Connection::Http2(http2) = &pooled.connection else {
            return Some(self.connections.remove(index).connection);
        };
        pooled.open_streams += 1;
        Some(Connection::Http2(http2.clone()))
    }

    pub fn position_of(&self, wanted: &Arc<Http2>) -> Option<usize> {
        let is_wanted =
            |pooled: &Pooled| matches!(&pooled.connection, Connection::Http2(it) if Arc::ptr_eq(it, wanted));
        self.connections.iter().position(is_wanted)
    }

    pub fn is_unused(&self) -> bool {
        self.connections.is_empty() && self.opening().is_none()
    }

    pub fn opening(&self) -> Option<&watch::Receiver<()>> {
        self.opening.as_ref().filter(|opening| opening.has_changed().is_ok())
    }
}
