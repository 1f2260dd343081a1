//! Which endpoints are this node's to send to.
//!
//! The keeper holds shards in the store, and the dispatcher sends for them. A shard is freed only once the dispatcher
//! has let go of it, so two nodes never send to one endpoint at once.

use std::time::{Duration, Instant};

use parking_lot::Mutex;
use sealpost_model::{NodeId, Shards, Timestamp};
use sealpost_store::{Connection, Error, Lease, Result, Tx};

use crate::Vault;

/// As parts of a lease: how often it is renewed, how long a node then counts as lively, and how much of it is left
/// unused, so that a node has stopped sending before another may start.
const RENEWAL_PART: u32 = 10;
const FRESH_PART: u32 = 4;
const MARGIN_PART: u32 = 4;

/// What the keeper and the dispatcher have agreed.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Tenure {
    /// The dispatcher may send for these…
    sending: Shards,
    /// …until then. `None` is for ever.
    until: Option<Instant>,
    /// It may have attempts, or outcomes not yet stored, for these.
    occupied: Shards,
}

impl Tenure {
    /// For a store that has one server.
    pub fn sole() -> Self {
        Self { sending: Shards::ALL, until: None, occupied: Shards::ALL }
    }

    /// The dispatcher has ended.
    pub fn vacate(&mut self) {
        (self.sending, self.occupied) = (Shards::NONE, Shards::NONE);
    }

    pub fn sending(&self) -> Shards {
        self.sending
    }

    pub fn has_lapsed(&self, now: Instant) -> bool {
        self.until.is_some_and(|until| until <= now)
    }

    /// The dispatcher's side: the shards to send for, given those that it is still busy with.
    pub fn settle(&mut self, busy: impl FnOnce() -> Shards, now: Instant) -> Shards {
        if self.has_lapsed(now) {
            self.sending = Shards::NONE;
        }
        if self.occupied != self.sending {
            self.occupied = self.sending | (self.occupied & busy());
        }
        self.sending
    }
}

pub(crate) struct Keeper {
    node: NodeId,
    lease: Duration,
    vault: Vault,
}

impl Keeper {
    pub fn new(node: NodeId, lease: Duration, vault: &Vault) -> Self {
        Self { node, lease, vault: vault.clone() }
    }

    /// Renews the lease when that is due, and moves towards this node's share; a node that is `leaving` has none.
    /// Returns whether it has left. `started` is from before `database_time` is read.
    pub fn tend(
        &self,
        connection: &mut Connection,
        tenure: &Mutex<Tenure>,
        leaving: bool,
        started: Instant,
        database_time: impl FnOnce(&mut Tx<'_>) -> Result<Timestamp>,
    ) -> Result<bool> {
        let before = *tenure.lock();
        let granted = connection.write(|tx| {
            let now = database_time(tx)?;
            if !tx.pin_node(self.node)? && !before.occupied.is_empty() {
                // It was given up for dead. Outcomes are refused while its row is gone, so it returns only without any.
                return Ok(None);
            }
            let (share, expires_at) = self.renew(tx, leaving, now)?;
            let (held, taken) = tx.held_shards(self.node)?;
            tx.free_shards(self.node, held - share - before.occupied)?;
            tx.take_shards(self.node, share - taken)?;
            let held = if (share - taken).is_empty() { held } else { tx.held_shards(self.node)?.0 };
            if leaving && before.occupied.is_empty() {
                tx.remove_node(self.node)?;
            }
            let gained = (held & share) - before.occupied;
            if !gained.is_empty() {
                tx.unmark_cut_off(gained)?;
            }
            Ok::<_, Error>(Some((held & share, expires_at.since(now).saturating_sub(self.lease / MARGIN_PART))))
        })?;
        let (sending, lasts) = granted.unwrap_or_default();
        let mut tenure = tenure.lock();
        *tenure = Tenure { sending, until: Some(started + lasts), occupied: tenure.occupied | sending };
        Ok(leaving && before.occupied.is_empty())
    }

    /// This node's share, and when its lease runs out.
    fn renew(&self, tx: &mut Tx<'_>, leaving: bool, now: Timestamp) -> Result<(Shards, Timestamp)> {
        let (mut own, others): (Vec<_>, Vec<_>) = tx.leases()?.into_iter().partition(|lease| lease.node == self.node);
        if own.is_empty() && !leaving {
            // While it had no lease the master key may have been changed, and it could then sign nothing.
            self.vault.key_of_store(tx)?;
        }
        let fresh_until = if leaving { Timestamp(0) } else { now + self.lease / FRESH_PART };
        let renewed = Lease { node: self.node, key_id: self.vault.key_id(), fresh_until, expires_at: now + self.lease };
        let still_good = |old: &Lease| {
            renewed.expires_at.since(old.expires_at) < self.lease / RENEWAL_PART && (old.fresh_until > now) != leaving
        };
        let own = match own.pop().filter(still_good) {
            Some(old) => old,
            None => tx.save_lease(renewed).map(|()| renewed)?,
        };
        if others.iter().any(|lease| lease.expires_at <= now) {
            tx.remove_expired_nodes(now)?;
        }
        // A node that has fallen silent keeps what it holds until its lease ends, but is given nothing more.
        let lively: Vec<_> = others.iter().chain([&own]).filter(|it| it.fresh_until > now).map(|it| it.node).collect();
        Ok((Shards::share_of(self.node, &lively), own.expires_at))
    }
}
