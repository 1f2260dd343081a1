//! What hosts and receivers saw, and the promises that are checked against it.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use sealpost_model::{DeliveryKey, DeliveryPolicy, Reply, Seq, Status, Timestamp};
use sealpost_store::{DeliveryFilter, DeliveryRow, Keyset, Result, Tx};

use super::world::START;
use crate::Receipt;
use crate::schedule::Flight;

const RESUMES_WITHIN: Duration = Duration::from_secs(30);
/// Enough for a handover, and then for every other lane to hold a node's only slot until it times out.
const SERVED_WITHIN: Duration = Duration::from_secs(12);
const PROBE_SOONEST: Duration = Duration::from_secs(5);
const MOST_DELIVERIES: usize = 100_000;

#[derive(Default)]
struct Sent {
    /// For each attempt's number, whether it counts towards the most allowed.
    counted: Vec<bool>,
    acknowledged: bool,
}

pub struct Ledger {
    policy: DeliveryPolicy,
    faultless: bool,
    pub receipts: Vec<Receipt>,
    pub disabled: BTreeSet<Seq>,
    pub deleted: BTreeSet<Seq>,
    sent: BTreeMap<DeliveryKey, Sent>,
    /// The requests that receivers have open, each with its server's number.
    open: BTreeSet<(usize, DeliveryKey)>,
    /// Until when each endpoint had a reason to be sent nothing more.
    content_until: BTreeMap<Seq, Timestamp>,
    /// When a server last died or froze, or the store came back.
    disturbed_at: Timestamp,
}

impl Ledger {
    pub fn new(policy: DeliveryPolicy, faultless: bool) -> Self {
        Self {
            policy,
            faultless,
            receipts: Vec::new(),
            disabled: BTreeSet::new(),
            deleted: BTreeSet::new(),
            sent: BTreeMap::new(),
            open: BTreeSet::new(),
            content_until: BTreeMap::new(),
            disturbed_at: Timestamp(0),
        }
    }

    /// A request has begun, which will get `reply` at `ends_at`.
    pub fn begin(&mut self, server: usize, flight: Flight, reply: Reply, now: Timestamp, ends_at: Timestamp) {
        let Flight { delivery, queued, probe, .. } = flight;
        assert!(queued.due.at <= now, "{delivery:?} was sent before it was due");
        assert!(self.open.iter().all(|(_, open)| *open != delivery), "{delivery:?} is being sent twice at once");
        self.open.insert((server, delivery));
        let of_server = self.open.iter().filter(|(by, _)| *by == server).count();
        assert!(of_server <= self.policy.concurrency as usize, "server {server} has {of_server} requests open");
        let of_endpoint = self.open.iter().filter(|(_, open)| open.endpoint == delivery.endpoint).count();
        assert!(of_endpoint <= self.policy.per_endpoint_concurrency as usize, "{of_endpoint} open with {delivery:?}");

        // After a fault the last attempt may be made again, and then takes its place.
        let (sent, earlier) = (self.sent.entry(delivery).or_default(), queued.attempt_count as usize);
        let is_next = earlier == sent.counted.len() && !(self.faultless && sent.acknowledged);
        assert!(is_next || (!self.faultless && earlier + 1 == sent.counted.len()), "{delivery:?} is a duplicate");
        sent.counted.truncate(earlier);
        sent.counted.push(!probe || reply.reached_receiver());
        sent.acknowledged |= reply.error_code().is_none();
        assert!(sent.spent() <= self.policy.max_attempts, "{delivery:?} got too many attempts");

        let may_break = self.policy.breaker_failures > 0 && !reply.reached_receiver();
        let breaker = if may_break { PROBE_SOONEST.max(ends_at.since(START) / 10) } else { Duration::ZERO };
        self.excuse(delivery.endpoint, ends_at + breaker.max(self.policy.pause(reply).unwrap_or_default()));
    }

    pub fn end(&mut self, server: usize, delivery: DeliveryKey) {
        self.open.remove(&(server, delivery));
    }

    /// A dead or frozen server's requests are left to their receivers to end.
    pub fn lose_server(&mut self, server: usize, now: Timestamp) {
        self.open.retain(|(by, _)| *by != server);
        self.disturb(now);
    }

    pub fn disturb(&mut self, at: Timestamp) {
        self.disturbed_at = self.disturbed_at.max(at);
    }

    pub fn excuse(&mut self, endpoint: Seq, until: Timestamp) {
        let content_until = self.content_until.entry(endpoint).or_default();
        *content_until = until.max(*content_until);
    }

    /// Checks that nothing is left waiting, and says whether any delivery is unfinished.
    pub fn audit(&self, tx: &mut Tx<'_>, now: Timestamp) -> Result<bool> {
        for row in deliveries(tx, Some(Status::Processing))? {
            let has_no_outcome = (row.attempt_count as usize) < self.sent[&row.key].counted.len();
            assert!(has_no_outcome, "{:?} shows as processing after its attempt was stored", row.key);
        }
        let queues = tx.queues()?;
        for (endpoint, due_at) in queues.iter().filter(|(endpoint, _)| !self.disabled.contains(endpoint)) {
            let since = self.content_until.get(endpoint).map_or(*due_at, |until| *until.max(due_at));
            let resumed_by = self.disturbed_at + RESUMES_WITHIN;
            if now > resumed_by.max(since + SERVED_WITHIN) {
                let what = if since + SERVED_WITHIN < resumed_by { "did not resume after a fault" } else { "starves" };
                panic!("endpoint {endpoint:?} {what}: it has waited {:?} with deliveries due", now.since(since));
            }
        }
        Ok(!queues.is_empty())
    }

    /// Checks that every accepted event was delivered, or has its reason in the store.
    pub fn close(&self, tx: &mut Tx<'_>) -> Result<()> {
        let rows = deliveries(tx, None)?;
        assert!(self.sent.values().any(|sent| sent.acknowledged), "the run delivered nothing");
        for Receipt { id, deliveries } in &self.receipts {
            let stored = rows.iter().filter(|row| row.key.event == id.seq).count();
            assert_eq!(stored, *deliveries, "the deliveries of {:?}", id.seq);
        }
        for DeliveryRow { key, status, attempt_count, .. } in rows {
            let (sent, attempts) = (self.sent.get(&key), tx.attempts(key)?);
            let explained = match status {
                Status::Succeeded => sent.is_some_and(|sent| sent.acknowledged),
                Status::Failed => {
                    sent.is_some_and(|sent| sent.spent() == self.policy.max_attempts)
                        && attempts.last().is_some_and(|last| last.error_code.is_some())
                }
                Status::Cancelled => self.deleted.contains(&key.endpoint),
                _ => false,
            };
            assert!(explained, "{key:?} ended {status:?} without a reason");
            assert_eq!(attempts.len(), attempt_count as usize, "the recorded attempts of {key:?}");
        }
        Ok(())
    }
}

impl Sent {
    fn spent(&self) -> u32 {
        self.counted.iter().map(|counts| u32::from(*counts)).sum()
    }
}

fn deliveries(tx: &mut Tx<'_>, status: Option<Status>) -> Result<Vec<DeliveryRow>> {
    tx.deliveries(&DeliveryFilter { status, ..DeliveryFilter::default() }, &Keyset::first(MOST_DELIVERIES, false))
}
