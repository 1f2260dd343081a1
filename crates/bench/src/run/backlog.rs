//! Deliveries wait for a dead endpoint, through a crash, and then drain.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::rig::Rig;
use crate::Options;
use crate::load::Extent;
use crate::report::{Figures, Metric, number};

/// The share of a backlog whose drain is timed. The few deliveries that tripped the breaker spent an attempt and may
/// wait out their backoff, which says nothing of throughput. They must still arrive.
const TIMED_SHARE: f64 = 0.999;
/// Sealpost's default. On PostgreSQL, a killed node's endpoints stay its own for this long.
const LEASE: Duration = Duration::from_secs(20);

pub fn note(options: &Options) -> String {
    format!(
        "{} deliveries; the restart follows a SIGKILL. The rate runs from the first arrival, which on PostgreSQL waits \
         for the killed node's lease to end, until {}% have arrived. The rest may be waiting out a backoff, and must \
         arrive too.",
        number(options.backlog as f64),
        TIMED_SHARE * 100.0,
    )
}

impl Rig<'_> {
    pub async fn backlog(&mut self) -> Result<Figures> {
        let published = self.publish(Extent::Events(self.options.backlog)).await?;
        self.sender.kill_nodes().await?;
        let restarted = Instant::now();
        self.sender.start_nodes().await?;
        let restart_time = restarted.elapsed();

        self.receiver.open()?;
        let cpu_before = self.cpu_seconds()?;
        if self.options.database_url.is_some() {
            // Silence during the lease is no sign of loss, so the ledger's patience starts after it.
            let _ = tokio::time::timeout(LEASE, self.fresh.reach(1)).await;
        }
        let arrivals = self.fresh.wait_for(published.events).await?;
        let mut figures = self.costs(&cpu_before, &arrivals)?;
        figures.insert(Metric::Rate, arrivals.drain_rate(TIMED_SHARE));
        figures.insert(Metric::RestartSeconds, restart_time.as_secs_f64());
        Ok(figures)
    }
}
