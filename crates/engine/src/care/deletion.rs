//! A deleted workspace is erased once what was on its way has arrived.

use std::time::Instant;

use sealpost_model::{Seq, Timestamp};
use sealpost_store::{Result, Workspace};
use tokio::time::sleep;

use super::{REST_FACTOR, SLICE_ROWS};
use crate::{Engine, Work};

impl Engine {
    pub(super) async fn finish_deletions(&self) -> Result<()> {
        if !self.is_caretaker() || self.snapshot().closing().next().is_none() {
            return Ok(());
        }
        let closing: Vec<_> = self.snapshot().closing().map(String::from).collect();
        let mut result = Ok(());
        for id in closing {
            result = result.and(self.finish_deletion(id).await);
        }
        result
    }

    /// Does all that can be done now towards erasing a workspace that is marked as deleted.
    pub async fn finish_deletion(&self, id: String) -> Result<()> {
        let wanted = id.clone();
        let found = self.read(move |tx| tx.workspace(&wanted)).await?;
        let Some(Workspace { deleted_at: Some(deleted_at), purge, .. }) = found else { return Ok(()) };
        let started = Instant::now();
        if !purge && self.still_sends(&id, deleted_at).await? {
            // Finding out may have taken a search of an instance endpoint's whole backlog.
            sleep(started.elapsed() * REST_FACTOR).await;
            return Ok(());
        }
        loop {
            let id = id.clone();
            let erase = move |work: &mut Work<'_, '_, '_>| {
                // Another node may have finished, and the id be in use again.
                let closing = work.snapshot().is_closing(&id);
                if closing { work.tx.erase_workspace(&id, SLICE_ROWS) } else { Ok(true) }
            };
            if self.slice(erase).await? {
                return Ok(());
            }
        }
    }

    /// Cancels what would never or only later be sent, and says whether anything else is unfinished.
    async fn still_sends(&self, id: &str, deleted_at: Timestamp) -> Result<bool> {
        let of = |owner, enabled| -> Vec<Seq> {
            self.snapshot().targets_of(owner).iter().filter(|it| it.enabled == enabled).map(|it| it.id.seq).collect()
        };
        let (disabled, own, shared) = (of(Some(id), false), of(Some(id), true), of(None, true));
        for endpoint in disabled {
            if !self.read(move |tx| tx.unfinished(endpoint, 1)).await?.is_empty() {
                self.cancel_queue(endpoint).await?;
            }
        }
        for &endpoint in &own {
            while let scheduled = self.read(move |tx| tx.scheduled(endpoint, deleted_at, SLICE_ROWS)).await?
                && !scheduled.is_empty()
            {
                self.slice(move |work| work.tx.cancel(&scheduled)).await?;
            }
        }
        let id = id.to_owned();
        self.read(move |tx| {
            let mut endpoints = own.iter().chain(&shared);
            endpoints.try_fold(false, |owed, endpoint| Ok(owed || tx.owes_for_workspace(*endpoint, &id, deleted_at)?))
        })
        .await
    }
}
