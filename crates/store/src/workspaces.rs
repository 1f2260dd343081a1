use sealpost_model::Timestamp;

use crate::sql::{Conditions, Row};
use crate::{Change, Keyset, Result, Tx, WriteTx};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Workspace {
    pub id: String,
    pub name: String,
    pub created_at: Timestamp,
}

/// Ties are broken by id.
#[derive(Debug, Clone, Copy)]
pub enum WorkspaceSort {
    Id,
    Name,
    CreatedAt,
}

const SELECT: &str = "SELECT id, name, created_at FROM workspaces";

fn read(row: &mut Row<'_>) -> Result<Workspace> {
    Ok(Workspace { id: row.take()?, name: row.take()?, created_at: row.take()? })
}

impl Tx<'_> {
    pub fn workspace(&mut self, id: &str) -> Result<Option<Workspace>> {
        self.optional(&format!("{SELECT} WHERE id = ?1"), &values![id], read)
    }

    pub fn workspace_ids(&mut self) -> Result<Vec<String>> {
        self.all("SELECT id FROM workspaces", &[], |row| row.take())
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
            "INSERT INTO workspaces (id, name, created_at) VALUES (?1, ?2, ?3)
             ON CONFLICT (id) DO UPDATE SET name = excluded.name",
            &values![&workspace.id, &workspace.name, workspace.created_at],
        )?;
        self.record(Change::Workspace(workspace.id.clone()))
    }
}
