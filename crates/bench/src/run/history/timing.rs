//! The time that one request takes.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::report::percentile;

const CALLS: usize = 5;
/// A request that has taken this long is not made again: it has missed its target by far.
const MAX_TIME: Duration = Duration::from_secs(2);

pub struct Timing {
    /// The request, with placeholders for ids and times.
    name: String,
    median_ms: f64,
}

impl Timing {
    /// With the last answer.
    pub async fn of<T>(name: String, mut call: impl AsyncFnMut() -> Result<T>) -> Result<(Self, T)> {
        let (mut times_ms, started) = (Vec::new(), Instant::now());
        loop {
            let called = Instant::now();
            let answer = call().await.with_context(|| format!("`{name}` failed"))?;
            times_ms.push(called.elapsed().as_secs_f64() * 1e3);
            if times_ms.len() == CALLS || started.elapsed() >= MAX_TIME {
                return Ok((Self { name, median_ms: percentile(&times_ms, 0.5) }, answer));
            }
        }
    }
}

/// Prints them all, and gives the longest time.
pub fn slowest_ms(mut timings: Vec<Timing>) -> f64 {
    timings.sort_by(|one, other| one.median_ms.total_cmp(&other.median_ms));
    timings.iter().for_each(|timing| eprintln!("{:9.2} ms  {}", timing.median_ms, timing.name));
    timings.last().map_or(0.0, |slowest| slowest.median_ms)
}
