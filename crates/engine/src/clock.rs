use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use sealpost_model::Timestamp;

/// The one source of the time of day, which tests replace.
#[derive(Clone)]
pub struct Clock(Arc<dyn Fn() -> Timestamp + Send + Sync>);

impl Clock {
    pub fn new(read: impl Fn() -> Timestamp + Send + Sync + 'static) -> Self {
        Self(Arc::new(read))
    }

    pub fn system() -> Self {
        Self::new(|| Timestamp(SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64))
    }

    pub fn now(&self) -> Timestamp {
        (self.0)()
    }
}
