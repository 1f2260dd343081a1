//! The results as text.

mod results;

use anyhow::Result;

pub use results::{Figures, Metric, Results, percentile};

use crate::Options;
use crate::run;
use crate::sender::Kind;
use crate::workload::{Reference, Workload};
use results::Verdict;

const ABSENT: &str = "-";

/// One run on one line.
pub fn progress(outcome: &Result<Figures>) -> String {
    let show = |(metric, figure): (&Metric, &f64)| format!("{} {}", label(*metric), number(*figure));
    match outcome {
        Ok(figures) => figures.iter().map(show).collect::<Vec<_>>().join(", "),
        Err(error) => format!("FAILED: {error:#}"),
    }
}

pub fn markdown(workloads: &[Workload], results: &Results, options: &Options) -> String {
    let on_postgres = options.database_url.is_some();
    let store = if on_postgres { format!("PostgreSQL, nodes: {}", options.nodes) } else { "SQLite".to_owned() };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let mut text =
        format!("{store}; {cores} cores; {} s of publishing; median of {}.\n\n", options.seconds, options.runs);

    let targets = workloads.iter().flat_map(|workload| target_rows(workload, results, on_postgres));
    text += &table(["workload", "figure", "Sealpost", "relay", "Svix", "ratio", "target", "verdict"], targets);
    for workload in workloads {
        text.extend(run::note(workload, options).map(|note| format!("\n`{}`: {note}\n", workload.name)));
    }
    text += "\nCPU microseconds for each delivery, and the store's growth for each event with its deliveries, without \
             the write-ahead log. PostgreSQL's time is that of the whole server, where it runs on this machine.\n\n";
    let costs = workloads.iter().map(|workload| cost_row(workload, results));
    let costs = costs.filter(|row| row[1..].iter().any(|cell| cell != ABSENT));
    let beside = "benchmark beside it";
    text + &table(["workload", "Sealpost", "PostgreSQL", beside, "relay", beside, "bytes stored"], costs)
}

/// A row for each metric that is shown. Of several targets, the first whose reference was measured decides.
fn target_rows(workload: &Workload, results: &Results, on_postgres: bool) -> Vec<[String; 8]> {
    let row = |verdicts: &[Verdict]| {
        let metric = verdicts[0].target.metric;
        let figure = |kind| cell(results, workload, kind, metric);
        let ratios = verdicts.iter().filter(|verdict| !matches!(verdict.target.reference, Reference::Unit));
        let ratios: Vec<_> = ratios.filter_map(|verdict| Some(multiple(verdict.ratio?, verdict))).collect();
        let deciding = verdicts.iter().find(|verdict| verdict.ratio.is_some()).unwrap_or(&verdicts[0]);
        let verdict = match deciding.is_met() {
            Some(true) => "met",
            Some(false) => "**missed**",
            None if results.failed(workload.name, Kind::Sealpost) => "**failed**",
            None => "not judged",
        };
        [
            format!("`{}`", workload.name),
            label(metric).to_owned(),
            figure(Kind::Sealpost),
            figure(Kind::Relay),
            figure(Kind::Svix),
            if ratios.is_empty() { ABSENT.to_owned() } else { ratios.join(", ") },
            format!("{} {}", if metric.more_is_better() { "≥" } else { "≤" }, multiple(deciding.factor, deciding)),
            verdict.to_owned(),
        ]
    };
    let plain_row = |metric: &Metric| {
        let mut row = [ABSENT; 8].map(str::to_owned);
        let figure = cell(results, workload, Kind::Sealpost, *metric);
        row[..3].clone_from_slice(&[format!("`{}`", workload.name), label(*metric).to_owned(), figure]);
        row
    };
    let verdicts = results.judge(workload, on_postgres);
    let judged = verdicts.chunk_by(|one, next| one.target.metric == next.target.metric).map(row);
    judged.chain(workload.also_shown.iter().map(plain_row)).collect()
}

fn cost_row(workload: &Workload, results: &Results) -> [String; 7] {
    let figure = |kind, metric| cell(results, workload, kind, metric);
    [
        format!("`{}`", workload.name),
        figure(Kind::Sealpost, Metric::SenderCpuMicros),
        figure(Kind::Sealpost, Metric::DatabaseCpuMicros),
        figure(Kind::Sealpost, Metric::BenchmarkCpuMicros),
        figure(Kind::Relay, Metric::SenderCpuMicros),
        figure(Kind::Relay, Metric::BenchmarkCpuMicros),
        figure(Kind::Sealpost, Metric::StoredBytes),
    ]
}

fn cell(results: &Results, workload: &Workload, kind: Kind, metric: Metric) -> String {
    let missing = if results.failed(workload.name, kind) { "failed" } else { ABSENT };
    results.median(workload.name, kind, metric).map_or(missing.to_owned(), number)
}

fn multiple(factor: f64, verdict: &Verdict) -> String {
    let factor = number(factor);
    match verdict.target.reference {
        Reference::Unit => factor,
        Reference::Relay => format!("{factor}× relay"),
        Reference::Svix(name) => format!("{factor}× Svix's `{name}`"),
        Reference::Own(name) => format!("{factor}× `{name}`"),
        Reference::OwnUpTo(name, limit) => format!("{factor}× min(`{name}`, {})", number(limit)),
    }
}

fn label(metric: Metric) -> &'static str {
    match metric {
        Metric::Rate => "deliveries/s",
        Metric::MedianDelayMs => "median ms",
        Metric::P99DelayMs => "p99 ms",
        Metric::RestartSeconds => "restart s",
        Metric::SlowestListMs => "slowest list ms",
        Metric::SlowestPageMs => "slowest page ms",
        Metric::PruneRate => "events pruned/s",
        Metric::PrunedPerPublished => "pruned for each published",
        Metric::EarlyMemoryMb => "early MB",
        Metric::MemoryMb => "MB",
        Metric::PeakMemoryMb => "peak MB",
        Metric::SenderCpuMicros => "sender CPU µs",
        Metric::BenchmarkCpuMicros => "benchmark CPU µs",
        Metric::DatabaseCpuMicros => "PostgreSQL CPU µs",
        Metric::StoredBytes => "bytes an event",
        Metric::Duplicates => "duplicates",
    }
}

/// Three digits or more, with thousands set apart and no trailing zeros.
pub fn number(value: f64) -> String {
    if value < 100.0 {
        let decimals = [1.0, 10.0].iter().filter(|limit| value < **limit).count() + 1;
        return format!("{value:.decimals$}").trim_end_matches('0').trim_end_matches('.').to_owned();
    }
    let mut digits = format!("{value:.0}");
    for position in (1..digits.len().saturating_sub(2)).rev().step_by(3) {
        digits.insert(position, ',');
    }
    digits
}

fn table<const COLUMNS: usize>(heads: [&str; COLUMNS], rows: impl Iterator<Item = [String; COLUMNS]>) -> String {
    let lines = [heads.join(" | "), ["---"; COLUMNS].join(" | ")].into_iter().chain(rows.map(|row| row.join(" | ")));
    lines.map(|line| format!("| {line} |\n")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workload::SINGLE;

    #[test]
    fn numbers_keep_three_digits() {
        let shown = [0.0, 0.1234, 0.7, 1.234, 20.0, 99.99, 999.6, 51_700.4, 106_500.0, 1e6].map(number);
        assert_eq!(shown, ["0", "0.123", "0.7", "1.23", "20", "100", "1,000", "51,700", "106,500", "1,000,000"]);
    }

    #[test]
    fn the_relay_decides_only_without_svix() {
        let rate = |figure| Some(Figures::from([(Metric::Rate, figure)]));
        let mut results = Results::default();
        results.add("single", Kind::Sealpost, rate(30_000.0));
        results.add("single", Kind::Relay, rate(50_000.0));
        assert_eq!(target_rows(&SINGLE, &results, false)[0][5..], ["0.6× relay", "≥ 0.7× relay", "**missed**"]);

        results.add("single", Kind::Svix, rate(1_000.0));
        let expected = ["30× Svix's `single`, 0.6× relay", "≥ 20× Svix's `single`", "met"];
        assert_eq!(target_rows(&SINGLE, &results, false)[0][5..], expected);

        results.add("single", Kind::Sealpost, None);
        assert_eq!(target_rows(&SINGLE, &results, false)[0][7], "**failed**");
    }
}
