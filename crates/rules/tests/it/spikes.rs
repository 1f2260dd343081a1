use std::time::Duration;

use sealpost_model::{Tally, Timestamp};
use sealpost_rules::{Figures, Rule};
use serde_json::json;

use crate::{START, rule};

const MINUTE: Duration = Duration::from_secs(60);
const DAY_MINUTES: u32 = 24 * 60;

/// One key under the defaults: 15 minutes, 100, five times, 24 hours, one hour.
struct Link {
    rule: Rule,
    tally: Tally,
    now: Timestamp,
}

impl Link {
    fn new() -> Self {
        Self { rule: rule(json!({"kind": "spike"})), tally: Tally::default(), now: START }
    }

    /// Gives each spike with the minute in which it came.
    fn clicked(&mut self, per_minute: u32, minutes: u32) -> Vec<(u32, Figures)> {
        let mut spikes = Vec::new();
        for minute in 0..minutes {
            for click in 0..per_minute {
                let at = self.now + MINUTE * click / per_minute;
                spikes.extend(self.rule.count(&mut self.tally, at).map(|figures| (minute, figures)));
            }
            self.now = self.now + MINUTE;
        }
        spikes
    }
}

#[test]
fn steady_traffic_gives_no_spike_and_a_small_tally() {
    let mut link = Link::new();
    assert_eq!(link.clicked(6, DAY_MINUTES), []);
    assert_eq!(link.clicked(20, 3 * DAY_MINUTES), []);
    assert!(link.tally.buckets.len() <= 41, "{:?}", link.tally);
}

#[test]
fn a_burst_gives_one_spike_with_its_figures_and_another_only_after_the_cool_down() {
    let mut link = Link::new();
    link.clicked(3, 2 * DAY_MINUTES);

    assert_eq!(link.clicked(600, 1), [(0, Figures { count: 225, baseline: 45, ratio: 5 })]);
    assert_eq!(link.clicked(600, 59), []);
    let later = link.clicked(600, 1);

    // 14 minutes and 18 seconds of the burst are in the window, and its 46 earlier minutes in the baseline.
    assert_eq!(later, [(0, Figures { count: 8_581, baseline: 331, ratio: 26 })]);
}

#[test]
fn a_quiet_key_needs_the_minimum_and_its_baseline_is_at_least_one() {
    let mut link = Link::new();
    assert_eq!(link.clicked(99, 1), []);
    link.clicked(0, 14);
    assert_eq!(link.clicked(99, 1), []);
    link.clicked(0, 2 * DAY_MINUTES);
    assert_eq!(link.clicked(100, 1), [(0, Figures { count: 100, baseline: 1, ratio: 100 })]);
}

#[test]
fn a_tally_is_idle_once_its_last_click_has_left_the_baseline() {
    let mut link = Link::new();
    link.clicked(1, 1);
    assert_eq!(link.tally.idle_at, Some(START + MINUTE * (DAY_MINUTES + 15)));
}

#[test]
fn a_node_whose_clock_is_behind_still_counts() {
    let mut link = Link::new();
    link.clicked(99, 1);
    link.now = START - MINUTE * 30;
    assert_eq!(link.clicked(1, 1).len(), 1);
}
