use sealpost_model::{AuditId, Seq, Timestamp};

use crate::sql::{Conditions, Row};
use crate::{Keyset, Period, Result, Tx, WriteTx};

/// Who did what to which thing.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Deed {
    pub actor: String,
    pub address: Option<String>,
    pub action: String,
    pub workspace: Option<String>,
    pub subject: String,
    /// JSON objects of the fields that changed.
    pub old: Option<String>,
    pub new: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AuditEntry {
    pub id: AuditId,
    pub created_at: Timestamp,
    pub deed: Deed,
}

#[derive(Debug, Clone, Default)]
pub struct AuditFilter {
    pub subject: Option<String>,
    pub workspace: Option<String>,
    pub actor: Option<String>,
    pub action: Option<String>,
    pub period: Period,
}

const COLUMNS: &str = "seq, created_at, actor, address, action, workspace, subject, old_values, new_values";

fn read(row: &mut Row<'_>) -> Result<AuditEntry> {
    Ok(AuditEntry {
        id: AuditId::new(row.take()?, 0),
        created_at: row.take()?,
        deed: Deed {
            actor: row.take()?,
            address: row.take()?,
            action: row.take()?,
            workspace: row.workspace()?,
            subject: row.take()?,
            old: row.take()?,
            new: row.take()?,
        },
    })
}

impl Tx<'_> {
    pub fn audit_entries(&mut self, filter: &AuditFilter, page: &Keyset) -> Result<Vec<AuditEntry>> {
        let mut conditions = Conditions::default();
        let AuditFilter { subject, workspace, actor, action, period } = filter;
        conditions.led_by_first([("subject", subject), ("workspace", workspace), ("actor", actor), ("action", action)]);
        self.narrow_to(*period, "seq", "created_at", &mut conditions)?;
        let order = page.apply(&["seq"], &mut conditions);
        self.all(&format!("SELECT {COLUMNS} FROM audit {conditions} {order}"), &conditions.parameters, read)
    }
}

impl WriteTx<'_, '_> {
    pub fn audit(&mut self, deed: &Deed) -> Result<()> {
        let Deed { actor, address, action, workspace, subject, old, new } = deed;
        let (seq, now, workspace) = (self.next_seq(), self.now, workspace.as_deref().unwrap_or_default());
        self.execute(
            &format!("INSERT INTO audit ({COLUMNS}) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)"),
            &values![seq, now, actor, address.as_ref(), action, workspace, subject, old.as_ref(), new.as_ref()],
        )
    }

    /// Removes up to `limit` entries from before `before`, and says whether there were any.
    pub fn prune_audit(&mut self, before: Timestamp, limit: usize) -> Result<bool> {
        let sql = "SELECT seq FROM audit WHERE seq < ?1 ORDER BY seq LIMIT ?2";
        let Some(last) = self.optional(sql, &values![Seq::first_at(before), limit], |row| row.take::<Seq>())? else {
            return Ok(false);
        };
        self.execute("DELETE FROM audit WHERE seq <= ?1", &values![last]).map(|()| true)
    }
}
