//! Sealpost's use cases, each with its permission check. The API and the dashboard are faces on this crate.

pub mod audit;
mod caller;
pub mod deliveries;
pub mod endpoints;
pub mod erasure;
mod error;
pub mod event_types;
pub mod events;
mod fields;
pub mod json;
pub mod keys;
mod paging;
pub mod publish;
pub mod replays;
pub mod workspaces;

pub use caller::Caller;
pub use error::{Code, Error, Problem};
pub use paging::Page;
use sealpost_engine::Engine;
use sealpost_signature::Format;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, Copy)]
pub struct Config {
    pub default_format: Format,
    pub max_event_bytes: usize,
    pub max_endpoints_per_workspace: usize,
    pub rotation_overlap: std::time::Duration,
}

#[derive(Clone)]
pub struct Service {
    engine: Engine,
    config: Config,
}

/// What a `PUT` did.
pub enum Saved<T> {
    Created(T),
    Updated(T),
}

impl Service {
    pub fn new(engine: Engine, config: Config) -> Self {
        Self { engine, config }
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    pub async fn is_ready(&self) -> bool {
        self.engine.is_ready().await
    }
}
