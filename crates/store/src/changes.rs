//! The head row and the numbered log of changes, by which every copy of the configuration stays current.

use sealpost_model::{Seq, Timestamp};

use crate::sql::Row;
use crate::{Result, Tx, WriteTx};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Head {
    pub last_seq: Seq,
    pub last_change: i64,
    pub(crate) clock_lead_ms: i64,
}

/// What must be read again.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Change {
    Catalogue,
    ApiKey(String),
    Workspace(String),
    Endpoint(Seq),
    /// Those of a workspace, or with `None` of the instance.
    Rules(Option<String>),
    /// Deliveries of this endpoint were changed by something other than an attempt.
    Queue(Seq),
}

const READ_HEAD: &str = "SELECT last_seq, last_change, clock_lead_ms FROM head";

fn read_head(row: &mut Row<'_>) -> Result<Head> {
    Ok(Head { last_seq: row.take()?, last_change: row.take()?, clock_lead_ms: row.take()? })
}

/// `None` for a kind that only a newer release knows.
fn read_change(row: &mut Row<'_>) -> Result<Option<Change>> {
    let (kind, subject): (&str, String) = (row.take()?, row.take()?);
    Ok(Some(match (kind, subject.parse()) {
        ("catalogue", _) => Change::Catalogue,
        ("api_key", _) => Change::ApiKey(subject),
        ("workspace", _) => Change::Workspace(subject),
        ("rules", _) => Change::Rules(Some(subject).filter(|id| !id.is_empty())),
        ("endpoint", Ok(seq)) => Change::Endpoint(Seq(seq)),
        ("queue", Ok(seq)) => Change::Queue(Seq(seq)),
        _ => return Ok(None),
    }))
}

impl Tx<'_> {
    pub fn head(&mut self) -> Result<Head> {
        self.one(READ_HEAD, &[], read_head)
    }

    pub(crate) fn lock_head(&mut self) -> Result<Head> {
        self.one(&format!("{READ_HEAD} /*pg FOR UPDATE */"), &[], read_head)
    }

    /// The changes numbered above `after` and up to `upto`, or `None` where the log no longer holds them all.
    pub fn changes(&mut self, after: i64, upto: i64) -> Result<Option<Vec<Change>>> {
        let sql = "SELECT kind, subject FROM changes WHERE number > ?1 AND number <= ?2";
        let changes = self.all(sql, &values![after, upto], read_change)?;
        Ok((changes.len() as i64 == upto - after).then(|| changes.into_iter().flatten().collect()))
    }

    /// Writes as much as a busy commit does, because an empty commit succeeds on a full disk.
    pub fn prove_writable(&mut self, filler: u8) -> Result<()> {
        self.execute("DELETE FROM write_probe", &[])?;
        self.execute("INSERT INTO write_probe (filler) VALUES (?1)", &values![&vec![filler; 1 << 20][..]])
    }

    pub fn forget_changes(&mut self, before: Timestamp) -> Result<()> {
        self.execute("DELETE FROM changes WHERE created_at < ?1", &values![before])
    }
}

impl WriteTx<'_, '_> {
    /// The head with this transaction's own numbers.
    pub fn held_head(&self) -> Head {
        self.head
    }

    /// Now, or later where a node whose clock is ahead has stored something: no stored event was accepted after it.
    pub fn latest_time(&self) -> Timestamp {
        self.now.max(self.head.last_seq.time())
    }

    pub fn next_seq(&mut self) -> Seq {
        self.head.last_seq = self.head.last_seq.next(self.now);
        self.head.clock_lead_ms = self.head.clock_lead_ms.max(self.head.last_seq.time().0 - self.now.0);
        self.head.last_seq
    }

    pub(crate) fn record(&mut self, change: Change) -> Result<()> {
        let (kind, subject) = match change {
            Change::Catalogue => ("catalogue", String::new()),
            Change::ApiKey(name) => ("api_key", name),
            Change::Workspace(id) => ("workspace", id),
            Change::Rules(owner) => ("rules", owner.unwrap_or_default()),
            Change::Endpoint(seq) => ("endpoint", seq.0.to_string()),
            Change::Queue(seq) => ("queue", seq.0.to_string()),
        };
        self.head.last_change += 1;
        let row = values![self.head.last_change, kind, &subject, self.now];
        self.execute("INSERT INTO changes (number, kind, subject, created_at) VALUES (?1, ?2, ?3, ?4)", &row)
    }

    pub(crate) fn save_head(&mut self) -> Result<()> {
        let row = values![self.head.last_seq, self.head.last_change, self.head.clock_lead_ms];
        self.execute("UPDATE head SET last_seq = ?1, last_change = ?2, clock_lead_ms = ?3", &row)
    }
}
