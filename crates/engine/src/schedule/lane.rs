//! One endpoint's sending: what it has in memory, and whether it may start an attempt.

use sealpost_model::{DeliveryPolicy, Due, Timestamp};

use super::pace::Pace;
use super::share::{Claim, Owner};
use super::window::{Job, Window};

/// Enough to keep a request slot busy while the next page is read.
const WINDOW_BYTES_PER_SLOT: usize = 256 << 10;
/// An endpoint that does not answer needs little at hand.
const STALLED_WINDOW_BYTES: usize = 8 << 10;

/// What the scheduler knows of an endpoint that is this node's to send to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Profile {
    pub owner: Owner,
    pub enabled: bool,
    /// Differs when the URL does.
    pub destination: u64,
}

#[derive(Default)]
pub struct Lane {
    /// `None` once the endpoint is gone, while the lane still waits for its attempts to end.
    profile: Option<Profile>,
    pub owner: Owner,
    pub pace: Pace,
    pub window: Window,
    pub in_flight: u32,
    pub active_at: Timestamp,
    pub entries: Entries,
}

/// How the scheduler's indexes and totals last counted a lane.
#[derive(Default)]
pub struct Entries {
    pub claim: Option<Claim>,
    pub in_flight: u32,
    pub wake_at: Option<Timestamp>,
    pub bytes: usize,
    pub in_load_line: bool,
    pub to_review: bool,
}

impl Lane {
    pub fn set_profile(&mut self, profile: Option<Profile>) {
        if self.destination() != profile.map(|new| new.destination) {
            self.pace = Pace::default();
        }
        if self.profile.is_none() && !self.window.is_empty() {
            // Another node may have worked on its queue meanwhile.
            self.window.distrust();
        }
        self.profile = profile;
        self.owner = profile.map_or(self.owner, |profile| profile.owner);
    }

    pub fn is_ours(&self) -> bool {
        self.profile.is_some()
    }

    pub fn horizon(&self, now: Timestamp) -> Timestamp {
        let profile = self.profile.filter(|_| self.pace.stalled_until <= now);
        profile.map_or(Timestamp(-1), |profile| self.pace.horizon(profile.enabled, now))
    }

    pub fn capacity_bytes(&self) -> usize {
        if self.pace.timed_out || self.pace.is_broken() {
            return STALLED_WINDOW_BYTES;
        }
        self.pace.width() as usize * WINDOW_BYTES_PER_SLOT
    }

    /// The one rule for when a lane may start its next attempt.
    pub fn may_start(&self, policy: &DeliveryPolicy, now: Timestamp) -> bool {
        self.window.front().is_some_and(|next| {
            let width = if next.due.is_urgent() { policy.per_endpoint_concurrency } else { self.pace.width() };
            next.due.at <= self.horizon(now) && self.in_flight < width
        })
    }

    /// Takes a fresh delivery into memory where it can be sent soon, and otherwise leaves it to be paged in.
    pub fn offer(&mut self, job: Job, memory_short: bool, now: Timestamp) {
        let due = job.queued.due;
        let room = if memory_short { 1 } else { self.capacity_bytes() };
        let has_turn = self.goes_first(due) || (!self.window.is_behind(now) && self.window.bytes() < room);
        if due.at <= self.horizon(now) && has_turn {
            self.window.push(Job { event: job.event.filter(|_| !memory_short), ..job });
        } else {
            self.window.leave_in_store(due);
        }
    }

    pub fn wants_load(&self, memory_short: bool, now: Timestamp) -> bool {
        let low_bytes = if memory_short { 0 } else { self.capacity_bytes() / 2 };
        let wanted =
            |rest: Due| rest.at <= self.horizon(now) && (self.window.bytes() <= low_bytes || self.goes_first(rest));
        self.window.loadable().is_some_and(wanted)
    }

    /// Such a delivery is taken in however full the window is.
    fn goes_first(&self, due: Due) -> bool {
        due.is_urgent() && self.window.front().is_none_or(|next| due.at < next.due.at)
    }

    pub fn destination(&self) -> Option<u64> {
        self.profile.map(|profile| profile.destination)
    }

    /// When time alone will give the lane something to do.
    pub fn wake_at(&self, now: Timestamp) -> Option<Timestamp> {
        if self.pace.stalled_until > now {
            return Some(self.pace.stalled_until);
        }
        self.profile.filter(|profile| profile.enabled)?;
        let waiting = [self.window.front().map(|next| next.due), self.window.loadable()];
        waiting.into_iter().flatten().map(|due| due.at.max(self.pace.opens_at())).filter(|at| *at > now).min()
    }
}
