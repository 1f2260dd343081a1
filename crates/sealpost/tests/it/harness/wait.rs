//! Waiting for a state that nothing signals, or for a time that the server goes by.

use std::{fmt::Debug, time::Duration};

use jiff::Timestamp;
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

/// Waits until the clock is past `time`, in the whole milliseconds that the server counts.
pub async fn await_time(time: Timestamp) {
    eventually(async || Timestamp::now(), |now| now.as_millisecond() > time.as_millisecond()).await;
}

/// A time to come, as the API spells it.
pub fn from_now(seconds: u64) -> String {
    format!("{:.3}", Timestamp::now() + Duration::from_secs(seconds))
}
