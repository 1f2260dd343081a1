//! What a preset has put in the store, so that it can tell its own work from a user's.

use crate::{Result, Tx, WriteTx};

impl Tx<'_> {
    pub fn preset_digest(&mut self, item: &str) -> Result<Option<[u8; 32]>> {
        self.optional("SELECT digest FROM preset_items WHERE item = ?1", &values![item], |row| row.take())
    }
}

impl WriteTx<'_, '_> {
    pub fn save_preset_digest(&mut self, item: &str, digest: &[u8; 32]) -> Result<()> {
        let sql =
            "INSERT INTO preset_items (item, digest) VALUES (?1, ?2) ON CONFLICT (item) DO UPDATE SET digest = ?2";
        self.execute(sql, &values![item, &digest[..]])
    }
}
