//! The engine's steps against the store. They block, and know nothing of threads or timers.

use std::sync::Arc;

use parking_lot::{RwLock, RwLockReadGuard};
use sealpost_model::Seq;
use sealpost_store::{Connection, Error, Head, Result, Tx, WriteTx};
use tokio::sync::mpsc::UnboundedSender;

use crate::schedule::{Input, Job, Load, Page};
use crate::snapshot::Update;
use crate::{Clock, Snapshot, Vault};

pub(crate) struct Node {
    pub clock: Clock,
    pub vault: Vault,
    snapshot: RwLock<Snapshot>,
    scheduler: UnboundedSender<Input>,
}

/// A transaction that holds the head, with a snapshot that is exactly as new as its beginning.
pub struct Work<'w, 't, 'c> {
    pub tx: &'w mut WriteTx<'t, 'c>,
    pub(crate) node: &'w Node,
    /// New deliveries by endpoint, which go straight to their lanes after the commit.
    pub(crate) jobs: Vec<(Seq, Job)>,
}

impl<'w> Work<'w, '_, '_> {
    pub fn snapshot(&self) -> RwLockReadGuard<'w, Snapshot> {
        self.node.snapshot()
    }

    pub fn vault(&self) -> &'w Vault {
        &self.node.vault
    }
}

impl Node {
    pub fn new(clock: Clock, vault: Vault, scheduler: UnboundedSender<Input>) -> Self {
        Self { clock, vault, snapshot: RwLock::default(), scheduler }
    }

    pub fn snapshot(&self) -> RwLockReadGuard<'_, Snapshot> {
        self.snapshot.read_recursive()
    }

    pub fn tell(&self, input: Input) {
        // Once the scheduler has stopped, what it would have been told is in the store for the next one.
        let _ = self.scheduler.send(input);
    }

    /// Makes the snapshot at least as new as what `tx` sees.
    pub fn catch_up(&self, tx: &mut Tx<'_>) -> Result<Head> {
        let head = tx.head()?;
        self.apply(self.read_update(tx, head)?);
        Ok(head)
    }

    fn read_update(&self, tx: &mut Tx<'_>, head: Head) -> Result<Option<Update>> {
        let known = self.snapshot().number();
        (known < Some(head.last_change)).then(|| Update::read(tx, known, head.last_change, &self.vault)).transpose()
    }

    fn apply(&self, update: Option<Update>) {
        if let Some(update) = update {
            update.apply(&mut self.snapshot.write(), |input| self.tell(input));
        }
    }

    /// Runs `work` under the head's lock. When this returns, the snapshot and the scheduler know of what it did.
    pub fn transact<T, E: From<Error>>(
        &self,
        connection: &mut Connection,
        work: impl FnOnce(&mut Work<'_, '_, '_>) -> Result<T, E>,
    ) -> Result<T, E> {
        let (result, update, accepted) = connection.change(
            || self.clock.now(),
            |tx| {
                let before = tx.held_head();
                self.apply(self.read_update(tx, before)?);
                let mut unit = Work { tx, node: self, jobs: Vec::new() };
                let result = work(&mut unit)?;
                let (jobs, after) = (unit.jobs, tx.held_head());
                let accepted = Input::Accepted { after: before.last_seq, upto: after.last_seq, jobs };
                Ok::<_, E>((result, self.read_update(tx, after)?, accepted))
            },
        )?;
        self.apply(update);
        self.tell(accepted);
        Ok(result)
    }

    /// Finds the endpoints with unfinished deliveries: of the events numbered above `after`, or of all.
    pub fn find_work(&self, tx: &mut Tx<'_>, after: Option<Seq>) -> Result<Input> {
        let upto = self.catch_up(tx)?.last_seq;
        let queues = match after {
            Some(after) if after >= upto => Vec::new(),
            Some(after) => tx.queues_after(after)?,
            None => tx.queues()?,
        };
        Ok(Input::Found { upto, queues })
    }
}

/// Reads a page for each load, with the events of as many deliveries as the load has bytes for.
pub(crate) fn read_pages(tx: &mut Tx<'_>, loads: &[Load]) -> Result<Vec<Page>> {
    let mut pages = tx.queue_pages(&loads.iter().map(|load| load.read).collect::<Vec<_>>())?;
    let mut wanted = Vec::new();
    for (load, page) in loads.iter().zip(&mut pages) {
        // Later ones are still to be handed over or found, and would then be sent twice.
        page.deliveries.retain(|queued| queued.due.event <= load.followed);
        let fitting = load.fitting(&page.deliveries);
        wanted.extend(page.deliveries[..fitting].iter().map(|queued| queued.due.event));
        if fitting > 0
            && let Some(first_left) = page.deliveries.drain(fitting..).next()
        {
            page.rest = Some(first_left.due);
        }
    }
    wanted.sort_unstable();
    wanted.dedup();
    let events: foldhash::HashMap<_, _> =
        tx.events_to_send(&wanted)?.into_iter().map(|event| (event.id.seq, Arc::new(event))).collect();
    let job = |queued: sealpost_store::Queued| Job { queued, event: events.get(&queued.due.event).cloned() };
    Ok(pages
        .into_iter()
        .map(|page| Page { jobs: page.deliveries.into_iter().map(job).collect(), rest: page.rest })
        .collect())
}
