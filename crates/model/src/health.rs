//! An endpoint's run of failures, and what it calls for.

use std::time::Duration;

use crate::Timestamp;

pub const FAILING_AFTER: Duration = Duration::from_secs(15 * 60);
const FAILED_NOTICE_INTERVAL: Duration = Duration::from_secs(60);

/// The default is an endpoint with nothing to tell.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Health {
    /// When the attempts began that have all failed since.
    pub since: Option<Timestamp>,
    pub last_failure_at: Timestamp,
    /// Of the last failure: its error code, or `HTTP` and the status.
    pub reason: String,
    /// The start of the run that a `failing` notice told of.
    pub announced: Option<Timestamp>,
    /// The receiver answered that it is gone for good.
    pub gone: bool,
    /// Deliveries that have failed since the last notice of such.
    pub failed: u32,
    pub failed_told_at: Timestamp,
    /// The retries that were waiting then are still to be made due.
    pub recovered_at: Option<Timestamp>,
}

words! {
    DisabledReason { Manual = "manual", Gone = "gone", Failing = "failing" }
}

/// Something to be done about an endpoint, each with a notice. `since` is when its failures began.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    Failing { since: Timestamp },
    Recovered { since: Timestamp },
    Disabled { since: Timestamp, why: DisabledReason },
    DeliveriesFailed { count: u32 },
}

impl Health {
    pub fn note_success(&mut self, at: Timestamp) {
        if self.is_failing() || self.announced.is_some() {
            self.recovered_at = Some(at);
        }
        self.since = None;
    }

    pub fn note_failure(&mut self, reason: String, at: Timestamp) {
        self.since.get_or_insert(at);
        (self.last_failure_at, self.reason) = (at, reason);
    }

    /// For an endpoint that is enabled again or has a new URL: what went before no longer counts against it.
    pub fn start_afresh(&mut self, now: Timestamp) {
        (self.since, self.gone, self.announced, self.recovered_at) = (None, false, None, Some(now));
    }

    pub fn is_failing(&self) -> bool {
        self.has_failed_for(FAILING_AFTER)
    }

    fn has_failed_for(&self, span: Duration) -> bool {
        self.since.is_some_and(|since| since + span <= self.last_failure_at)
    }

    /// Takes what is due now, and forgets what no longer matters. `disable_after` is `None` for never.
    pub fn take_turns(&mut self, enabled: bool, disable_after: Option<Duration>, now: Timestamp) -> Vec<Turn> {
        let mut turns = Vec::new();
        if let Some(since) = self.announced.take_if(|announced| Some(*announced) != self.since) {
            turns.push(Turn::Recovered { since });
        }
        let why = match disable_after {
            _ if std::mem::take(&mut self.gone) => Some(DisabledReason::Gone),
            Some(span) if self.has_failed_for(span) => Some(DisabledReason::Failing),
            _ => None,
        };
        let since = self.since.unwrap_or(now);
        match why {
            Some(why) if enabled => turns.push(Turn::Disabled { since, why }),
            None if enabled && self.is_failing() && self.announced.replace(since).is_none() => {
                turns.push(Turn::Failing { since })
            }
            _ => {}
        }
        let may_tell = self.failed_told_at + FAILED_NOTICE_INTERVAL <= now;
        if may_tell && self.failed > 0 {
            self.failed_told_at = now;
            turns.push(Turn::DeliveriesFailed { count: std::mem::take(&mut self.failed) });
        } else if may_tell && turns.is_empty() && self.since.is_none() && self.recovered_at.is_none() {
            *self = Self::default();
        }
        turns
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: Timestamp = Timestamp(1_803_893_400_000);
    const FIVE_DAYS: Option<Duration> = Some(Duration::from_secs(120 * 3_600));

    fn at(minutes: u64) -> Timestamp {
        START + Duration::from_secs(minutes * 60)
    }

    fn fail(health: &mut Health, minutes: u64, disable_after: Option<Duration>) -> Vec<Turn> {
        health.note_failure("timeout".into(), at(minutes));
        health.take_turns(true, disable_after, at(minutes))
    }

    #[test]
    fn fifteen_minutes_of_failure_are_told_once_and_so_is_the_recovery() {
        let mut health = Health::default();
        assert_eq!([0, 14, 15, 16].map(|minute| fail(&mut health, minute, FIVE_DAYS).len()), [0, 0, 1, 0]);
        health.note_success(at(17));
        assert_eq!(health.take_turns(true, FIVE_DAYS, at(17)), [Turn::Recovered { since: START }]);
        assert_eq!(health.recovered_at, Some(at(17)));
    }

    #[test]
    fn a_success_ends_the_run_and_leaves_nothing_behind() {
        let mut health = Health::default();
        fail(&mut health, 0, FIVE_DAYS);
        health.note_success(at(10));
        assert_eq!(health.take_turns(true, FIVE_DAYS, at(10)), []);
        assert_eq!(health, Health::default());
    }

    #[test]
    fn only_a_failure_past_the_period_disables() {
        let mut health = Health::default();
        fail(&mut health, 0, FIVE_DAYS);
        assert_eq!(fail(&mut health, 7_199, FIVE_DAYS), [Turn::Failing { since: START }]);
        assert_eq!(health.take_turns(true, FIVE_DAYS, at(9_000)), []);
        assert_eq!(fail(&mut health.clone(), 9_000, None), []);
        assert_eq!(
            fail(&mut health, 9_000, FIVE_DAYS),
            [Turn::Disabled { since: START, why: DisabledReason::Failing }]
        );
        assert_eq!(health.take_turns(false, FIVE_DAYS, at(9_001)), []);
    }

    #[test]
    fn failed_deliveries_are_told_at_most_once_a_minute_with_their_count() {
        let mut health = Health { failed: 1, ..Health::default() };
        assert_eq!(health.take_turns(true, None, at(0)), [Turn::DeliveriesFailed { count: 1 }]);
        health.failed += 7;
        assert_eq!(health.take_turns(true, None, at(0)), []);
        assert_eq!(health.take_turns(true, None, at(1)), [Turn::DeliveriesFailed { count: 7 }]);
    }
}
