//! Which deliveries arrived and when, and whether those are all that were published.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use parking_lot::Mutex;

use super::payload::{Stamp, Tag};
use crate::workload::Workload;

/// Publishing stops here, which bounds the ledger and the sender's store.
pub const MAX_EVENTS: u64 = 20_000_000;
/// What has not arrived after this long a silence is lost. It outlasts a breaker's probe, a first backoff of 33 s and
/// Svix's timeout of 30 s.
const MAX_SILENCE: Duration = Duration::from_secs(75);
/// Arrivals carry their own times, so this does not enter any figure.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

pub struct Ledger {
    /// Of the events that it counts.
    pub tag: Tag,
    workspaces: u64,
    endpoints_per_workspace: u64,
    arrivals: Mutex<Arrivals>,
}

#[derive(Default)]
pub struct Arrivals {
    /// A flag for each pair of event and endpoint, by sequence.
    seen: Vec<bool>,
    /// Of distinct deliveries, in order of arrival.
    times: Vec<Instant>,
    pub delays_ms: Vec<f64>,
    pub duplicates: u64,
    /// Requests that were cut short, not of this run, or sent to another workspace's endpoint.
    strays: u64,
}

impl Ledger {
    pub fn new(workload: &Workload, tag: Tag) -> Self {
        let Workload { workspaces, endpoints_per_workspace, .. } = *workload;
        Self { tag, workspaces, endpoints_per_workspace, arrivals: Mutex::default() }
    }

    /// Endpoints are numbered through all workspaces, and events go to the workspaces in turn.
    pub fn record(&self, stamp: &Stamp, endpoint: u64, now: Instant) {
        let fanout = self.endpoints_per_workspace;
        if stamp.sequence >= MAX_EVENTS || endpoint / fanout != stamp.sequence % self.workspaces {
            return self.record_stray();
        }
        let slot = (stamp.sequence * fanout + endpoint % fanout) as usize;
        let mut arrivals = self.arrivals.lock();
        if arrivals.seen.len() <= slot {
            arrivals.seen.resize(slot + 1, false);
        }
        if std::mem::replace(&mut arrivals.seen[slot], true) {
            arrivals.duplicates += 1;
        } else {
            arrivals.times.push(now);
            arrivals.delays_ms.push((now - stamp.published).as_secs_f64() * 1e3);
        }
    }

    pub fn record_stray(&self) {
        self.arrivals.lock().strays += 1;
    }

    /// Waits until so many deliveries have arrived, or no more do.
    pub async fn reach(&self, deliveries: usize) {
        await_count(deliveries, || self.arrivals.lock().count()).await;
    }

    /// Waits until every delivery of the first `events` has arrived, and fails if one does not. Then it starts afresh.
    pub async fn wait_for(&self, events: u64) -> Result<Arrivals> {
        let expected = (events * self.endpoints_per_workspace) as usize;
        self.reach(expected).await;
        let arrivals = std::mem::take(&mut *self.arrivals.lock());
        let lost = expected - arrivals.seen.iter().take(expected).filter(|seen| **seen).count();
        let strays = arrivals.strays as usize + arrivals.count() - (expected - lost);
        ensure!(lost == 0 && strays == 0, "{lost} of {expected} deliveries were lost, and {strays} unexpected arrived");
        ensure!(expected > 0, "nothing was published");
        Ok(arrivals)
    }
}

/// Waits until the count reaches `expected` or has stopped growing, and returns it.
pub async fn await_count(expected: usize, count: impl Fn() -> usize) -> usize {
    let mut progress = (count(), tokio::time::Instant::now());
    while progress.0 < expected && progress.1.elapsed() < MAX_SILENCE {
        tokio::time::sleep(POLL_INTERVAL).await;
        let count = count();
        if count > progress.0 {
            progress = (count, tokio::time::Instant::now());
        }
    }
    progress.0
}

impl Arrivals {
    pub fn count(&self) -> usize {
        self.times.len()
    }

    pub fn last(&self) -> Instant {
        self.times[self.count() - 1]
    }

    pub fn delays_ms_of_published_before(&self, end: Instant) -> Vec<f64> {
        let is_early =
            |(arrived, delay_ms): &(&Instant, &f64)| **arrived < end + Duration::from_secs_f64(*delay_ms / 1e3);
        self.times.iter().zip(&self.delays_ms).filter(is_early).map(|(_, delay_ms)| *delay_ms).collect()
    }

    /// Distinct deliveries a second, from `start` to the last arrival.
    pub fn rate_since(&self, start: Instant) -> f64 {
        self.count() as f64 / (self.last() - start).as_secs_f64()
    }

    /// Distinct deliveries a second, from the first arrival until `share` of them had arrived.
    pub fn drain_rate(&self, share: f64) -> f64 {
        let last = (self.count() as f64 * share).ceil() as usize - 1;
        last as f64 / (self.times[last] - self.times[0]).as_secs_f64()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workload::SINGLE;

    /// Two events for two workspaces of two endpoints. Each arrival is a sequence, an endpoint and a second.
    async fn settle(start: Instant, arrivals: &[(u64, u64, u64)]) -> Result<Arrivals, String> {
        let ledger = Ledger::new(&Workload { workspaces: 2, endpoints_per_workspace: 2, ..SINGLE }, Tag::random());
        for &(sequence, endpoint, second) in arrivals {
            ledger.record(&Stamp { sequence, published: start }, endpoint, start + Duration::from_secs(second));
        }
        ledger.wait_for(2).await.map_err(|error| error.to_string())
    }

    #[tokio::test(start_paused = true)]
    async fn rates_count_distinct_deliveries_alone() {
        let start = Instant::now();
        let arrivals = settle(start, &[(1, 3, 4), (0, 0, 5), (0, 1, 8), (1, 2, 40), (0, 0, 99)]).await.unwrap();
        assert_eq!(arrivals.duplicates, 1);
        assert_eq!(arrivals.delays_ms, [4e3, 5e3, 8e3, 40e3]);
        assert_eq!(arrivals.rate_since(start), 0.1);
        assert_eq!(arrivals.drain_rate(0.75), 0.5, "neither the wait for the first nor the straggler counts");
    }

    #[tokio::test(start_paused = true)]
    async fn a_delay_counts_by_when_its_event_was_published() {
        let (start, ledger) = (Instant::now(), Ledger::new(&SINGLE, Tag::random()));
        let at = |second| start + Duration::from_secs(second);
        ledger.record(&Stamp { sequence: 1, published: at(6) }, 0, at(7));
        ledger.record(&Stamp { sequence: 0, published: at(4) }, 0, at(9));
        assert_eq!(ledger.wait_for(2).await.unwrap().delays_ms_of_published_before(at(5)), [5e3]);
    }

    #[tokio::test(start_paused = true)]
    async fn nothing_stands_in_for_a_lost_delivery() {
        let (duplicate, misrouted, unpublished) = ((1, 2, 1), (1, 1, 1), (2, 0, 1));
        for (substitute, strays) in [(duplicate, 0), (misrouted, 1), (unpublished, 1)] {
            let error = settle(Instant::now(), &[(0, 0, 1), (0, 1, 1), (1, 2, 1), substitute]).await.err();
            assert_eq!(error, Some(format!("1 of 4 deliveries were lost, and {strays} unexpected arrived")));
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_delivery_to_another_workspace_fails_a_complete_run() {
        let error = settle(Instant::now(), &[(0, 0, 1), (0, 1, 1), (1, 2, 1), (1, 3, 1), (0, 2, 1)]).await.err();
        assert_eq!(error.as_deref(), Some("0 of 4 deliveries were lost, and 1 unexpected arrived"));
    }
}
