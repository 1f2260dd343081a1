//! Pruning history, oldest first, so that the store's size levels off.

use std::time::Duration;

use sealpost_model::Seq;
use sealpost_store::Result;

use super::SLICE_ROWS;
use crate::Engine;

/// An endpoint's figures cover a day, however short its history is kept.
const TOTALS_KEPT_AT_LEAST: Duration = Duration::from_secs(2 * 86_400);

impl Engine {
    pub(super) async fn prune(&self) -> Result<()> {
        if !self.is_caretaker() {
            return Ok(());
        }
        let (policy, now) = (self.node().care, self.now());
        let (before, mut after, mut writing) = (now - policy.retention, Seq(0), false);
        loop {
            // Stretches that must stay, such as a dead endpoint's backlog, are passed over without the writer.
            let mut found = sealpost_store::Prunable::default();
            if !writing {
                found = self.read(move |tx| tx.prunable(after, before, SLICE_ROWS)).await?;
            }
            if writing || found.events > 0 {
                found = self
                    .slice(move |work| {
                        let found = work.tx.prunable(after, before, SLICE_ROWS)?;
                        work.tx.prune(&found).map(|()| found)
                    })
                    .await?;
            }
            self.node().metrics.pruned.inc_by(found.events as u64);
            let Some(reached) = found.reached else { break };
            (after, writing) = (reached, found.events > 0);
        }
        while self.slice(move |work| work.tx.prune_audit(now - policy.audit_retention, SLICE_ROWS)).await? {}
        while self.slice(move |work| work.tx.forget_totals(now - policy.retention.max(TOTALS_KEPT_AT_LEAST))).await? {}
        self.change(move |work| work.tx.prune_leftovers(before)).await
    }
}
