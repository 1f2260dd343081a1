//! The nodes that share a store, and the shards that each holds. Times here are by the database's clock.

use sealpost_model::{NodeId, Shards, Timestamp};

use crate::{Result, Tx};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Lease {
    pub node: NodeId,
    /// Tells which master key the node was given.
    pub key_id: i64,
    /// Until then the node is expected to take the shards that fall to it.
    pub fresh_until: Timestamp,
    /// From then on any node may remove it and take its shards.
    pub expires_at: Timestamp,
}

impl Tx<'_> {
    pub fn leases(&mut self) -> Result<Vec<Lease>> {
        self.all("SELECT id, key_id, fresh_until, expires_at FROM nodes", &[], |row| {
            Ok(Lease {
                node: NodeId(row.take()?),
                key_id: row.take()?,
                fresh_until: row.take()?,
                expires_at: row.take()?,
            })
        })
    }

    /// Whether the node is still there. If so, it stays until this transaction ends.
    pub fn pin_node(&mut self, node: NodeId) -> Result<bool> {
        let sql = "SELECT 1 FROM nodes WHERE id = ?1 /*pg FOR KEY SHARE */";
        Ok(self.optional(sql, &values![node.0], |_| Ok(()))?.is_some())
    }

    pub fn save_lease(&mut self, lease: Lease) -> Result<()> {
        self.execute(
            "INSERT INTO nodes (id, key_id, fresh_until, expires_at) VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT (id) DO UPDATE SET fresh_until = excluded.fresh_until, expires_at = excluded.expires_at",
            &values![lease.node.0, lease.key_id, lease.fresh_until, lease.expires_at],
        )
    }

    /// Removes the nodes whose leases have run out, and frees their shards. One that is pinned is left for next time.
    pub fn remove_expired_nodes(&mut self, now: Timestamp) -> Result<()> {
        let sql = "SELECT id FROM nodes WHERE expires_at <= ?1 /*pg FOR UPDATE SKIP LOCKED */";
        self.all(sql, &values![now], |row| row.take())?.into_iter().try_for_each(|id| self.remove_node(NodeId(id)))
    }

    pub fn remove_node(&mut self, node: NodeId) -> Result<()> {
        self.execute("DELETE FROM nodes WHERE id = ?1", &values![node.0])?;
        self.execute("DELETE FROM shards WHERE node = ?1", &values![node.0])
    }

    /// The shards that this node holds, and those that any does.
    pub fn held_shards(&mut self, node: NodeId) -> Result<(Shards, Shards)> {
        let held: Vec<(usize, i64)> =
            self.all("SELECT shard, node FROM shards", &[], |row| Ok((row.take()?, row.take()?)))?;
        let by = |wanted: &dyn Fn(i64) -> bool| held.iter().filter(|it| wanted(it.1)).map(|it| it.0 as u8).collect();
        Ok((by(&|holder| holder == node.0), by(&|_| true)))
    }

    /// Takes those of the shards that no node holds.
    pub fn take_shards(&mut self, node: NodeId, shards: Shards) -> Result<()> {
        let rows = shards.iter().map(|shard| values![u16::from(shard), node.0]);
        self.execute_each("INSERT INTO shards (shard, node) VALUES (?1, ?2) ON CONFLICT DO NOTHING", rows)
    }

    pub fn free_shards(&mut self, node: NodeId, shards: Shards) -> Result<()> {
        let rows = shards.iter().map(|shard| values![u16::from(shard), node.0]);
        self.execute_each("DELETE FROM shards WHERE shard = ?1 AND node = ?2", rows)
    }

    /// PostgreSQL only.
    pub fn database_time(&mut self) -> Result<Timestamp> {
        self.one("SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint", &[], |row| row.take())
    }

    /// PostgreSQL only. No timeout ends the transaction of a node that froze in the middle of a message.
    pub fn end_frozen_transactions(&mut self) -> Result<()> {
        self.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity
             WHERE application_name = 'sealpost' AND datname = current_database() AND usename = current_user
                 AND state = 'active' AND wait_event_type = 'Client' AND state_change < now() - interval '7 seconds'",
            &[],
        )
    }
}
