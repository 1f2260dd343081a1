use sealpost_model::Timestamp;

use crate::sql::{Conditions, Row};
use crate::{Change, Keyset, Result, Tx, WriteTx};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Workspace {
    pub id: String,
    pub name: String,
    pub created_at: Timestamp,
    /// Set from its deletion until it is erased.
    pub deleted_at: Option<Timestamp>,
    /// Its erasure waits for no delivery.
    pub purge: bool,
}

/// Ties are broken by id.
#[derive(Debug, Clone, Copy)]
pub enum WorkspaceSort {
    Id,
    Name,
    CreatedAt,
}

const SELECT: &str = "SELECT id, name, created_at, deleted_at, purge FROM workspaces";

fn read(row: &mut Row<'_>) -> Result<Workspace> {
    Ok(Workspace {
        id: row.take()?,
        name: row.take()?,
        created_at: row.take()?,
        deleted_at: row.take()?,
        purge: row.take()?,
    })
}

impl Tx<'_> {
    pub fn workspace(&mut self, id: &str) -> Result<Option<Workspace>> {
        self.optional(&format!("{SELECT} WHERE id = ?1"), &values![id], read)
    }

    pub fn all_workspaces(&mut self) -> Result<Vec<Workspace>> {
        self.all(SELECT, &[], read)
    }

    pub fn workspaces(&mut self, only: Option<&str>, sort: WorkspaceSort, page: &Keyset) -> Result<Vec<Workspace>> {
        let mut conditions = Conditions::default();
        conditions.and_some("id = ?", only);
        let columns: &[&str] = match sort {
            WorkspaceSort::Id => &["id"],
            WorkspaceSort::Name => &["name", "id"],
            WorkspaceSort::CreatedAt => &["created_at", "id"],
        };
        let order = page.apply(columns, &mut conditions);
        self.all(&format!("{SELECT} {conditions} {order}"), &conditions.parameters, read)
    }
}

impl WriteTx<'_, '_> {
    pub fn save_workspace(&mut self, workspace: &Workspace) -> Result<()> {
        self.execute(
            "INSERT INTO workspaces (id, name, created_at, deleted_at, purge) VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT (id) DO UPDATE SET name = ?2, deleted_at = ?4, purge = ?5",
            &values![&workspace.id, &workspace.name, workspace.created_at, workspace.deleted_at, workspace.purge],
        )?;
        self.record(Change::Workspace(workspace.id.clone()))
    }
}
