use sealpost_model::{Scope, Timestamp};

use crate::{Change, Result, Tx, WriteTx};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct EventType {
    pub name: String,
    pub scope: Scope,
    pub description: String,
    /// JSON, as it was given.
    pub sample: Option<Vec<u8>>,
    /// A JSON Schema for its events' data, as it was given.
    pub schema: Option<Vec<u8>>,
    pub high_volume: bool,
    pub hidden: bool,
    pub derived: bool,
    pub created_at: Timestamp,
}

impl EventType {
    pub fn new(name: String, scope: Scope, created_at: Timestamp) -> Self {
        let (description, sample, schema) = (String::new(), None, None);
        Self { name, scope, description, sample, schema, high_volume: false, hidden: false, derived: false, created_at }
    }
}

impl Tx<'_> {
    pub fn event_types(&mut self) -> Result<Vec<EventType>> {
        let sql = "SELECT name, scope, description, sample, json_schema, high_volume, hidden, derived, created_at FROM event_types";
        self.all(sql, &[], |row| {
            Ok(EventType {
                name: row.take()?,
                scope: row.take()?,
                description: row.take()?,
                sample: row.take()?,
                schema: row.take()?,
                high_volume: row.take()?,
                hidden: row.take()?,
                derived: row.take()?,
                created_at: row.take()?,
            })
        })
    }
}

impl WriteTx<'_, '_> {
    pub fn save_event_type(&mut self, saved: &EventType) -> Result<()> {
        let EventType { name, scope, description, sample, schema, high_volume, hidden, derived, created_at } = saved;
        self.delete_event_type(name)?;
        self.execute(
            "INSERT INTO event_types
                 (name, scope, description, sample, json_schema, high_volume, hidden, derived, created_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
            &values![
                name,
                *scope,
                description,
                sample.as_deref(),
                schema.as_deref(),
                *high_volume,
                *hidden,
                *derived,
                *created_at
            ],
        )
    }

    pub fn delete_event_type(&mut self, name: &str) -> Result<()> {
        self.execute("DELETE FROM event_types WHERE name = ?1", &values![name])?;
        self.record(Change::Catalogue)
    }
}
