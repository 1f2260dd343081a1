//! Which index to walk where a list has several filters. Planners know nothing of how lopsided these tables are.

use sealpost_model::Seq;

use crate::sql::Value;
use crate::{Result, Tx};

/// An index with fewer entries for a value is quick to walk whole.
const PROBED: usize = 200;

/// A table, the column that its index begins with, and the event's number that follows it.
#[derive(Clone, Copy)]
pub(super) struct Index(&'static str, &'static str, &'static str);

pub(super) const BY_TAG: Index = Index("event_tags", "tag", "event");
pub(super) const BY_WORKSPACE: Index = Index("events", "workspace", "seq");
pub(super) const BY_TYPE: Index = Index("events", "type", "seq");
pub(super) const BY_ENDPOINT: Index = Index("deliveries", "endpoint", "event");

impl Tx<'_> {
    /// How thickly the newest entries for these values lie in time, which is what walking them costs.
    pub(super) fn density<'v>(
        &mut self,
        Index(table, column, seq): Index,
        values: impl IntoIterator<Item = Value<'v>>,
    ) -> Result<f64> {
        // The inner query keeps the `OFFSET` apart from the one that PostgreSQL's form of this gets.
        let sql = format!(
            "SELECT (SELECT last_seq FROM head) - reached FROM
                 (SELECT {seq} AS reached FROM {table} WHERE {column} = ?1 ORDER BY {seq} DESC LIMIT 1 OFFSET {PROBED}) far"
        );
        let spans = self.all_each(&sql, values.into_iter().map(|value| [value]), |row| row.take::<Seq>())?;
        Ok(spans.iter().map(|(_, span)| 1.0 / span.0.max(1) as f64).sum())
    }
}
