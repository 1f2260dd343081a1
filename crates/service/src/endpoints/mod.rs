//! Endpoints: what callers see of them, and finding them.

mod save;
mod test;

pub use save::{CreatedEndpoint, EndpointChanges, NewEndpoint};
use sealpost_model::{EndpointId, Permission, Scope, Timestamp};
use sealpost_signature::Format;
use sealpost_store::{self as store, EndpointFilter, EndpointSort, SortValue, Tx};
use serde::{Deserialize, Serialize};
pub use test::{TestRequest, TestSent};
use utoipa::{IntoParams, ToSchema};

use crate::paging::{Paging, SortField};
use crate::{Caller, Error, Page, Result, Service, fields};

const SORTS: &[SortField<EndpointSort>] = &[
    ("created_at", EndpointSort::CreatedAt, "i"),
    ("name", EndpointSort::Name, "ti"),
    ("url", EndpointSort::Url, "ti"),
    ("enabled", EndpointSort::Enabled, "ii"),
];

#[derive(Serialize, ToSchema)]
pub struct Endpoint {
    pub id: EndpointId,
    pub scope: Scope,
    #[schema(required)]
    pub workspace: Option<String>,
    pub url: String,
    pub event_types: Vec<String>,
    pub name: String,
    pub description: String,
    pub enabled: bool,
    pub format: Format,
    /// `null` leaves it to the format.
    #[schema(required)]
    pub retry_client_errors: Option<bool>,
    #[schema(required)]
    pub external_id: Option<String>,
    pub contact_emails: Vec<String>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct EndpointQuery {
    pub workspace: Option<String>,
    pub scope: Option<Scope>,
    pub external_id: Option<String>,
    /// A part of the name or URL, in any case.
    pub q: Option<String>,
    /// `created_at`, `name`, `url` or `enabled`; `-` before it reverses the order. The default is `-created_at`.
    pub sort: Option<String>,
    pub limit: Option<usize>,
    pub cursor: Option<String>,
}

impl From<store::Endpoint> for Endpoint {
    fn from(stored: store::Endpoint) -> Self {
        Self {
            id: stored.id,
            scope: stored.scope(),
            workspace: stored.workspace,
            url: stored.url,
            event_types: stored.event_types,
            name: stored.name,
            description: stored.description,
            enabled: stored.enabled,
            format: stored.format,
            retry_client_errors: stored.retry_client_errors,
            external_id: stored.external_id,
            contact_emails: stored.contact_emails,
            created_at: stored.created_at,
            updated_at: stored.updated_at,
        }
    }
}

/// An endpoint that the caller may manage.
pub(crate) fn find(tx: &mut Tx<'_>, caller: &Caller, id: EndpointId) -> Result<store::Endpoint> {
    caller.require(Permission::Manage)?;
    (tx.endpoint(id.seq)?)
        .filter(|found| found.id == id && found.deleted_at.is_none() && caller.sees(found.workspace.as_deref()))
        .ok_or_else(|| Error::not_found("endpoint"))
}

impl Service {
    pub async fn endpoint(&self, caller: &Caller, id: EndpointId) -> Result<Endpoint> {
        let caller = caller.clone();
        self.engine.read(move |tx| find(tx, &caller, id).map(Endpoint::from)).await
    }

    pub async fn endpoints(&self, caller: &Caller, query: EndpointQuery) -> Result<Page<Endpoint>> {
        caller.require(Permission::Manage)?;
        let sort = query.sort.as_deref().unwrap_or("-created_at");
        let paging = Paging::new(SORTS, sort, query.limit, query.cursor.as_deref())?;
        fields::filter("q", query.q.as_ref())?;
        fields::filter("external_id", query.external_id.as_ref())?;
        if query.scope == Some(Scope::Instance) {
            caller.require_instance()?;
        }
        let workspace = caller.narrow(query.workspace)?;
        let filter = EndpointFilter { workspace, scope: query.scope, external_id: query.external_id, search: query.q };
        let (sort, keyset) = (paging.sort, paging.keyset.clone());
        let found = self.engine.read(move |tx| tx.endpoints(&filter, sort, &keyset)).await?;
        let page = paging.page(found, |endpoint| {
            let first = match sort {
                EndpointSort::CreatedAt => None,
                EndpointSort::Name => Some(SortValue::Text(endpoint.name.clone())),
                EndpointSort::Url => Some(SortValue::Text(endpoint.url.clone())),
                EndpointSort::Enabled => Some(SortValue::Int(endpoint.enabled.into())),
            };
            first.into_iter().chain([SortValue::Int(endpoint.id.seq.0)]).collect()
        });
        Ok(page.map(Endpoint::from))
    }

    /// Nothing more is sent to it. Its history stays, and what was unfinished is cancelled.
    pub async fn delete_endpoint(&self, caller: &Caller, id: EndpointId) -> Result<()> {
        let caller = caller.clone();
        self.engine
            .change(move |work| {
                let old = find(work.tx, &caller, id)?;
                let deleted_at = Some(work.tx.now);
                let deleted = store::Endpoint { deleted_at, external_id: None, sealed_secret: Vec::new(), ..old };
                Ok::<_, Error>(work.tx.save_endpoint(&deleted)?)
            })
            .await?;
        // Should this be cut short, the sweep finishes it.
        Ok(self.engine.cancel_queue(id.seq).await?)
    }
}
