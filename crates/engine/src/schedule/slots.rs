//! The node's request slots: starting attempts within its limits, and ending them.

use std::sync::Arc;

use sealpost_model::{DeliveryKey, Reply, Timestamp};
use sealpost_store::{Event, Queued};

use super::Scheduler;
use super::share::Claim;

const IN_FLIGHT_BYTES: usize = 128 << 20;
/// Sending stops while this many attempts have ends that are not stored, which bounds both memory and what a crash
/// sends again.
const UNSTORED_ATTEMPTS: usize = 16_384;
/// One part in this many of the slots and bytes is kept for lanes that have nothing in flight.
const RESERVE_PART: usize = 8;

/// An attempt that has been given a slot.
#[derive(Debug, Clone, Copy)]
pub struct Flight {
    pub delivery: DeliveryKey,
    pub queued: Queued,
    pub probe: bool,
    /// Its endpoint had just timed out.
    suspect: bool,
}

#[derive(Default)]
pub struct Slots {
    used: usize,
    bytes: usize,
    suspects: usize,
    pub unstored: usize,
    /// When a slot was last open to every lane.
    open_at: Timestamp,
}

impl Scheduler {
    /// The next attempt to start, if any may. It must be ended with `finish`, and then released.
    pub fn next_start(&mut self, now: Timestamp) -> Option<(Flight, Option<Arc<Event>>)> {
        self.review(now);
        let claim = self.next_claim(now)?;
        let lane = self.touch(claim.endpoint)?;
        let job = lane.window.take()?;
        (lane.in_flight, lane.active_at) = (lane.in_flight + 1, now);
        let delivery = DeliveryKey { event: job.queued.due.event, endpoint: claim.endpoint };
        let flight =
            Flight { delivery, queued: job.queued, probe: lane.pace.is_broken(), suspect: lane.pace.timed_out };
        self.slots.used += 1;
        self.slots.bytes += job.queued.bytes as usize;
        self.slots.suspects += usize::from(flight.suspect);
        Some((flight, job.event))
    }

    fn next_claim(&mut self, now: Timestamp) -> Option<Claim> {
        let (slots, limit) = (&mut self.slots, self.policy.concurrency as usize);
        if slots.used >= limit || slots.bytes >= IN_FLIGHT_BYTES || slots.unstored >= UNSTORED_ATTEMPTS {
            return None;
        }
        let kept = limit.div_ceil(RESERVE_PART).min(limit - 1);
        let plenty = slots.used < limit - kept && slots.bytes < IN_FLIGHT_BYTES - IN_FLIGHT_BYTES / RESERVE_PART;
        let first = self.share.first();
        // Healthy lanes alone can keep the node in its reserve for ever. One that timed out then still gets its turn.
        let starved = first.is_some_and(|claim| claim.in_flight == 0 && !claim.reserve)
            && slots.suspects == 0
            && slots.open_at + self.policy.timeout <= now;
        if plenty || starved {
            slots.open_at = now;
            return first;
        }
        self.share.first_for_reserve()
    }

    /// Frees an attempt's slot. `reply` is `None` where it ended through no doing of the receiver's.
    pub fn finish(&mut self, flight: Flight, reply: Option<Reply>, now: Timestamp) {
        self.slots.used -= 1;
        self.slots.bytes -= flight.queued.bytes as usize;
        self.slots.suspects -= usize::from(flight.suspect);
        self.slots.unstored += 1;
        self.touch(flight.delivery.endpoint);
        if let Some(lane) = self.lanes.get_mut(&flight.delivery.endpoint) {
            lane.in_flight -= 1;
            lane.pace.observe(reply, &self.policy, now);
        }
    }
}
