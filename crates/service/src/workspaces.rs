use sealpost_model::{Right, Timestamp, is_name, limits};
use sealpost_store::{self as store, SortValue, WorkspaceSort};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::paging::{Paging, SortField};
use crate::{Caller, Code, Error, Page, Result, Saved, Service, fields};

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
    /// Set from its deletion until it is erased.
    #[schema(required)]
    pub deleted_at: Option<Timestamp>,
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Deletion {
    /// Erases it at once, with whatever is still on its way.
    pub purge: Option<bool>,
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
    /// A part of the id or name, in any case.
    pub q: Option<String>,
    /// `id` (the default), `name` or `created_at`; `-` before it reverses the order.
    pub sort: Option<String>,
    pub limit: Option<usize>,
    pub cursor: Option<String>,
}

impl From<store::Workspace> for Workspace {
    fn from(store::Workspace { id, name, created_at, deleted_at, .. }: store::Workspace) -> Self {
        Self { id, name, created_at, deleted_at }
    }
}

impl Caller {
    /// A bound key is refused its own workspace, and does not learn whether another exists.
    fn require_instance_for(&self, right: Right, id: &str) -> Result<()> {
        if self.sees(Some(id)) { self.require_in(right, None) } else { Err(Error::not_found("workspace")) }
    }

    /// Whoever creates workspaces may also see which exist.
    fn require_workspace_reader(&self) -> Result<()> {
        self.require(Right::Provision).or_else(|_| self.require(Right::ReadEvents))
    }
}

impl Service {
    pub async fn save_workspace(
        &self,
        caller: &Caller,
        id: String,
        changes: WorkspaceChanges,
    ) -> Result<Saved<Workspace>> {
        caller.require(Right::Provision)?;
        fields::name("id", &id)?;
        caller.require_instance_for(Right::Provision, &id)?;
        let caller = caller.clone();
        fields::line("name", changes.name.as_deref().unwrap_or_default(), limits::NAME_CHARS)?;
        self.engine
            .change(move |work| {
                let old = work.tx.workspace(&id)?;
                let mut new =
                    old.clone().unwrap_or(store::Workspace { id, created_at: work.tx.now, ..Default::default() });
                if new.deleted_at.is_some() {
                    return Err(Error::new(
                        Code::Conflict,
                        "This workspace is being deleted. Wait until it is erased, or purge it.",
                    ));
                }
                new.name = changes.name.unwrap_or(new.name);
                if old.as_ref() != Some(&new) {
                    work.tx.save_workspace(&new)?;
                    let action = if old.is_some() { "workspace.updated" } else { "workspace.created" };
                    let [old, shown] = [old.clone(), Some(new.clone())].map(|it| it.map(Workspace::from));
                    caller.did(action, Some(&new.id), &new.id).changing(old, shown).save(work.tx)?;
                }
                Ok(if old.is_some() { Saved::Updated(new.into()) } else { Saved::Created(new.into()) })
            })
            .await
    }

    /// With `purge` it returns once the workspace is erased.
    pub async fn delete_workspace(&self, caller: &Caller, id: String, purge: bool) -> Result<()> {
        caller.require(Right::Manage)?;
        fields::name("id", &id).map_err(|_| Error::not_found("workspace"))?;
        caller.require_instance_for(Right::Manage, &id)?;
        let caller = caller.clone();
        let marking = self.engine.change(move |work| {
            let old = work.tx.workspace(&id)?.ok_or_else(|| Error::not_found("workspace"))?;
            let new = store::Workspace {
                deleted_at: old.deleted_at.or(Some(work.tx.latest_time())),
                purge: old.purge || purge,
                ..old.clone()
            };
            if new != old {
                work.tx.save_workspace(&new)?;
                let record = caller.did(if purge { "workspace.purged" } else { "workspace.deleted" }, Some(&id), &id);
                record.changing(Some(Workspace::from(old)), None).save(work.tx)?;
            }
            Ok::<_, Error>(id)
        });
        let id = marking.await?;
        if purge {
            return Ok(self.engine.finish_deletion(id).await?);
        }
        self.engine.nudge();
        Ok(())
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
        fields::filter("q", query.q.as_ref())?;
        let search = query.q.map(|text| text.to_lowercase());
        let (own, sort, keyset) = (caller.workspaces(), paging.sort, paging.keyset.clone());
        let place = move |workspace: &store::Workspace| {
            let first = match sort {
                WorkspaceSort::Id => None,
                WorkspaceSort::Name => Some(SortValue::Text(workspace.name.clone())),
                WorkspaceSort::CreatedAt => Some(SortValue::Int(workspace.created_at.0)),
            };
            first.into_iter().chain([SortValue::Text(workspace.id.clone())]).collect()
        };
        let found = self.engine.read(move |tx| {
            let mut found: Vec<_> = match (own, &search) {
                (None, None) => return tx.workspaces(None, sort, &keyset),
                // SQLite knows the cases of ASCII letters only, so the search is not its to do.
                (None, Some(_)) => tx.all_workspaces()?,
                (Some(own), _) => own.iter().filter_map(|id| tx.workspace(id).transpose()).collect::<Result<_, _>>()?,
            };
            if let Some(search) = search {
                found.retain(|it| [&it.id, &it.name].iter().any(|text| text.to_lowercase().contains(&search)));
            }
            Ok(keyset.select(found, place))
        });
        Ok(paging.page(found.await?, place).map(Workspace::from))
    }
}
