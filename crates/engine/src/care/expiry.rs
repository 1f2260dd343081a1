//! Every delivery ends: one that stays unfinished for too long fails as `expired`.

use foldhash::HashMap;
use sealpost_model::{DeliveryKey, ErrorCode, Seq, Timestamp};
use sealpost_store::Result;

use super::SLICE_ROWS;
use crate::{Engine, Work};

impl Engine {
    /// `queues` has each endpoint with unfinished deliveries, and when its first is due.
    pub(super) async fn expire(&self, queues: &[(Seq, Timestamp)]) -> Result<()> {
        let before = self.now() - self.node().care.expiry;
        let overdue = queues.iter().filter(|(_, first)| *first < before).map(|(endpoint, _)| Some(*endpoint));
        for endpoint in overdue.chain([None]).collect::<Vec<_>>() {
            while self.slice(move |work| work.expire(endpoint, before)).await? == SLICE_ROWS {}
        }
        Ok(())
    }
}

impl Work<'_, '_, '_> {
    /// Expires a slice of one endpoint's queue, or with `None` of all waiting retries, and says how many.
    fn expire(&mut self, endpoint: Option<Seq>, before: Timestamp) -> Result<usize> {
        self.tx.lock_queue();
        let overdue: Vec<DeliveryKey> = match endpoint {
            Some(endpoint) => self.tx.overdue(endpoint, before, SLICE_ROWS)?,
            None => self.tx.overdue_retries(before, SLICE_ROWS)?,
        };
        self.tx.expire(&overdue)?;

        let told = self.tx.without_built_in_types(&overdue)?;
        let mut health: HashMap<_, _> = self.tx.health_of(told.iter().map(|it| it.endpoint))?.into_iter().collect();
        for delivery in &told {
            let entry = health.entry(delivery.endpoint).or_default();
            (entry.failed, entry.reason) = (entry.failed + 1, ErrorCode::Expired.to_string());
        }
        self.tx.save_health(&health.into_iter().collect::<Vec<_>>())?;
        Ok(overdue.len())
    }
}
