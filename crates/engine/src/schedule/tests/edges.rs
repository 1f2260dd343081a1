//! Isolation and memory at their edges.

use sealpost_model::{DeliveryPolicy, Due, ErrorCode, Reply};

use super::rig::*;
use crate::schedule::{Input, Profile, WINDOWS_BYTES};

#[test]
fn many_that_begin_to_hang_at_once_delay_a_healthy_endpoint_by_one_timeout() {
    let mut rig = Rig::new(DeliveryPolicy { concurrency: 8, ..POLICY });
    rig.widen(&[A]);
    for workspace in 10..60 {
        rig.publish(endpoint(workspace, 0), 5);
    }
    let mut open = rig.start_all();
    rig.publish(A, 1);
    let mut timeouts = 0;
    while !endpoints(&open).contains(&A) {
        rig.wait(POLICY.timeout);
        timeouts += 1;
        open.into_iter().for_each(|flight| rig.end(flight, TIMEOUT));
        open = rig.start_all();
    }
    assert_eq!(timeouts, 1);
}

#[test]
fn endpoints_whose_dns_hangs_leave_the_reserve() {
    let mut rig = Rig::new(DeliveryPolicy { concurrency: 16, ..POLICY });
    for workspace in 10..26 {
        rig.publish(endpoint(workspace, 0), 5);
    }
    let open = rig.start_all();
    rig.wait(seconds(4));
    open.into_iter().for_each(|flight| rig.end(flight, Reply::NoAnswer(ErrorCode::Dns)));
    assert_eq!(rig.start_all().len(), 14);
}

#[test]
fn large_events_over_many_lanes_stay_within_the_budget() {
    let mut rig = Rig::new(POLICY);
    rig.data_bytes = 1_000_000;
    for workspace in 0..1_000 {
        rig.commit(endpoint(workspace, 0), 1, rig.now);
    }
    rig.sweep();
    [rig.read(), rig.read()].into_iter().flatten().for_each(|pages| rig.tell(pages));
    rig.scheduler.review(rig.now);
    assert!(rig.scheduler.window_bytes < 2 * WINDOWS_BYTES, "{}", rig.scheduler.window_bytes);
}

#[test]
fn tests_of_one_hanging_endpoint_do_not_take_the_nodes_budget() {
    let mut rig = Rig::new(POLICY);
    rig.data_bytes = 64_000;
    for _ in 0..600 {
        rig.publish_test(A);
        rig.start_all();
    }
    assert!(!rig.scheduler.memory_short(), "{}", rig.scheduler.window_bytes);
}

#[test]
fn the_old_urls_answer_does_not_pause_the_new_one() {
    let mut rig = Rig::new(POLICY);
    rig.publish(A, 2);
    let flight = rig.start_one();
    rig.change(A, |old| Some(Profile { destination: 1, ..old }));
    rig.end(flight, Reply::answered(503, Some("21600"), rig.now));
    assert_eq!(rig.start_all().len(), 1);
}

#[test]
fn own_trouble_pauses_a_test_too() {
    let mut rig = Rig::new(POLICY);
    rig.publish_test(A);
    let flight = rig.start_one();
    rig.scheduler.finish(flight, None, rig.now);
    rig.tell(Input::Released(vec![(flight.delivery, Some(Due::TEST))]));
    assert!(rig.start_all().is_empty());
}

#[test]
fn a_busy_lane_returns_to_hand_over_after_a_sweep() {
    let mut rig = Rig::new(POLICY);
    rig.widen(&[A]);
    rig.publish(A, 1);
    rig.sweep();
    let mut reads = 0;
    while reads < 100
        && let Some(page) = rig.read()
    {
        reads += 1;
        rig.publish(A, 1);
        rig.tell(page);
        while let Some((flight, _)) = rig.scheduler.next_start(rig.now) {
            rig.end(flight, OK);
        }
    }
    assert!(reads < 100, "still paging");
}
