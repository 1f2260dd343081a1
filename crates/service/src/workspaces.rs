use sealpost_model::{Permission, Timestamp, is_name, limits};
use sealpost_store::{self as store, SortValue, WorkspaceSort};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::paging::{Paging, SortField};
use crate::{Caller, Error, Page, Result, Saved, Service, fields};

const SORTS: &[SortField<WorkspaceSort>] = &[
    ("id", WorkspaceSort::Id, "t"),
    ("name", WorkspaceSort::Name, "tt"),
    ("created_at", WorkspaceSort::CreatedAt, "it"),
];

/// One customer of the host.
#[derive(Debug, Serialize, ToSchema)]
pub struct Workspace {
    pub id: String,
    pub name: String,
    pub created_at: Timestamp,
}

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WorkspaceChanges {
    #[schema(max_length = 120)]
    pub name: Option<String>,
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct WorkspaceQuery {
    /// `id` (the default), `name` or `created_at`; `-` before it reverses the order.
    pub sort: Option<String>,
    pub limit: Option<usize>,
    pub cursor: Option<String>,
}

impl From<store::Workspace> for Workspace {
    fn from(store::Workspace { id, name, created_at }: store::Workspace) -> Self {
        Self { id, name, created_at }
    }
}

impl Caller {
    /// Whoever creates workspaces may also see which exist.
    fn require_workspace_reader(&self) -> Result<()> {
        self.require(Permission::Provision).or_else(|_| self.require(Permission::Read))
    }
}

impl Service {
    pub async fn save_workspace(
        &self,
        caller: &Caller,
        id: String,
        changes: WorkspaceChanges,
    ) -> Result<Saved<Workspace>> {
        caller.require(Permission::Provision)?;
        fields::name("id", &id)?;
        if !caller.sees(Some(&id)) {
            return Err(Error::not_found("workspace"));
        }
        caller.require_instance()?;
        fields::line("name", changes.name.as_deref().unwrap_or_default(), limits::NAME_CHARS)?;
        self.engine
            .change(move |work| {
                let old = work.tx.workspace(&id)?;
                let mut new =
                    old.clone().unwrap_or(store::Workspace { id, name: String::new(), created_at: work.tx.now });
                new.name = changes.name.unwrap_or(new.name);
                if old.as_ref() != Some(&new) {
                    work.tx.save_workspace(&new)?;
                }
                Ok(if old.is_some() { Saved::Updated(new.into()) } else { Saved::Created(new.into()) })
            })
            .await
    }

    pub async fn workspace(&self, caller: &Caller, id: String) -> Result<Workspace> {
        caller.require_workspace_reader()?;
        let visible = is_name(&id) && caller.sees(Some(&id));
        let found = if visible { self.engine.read(move |tx| tx.workspace(&id)).await? } else { None };
        found.map(Workspace::from).ok_or_else(|| Error::not_found("workspace"))
    }

    pub async fn workspaces(&self, caller: &Caller, query: WorkspaceQuery) -> Result<Page<Workspace>> {
        caller.require_workspace_reader()?;
        let paging = Paging::new(SORTS, query.sort.as_deref().unwrap_or("id"), query.limit, query.cursor.as_deref())?;
        let (only, sort, keyset) = (caller.narrow(None)?, paging.sort, paging.keyset.clone());
        let found = self.engine.read(move |tx| tx.workspaces(only.as_deref(), sort, &keyset)).await?;
        let page = paging.page(found, |workspace| {
            let first = match sort {
                WorkspaceSort::Id => None,
                WorkspaceSort::Name => Some(SortValue::Text(workspace.name.clone())),
                WorkspaceSort::CreatedAt => Some(SortValue::Int(workspace.created_at.0)),
            };
            first.into_iter().chain([SortValue::Text(workspace.id.clone())]).collect()
        });
        Ok(page.map(Workspace::from))
    }
}
