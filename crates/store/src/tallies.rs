//! What rules remember of each key.

use sealpost_model::{Seq, Tally, Timestamp};

use crate::sql::Row;
use crate::{Result, Tx, WriteTx};

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TallyKey {
    pub workspace: String,
    pub hash: [u8; 16],
    pub rule: Seq,
}

const IS_KEY: &str = "workspace = ?1 AND key_hash = ?2 AND rule = ?3";

fn read_key(row: &mut Row<'_>) -> Result<TallyKey> {
    Ok(TallyKey { workspace: row.take()?, hash: row.take()?, rule: row.take()? })
}

fn pack(buckets: &[(u32, u32)]) -> Vec<u8> {
    buckets.iter().flat_map(|(start, count)| [start.to_le_bytes(), count.to_le_bytes()]).flatten().collect()
}

fn unpack(bytes: Vec<u8>) -> Vec<(u32, u32)> {
    let pairs = bytes.as_chunks().0.as_chunks().0;
    pairs.iter().map(|[start, count]| (u32::from_le_bytes(*start), u32::from_le_bytes(*count))).collect()
}

impl Tx<'_> {
    /// Those that exist, each with the index of its key.
    pub fn tallies(&mut self, keys: &[&TallyKey]) -> Result<Vec<(usize, Tally)>> {
        self.all_each(
            &format!("SELECT count, mark, buckets, idle_at FROM tallies WHERE {IS_KEY}"),
            keys.iter().map(|key| values![&key.workspace, &key.hash[..], key.rule]),
            |row| {
                Ok(Tally { count: row.take()?, mark: row.take()?, buckets: unpack(row.take()?), idle_at: row.take()? })
            },
        )
    }

    /// The next `limit` keys in order, each with when its tally is idle.
    pub fn tallies_after(&mut self, after: &TallyKey, limit: usize) -> Result<Vec<(TallyKey, Option<Timestamp>)>> {
        self.all(
            "SELECT workspace, key_hash, rule, idle_at FROM tallies WHERE (workspace, key_hash, rule) > (?1, ?2, ?3)
             ORDER BY workspace, key_hash, rule LIMIT ?4",
            &values![&after.workspace, &after.hash[..], after.rule, limit],
            |row| Ok((read_key(row)?, row.take()?)),
        )
    }

    pub(crate) fn tallies_of(&mut self, workspace: &str, limit: usize) -> Result<Vec<TallyKey>> {
        let sql = "SELECT workspace, key_hash, rule FROM tallies WHERE workspace = ?1 ORDER BY key_hash, rule LIMIT ?2";
        self.all(sql, &values![workspace, limit], read_key)
    }
}

impl WriteTx<'_, '_> {
    /// Each key may come only once.
    pub fn save_tallies<'a>(&mut self, tallies: impl IntoIterator<Item = (&'a TallyKey, &'a Tally)>) -> Result<()> {
        let packed: Vec<_> = tallies.into_iter().map(|(key, tally)| (key, tally, pack(&tally.buckets))).collect();
        self.execute_each(
            "INSERT INTO tallies (workspace, key_hash, rule, count, mark, buckets, idle_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (workspace, key_hash, rule) DO UPDATE SET
                 count = excluded.count, mark = excluded.mark, buckets = excluded.buckets, idle_at = excluded.idle_at",
            packed.iter().map(|(key, tally, buckets)| {
                values![&key.workspace, &key.hash[..], key.rule, tally.count, tally.mark, &buckets[..], tally.idle_at]
            }),
        )
    }

    pub fn delete_tallies(&mut self, keys: &[TallyKey]) -> Result<()> {
        let rows = keys.iter().map(|key| values![&key.workspace, &key.hash[..], key.rule]);
        self.execute_each(&format!("DELETE FROM tallies WHERE {IS_KEY}"), rows)
    }
}
