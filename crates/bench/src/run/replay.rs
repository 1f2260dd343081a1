//! Fresh events beside a replay to the same endpoint.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use http::Method;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::rig::{IDLE_TIME, Rig, delays};
use crate::Options;
use crate::load::Extent;
use crate::report::{Figures, Metric, number};
use crate::workload::STEADY_INTERVAL;

/// Early memory is read when this share of the replay has arrived.
const EARLY_SHARE: f64 = 0.1;

pub fn note(options: &Options) -> String {
    format!(
        "{} events are published in batches and delivered, the server restarts, and all are replayed and must arrive. \
         Delay is that of fresh events to the same endpoint, one every {STEADY_INTERVAL:?} while the replay lasts. The \
         rate is the replay's. Memory is read when {}% of it has arrived, and at its end.",
        number(options.replayed as f64),
        EARLY_SHARE * 100.0,
    )
}

impl Rig<'_> {
    pub async fn replay(&mut self) -> Result<Figures> {
        let events = self.fill(self.options.replayed).await?;
        // Memory left over from filling would hide any growth.
        self.sender.restart_with(&[]).await?;
        tokio::time::sleep(IDLE_TIME).await;

        let mut connection = self.sender.api().connect().await?;
        let path = format!("endpoints/{}/replay", connection.first("endpoints", "id").await?);
        let since = connection.first("events?sort=created_at", "created_at").await?;
        let (cpu_before, started) = (self.cpu_seconds()?, Instant::now());
        connection.send(Method::POST, &path, json!({"which": "all", "since": since})).await?;

        let replayed = CancellationToken::new();
        let replaying = async {
            self.stored.reach((events as f64 * EARLY_SHARE) as usize).await;
            let early_memory_mb = self.memory_mb()?;
            let arrivals = self.stored.wait_for(events).await?;
            replayed.cancel();
            let mut figures = self.costs(&cpu_before, &arrivals)?;
            figures.extend([
                (Metric::Rate, arrivals.rate_since(started)),
                (Metric::EarlyMemoryMb, early_memory_mb),
                (Metric::MemoryMb, self.memory_mb()?),
            ]);
            Ok((figures, arrivals.last()))
        };
        let publishing = self.publish(Extent::PacedUntil { stop: replayed.clone(), interval: STEADY_INTERVAL });
        let ((mut figures, ended), published) = tokio::try_join!(replaying, publishing)?;

        let delays_ms = self.fresh.wait_for(published.events).await?.delays_ms_of_published_before(ended);
        ensure!(!delays_ms.is_empty(), "the replay ended before the first fresh event: raise --replayed");
        figures.extend(delays(&delays_ms));
        Ok(figures)
    }

    fn memory_mb(&self) -> Result<f64> {
        Ok(self.sender.usage()?.context("no node runs")?.memory_mb)
    }
}
