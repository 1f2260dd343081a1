//! A cluster on one thread and a manual clock, with every choice drawn from a seed. See `docs/simulation.md`.

mod downtime;
mod fencing;
mod ledger;
mod receiver;
mod scenario;
mod server;
mod solo;
mod world;

use std::env;
use std::ops::Range;
use std::panic::catch_unwind;

use scenario::Scenario;

const USUAL_SEEDS: u64 = 100;

fn seeds() -> Range<u64> {
    let number = |name| env::var(name).ok().map(|text| text.parse::<u64>().expect("a whole number"));
    match (number("SIMULATION_SEED"), number("SIMULATION_SEEDS")) {
        (Some(first), count) => first..first + count.unwrap_or(1),
        (None, count) => 0..count.unwrap_or(USUAL_SEEDS),
    }
}

#[test]
fn every_seed_keeps_the_promises() {
    let verbose = seeds().count() == 1;
    for seed in seeds() {
        assert!(
            catch_unwind(|| Scenario::new(seed, verbose).run()).is_ok(),
            "seed {seed} failed. To replay it: SIMULATION_SEED={seed} cargo test -p sealpost-engine every_seed"
        );
    }
}

#[test]
fn a_seed_replays_exactly() {
    let [first, again, other] = [1, 1, 2].map(|seed| Scenario::new(seed, false).run());
    assert_eq!(first.iter().zip(&again).find(|(first, again)| first != again), None);
    assert_eq!(first.len(), again.len());
    assert!(first != other);
}
