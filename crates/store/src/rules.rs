use sealpost_model::{Seq, Timestamp};

use crate::sql::Row;
use crate::{Change, Result, Tx, WriteTx};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rule {
    /// `None` is the instance, whose rules run in every workspace.
    pub workspace: Option<String>,
    pub id: String,
    /// Names its tallies.
    pub seq: Seq,
    /// JSON.
    pub definition: String,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

const COLUMNS: &str = "workspace, id, seq, definition, created_at, updated_at";

fn read(row: &mut Row<'_>) -> Result<Rule> {
    Ok(Rule {
        workspace: row.workspace()?,
        id: row.take()?,
        seq: row.take()?,
        definition: row.take()?,
        created_at: row.take()?,
        updated_at: row.take()?,
    })
}

impl Tx<'_> {
    pub fn rule(&mut self, owner: Option<&str>, id: &str) -> Result<Option<Rule>> {
        let sql = format!("SELECT {COLUMNS} FROM rules WHERE workspace = ?1 AND id = ?2");
        self.optional(&sql, &values![owner.unwrap_or_default(), id], read)
    }

    /// In order of their ids, here and in `all_rules`.
    pub fn rules_of(&mut self, owner: Option<&str>) -> Result<Vec<Rule>> {
        let sql = format!("SELECT {COLUMNS} FROM rules WHERE workspace = ?1 ORDER BY id");
        self.all(&sql, &values![owner.unwrap_or_default()], read)
    }

    pub fn all_rules(&mut self) -> Result<Vec<Rule>> {
        self.all(&format!("SELECT {COLUMNS} FROM rules ORDER BY workspace, id"), &[], read)
    }
}

impl WriteTx<'_, '_> {
    pub fn save_rule(&mut self, Rule { workspace, id, seq, definition, created_at, updated_at }: &Rule) -> Result<()> {
        self.execute(
            &format!(
                "INSERT INTO rules ({COLUMNS}) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
                 ON CONFLICT (workspace, id) DO UPDATE SET seq = ?3, definition = ?4, updated_at = ?6"
            ),
            &values![workspace.as_deref().unwrap_or_default(), id, *seq, definition, *created_at, *updated_at],
        )?;
        self.record(Change::Rules(workspace.clone()))
    }

    /// Its tallies are dropped later.
    pub fn delete_rule(&mut self, rule: &Rule) -> Result<()> {
        let owner = rule.workspace.as_deref().unwrap_or_default();
        self.execute("DELETE FROM rules WHERE workspace = ?1 AND id = ?2", &values![owner, &rule.id])?;
        self.record(Change::Rules(rule.workspace.clone()))
    }

    /// Erases some of a workspace's tallies, or at last its rules, and says whether all are gone.
    pub(crate) fn erase_rules(&mut self, workspace: &str, limit: usize) -> Result<bool> {
        let tallies = self.tallies_of(workspace, limit)?;
        if tallies.is_empty() {
            self.execute("DELETE FROM rules WHERE workspace = ?1", &values![workspace])?;
            self.record(Change::Rules(Some(workspace.into())))?;
        }
        self.delete_tallies(&tallies).map(|()| tallies.is_empty())
    }
}
