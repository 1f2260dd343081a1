//! Dropping the tallies of keys that have fallen idle, and of rules that are gone.

use sealpost_model::Timestamp;
use sealpost_store::{Result, TallyKey};
use tokio::time::{Instant, sleep};

use super::{REST_FACTOR, SLICE_ROWS};
use crate::{Engine, Snapshot, Work};

impl Engine {
    pub(super) async fn drop_tallies(&self) -> Result<()> {
        let mut after = TallyKey::default();
        while self.is_caretaker() {
            let started = Instant::now();
            let found = self.read(move |tx| tx.tallies_after(&after, SLICE_ROWS)).await?;
            let Some((last, _)) = found.last() else { break };
            after = last.clone();
            sleep(started.elapsed() * REST_FACTOR).await;
            let spent =
                found.into_iter().filter(|(key, idle_at)| is_spent(&self.snapshot(), key, *idle_at, self.now()));
            let spent: Vec<_> = spent.map(|(key, _)| key).collect();
            if !spent.is_empty() {
                self.slice(move |work| work.drop_tallies(&spent)).await?;
            }
        }
        Ok(())
    }
}

impl Work<'_, '_, '_> {
    /// It looks again, because an event may have come for a key since it was found idle.
    fn drop_tallies(&mut self, keys: &[TallyKey]) -> Result<()> {
        let (snapshot, found) = (self.snapshot(), self.tx.tallies(&Vec::from_iter(keys))?);
        let spent =
            found.iter().filter(|(index, tally)| is_spent(&snapshot, &keys[*index], tally.idle_at, self.tx.now));
        let spent: Vec<_> = spent.map(|(index, _)| keys[*index].clone()).collect();
        self.tx.delete_tallies(&spent)
    }
}

fn is_spent(snapshot: &Snapshot, key: &TallyKey, idle_at: Option<Timestamp>, now: Timestamp) -> bool {
    idle_at.is_some_and(|at| at <= now) || snapshot.rules_for(&key.workspace).all(|live| live.seq != key.rule)
}
