//! Publishing while expired events are pruned.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::rig::Rig;
use crate::Options;
use crate::load::Extent;
use crate::report::{Figures, Metric, number};

const RETENTION: Duration = Duration::from_secs(2);
const SECONDS_PER_DAY: f64 = 86_400.0;
const PRUNED: &str = "sealpost_events_pruned_total";

pub fn note(options: &Options) -> String {
    format!(
        "{} events are published in batches and delivered, and the server restarts with a retention of {RETENTION:?}. \
         Publishing starts once pruning has, and must end before pruning does. Both are counted over that time.",
        number(options.expired as f64),
    )
}

impl Rig<'_> {
    pub async fn retention(&mut self) -> Result<Figures> {
        let expired = self.fill(self.options.expired).await?;
        // Every event has then expired when the first pass begins.
        tokio::time::sleep(RETENTION).await;
        let days = RETENTION.as_secs_f64() / SECONDS_PER_DAY;
        self.sender.restart_with(&[("SEALPOST_WEBHOOK_RETENTION_DAYS", days.to_string())]).await?;
        self.await_metric(PRUNED, |pruned| pruned > 0.0).await?;

        let (api, cpu_before) = (self.sender.api(), self.cpu_seconds()?);
        let (pruned_before, started) = (api.metric(PRUNED).await?, Instant::now());
        let published = self.publish(Extent::Flood(self.options.publishing_time())).await?;
        let (pruned_after, time) = (api.metric(PRUNED).await?, started.elapsed());
        ensure!(pruned_after < expired as f64, "pruning ended before publishing: raise --expired or lower --seconds");

        let mut figures = self.await_arrivals(&published, &cpu_before).await?;
        let pruned = pruned_after - pruned_before;
        figures.insert(Metric::PruneRate, pruned / time.as_secs_f64());
        figures.insert(Metric::PrunedPerPublished, pruned / published.events as f64);
        Ok(figures)
    }
}
