//! The history of deliveries and their attempts.

mod control;

use sealpost_model::{DeliveryId, Due, EndpointId, ErrorCode, EventId, Right, Scope, Seq, Status, Timestamp, limits};
use sealpost_store::{self as store, DeliveryFilter, DeliveryRow, Keyset, Period, SortValue, Tx};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::paging::{Paging, SortField};
use crate::{Caller, Error, Page, Result, Service, fields};

const EXPIRED: &str =
    "It stayed unfinished for too long. Check that the endpoint is enabled and answers, then replay it.";

/// A row's value in the sorted column. `None` sorts by time, which the store does itself.
type Column = Option<fn(&DeliveryRow) -> SortValue>;

/// The cursors of other sorts end in the newest event that the first page saw, so that later pages cover the same rows.
const SORTS: &[SortField<Column>] = &[
    ("created_at", None, "ii"),
    ("type", Some(|row| SortValue::Text(row.event_type.clone())), "tiii"),
    ("status", Some(|row| SortValue::Text(row.status.to_string())), "tiii"),
    ("attempt_count", Some(|row| SortValue::Int(row.attempt_count.into())), "iiii"),
    ("response_status", Some(|row| SortValue::Int(row.response_status.unwrap_or(0).into())), "iiii"),
];

/// One event for one endpoint.
#[derive(Debug, Serialize, ToSchema)]
pub struct Delivery {
    pub id: DeliveryId,
    pub event_id: EventId,
    pub endpoint_id: EndpointId,
    /// The endpoint's workspace; `null` for an instance endpoint.
    #[schema(required)]
    pub workspace: Option<String>,
    #[serde(rename = "type")]
    pub event_type: String,
    pub status: Status,
    pub attempt_count: u32,
    /// Of the last attempt.
    #[schema(required)]
    pub response_status: Option<u16>,
    /// Of the last attempt, or `expired`.
    #[schema(required)]
    pub error_code: Option<ErrorCode>,
    /// When its event was accepted.
    pub created_at: Timestamp,
    #[schema(required)]
    pub next_attempt_at: Option<Timestamp>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct DeliveryDetail {
    #[serde(flatten)]
    pub delivery: Delivery,
    /// What `error_code` means here, and what to check.
    #[schema(required)]
    pub error_detail: Option<String>,
    pub attempts: Vec<Attempt>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Attempt {
    pub number: u32,
    pub started_at: Timestamp,
    pub duration_ms: u32,
    /// The IP address that was connected to.
    #[schema(required)]
    pub address: Option<String>,
    #[schema(required)]
    pub response_status: Option<u16>,
    #[schema(required)]
    pub error_code: Option<ErrorCode>,
    /// What went wrong, and what to check.
    #[schema(required)]
    pub error_detail: Option<String>,
    /// Up to 1 KiB of a failed response, for callers who manage the endpoint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response_excerpt: Option<String>,
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct DeliveryQuery {
    pub endpoint: Option<EndpointId>,
    pub event: Option<EventId>,
    /// The workspace that owns the endpoint.
    pub workspace: Option<String>,
    /// `instance` keeps to instance endpoints.
    pub scope: Option<Scope>,
    pub status: Option<Status>,
    #[serde(rename = "type")]
    pub event_type: Option<String>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// `created_at`, `type`, `status`, `attempt_count` or `response_status`; `-` before it reverses the order. The
    /// default is `-created_at`. The others cover the newest 10,000 matches.
    pub sort: Option<String>,
    pub limit: Option<usize>,
    pub cursor: Option<String>,
}

impl From<store::Delivery> for Delivery {
    fn from(store::Delivery { row, event_id, endpoint_id, workspace }: store::Delivery) -> Self {
        let DeliveryRow { key, status, due_at, attempt_count, response_status, error_code, event_type, created_at } =
            row;
        let id = DeliveryId::of(event_id, key.endpoint);
        let next_attempt_at = due_at.map(|at| if Due::first_at(at).is_urgent() { created_at } else { at });
        Self {
            id,
            event_id,
            endpoint_id,
            workspace,
            event_type,
            status,
            attempt_count,
            response_status,
            error_code,
            created_at,
            next_attempt_at,
        }
    }
}

impl Service {
    pub async fn deliveries(&self, caller: &Caller, query: DeliveryQuery) -> Result<Page<Delivery>> {
        caller.require(Right::ReadOutcomes)?;
        let sort = query.sort.as_deref().unwrap_or("-created_at");
        let paging = Paging::new(SORTS, sort, query.limit, query.cursor.as_deref())?;
        let caller = caller.clone();
        self.engine
            .read(move |tx| {
                let filter = filter(tx, &caller, query)?;
                let page = match paging.sort {
                    None => paging.page(tx.deliveries(&filter, &paging.keyset)?, DeliveryRow::place),
                    Some(column) => sorted(tx, &filter, &paging, column)?,
                };
                let Page { items, next_cursor, covers_newest } = page;
                Ok(Page { items: tx.with_ids(items)?, next_cursor, covers_newest }.map(Delivery::from))
            })
            .await
    }

    pub async fn delivery(&self, caller: &Caller, id: DeliveryId) -> Result<DeliveryDetail> {
        caller.require(Right::ReadOutcomes)?;
        let (caller, show_payloads) = (caller.clone(), self.config.show_payloads);
        self.engine
            .read(move |tx| {
                let delivery = find(tx, &caller, id)?;
                let attempts: Vec<_> = tx
                    .attempts(delivery.row.key)?
                    .into_iter()
                    .map(|attempt| show(attempt, &caller, delivery.workspace.as_deref(), show_payloads))
                    .collect();
                let error_detail = match delivery.row.error_code {
                    Some(ErrorCode::Expired) => Some(EXPIRED.into()),
                    code => code.and(attempts.last()).and_then(|last| last.error_detail.clone()),
                };
                Ok(DeliveryDetail { delivery: delivery.into(), error_detail, attempts })
            })
            .await
    }
}

pub(crate) fn find(tx: &mut Tx<'_>, caller: &Caller, id: DeliveryId) -> Result<store::Delivery> {
    let found = tx
        .delivery(id)?
        .filter(|found| caller.sees(found.workspace.as_deref()))
        .ok_or_else(|| Error::not_found("delivery"))?;
    caller.require_in(Right::ReadOutcomes, found.workspace.as_deref()).map(|()| found)
}

fn show(attempt: store::Attempt, caller: &Caller, owner: Option<&str>, show_payloads: bool) -> Attempt {
    let store::Attempt { number, started_at, duration_ms, response_status, error_code, error_detail, .. } = attempt;
    let may_read = show_payloads && caller.can(Right::Manage, owner.filter(|_| !attempt.internal));
    let response_excerpt = attempt.response_excerpt.filter(|_| may_read).map(|it| String::from_utf8_lossy(&it).into());
    let address = attempt.address.map(|address| address.to_string());
    Attempt { number, started_at, duration_ms, address, response_status, error_code, error_detail, response_excerpt }
}

fn filter(tx: &mut Tx<'_>, caller: &Caller, query: DeliveryQuery) -> Result<DeliveryFilter> {
    fields::filter("type", query.event_type.as_ref())?;
    let mut endpoints = None;
    if let Some(id) = query.endpoint {
        let found = tx.endpoint(id.seq)?.filter(|found| found.id == id && caller.sees(found.workspace.as_deref()));
        caller
            .require_in(Right::ReadOutcomes, found.ok_or_else(|| Error::not_found("endpoint"))?.workspace.as_deref())?;
        endpoints = Some(vec![id.seq]);
    }
    let mut owners = Vec::new();
    if query.scope == Some(Scope::Instance) {
        owners.push(caller.require_in(Right::ReadOutcomes, None).map(|()| String::new())?);
    } else if query.scope.is_some() && query.workspace.is_none() {
        return Err(Error::invalid("scope", "give `instance`, or else name a `workspace`."));
    }
    if query.workspace.is_some() || endpoints.is_none() {
        owners.extend(caller.narrow(Right::ReadOutcomes, query.workspace)?);
    }
    for owner in &owners {
        let owned = tx.endpoints_of(owner)?;
        endpoints.get_or_insert_with(|| owned.clone()).retain(|seq| owned.contains(seq));
    }
    if let Some(id) = query.event {
        crate::events::find(tx, caller, id)?;
    }
    let DeliveryQuery { event, status, event_type, since, until, .. } = query;
    let workspace = owners.pop().filter(|id| !id.is_empty());
    Ok(DeliveryFilter {
        endpoints,
        workspace,
        event: event.map(|id| id.seq),
        status,
        event_type,
        period: Period { since, until },
    })
}

fn sorted(
    tx: &mut Tx<'_>,
    filter: &DeliveryFilter,
    paging: &Paging<Column>,
    column: fn(&DeliveryRow) -> SortValue,
) -> Result<Page<DeliveryRow>> {
    let anchor = paging.keyset.after.as_ref().and_then(|after| after.last().cloned());
    let after = anchor.clone().map(|anchor| vec![anchor, SortValue::Int(i64::MAX)]);
    let newest = tx.deliveries(filter, &Keyset { descending: true, after, limit: limits::SORTED_HISTORY })?;
    let anchor = anchor.unwrap_or(SortValue::Int(newest.first().map_or(Seq(0), |row| row.key.event).0));
    let place = |row: &DeliveryRow| [column(row)].into_iter().chain(row.place()).chain([anchor.clone()]).collect();
    let page = paging.page(paging.keyset.select(newest, place), place);
    Ok(Page { covers_newest: Some(limits::SORTED_HISTORY), ..page })
}
