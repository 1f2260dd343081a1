//! How each endpoint is doing: its run of failures, if it has one, and its hourly totals.

use sealpost_model::{Health, Seq, Timestamp};

use crate::sql::Row;
use crate::{Result, Tx};

const HOUR_MS: i64 = 3_600_000;
const DAY_HOURS: usize = 24;

fn hours_of_day(now: Timestamp) -> impl Iterator<Item = i64> {
    (0..DAY_HOURS as i64).rev().map(move |back| now.0 / HOUR_MS - back)
}

/// Sums over an endpoint's attempts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Totals {
    pub attempts: i64,
    pub successes: i64,
    pub duration_ms: i64,
    pub first_attempts: i64,
    /// From when each of those was due to when it started.
    pub delay_ms: i64,
}

const COLUMNS: &str = "endpoint, since, last_failure_at, reason, announced, gone, failed, failed_told_at, recovered_at";

fn read(row: &mut Row<'_>) -> Result<(Seq, Health)> {
    let endpoint = row.take()?;
    let health = Health {
        since: row.take()?,
        last_failure_at: row.take()?,
        reason: row.take()?,
        announced: row.take()?,
        gone: row.take()?,
        failed: row.take()?,
        failed_told_at: row.take()?,
        recovered_at: row.take()?,
    };
    Ok((endpoint, health))
}

impl Tx<'_> {
    /// An endpoint with nothing to tell has no entry.
    pub fn health_of(&mut self, endpoints: impl IntoIterator<Item = Seq>) -> Result<Vec<(Seq, Health)>> {
        let sql = format!("SELECT {COLUMNS} FROM health WHERE endpoint = ?1");
        Ok(self
            .all_each(&sql, endpoints.into_iter().map(|seq| values![seq]), read)?
            .into_iter()
            .map(|it| it.1)
            .collect())
    }

    pub fn all_health(&mut self) -> Result<Vec<(Seq, Health)>> {
        self.all(&format!("SELECT {COLUMNS} FROM health"), &[], read)
    }

    pub fn save_health(&mut self, entries: &[(Seq, Health)]) -> Result<()> {
        self.execute_each("DELETE FROM health WHERE endpoint = ?1", entries.iter().map(|(seq, _)| values![*seq]))?;
        self.execute_each(
            &format!("INSERT INTO health ({COLUMNS}) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)"),
            entries.iter().filter(|(_, health)| *health != Health::default()).map(|(seq, health)| {
                let Health { since, last_failure_at, announced, gone, failed, failed_told_at, recovered_at, .. } =
                    *health;
                values![
                    *seq,
                    since,
                    last_failure_at,
                    &health.reason,
                    announced,
                    gone,
                    failed,
                    failed_told_at,
                    recovered_at
                ]
            }),
        )
    }

    /// Each endpoint may come only once.
    pub fn add_to_totals(&mut self, now: Timestamp, totals: impl IntoIterator<Item = (Seq, Totals)>) -> Result<()> {
        self.execute_each(
            "INSERT INTO rollups (hour, endpoint, attempts, successes, duration_ms, first_attempts, delay_ms)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
             ON CONFLICT (hour, endpoint) DO UPDATE SET attempts = rollups.attempts + excluded.attempts,
                 successes = rollups.successes + excluded.successes,
                 duration_ms = rollups.duration_ms + excluded.duration_ms,
                 first_attempts = rollups.first_attempts + excluded.first_attempts,
                 delay_ms = rollups.delay_ms + excluded.delay_ms",
            totals.into_iter().map(|(seq, sum)| {
                values![
                    now.0 / HOUR_MS,
                    seq,
                    sum.attempts,
                    sum.successes,
                    sum.duration_ms,
                    sum.first_attempts,
                    sum.delay_ms
                ]
            }),
        )
    }

    /// Over this hour and the 23 before, for each endpoint in turn.
    pub fn totals_of_day(&mut self, endpoints: &[Seq], now: Timestamp) -> Result<Vec<Totals>> {
        let mut totals = vec![Totals::default(); endpoints.len()];
        let ranges: Vec<_> = endpoints.iter().map(|seq| (*seq, *seq)).collect();
        self.rollups_of_day(&ranges, now)?.into_iter().for_each(|(index, sum)| totals[index / DAY_HOURS] += sum);
        Ok(totals)
    }

    /// Over these endpoints or all, for each of those hours in turn, with its start.
    pub fn totals_by_hour(&mut self, endpoints: Option<&[Seq]>, now: Timestamp) -> Result<Vec<(Timestamp, Totals)>> {
        let mut hours: Vec<_> = hours_of_day(now).map(|hour| (Timestamp(hour * HOUR_MS), Totals::default())).collect();
        let ranges =
            endpoints.map_or(vec![(Seq(i64::MIN), Seq(-1))], |some| some.iter().map(|seq| (*seq, *seq)).collect());
        self.rollups_of_day(&ranges, now)?.into_iter().for_each(|(index, sum)| hours[index % DAY_HOURS].1 += sum);
        Ok(hours)
    }

    /// Each row comes with the place of its range of keys and its hour, counted by hours within ranges.
    fn rollups_of_day(&mut self, ranges: &[(Seq, Seq)], now: Timestamp) -> Result<Vec<(usize, Totals)>> {
        self.all_each(
            "SELECT attempts, successes, duration_ms, first_attempts, delay_ms FROM rollups
             WHERE hour = ?1 AND endpoint >= ?2 AND endpoint <= ?3",
            ranges.iter().flat_map(|&(first, last)| hours_of_day(now).map(move |hour| values![hour, first, last])),
            |row| {
                let (attempts, successes, duration_ms) = (row.take()?, row.take()?, row.take()?);
                Ok(Totals { attempts, successes, duration_ms, first_attempts: row.take()?, delay_ms: row.take()? })
            },
        )
    }

    /// Drops the oldest hour, if it ended before `before`, and says whether it did.
    pub fn forget_totals(&mut self, before: Timestamp) -> Result<bool> {
        let sql = "SELECT hour FROM rollups WHERE hour < ?1 ORDER BY hour LIMIT 1";
        let Some(hour) = self.optional(sql, &values![before.0 / HOUR_MS], |row| row.take::<i64>())? else {
            return Ok(false);
        };
        self.execute("DELETE FROM rollups WHERE hour = ?1", &values![hour]).map(|()| true)
    }
}

impl std::ops::AddAssign for Totals {
    fn add_assign(&mut self, more: Self) {
        self.attempts += more.attempts;
        self.successes += more.successes;
        self.duration_ms += more.duration_ms;
        self.first_attempts += more.first_attempts;
        self.delay_ms += more.delay_ms;
    }
}
