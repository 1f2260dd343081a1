//! One run of one workload on one sender.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use tokio_util::sync::CancellationToken;

use crate::Options;
use crate::load::{self, Extent, Ledger, Receiver, Tag};
use crate::report::{Figures, Metric, percentile};
use crate::sender::{self, Kind, Sender};
use crate::workload::{Plan, Workload};

const MAX_RUN_TIME: Duration = Duration::from_secs(30 * 60);
/// How long the sender rests before its idle memory is read.
const IDLE_TIME: Duration = Duration::from_secs(1);
/// The share of a backlog whose drain is timed. The few deliveries that tripped the breaker spent an attempt and may
/// wait out their backoff, which says nothing of throughput. They must still arrive.
pub const TIMED_BACKLOG_SHARE: f64 = 0.999;

/// Runs the workload on a fresh store, and cleans up however that ends.
pub async fn once(workload: &Workload, kind: Kind, options: &Options, stop: &CancellationToken) -> Result<Figures> {
    let tag = Tag::random();
    let ledger = Arc::new(Ledger::new(workload));
    let receiver = Receiver::bind(workload, tag, ledger.clone())?;
    let mut sender = Sender::new(kind, options, workload, tag, receiver.ca_file())?;
    let run = Run { workload, options, tag, ledger, receiver, sender: &mut sender };
    let outcome = tokio::select! {
        outcome = run.measure() => outcome,
        () = tokio::time::sleep(MAX_RUN_TIME) => Err(anyhow!("not finished within {MAX_RUN_TIME:?}")),
        () = stop.cancelled() => Err(anyhow!("interrupted")),
    };
    let outcome = outcome.map_err(|error| anyhow!("{error:#}{}", sender.log_tail()));
    let cleaned = sender.clean_up().await;
    outcome.and_then(|figures| cleaned.map(|()| figures))
}

struct Run<'a, 'o> {
    workload: &'a Workload,
    options: &'a Options,
    tag: Tag,
    ledger: Arc<Ledger>,
    receiver: Receiver,
    sender: &'a mut Sender<'o>,
}

impl Run<'_, '_> {
    async fn measure(mut self) -> Result<Figures> {
        self.sender.start().await?;
        self.sender.api().set_up(self.receiver.base_url()).await?;
        let time = Duration::from_secs(self.options.seconds);
        let mut figures = match self.workload.plan {
            Plan::Flood => self.deliver(Extent::Flood(time)).await?,
            Plan::Paced(interval) => self.deliver(Extent::Paced { time, interval }).await?,
            Plan::Backlog => self.backlog().await?,
            Plan::Idle => {
                tokio::time::sleep(IDLE_TIME).await;
                Figures::new()
            }
        };
        if let Some(usage) = self.sender.usage()? {
            figures.extend([(Metric::MemoryMb, usage.memory_mb), (Metric::PeakMemoryMb, usage.peak_memory_mb)]);
        }
        Ok(figures)
    }

    async fn deliver(&mut self, extent: Extent) -> Result<Figures> {
        self.receiver.open()?;
        let cpu_before = self.cpu_seconds()?;
        let published = load::publish(self.sender.api(), self.tag, extent).await?;
        let arrivals = self.ledger.wait_for(published.events).await?;
        let mut figures = self.cpu_per_delivery(&cpu_before, arrivals.count())?;
        figures.extend([
            (Metric::Rate, arrivals.rate_since(published.started)),
            (Metric::MedianDelayMs, percentile(&arrivals.delays_ms, 0.5)),
            (Metric::P99DelayMs, percentile(&arrivals.delays_ms, 0.99)),
            (Metric::Duplicates, arrivals.duplicates as f64),
        ]);
        Ok(figures)
    }

    async fn backlog(&mut self) -> Result<Figures> {
        let published = load::publish(self.sender.api(), self.tag, Extent::Events(self.options.backlog)).await?;
        self.sender.kill_nodes().await?;
        let restarted = Instant::now();
        self.sender.start_nodes().await?;
        let restart_time = restarted.elapsed();

        self.receiver.open()?;
        let cpu_before = self.cpu_seconds()?;
        let arrivals = self.ledger.wait_for(published.events).await?;
        let mut figures = self.cpu_per_delivery(&cpu_before, arrivals.count())?;
        figures.extend([
            (Metric::Rate, arrivals.drain_rate(TIMED_BACKLOG_SHARE)),
            (Metric::RestartSeconds, restart_time.as_secs_f64()),
            (Metric::Duplicates, arrivals.duplicates as f64),
        ]);
        Ok(figures)
    }

    /// The CPU time used so far, under the metric that each process counts towards.
    fn cpu_seconds(&self) -> Result<Figures> {
        let mut seconds = Figures::from([(Metric::BenchmarkCpuMicros, sender::own_usage()?.cpu_seconds)]);
        seconds.extend(self.sender.usage()?.map(|usage| (Metric::SenderCpuMicros, usage.cpu_seconds)));
        Ok(seconds)
    }

    fn cpu_per_delivery(&self, before: &Figures, deliveries: usize) -> Result<Figures> {
        let per_delivery = |(metric, seconds)| (metric, (seconds - before[&metric]) * 1e6 / deliveries as f64);
        Ok(self.cpu_seconds()?.into_iter().map(per_delivery).collect())
    }
}
