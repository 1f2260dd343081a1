//! The figures of all runs, their medians, and whether they meet a target.

use std::collections::{BTreeMap, HashMap};

use crate::sender::Kind;
use crate::workload::{Reference, Target, Workload};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Metric {
    Rate,
    MedianDelayMs,
    P99DelayMs,
    RestartSeconds,
    SlowestListMs,
    SlowestPageMs,
    PruneRate,
    PrunedPerPublished,
    EarlyMemoryMb,
    MemoryMb,
    PeakMemoryMb,
    SenderCpuMicros,
    DatabaseCpuMicros,
    BenchmarkCpuMicros,
    StoredBytes,
    Duplicates,
}

pub type Figures = BTreeMap<Metric, f64>;

#[derive(Default)]
pub struct Results {
    /// A run that failed has no figures.
    runs: HashMap<(&'static str, Kind), Vec<Option<Figures>>>,
}

/// How Sealpost's figure stands to a target.
pub struct Verdict<'a> {
    pub target: &'a Target,
    pub factor: f64,
    /// The figure over the target's reference, if both were measured.
    pub ratio: Option<f64>,
}

/// The value `share` of the way through the sorted values, interpolated between neighbours.
pub fn percentile(values: &[f64], share: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let rank = (sorted.len() - 1) as f64 * share;
    let (below, above) = (sorted[rank.floor() as usize], sorted[rank.ceil() as usize]);
    below + (above - below) * rank.fract()
}

impl Results {
    pub fn add(&mut self, workload: &'static str, kind: Kind, figures: Option<Figures>) {
        self.runs.entry((workload, kind)).or_default().push(figures);
    }

    pub fn failures(&self) -> usize {
        self.runs.values().flatten().filter(|run| run.is_none()).count()
    }

    pub fn failed(&self, workload: &'static str, kind: Kind) -> bool {
        self.runs.get(&(workload, kind)).is_some_and(|runs| runs.contains(&None))
    }

    /// None if any run failed: a median of the others would hide a loss.
    pub fn median(&self, workload: &'static str, kind: Kind, metric: Metric) -> Option<f64> {
        let values = self.runs.get(&(workload, kind))?.iter().map(|run| run.as_ref()?.get(&metric).copied());
        Some(percentile(&values.collect::<Option<Vec<_>>>()?, 0.5))
    }

    /// A verdict for each of the workload's targets.
    pub fn judge(&self, workload: &Workload, on_postgres: bool) -> Vec<Verdict<'static>> {
        let verdict = |target: &'static Target| {
            let median = |name, kind| self.median(name, kind, target.metric);
            let reference = match target.reference {
                Reference::Unit => Some(1.0),
                Reference::Relay => median(workload.name, Kind::Relay),
                Reference::Svix(name) => median(name, Kind::Svix),
                Reference::Own(name) => median(name, Kind::Sealpost),
                Reference::OwnUpTo(name, limit) => median(name, Kind::Sealpost).map(|figure| figure.min(limit)),
            };
            let ratio = median(workload.name, Kind::Sealpost).zip(reference).map(|(figure, of)| figure / of);
            Verdict { target, factor: if on_postgres { target.on_postgres } else { target.on_sqlite }, ratio }
        };
        workload.targets.iter().map(verdict).collect()
    }
}

impl Metric {
    pub fn more_is_better(self) -> bool {
        matches!(self, Metric::Rate | Metric::PruneRate | Metric::PrunedPerPublished)
    }
}

impl Verdict<'_> {
    pub fn is_met(&self) -> Option<bool> {
        let ratio = self.ratio?;
        Some(if self.target.metric.more_is_better() { ratio >= self.factor } else { ratio <= self.factor })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workload::select;

    fn judged(name: &str, metric: Metric, figures: &[(&'static str, Kind, f64)], postgres: bool) -> Vec<Option<bool>> {
        let mut results = Results::default();
        for &(workload, kind, figure) in figures {
            results.add(workload, kind, Some(Figures::from([(metric, figure)])));
        }
        results.judge(&select(&[name.to_owned()], false).unwrap()[0], postgres).iter().map(Verdict::is_met).collect()
    }

    #[test]
    fn percentiles_interpolate() {
        assert_eq!(percentile(&[7.0], 0.99), 7.0);
        assert_eq!(percentile(&[9.0, 1.0, 2.0], 0.5), 2.0);
        assert_eq!(percentile(&[9.0, 1.0, 2.0, 4.0], 0.5), 3.0);
        assert_eq!(percentile(&(0..=100).rev().map(f64::from).collect::<Vec<_>>(), 0.99), 99.0);
    }

    #[test]
    fn one_failed_run_leaves_no_median() {
        let mut results = Results::default();
        for rate in [30.0, 10.0, 11.0] {
            results.add("single", Kind::Sealpost, Some(Figures::from([(Metric::Rate, rate)])));
        }
        assert_eq!(results.median("single", Kind::Sealpost, Metric::Rate), Some(11.0));
        results.add("single", Kind::Sealpost, None);
        assert_eq!(results.median("single", Kind::Sealpost, Metric::Rate), None);
        assert_eq!(results.failures(), 1);
    }

    #[test]
    fn a_rate_must_reach_its_stores_multiple_of_the_reference() {
        let figures = [("batch", Kind::Sealpost, 3_400.0), ("single", Kind::Svix, 100.0)];
        assert_eq!(judged("batch", Metric::Rate, &figures, false), [Some(false), None]);
        assert_eq!(judged("batch", Metric::Rate, &figures, true), [Some(true), None]);
    }

    #[test]
    fn a_delay_must_stay_under_its_target() {
        let figures = [("steady", Kind::Sealpost, 0.7), ("steady", Kind::Svix, 1.0)];
        assert_eq!(judged("steady", Metric::MedianDelayMs, &figures, false), [Some(false)]);
        assert_eq!(judged("steady", Metric::MedianDelayMs, &figures, true), [Some(true)]);
    }

    #[test]
    fn slow_is_held_to_the_lesser_of_its_limit_and_tenants() {
        for (slow, tenants, is_met) in [(17_500.0, 40_000.0, true), (17_300.0, 40_000.0, false), (9e3, 1e4, true)] {
            let figures = [("slow", Kind::Sealpost, slow), ("tenants", Kind::Sealpost, tenants)];
            assert_eq!(judged("slow", Metric::Rate, &figures, false), [Some(is_met)]);
        }
    }
}
