//! Publishing and listing on a store with a long history.

mod fill;
mod lists;

use anyhow::Result;

pub use fill::{Landmarks, note};

use super::rig::Rig;
use crate::report::{Figures, Metric};

impl Rig<'_> {
    pub async fn history(&mut self) -> Result<Figures> {
        let landmarks = match self.landmarks.take() {
            Some(landmarks) => landmarks,
            None => self.fill_history().await?,
        };
        let mut figures = self.flood().await?;
        self.await_empty_queues().await?;

        let timings = lists::time_all(&mut self.sender.api().connect().await?, &landmarks).await?;
        for timing in &timings {
            eprintln!("{:9.2} ms {:3} items  {}", timing.median_ms, timing.items, timing.name);
        }
        figures.extend(timings.last().map(|slowest| (Metric::SlowestListMs, slowest.median_ms)));
        self.landmarks = Some(landmarks);
        Ok(figures)
    }
}
