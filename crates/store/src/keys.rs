//! API keys, and the check of the master key.

use sealpost_model::{Scopes, Timestamp};

use crate::sql::Row;
use crate::{Change, Result, Tx, WriteTx};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ApiKey {
    pub name: String,
    pub hash: [u8; 32],
    pub scopes: Scopes,
    pub workspace: Option<String>,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
    pub last_used_at: Option<Timestamp>,
}

const SELECT: &str = "SELECT name, hash, scopes, workspace, created_at, expires_at, last_used_at FROM api_keys";

fn read(row: &mut Row<'_>) -> Result<ApiKey> {
    Ok(ApiKey {
        name: row.take()?,
        hash: row.take()?,
        scopes: row.take()?,
        workspace: row.take()?,
        created_at: row.take()?,
        expires_at: row.take()?,
        last_used_at: row.take()?,
    })
}

impl Tx<'_> {
    pub fn api_keys(&mut self) -> Result<Vec<ApiKey>> {
        self.all(SELECT, &[], read)
    }

    pub fn api_key(&mut self, name: &str) -> Result<Option<ApiKey>> {
        self.optional(&format!("{SELECT} WHERE name = ?1"), &values![name], read)
    }

    pub fn api_key_exists(&mut self, hash: &[u8]) -> Result<bool> {
        Ok(self.optional(&format!("{SELECT} WHERE hash = ?1"), &values![hash], read)?.is_some())
    }

    /// One for each master key that secrets may be sealed under. The last is the one to seal with.
    pub fn master_key_checks(&mut self) -> Result<Vec<Vec<u8>>> {
        self.all("SELECT sealed_check FROM master_keys ORDER BY number", &[], |row| row.take())
    }
}

impl WriteTx<'_, '_> {
    pub fn insert_api_key(&mut self, key: &ApiKey) -> Result<()> {
        let scopes = key.scopes.to_string();
        self.execute(
            "INSERT INTO api_keys (name, hash, scopes, workspace, created_at, expires_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
            &values![&key.name, &key.hash[..], &scopes, key.workspace.as_ref(), key.created_at, key.expires_at],
        )?;
        self.record(Change::ApiKey(key.name.clone()))
    }

    pub fn delete_api_key(&mut self, name: &str) -> Result<()> {
        self.execute("DELETE FROM tokens WHERE api_key = ?1", &values![name])?;
        self.execute("DELETE FROM api_keys WHERE name = ?1", &values![name])?;
        self.record(Change::ApiKey(name.into()))
    }

    pub fn note_api_key_use(&mut self, hash: &[u8], at: Timestamp) -> Result<()> {
        self.execute("UPDATE api_keys SET last_used_at = ?2 WHERE hash = ?1", &values![hash, at])
    }

    pub fn set_master_key_checks(&mut self, checks: &[Vec<u8>]) -> Result<()> {
        self.execute("DELETE FROM master_keys", &[])?;
        let rows = checks.iter().enumerate().map(|(number, check)| values![number, &check[..]]);
        self.execute_each("INSERT INTO master_keys (number, sealed_check) VALUES (?1, ?2)", rows)
    }
}
