use sealpost_model::{DeliveryId, DeliveryKey, EndpointId, EventId, Seq, Status, Timestamp};

use crate::sql::{Conditions, Row};
use crate::{Keyset, Period, Result, SortValue, Tx};

/// A delivery as its own table has it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DeliveryRow {
    pub key: DeliveryKey,
    pub status: Status,
    pub due_at: Option<Timestamp>,
    pub attempt_count: u32,
    pub response_status: Option<u16>,
    pub event_type: String,
    pub created_at: Timestamp,
}

/// A delivery with its public ids and its owner.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Delivery {
    pub row: DeliveryRow,
    pub event_id: EventId,
    pub endpoint_id: EndpointId,
    /// The endpoint's, not the event's.
    pub workspace: Option<String>,
}

#[derive(Debug, Clone, Default)]
pub struct DeliveryFilter {
    /// Any of these.
    pub endpoints: Option<Vec<Seq>>,
    pub event: Option<Seq>,
    pub status: Option<Status>,
    pub event_type: Option<String>,
    pub period: Period,
}

const COLUMNS: &str =
    "d.event, d.endpoint, d.status, d.due_at, d.attempt_count, d.response_status, d.type, d.created_at";

fn read(row: &mut Row<'_>) -> Result<DeliveryRow> {
    Ok(DeliveryRow {
        key: DeliveryKey { event: row.take()?, endpoint: row.take()? },
        status: row.take()?,
        due_at: row.take()?,
        attempt_count: row.take()?,
        response_status: row.take()?,
        event_type: row.take()?,
        created_at: row.take()?,
    })
}

impl Tx<'_> {
    pub fn delivery(&mut self, id: DeliveryId) -> Result<Option<Delivery>> {
        let Some(event) = self.event(id.seq)? else { return Ok(None) };
        let sql = format!("SELECT {COLUMNS} FROM deliveries d WHERE event = ?1 AND endpoint = ?2");
        let rows = self.all(&sql, &values![id.seq, id.endpoint(event.id)], read)?;
        Ok(self.with_ids(rows)?.pop())
    }

    /// In order of their keys. `page.after` holds an event's key and an endpoint's.
    pub fn deliveries(&mut self, filter: &DeliveryFilter, page: &Keyset) -> Result<Vec<DeliveryRow>> {
        let rare_status = filter.status.is_some_and(|status| status != Status::Succeeded);
        let (Some(endpoints), None, false) = (&filter.endpoints, filter.event, rare_status) else {
            return self.deliveries_by_one_index(filter, None, page);
        };
        // No index leads by workspace, so the first page of each of its endpoints is read and they are merged. Once
        // the page is full, its last row bounds the next endpoint's read.
        let mut rows: Vec<DeliveryRow> = Vec::new();
        for endpoint in endpoints {
            let bound = rows.get(page.limit - 1).map(|last| last.key.event);
            rows.extend(self.deliveries_by_one_index(filter, Some((*endpoint, bound)), page)?);
            rows.sort_by(|a, b| if page.descending { b.key.cmp(&a.key) } else { a.key.cmp(&b.key) });
            rows.truncate(page.limit);
        }
        Ok(rows)
    }

    /// Picks the index itself: `+ 0` keeps the planner off a column's.
    fn deliveries_by_one_index(
        &mut self,
        filter: &DeliveryFilter,
        lead: Option<(Seq, Option<Seq>)>,
        page: &Keyset,
    ) -> Result<Vec<DeliveryRow>> {
        let mut conditions = Conditions::default();
        let (mut tables, mut event, mut guard) = ("deliveries d", "d.event", " + 0");
        match (lead, filter.event, filter.status, &filter.event_type) {
            (Some((endpoint, bound)), ..) => {
                conditions.and("d.endpoint = ?", values![endpoint]);
                conditions.and_some(if page.descending { "d.event >= ?" } else { "d.event <= ?" }, bound);
            }
            (_, Some(seq), ..) => conditions.and("d.event = ?", values![seq]),
            (_, _, Some(status), _) if status != Status::Succeeded => {
                conditions.and("d.status <> 3", []);
                guard = "";
            }
            (.., Some(event_type)) => {
                (tables, event) = ("events e CROSS JOIN deliveries d", "e.seq");
                conditions.and("e.type = ? AND d.event = e.seq", values![event_type]);
            }
            _ => {}
        }
        if let (None, Some(endpoints)) = (lead, &filter.endpoints) {
            let keys: Vec<_> = endpoints.iter().chain([&Seq(0)]).map(|seq| seq.0.to_string()).collect();
            conditions.and(&format!("d.endpoint + 0 IN ({})", keys.join(", ")), []);
        }
        conditions.and_some(&format!("d.status{guard} = ?"), filter.status);
        conditions.and_some("d.type = ?", filter.event_type.as_ref());
        self.narrow_to(filter.period, event, "d.created_at", &mut conditions)?;
        // Neither planner finds a range in a comparison of rows that spans two tables or skips an index's column.
        if let Some(SortValue::Int(seq)) = page.after.iter().flatten().next() {
            conditions.and(&format!("{event} {}= ?", if page.descending { '<' } else { '>' }), values![*seq]);
        }
        let order = page.apply(&[event, "d.endpoint"], &mut conditions);
        self.all(&format!("SELECT {COLUMNS} FROM {tables} {conditions} {order}"), &conditions.parameters, read)
    }

    pub fn with_ids(&mut self, rows: Vec<DeliveryRow>) -> Result<Vec<Delivery>> {
        let found = self.all_each(
            "SELECT e.nonce, p.nonce, p.workspace FROM events e, endpoints p WHERE e.seq = ?1 AND p.seq = ?2",
            rows.iter().map(|row| values![row.key.event, row.key.endpoint]),
            |row| Ok((row.take()?, row.take()?, row.workspace()?)),
        )?;
        let delivery = |(index, (event_nonce, endpoint_nonce, workspace)): (usize, _)| {
            let row = rows[index].clone();
            let event_id = EventId::new(row.key.event, event_nonce);
            Delivery { event_id, endpoint_id: EndpointId::new(row.key.endpoint, endpoint_nonce), workspace, row }
        };
        Ok(found.into_iter().map(delivery).collect())
    }
}
