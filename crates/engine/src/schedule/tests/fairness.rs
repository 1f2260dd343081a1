//! How the node's slots are shared.

use std::collections::VecDeque;

use sealpost_model::{DeliveryPolicy, Seq};

use super::rig::*;

/// Two of its slots are the reserve.
fn sixteen_slots() -> Rig {
    Rig::new(DeliveryPolicy { concurrency: 16, ..POLICY })
}

#[test]
fn slots_are_shared_among_workspaces_and_then_among_their_endpoints() {
    let mut rig = Rig::new(DeliveryPolicy { concurrency: 28, ..POLICY });
    let all = [endpoint(1, 0), endpoint(1, 1), endpoint(1, 2), endpoint(2, 0)];
    rig.widen(&all);
    for endpoint in all {
        rig.publish(endpoint, 100);
    }
    let started = endpoints(&rig.start_all());
    assert_eq!(all.map(|endpoint| started.iter().filter(|one| **one == endpoint).count()), [4, 4, 4, 12]);
}

#[test]
fn with_one_slot_workspaces_take_turns_and_so_do_their_endpoints() {
    let mut rig = Rig::new(DeliveryPolicy { concurrency: 1, ..POLICY });
    let sibling = endpoint(1, 1);
    for endpoint in [A, sibling, B] {
        rig.publish(endpoint, 10);
    }
    let served: Vec<_> = (0..8).flat_map(|_| endpoints(&rig.round(OK))).collect();
    assert_eq!(served, [A, B, sibling, B, A, B, sibling, B]);
}

#[test]
fn the_last_eighth_is_for_endpoints_with_nothing_in_flight() {
    let mut rig = sixteen_slots();
    rig.widen(&[A, B]);
    rig.publish(A, 100);
    assert_eq!(rig.start_all().len(), 14);
    rig.publish(B, 100);
    assert_eq!(endpoints(&rig.start_all()), [B]);
    rig.publish(endpoint(3, 0), 1);
    rig.publish(endpoint(4, 0), 1);
    assert_eq!(endpoints(&rig.start_all()), [endpoint(4, 0)], "the last slot goes to the latest lane");
}

#[test]
fn endpoints_known_to_hang_leave_the_reserve_to_healthy_ones() {
    let mut rig = sixteen_slots();
    for workspace in 10..42 {
        rig.publish(endpoint(workspace, 0), 10);
    }
    for _ in 0..5 {
        rig.round(TIMEOUT);
    }
    assert_eq!(rig.start_all().len(), 14);
    rig.wait(POLICY.timeout);
    let fresh = rig.publish(A, 1);
    assert_eq!(rig.drain(), [fresh]);
}

#[test]
fn a_lane_that_timed_out_gets_a_turn_after_one_timeout_while_healthy_ones_fill_the_node() {
    let mut rig = sixteen_slots();
    rig.publish(A, 1);
    rig.round(TIMEOUT);
    let healthy: Vec<Seq> = (10..30).map(|workspace| endpoint(workspace, 0)).collect();
    for endpoint in healthy {
        rig.publish(endpoint, 100);
    }
    let mut open = VecDeque::from(rig.start_all());
    rig.publish(A, 1);
    let since = rig.now;
    while !open.iter().any(|flight| flight.delivery.endpoint == A) {
        assert!(rig.now < since + POLICY.timeout, "it is starved");
        rig.wait(POLICY.timeout / 100);
        rig.end(open.pop_front().unwrap(), OK);
        open.extend(rig.start_all());
    }
    assert_eq!(rig.now, since + POLICY.timeout);
}
