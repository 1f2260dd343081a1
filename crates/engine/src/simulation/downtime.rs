//! A receiver that is down for seconds or for days, under the default settings.

use std::time::Duration;

use sealpost_model::{DisabledReason, ErrorCode, Reply, Seq, Status};
use sealpost_store::{DeliveryFilter, Endpoint, Keyset};

use super::solo::{OK, POLICY, Solo};
use crate::health::{DISABLED_NOTICE, FAILING_NOTICE, RECOVERED_NOTICE};

const SECOND: Duration = Duration::from_secs(1);
const HOUR: Duration = Duration::from_secs(3_600);
const LONGEST_PROBE_WAIT: Duration = Duration::from_secs(300);
const WAYS_TO_BE_DOWN: [Reply; 4] = [Reply::NoAnswer(ErrorCode::Timeout), status(404), status(500), status(503)];

const fn status(status: u16) -> Reply {
    Reply::Answered { status, retry_after: None }
}

impl Solo {
    /// Publishes `count` events, each followed by `interval` in which the receiver gives `reply`.
    fn publish_while_down(&mut self, count: usize, interval: Duration, reply: Reply) -> Vec<Seq> {
        Vec::from_iter((0..count).map(|_| (self.publish(), self.run_for(interval, reply)).0))
    }

    fn stored_endpoint(&mut self) -> Endpoint {
        self.world.connection.read(|tx| tx.endpoint(self.endpoint)).unwrap().unwrap()
    }

    /// Each event has arrived once, no delivery has failed, and the endpoint is enabled.
    #[track_caller]
    fn assert_nothing_lost(&mut self, events: &[Seq], reply: Reply) {
        let accepted = self.requests.iter().filter(|request| request.reply == OK);
        let mut arrived = Vec::from_iter(accepted.map(|request| request.flight.delivery.event));
        arrived.sort();
        assert_eq!(arrived, events, "{reply:?}");
        let all =
            |tx: &mut sealpost_store::Tx<'_>| tx.deliveries(&DeliveryFilter::default(), &Keyset::first(1_000, false));
        let stored = self.world.connection.read(all).unwrap();
        assert!(stored.iter().all(|delivery| delivery.status == Status::Succeeded), "{reply:?}");
        assert!(self.stored_endpoint().enabled, "{reply:?}");
    }
}

#[test]
fn ten_seconds_down_cost_one_retry_and_no_notice() {
    for reply in WAYS_TO_BE_DOWN {
        let mut solo = Solo::start();
        let events = solo.publish_while_down(100, SECOND / 10, reply);
        solo.run_for(POLICY.retry_base + POLICY.retry_base / 10 + SECOND, OK);
        solo.assert_nothing_lost(&events, reply);
        assert_eq!(solo.notices, [] as [&str; 0], "{reply:?}");
    }
}

#[test]
fn after_two_days_down_everything_arrives_with_the_next_event_or_probe() {
    for reply in WAYS_TO_BE_DOWN {
        let mut solo = Solo::start();
        let mut events = solo.publish_while_down(48, HOUR, reply);
        assert_eq!(solo.notices, [FAILING_NOTICE], "{reply:?}");

        events.push(solo.publish());
        let probe_wait = if reply.reached_receiver() { Duration::ZERO } else { POLICY.timeout + LONGEST_PROBE_WAIT };
        solo.run_for(probe_wait + SECOND, OK);
        solo.assert_nothing_lost(&events, reply);
        assert_eq!(solo.notices, [FAILING_NOTICE, RECOVERED_NOTICE], "{reply:?}");
    }
}

#[test]
fn a_lone_delivery_outlasts_two_days_down_and_arrives_with_its_next_retry() {
    for reply in WAYS_TO_BE_DOWN {
        let mut solo = Solo::start();
        let events = solo.publish_while_down(1, 48 * HOUR, reply);
        solo.run_for(POLICY.retry_max, OK);
        solo.assert_nothing_lost(&events, reply);
    }
}

#[test]
fn down_for_the_whole_disabling_period_is_disabled_with_exactly_one_notice() {
    for reply in WAYS_TO_BE_DOWN {
        let mut solo = Solo::start();
        let down_since = solo.world.now();
        solo.publish_while_down(20, 6 * HOUR, reply);
        assert!(solo.stored_endpoint().enabled, "{reply:?}");

        solo.publish_while_down(8, 6 * HOUR, reply);
        let endpoint = solo.stored_endpoint();
        let (why, disabled_at) = endpoint.disabled.expect("a reason");
        assert!(!endpoint.enabled && why == DisabledReason::Failing, "{reply:?}");
        assert!((120 * HOUR..=126 * HOUR).contains(&disabled_at.since(down_since)), "{reply:?}");
        assert!(solo.requests.iter().all(|request| request.started_at < disabled_at), "{reply:?}");
        solo.notices.retain(|notice| notice.starts_with("webhook.endpoint."));
        assert_eq!(solo.notices, [FAILING_NOTICE, DISABLED_NOTICE], "{reply:?}");
    }
}
