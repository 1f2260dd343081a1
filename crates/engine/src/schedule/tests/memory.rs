//! What the scheduler holds, however much waits in the store.

use sealpost_model::{DeliveryPolicy, Seq};

use super::rig::*;
use crate::schedule::{IDLE_LIFETIME, WINDOWS_BYTES};

/// Counted from the lanes, which checks the scheduler's running total too.
fn held_bytes(rig: &mut Rig) -> usize {
    rig.scheduler.review(rig.now);
    let held = rig.scheduler.lanes.values().map(|lane| lane.window.bytes()).sum();
    assert_eq!(rig.scheduler.window_bytes, held);
    held
}

fn lanes_after_tidying(rig: &mut Rig) -> usize {
    rig.scheduler.tidy(rig.now);
    rig.scheduler.lanes.len()
}

#[test]
fn a_backlog_passes_through_a_small_window_once_and_in_order() {
    let mut rig = Rig::new(DeliveryPolicy { per_endpoint_concurrency: 4, ..POLICY });
    let last = rig.publish(A, 10_000);
    let mut sent = Vec::new();
    while !rig.queue.is_empty() {
        assert!(held_bytes(&mut rig) < 2 << 20);
        let round = rig.round(OK);
        assert!(!round.is_empty());
        sent.extend(events(&round));
    }
    assert!(sent.into_iter().eq((1..=last.0).map(Seq)));
}

#[test]
fn a_lane_that_times_out_gives_back_its_window() {
    let mut rig = Rig::new(POLICY);
    rig.widen(&[A]);
    rig.publish(A, 5_000);
    assert!(held_bytes(&mut rig) > 4 << 20);
    rig.round(TIMEOUT);
    assert!(held_bytes(&mut rig) < 32 << 10);
}

#[test]
fn many_lanes_share_one_budget_and_all_are_served() {
    let mut rig = Rig::new(DeliveryPolicy { concurrency: 64, ..POLICY });
    rig.data_bytes = 32_000;
    for workspace in 0..500 {
        rig.publish(endpoint(workspace, 0), 8);
        rig.scheduler.review(rig.now);
    }
    assert!(held_bytes(&mut rig) >= WINDOWS_BYTES);
    while !rig.queue.is_empty() {
        assert!(held_bytes(&mut rig) < WINDOWS_BYTES + WINDOWS_BYTES / 4);
        assert!(!rig.round(OK).is_empty());
    }
}

#[test]
fn sending_stops_while_too_many_outcomes_are_not_stored() {
    let mut rig = Rig::new(POLICY);
    rig.data_bytes = 1;
    rig.publish(A, 20_000);
    let mut unstored = Vec::new();
    while let flights = rig.start_all()
        && !flights.is_empty()
    {
        flights.iter().for_each(|flight| rig.scheduler.finish(*flight, Some(OK), rig.now));
        unstored.extend(flights);
    }
    assert!((16_384..16_384 + 32).contains(&unstored.len()));
    unstored.into_iter().for_each(|flight| rig.store(flight, OK));
    rig.drain();
    assert!(rig.queue.is_empty());
}

#[test]
fn an_idle_lane_is_freed_with_its_timer_and_starts_narrow_again() {
    let mut rig = Rig::new(POLICY);
    rig.widen(&[A]);
    rig.wait(IDLE_LIFETIME - MILLISECOND);
    assert_eq!(lanes_after_tidying(&mut rig), 1);
    rig.wait(MILLISECOND);
    assert_eq!(lanes_after_tidying(&mut rig), 0);
    assert_eq!(rig.scheduler.wake_at(), None);
    rig.publish(A, 10);
    assert_eq!(rig.start_all().len(), 1);
}

#[test]
fn a_lane_with_a_waiting_retry_is_kept() {
    let mut rig = Rig::new(DeliveryPolicy { retry_base: IDLE_LIFETIME * 2, ..POLICY });
    let failed = rig.publish(A, 1);
    rig.round(status(500));
    rig.wait(IDLE_LIFETIME);
    assert_eq!(lanes_after_tidying(&mut rig), 1);
    rig.wait(IDLE_LIFETIME);
    assert_eq!(rig.drain(), [failed]);
}

#[test]
fn a_deleted_endpoints_lane_sends_no_more_and_is_freed_once_its_attempt_ends() {
    let mut rig = Rig::new(POLICY);
    rig.publish(A, 10);
    let flight = rig.start_one();
    rig.change(A, |_| None);
    rig.wait(IDLE_LIFETIME);
    assert_eq!((held_bytes(&mut rig), lanes_after_tidying(&mut rig)), (0, 1));
    rig.end(flight, status(500));
    assert!(rig.start_all().is_empty());
    assert_eq!(lanes_after_tidying(&mut rig), 0);
}
