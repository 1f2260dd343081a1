//! What a node does only where others may share its store: it keeps its lease, and watches for their commits.

use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use sealpost_store::{Connection, Error, Pool};
use tokio_util::sync::CancellationToken;

use crate::lease::Keeper;
use crate::node::Node;
use crate::schedule::Input;

/// How soon a node sees that another has come or gone.
const TEND_INTERVAL: Duration = Duration::from_millis(200);
const TEND_INTERVAL_LEAVING: Duration = Duration::from_millis(20);
const FROZEN_CHECK_INTERVAL: Duration = Duration::from_secs(2);
/// A poll needs nothing of the session, as `LISTEN` would, and takes no lock on the host's commits, as `NOTIFY` does.
const POLL_BUSY: Duration = Duration::from_millis(4);
const POLL_QUIET: Duration = Duration::from_millis(50);
const POLLS_UNTIL_QUIET: u32 = 250;

/// Blocks until the node has left. After `stop` it hands each shard over as soon as its attempts have ended.
pub(crate) fn keep_lease(
    keeper: &Keeper,
    node: &Node,
    mut connection: Connection,
    is_able: impl Fn() -> bool,
    stop: &CancellationToken,
    drained: &CancellationToken,
) {
    let (mut failing, mut checked_at) = (false, Instant::now());
    loop {
        let (leaving, last) = (stop.is_cancelled(), drained.is_cancelled());
        if last {
            node.tenure.lock().vacate();
        }
        if checked_at.elapsed() >= FROZEN_CHECK_INTERVAL {
            checked_at = Instant::now();
            // Should it fail, so does what follows.
            let _ = connection.read(|tx| tx.end_frozen_transactions());
        }
        // A node that can renew but not work lets its lease run out, so that others take over.
        let tended = (leaving || is_able())
            .then(|| keeper.tend(&mut connection, &node.tenure, leaving, Instant::now(), |tx| tx.database_time()));
        match tended.unwrap_or(Ok(false)) {
            Ok(true) => return,
            Ok(false) => failing = false,
            Err(error) if !std::mem::replace(&mut failing, true) => {
                tracing::warn!(%error, "the lease could not be renewed")
            }
            Err(_) => {}
        }
        if last {
            return;
        }
        node.tell(Input::Nothing);
        sleep(if leaving { TEND_INTERVAL_LEAVING } else { TEND_INTERVAL });
    }
}

pub(crate) async fn follow(node: Arc<Node>, pool: Pool) {
    let (mut seen, mut quiet_polls) = (None, POLLS_UNTIL_QUIET);
    loop {
        tokio::time::sleep(if quiet_polls < POLLS_UNTIL_QUIET { POLL_BUSY } else { POLL_QUIET }).await;
        let (polling, started) = (node.clone(), Instant::now());
        // The writer and the keeper report a database that is away.
        let polled = pool.read::<_, Error>(move |tx| polling.poll(tx)).await;
        let news = polled.inspect(|_| node.note_informed(started)).ok().flatten();
        if let Some(last_seq) = news.filter(|_| news != seen) {
            (seen, quiet_polls) = (news, 0);
            node.tell(Input::Heard(last_seq));
        } else {
            quiet_polls = quiet_polls.saturating_add(1);
        }
    }
}
