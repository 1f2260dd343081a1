//! The one way to wait for a state that nothing signals.

use std::{fmt::Debug, time::Duration};

use sealpost_testkit::DEADLINE;
use tokio::time::{Instant, sleep};

const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Reads until a value is `wanted`, and returns it.
pub async fn eventually<T: Debug>(read: impl AsyncFn() -> T, wanted: impl Fn(&T) -> bool) -> T {
    let deadline = Instant::now() + DEADLINE;
    loop {
        let value = read().await;
        if wanted(&value) {
            return value;
        }
        assert!(Instant::now() < deadline, "after {DEADLINE:?} the state is still {value:?}");
        sleep(POLL_INTERVAL).await;
    }
}
