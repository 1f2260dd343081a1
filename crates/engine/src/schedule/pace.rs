//! How hard one endpoint may be pressed: its width, a pause that it asked for, and its breaker.

use std::time::Duration;

use sealpost_model::{DeliveryPolicy, Due, ErrorCode, Reply, Timestamp};

const PROBE_SOONEST: Duration = Duration::from_secs(5);
const PROBE_LATEST: Duration = Duration::from_secs(300);
/// After trouble of Sealpost's own, so that it is not run into again at full speed.
const OWN_TROUBLE_PAUSE: Duration = Duration::from_secs(1);

#[derive(Debug, Default)]
pub struct Pace {
    /// Requests allowed in flight beyond the first.
    widening: u32,
    paused_until: Timestamp,
    /// Nothing at all is sent until then.
    pub stalled_until: Timestamp,
    pub timed_out: bool,
    /// Attempts in a row that did not reach the receiver, and when the first of them ended.
    unreached: u32,
    down_since: Timestamp,
    /// Set while the breaker is open.
    probe_at: Option<Timestamp>,
}

impl Pace {
    pub fn width(&self) -> u32 {
        if self.is_broken() { 1 } else { self.widening + 1 }
    }

    pub fn is_broken(&self) -> bool {
        self.probe_at.is_some()
    }

    /// Until then, only what a person is waiting for is sent.
    pub fn opens_at(&self) -> Timestamp {
        self.paused_until.max(self.probe_at.unwrap_or_default())
    }

    /// The latest due time whose deliveries may be sent now.
    pub fn horizon(&self, enabled: bool, now: Timestamp) -> Timestamp {
        match (enabled, self.opens_at() <= now) {
            (false, _) => Due::TEST,
            (true, false) => Due::MANUAL_RETRY,
            (true, true) => now,
        }
    }

    /// `None` is an attempt that ended through no doing of the receiver's.
    pub fn observe(&mut self, reply: Option<Reply>, policy: &DeliveryPolicy, now: Timestamp) {
        let Some(reply) = reply else {
            self.stalled_until = now + OWN_TROUBLE_PAUSE;
            return;
        };
        self.paused_until = self.paused_until.max(policy.pause(reply).map_or(Timestamp(0), |pause| now + pause));

        // A name server that never answers holds a slot as long as a receiver that never does.
        self.timed_out = matches!(reply, Reply::NoAnswer(ErrorCode::Timeout | ErrorCode::Dns));
        self.widening = match reply.status() {
            _ if self.timed_out => 0,
            None | Some(429 | 502..=504) => self.widening / 2,
            Some(_) => (self.widening + 1).min(policy.per_endpoint_concurrency - 1),
        };

        if reply.reached_receiver() {
            (self.unreached, self.probe_at) = (0, None);
            return;
        }
        if self.unreached == 0 {
            self.down_since = now;
        }
        self.unreached = self.unreached.saturating_add(1);
        if (1..=self.unreached).contains(&policy.breaker_failures) {
            self.probe_at = Some(now + (now.since(self.down_since) / 10).clamp(PROBE_SOONEST, PROBE_LATEST));
        }
    }
}
