//! Periodic care of the store. No ordinary delivery waits for it.

use std::sync::atomic::Ordering;
use std::time::Duration;

use sealpost_model::Seq;
use sealpost_store::{Error, Result};
use tokio_util::sync::CancellationToken;

use crate::Engine;
use crate::schedule::{Input, Search};

/// Rows changed in one transaction, so that publishing never waits long behind a large change.
const SLICE_ROWS: usize = 2_000;
/// A node that has been away for longer reads its whole configuration again.
const CHANGES_LIFETIME: Duration = Duration::from_secs(3_600);

impl Engine {
    pub(crate) async fn sweep_until(self, interval: Duration, stop: CancellationToken) {
        let sweeping = async {
            loop {
                if let Err(error) = self.sweep().await {
                    tracing::warn!(%error, "the sweep failed, and will be run again");
                }
                tokio::time::sleep(interval).await;
            }
        };
        stop.run_until_cancelled(sweeping).await;
    }

    async fn sweep(&self) -> Result<()> {
        let node = self.node().clone();
        let found = self.read(move |tx| node.find_work(tx, Search::All)).await?;
        let mut deleted = Vec::new();
        if let Input::Found { queues, .. } = &found {
            let snapshot = self.snapshot();
            deleted.extend(queues.iter().map(|(endpoint, _)| *endpoint).filter(|seq| snapshot.target(*seq).is_none()));
        }
        self.node().tell(found);
        for endpoint in deleted {
            self.cancel_queue(endpoint).await?;
        }
        self.change(|work| {
            let snapshot = work.snapshot();
            for credential in snapshot.credentials().filter(|credential| credential.used.swap(false, Ordering::Relaxed))
            {
                work.tx.note_api_key_use(&credential.key.hash, work.tx.now)?;
            }
            let before = work.tx.now - CHANGES_LIFETIME;
            work.tx.forget_changes(before)
        })
        .await
    }

    /// Cancels all of an endpoint's unfinished deliveries.
    pub async fn cancel_queue(&self, endpoint: Seq) -> Result<()> {
        while self.change::<_, Error>(move |work| work.tx.cancel_queue(endpoint, SLICE_ROWS)).await? == SLICE_ROWS {}
        Ok(())
    }
}
