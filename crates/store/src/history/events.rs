use sealpost_model::{EventId, Seq, Timestamp};

use super::density::{BY_TAG, BY_TYPE, BY_WORKSPACE};
use crate::sql::{Conditions, Row, split_lines};
use crate::{Keyset, Period, Result, Tx};

/// An event without its data.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct EventSummary {
    pub id: EventId,
    pub workspace: Option<String>,
    pub event_type: String,
    pub created_at: Timestamp,
    pub test: bool,
    pub instance_scope: bool,
    pub idempotency_key: Option<String>,
    pub tags: Vec<String>,
    /// Zero once the data is erased.
    pub size_bytes: usize,
    pub deliver_at: Option<Timestamp>,
}

#[derive(Debug, Clone, Default)]
pub struct EventFilter {
    pub workspace: Option<String>,
    pub event_type: Option<String>,
    pub tag: Option<String>,
    pub idempotency_key: Option<String>,
    pub period: Period,
    /// Leaves out instance-scope events, which a workspace may not know of even where they name it.
    pub workspace_view: bool,
}

const COLUMNS: &str =
    "seq, nonce, workspace, type, created_at, test, instance_scope, idempotency_key, tags, length(data), deliver_at";

fn read(row: &mut Row<'_>) -> Result<EventSummary> {
    Ok(EventSummary {
        id: EventId::new(row.take()?, row.take()?),
        workspace: row.workspace()?,
        event_type: row.take()?,
        created_at: row.take()?,
        test: row.take()?,
        instance_scope: row.take()?,
        idempotency_key: row.take()?,
        tags: split_lines(row.take()?),
        size_bytes: row.take()?,
        deliver_at: row.take()?,
    })
}

impl Tx<'_> {
    pub fn event(&mut self, seq: Seq) -> Result<Option<EventSummary>> {
        self.optional(&format!("SELECT {COLUMNS} FROM events WHERE seq = ?1"), &values![seq], read)
    }

    /// In order of acceptance.
    pub fn events(&mut self, filter: &EventFilter, page: &Keyset) -> Result<Vec<EventSummary>> {
        let mut conditions = Conditions::default();
        let EventFilter { idempotency_key, tag, workspace, event_type, .. } = filter;
        let mut indexed = [("tag", tag, BY_TAG), ("workspace", workspace, BY_WORKSPACE), ("type", event_type, BY_TYPE)];
        if idempotency_key.is_none() && indexed.iter().filter(|(_, value, _)| value.is_some()).count() > 1 {
            let mut sparsest = (0, f64::INFINITY);
            for (place, (_, value, index)) in indexed.iter().enumerate() {
                let density = value.as_ref().map_or(Ok(f64::INFINITY), |value| self.density(*index, values![value]))?;
                sparsest = if density < sparsest.1 { (place, density) } else { sparsest };
            }
            indexed.swap(0, sparsest.0);
        }
        let (tables, seq) = match (tag, idempotency_key) {
            (None, None) => ("events", "seq"),
            (Some(_), None) if indexed[0].0 == "tag" => ("event_tags CROSS JOIN events", "event"),
            (Some(_), None) => ("events CROSS JOIN event_tags", "seq"),
            (None, Some(_)) => ("events", "seq + 0"),
            (Some(_), Some(_)) => ("events CROSS JOIN event_tags", "seq + 0"),
        };
        let [first, second, third] = indexed.map(|(column, value, _)| (column, value));
        conditions.led_by_first([("idempotency_key", idempotency_key), first, second, third]);
        // The whole key, for when the tag does not lead.
        conditions.and_some("event = seq AND tag = ?", tag.as_ref());
        if filter.workspace_view {
            conditions.and("instance_scope = 0", []);
        }
        self.narrow_to(filter.period, seq, "created_at", &mut conditions)?;
        let order = page.apply(&[seq], &mut conditions);
        self.all(&format!("SELECT {COLUMNS} FROM {tables} {conditions} {order}"), &conditions.parameters, read)
    }
}
