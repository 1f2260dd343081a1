use sealpost_model::Tally;
use serde_json::json;

use crate::{START, rule};

fn reached(then_times: u32, tally: &mut Tally, events: usize) -> Vec<u64> {
    let rule = rule(json!({"kind": "milestone", "thresholds": [5, 100], "then_times": then_times}));
    (0..events).filter_map(|_| rule.count(tally, START)).map(|figures| figures.count).collect()
}

#[test]
fn each_threshold_fires_once() {
    assert_eq!(reached(10, &mut Tally::default(), 100_001), [5, 100, 1_000, 10_000, 100_000]);
    assert_eq!(reached(0, &mut Tally::default(), 100_001), [5, 100]);
}

#[test]
fn a_count_that_is_set_skips_what_it_passed_and_repeats_nothing() {
    let mut tally = Tally { count: 999, ..Tally::default() };
    assert_eq!(reached(10, &mut tally, 2), [1_000]);
    tally.count = 0;
    assert_eq!(reached(10, &mut tally, 10_000), [10_000]);
}
