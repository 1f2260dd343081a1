//! Hand-over, page reads and outcomes, in the orders in which they can race.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use sealpost_model::{DeliveryPolicy, Seq};

use super::rig::*;
use crate::schedule::{Flight, Input, Search};

/// A page that holds a delivery which is in flight, read but not yet told.
fn page_beside_a_flight() -> (Rig, Flight, Input) {
    let mut rig = Rig::new(POLICY);
    rig.publish(A, 1);
    let flight = rig.start_one();
    rig.sweep();
    let page = rig.read().unwrap();
    (rig, flight, page)
}

#[test]
fn a_page_read_before_a_success_was_stored_does_not_send_it_again() {
    let (mut rig, flight, page) = page_beside_a_flight();
    rig.end(flight, OK);
    rig.tell(page);
    assert!(rig.start_all().is_empty());
}

#[test]
fn a_page_read_before_a_failure_was_stored_neither_hastens_nor_loses_the_retry() {
    let (mut rig, flight, page) = page_beside_a_flight();
    rig.end(flight, status(500));
    rig.tell(page);
    assert!(rig.start_all().is_empty());
    rig.wait(POLICY.retry_base);
    assert_eq!(rig.drain(), [flight.delivery.event]);
}

#[test]
fn a_page_skips_a_delivery_whose_outcome_is_not_stored_yet() {
    let (mut rig, flight, page) = page_beside_a_flight();
    rig.scheduler.finish(flight, Some(OK), rig.now);
    rig.tell(page);
    assert!(rig.start_all().is_empty());
}

#[test]
fn a_page_read_before_the_queue_was_cancelled_is_dropped() {
    let mut rig = Rig::new(POLICY);
    rig.commit(A, 3, rig.now);
    rig.sweep();
    let page = rig.read().unwrap();
    rig.queue.clear();
    rig.tell(Input::QueueChanged(A));
    rig.tell(page);
    assert!(rig.start_all().is_empty());
}

#[test]
fn a_read_that_failed_is_made_again() {
    let mut rig = Rig::new(POLICY);
    rig.commit(A, 2, rig.now);
    rig.sweep();
    rig.read().unwrap();
    rig.tell(Input::Loaded(vec![(A, None)]));
    assert_eq!(rig.drain(), [Seq(1), Seq(2)]);
}

#[test]
fn a_commit_that_the_sweep_finds_before_its_hand_over_is_sent_once() {
    let mut rig = Rig::new(POLICY);
    let accepted = rig.commit(A, 1, rig.now);
    rig.sweep();
    assert_eq!(rig.drain(), [Seq(1)]);
    rig.tell(accepted);
    assert!(rig.start_all().is_empty());
}

#[test]
fn a_gap_in_the_numbers_asks_for_a_search() {
    let mut rig = Rig::new(POLICY);
    rig.commit(A, 1, rig.now);
    rig.publish(A, 1);
    assert_eq!(rig.scheduler.next_search(), Some(Search::After(Seq(0))));
    rig.sweep();
    assert_eq!(rig.scheduler.next_search(), None);
    assert_eq!(rig.drain(), [Seq(1), Seq(2)]);
}

/// `Rig::store` refuses an attempt for a delivery that has finished or been put off, and no sweep comes at the end to
/// find what was lost.
#[test]
fn in_any_order_of_steps_each_delivery_succeeds_exactly_once() {
    for seed in 0..50 {
        println!("seed {seed}");
        let mut random = StdRng::seed_from_u64(seed);
        let mut rig = Rig::new(DeliveryPolicy { concurrency: 8, max_attempts: 1_000, ..POLICY });
        rig.data_bytes = 100_000;
        let (mut news, mut pages, mut open, mut unstored) = (None, Vec::new(), Vec::new(), Vec::new());
        for _ in 0..1_000 {
            let endpoint = endpoint(random.random_range(1..3), random.random_range(0..2));
            match random.random_range(0..16) {
                0 if news.is_none() => news = Some(rig.commit(endpoint, random.random_range(1..6), rig.now)),
                1 => news.take().into_iter().for_each(|accepted| rig.tell(accepted)),
                2 if random.random_bool(0.2) => rig.sweep(),
                3 if random.random_bool(0.2) => rig.tell(Input::QueueChanged(endpoint)),
                4 => pages.extend(rig.read()),
                5 if !pages.is_empty() => rig.tell(pages.swap_remove(random.random_range(0..pages.len()))),
                6 => rig.wait(seconds(5)),
                7..10 => open.extend(rig.scheduler.next_start(rig.now).map(|(flight, _)| flight)),
                10..13 if !open.is_empty() => {
                    let flight = open.swap_remove(random.random_range(0..open.len()));
                    let reply = [OK, OK, OK, status(500), TIMEOUT][random.random_range(0..5)];
                    rig.scheduler.finish(flight, Some(reply), rig.now);
                    unstored.push((flight, reply));
                }
                13 => unstored.drain(..).for_each(|(flight, reply)| rig.store(flight, reply)),
                _ => rig.scheduler.tidy(rig.now),
            }
        }
        news.into_iter().chain(pages).for_each(|input| rig.tell(input));
        unstored.into_iter().for_each(|(flight, reply)| rig.store(flight, reply));
        open.into_iter().for_each(|flight| rig.end(flight, OK));
        rig.wait(POLICY.retry_max);
        rig.drain();
        assert!(rig.queue.is_empty());
        assert_eq!(rig.scheduler.window_bytes, 0);
    }
}
