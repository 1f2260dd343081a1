//! Publishing and listing on a store with a long history.

mod fill;
mod lists;
mod pages;
mod timing;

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

        let lists = lists::time_all(&mut self.sender.api().connect().await?, &landmarks).await?;
        figures.insert(Metric::SlowestListMs, timing::slowest_ms(lists));
        let pages = pages::time_all(&mut self.sender.connect_as_owner().await?, &landmarks).await?;
        figures.insert(Metric::SlowestPageMs, timing::slowest_ms(pages));
        self.landmarks = Some(landmarks);
        Ok(figures)
    }
}
