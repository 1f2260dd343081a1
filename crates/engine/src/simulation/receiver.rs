//! How the other end of an endpoint behaves.

use std::time::Duration;

use rand::RngExt;
use sealpost_model::{ErrorCode, Reply};

#[derive(Debug, Clone, Copy)]
pub enum Receiver {
    Quick,
    Slow,
    Hanging,
    Failing,
    /// Up and down by turns.
    Flapping,
    /// It often sends `Retry-After`.
    Limiting,
}

/// After this the hanging answer, or their breakers would keep a run going for ever.
const HANGS_FOR: Duration = Duration::from_secs(30);
const FLAP_SECONDS: u64 = 7;

impl Receiver {
    pub const ALL: [Self; 6] = [Self::Quick, Self::Slow, Self::Hanging, Self::Failing, Self::Flapping, Self::Limiting];

    /// The reply to a request that starts `elapsed` into the run, and how long it takes.
    pub fn answer(self, elapsed: Duration, timeout: Duration, rng: &mut impl RngExt) -> (Reply, Duration) {
        let status = |status| Reply::Answered { status, retry_after: None };
        let quickly = Duration::from_millis(rng.random_range(1..30));
        let slowly = timeout.mul_f64(rng.random_range(0.3..0.8));
        match self {
            Self::Slow => (status(200), slowly),
            Self::Hanging if elapsed < HANGS_FOR => (Reply::NoAnswer(ErrorCode::Timeout), timeout),
            Self::Failing => (status(500), if rng.random() { slowly } else { quickly }),
            Self::Flapping if (elapsed.as_secs() / FLAP_SECONDS) % 3 == 1 => {
                (if rng.random() { status(503) } else { Reply::NoAnswer(ErrorCode::Connect) }, quickly)
            }
            Self::Limiting if rng.random_bool(0.2) => {
                let retry_after = Some(Duration::from_secs(rng.random_range(1..4)));
                (Reply::Answered { status: 429, retry_after }, quickly)
            }
            _ => (status(204), quickly),
        }
    }
}
