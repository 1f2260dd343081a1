//! One endpoint's width, pause and breaker, and the tests that pass them by.

use sealpost_model::{DeliveryPolicy, ErrorCode, Reply};

use super::rig::*;
use crate::schedule::{Input, Profile};

const REFUSED: Reply = Reply::NoAnswer(ErrorCode::Connect);

/// Endpoint `A` has a backlog, and its breaker has just opened.
fn broken() -> Rig {
    let mut rig = Rig::new(POLICY);
    rig.publish(A, 100);
    for _ in 0..POLICY.breaker_failures {
        let flight = rig.start_one();
        assert!(!flight.probe);
        rig.end(flight, REFUSED);
    }
    assert!(rig.start_all().is_empty());
    rig
}

#[test]
fn width_starts_at_one_and_doubles_with_each_round_of_answers_up_to_its_limit() {
    let mut rig = Rig::new(POLICY);
    rig.publish(A, 200);
    assert_eq!([(); 7].map(|()| rig.round(OK).len()), [1, 2, 4, 8, 16, 32, 32]);
}

#[test]
fn pushing_back_halves_the_width_and_a_timeout_takes_it_to_one() {
    for (reply, width) in [(status(500), 32), (status(429), 16), (status(503), 16), (REFUSED, 16), (TIMEOUT, 1)] {
        let mut rig = Rig::new(POLICY);
        rig.widen(&[A]);
        rig.publish(A, 1);
        rig.round(reply);
        rig.publish(A, 100);
        assert_eq!(rig.start_all().len(), width, "{reply:?}");
    }
}

#[test]
fn a_retry_starts_when_it_is_due_and_holds_up_no_fresh_delivery() {
    let mut rig = Rig::new(POLICY);
    let failed = rig.publish(A, 1);
    rig.round(status(500));
    let fresh = rig.publish(A, 1);
    assert_eq!(rig.drain(), [fresh]);
    assert_eq!(rig.scheduler.wake_at(), Some(rig.now + POLICY.retry_base));
    rig.wait(POLICY.retry_base - MILLISECOND);
    assert_eq!(rig.drain(), []);
    rig.wait(MILLISECOND);
    assert_eq!(rig.drain(), [failed]);
}

#[test]
fn retry_after_pauses_its_own_lane_for_as_long_as_asked_up_to_the_cap() {
    for (asked, pause) in [("120", seconds(120)), ("999999", POLICY.retry_max)] {
        let mut rig = Rig::new(POLICY);
        rig.publish(A, 3);
        rig.round(Reply::answered(429, Some(asked), rig.now));
        rig.publish(A, 1);
        let others = rig.publish(B, 1);
        assert_eq!(rig.drain(), [others]);
        assert_eq!(rig.scheduler.wake_at(), Some(rig.now + pause));
        rig.wait(pause - MILLISECOND);
        assert_eq!(rig.drain(), []);
        rig.wait(MILLISECOND);
        assert_eq!(rig.drain().len(), 4);
    }
}

#[test]
fn own_trouble_pauses_the_lane_for_a_second_and_leaves_its_width() {
    let mut rig = Rig::new(POLICY);
    rig.widen(&[A]);
    rig.publish(A, 1);
    let flight = rig.start_one();
    rig.scheduler.finish(flight, None, rig.now);
    rig.tell(Input::Released(vec![(flight.delivery, Some(flight.queued.due.at))]));
    rig.publish(A, 31);
    assert!(rig.start_all().is_empty());
    rig.wait(seconds(1));
    assert_eq!(rig.start_all().len(), 32);
}

#[test]
fn probes_come_singly_after_a_tenth_of_the_time_down_within_five_seconds_and_five_minutes() {
    let mut rig = broken();
    // Each probe fails when the endpoint has been down for this long.
    let (down_since, mut probe_at) = (rig.now, rig.now + seconds(5));
    for (down, next_probe) in [(20, 5), (100, 10), (1_000, 100), (10_000, 300), (20_000, 300)] {
        rig.now = probe_at - MILLISECOND;
        assert!(rig.start_all().is_empty());
        assert_eq!(rig.scheduler.wake_at(), Some(probe_at));
        rig.now = probe_at;
        let probe = rig.start_one();
        assert!(probe.probe);
        rig.now = down_since + seconds(down);
        assert!(rig.start_all().is_empty());
        rig.end(probe, status(503));
        probe_at = rig.now + seconds(next_probe);
    }
}

#[test]
fn any_answer_from_the_receiver_releases_the_breaker() {
    for reply in [OK, status(404), status(500)] {
        let mut rig = broken();
        rig.wait(seconds(5));
        assert_eq!(rig.round(reply).len(), 1);
        assert_eq!(rig.round(OK).iter().map(|flight| flight.probe).collect::<Vec<_>>(), [false, false]);
        rig.wait(POLICY.retry_base);
        rig.drain();
        assert!(rig.queue.is_empty());
    }
}

#[test]
fn a_new_url_releases_the_breaker() {
    let mut rig = broken();
    rig.change(A, |old| Some(Profile { destination: 1, ..old }));
    assert!(!rig.start_one().probe);
}

#[test]
fn the_breaker_stays_shut_when_it_is_off_or_the_failures_are_not_in_a_row() {
    for (breaker_failures, third) in [(0, REFUSED), (3, status(500))] {
        let mut rig = Rig::new(DeliveryPolicy { breaker_failures, per_endpoint_concurrency: 1, ..POLICY });
        rig.publish(A, 30);
        for reply in [REFUSED, REFUSED, third].repeat(10) {
            assert_eq!(rig.round(reply).len(), 1);
        }
    }
}

#[test]
fn a_test_goes_before_a_backlog() {
    let mut rig = Rig::new(POLICY);
    rig.publish(A, 1_000);
    let test = rig.publish_test(A);
    assert_eq!(rig.drain()[0], test);
}

#[test]
fn a_test_waits_for_neither_the_width_nor_the_breaker() {
    let mut narrow = Rig::new(POLICY);
    narrow.publish(A, 2);
    narrow.start_one();
    for mut rig in [narrow, broken()] {
        let test = rig.publish_test(A);
        assert_eq!(events(&rig.start_all()), [test]);
    }
}

#[test]
fn a_disabled_endpoint_gets_tests_alone_until_it_is_enabled() {
    let mut rig = Rig::new(POLICY);
    let waiting = rig.publish(A, 1);
    rig.change(A, |old| Some(Profile { enabled: false, ..old }));
    let handed_over = rig.publish_test(A);
    assert_eq!(rig.drain(), [handed_over]);
    let paged_in = rig.publish_test(A);
    rig.tell(Input::QueueChanged(A));
    assert_eq!(rig.drain(), [paged_in]);
    assert_eq!(rig.scheduler.wake_at(), None);
    rig.change(A, Some);
    assert_eq!(rig.drain(), [waiting]);
}
