//! Removing what has had its time, and erasing what was asked to be. Each call does one bounded slice.

use std::collections::BTreeSet;

use sealpost_model::{DeliveryKey, Seq, Timestamp};

use crate::requeue::read_key;
use crate::sql::split_lines;
use crate::{Change, Result, Tx, WriteTx};

/// A stretch of events, and which of them can go.
#[derive(Debug, Default)]
pub struct Prunable {
    /// The last event looked at; `None` where there was none left.
    pub reached: Option<Seq>,
    /// Inclusive ranges.
    ranges: Vec<(Seq, Seq)>,
    tags: Vec<(String, Seq)>,
    pub events: usize,
}

/// What removing an event costs, in rows: its deliveries and the pages of its data count too.
const WEIGHT: &str = "(2 + deliveries + length(data) / 4096) / 2";

/// The first of the weighed events that make up `limit`, and at least one.
fn first_slice<T>(weighed: Vec<(usize, T)>, limit: usize) -> Vec<T> {
    let mut total = 0;
    let fits = |(weight, _): &(usize, T)| {
        total += weight;
        total == *weight || total <= limit
    };
    weighed.into_iter().take_while(fits).map(|(_, event)| event).collect()
}

impl Tx<'_> {
    /// Looks at a slice of the events after `after`. One can go where it, and the end of each delivery, is before `before`.
    pub fn prunable(&mut self, after: Seq, before: Timestamp, limit: usize) -> Result<Prunable> {
        let sql = format!(
            "SELECT {WEIGHT}, seq, tags, coalesce(deliver_at, 0) FROM events WHERE seq > ?1 AND seq < ?2 ORDER BY seq LIMIT ?3"
        );
        let weighed = self.all(&sql, &values![after, Seq::first_at(before), limit], |row| {
            Ok((row.take()?, (row.take()?, split_lines(row.take()?), row.take()?)))
        })?;
        let events: Vec<(Seq, Vec<String>, Timestamp)> = first_slice(weighed, limit);
        let Some(&(last, ..)) = events.last() else { return Ok(Prunable::default()) };
        let held: Vec<Seq> = self.all(
            "SELECT event FROM deliveries WHERE event > ?1 AND event <= ?2 AND (status + 0 < 3 OR changed_at >= ?3) ORDER BY event",
            &values![after, last, before],
            |row| row.take(),
        )?;
        let (mut found, mut adjoins) = (Prunable { reached: Some(last), ..Prunable::default() }, false);
        for (seq, tags, deliver_at) in events {
            let goes = deliver_at < before && held.binary_search(&seq).is_err();
            match found.ranges.last_mut() {
                Some(range) if goes && adjoins => range.1 = seq,
                _ if goes => found.ranges.push((seq, seq)),
                _ => {}
            }
            adjoins = goes;
            found.events += usize::from(goes);
            found.tags.extend(tags.into_iter().filter(|_| goes).map(|tag| (tag, seq)));
        }
        Ok(found)
    }

    /// A slice of a workspace's events with this tag, after `after`, each with whether it is of instance scope.
    pub fn tagged_events(&mut self, workspace: &str, tag: &str, after: Seq, limit: usize) -> Result<Vec<(Seq, bool)>> {
        let sql = format!(
            "SELECT {WEIGHT}, seq, instance_scope FROM event_tags CROSS JOIN events
             WHERE tag = ?2 AND event > ?3 AND seq = event AND workspace || '' = ?1 ORDER BY event LIMIT ?4"
        );
        let weighed = self
            .all(&sql, &values![workspace, tag, after, limit], |row| Ok((row.take()?, (row.take()?, row.take()?))))?;
        Ok(first_slice(weighed, limit))
    }

    /// Whether the endpoint has an unfinished delivery of one of the workspace's own events that was due by `by`.
    pub fn owes_for_workspace(&mut self, endpoint: Seq, workspace: &str, by: Timestamp) -> Result<bool> {
        let sql = "SELECT 1 FROM deliveries d CROSS JOIN events e
             WHERE d.endpoint = ?1 AND d.due_at IS NOT NULL AND (d.opened_at <= ?3 OR d.attempt_count > 0)
                 AND e.seq = d.event AND e.workspace || '' = ?2 AND e.instance_scope = 0 ORDER BY d.due_at LIMIT 1";
        Ok(self.optional(sql, &values![endpoint, workspace, by], |_| Ok(()))?.is_some())
    }
}

impl WriteTx<'_, '_> {
    /// `found` must have been read in this transaction.
    pub fn prune(&mut self, found: &Prunable) -> Result<()> {
        for (table, column) in [("attempts", "event"), ("deliveries", "event"), ("events", "seq")] {
            let sql = format!("DELETE FROM {table} WHERE {column} >= ?1 AND {column} <= ?2");
            self.execute_each(&sql, found.ranges.iter().map(|(first, last)| values![*first, *last]))?;
        }
        self.delete_tags(&found.tags)
    }

    fn delete_tags(&mut self, tags: &[(String, Seq)]) -> Result<()> {
        let rows = tags.iter().map(|(tag, event)| values![tag, *event]);
        self.execute_each("DELETE FROM event_tags WHERE tag = ?1 AND event = ?2", rows)
    }

    /// Forgets finished replays and deleted endpoints without history, where they ended before `before`.
    pub fn prune_leftovers(&mut self, before: Timestamp) -> Result<()> {
        self.execute("DELETE FROM replays WHERE finished_at < ?1", &values![before])?;
        let sql = "SELECT seq FROM endpoints p WHERE deleted_at < ?1
             AND NOT EXISTS (SELECT 1 FROM deliveries d WHERE d.endpoint = p.seq) ORDER BY deleted_at LIMIT 1000";
        self.all(sql, &values![before], |row| row.take())?.into_iter().try_for_each(|seq| self.erase_endpoint(seq))
    }

    /// Removes the events' data and their receivers' response text, and cancels what is unfinished. So too for the
    /// events that were derived from them.
    pub fn erase_events(&mut self, events: &[Seq]) -> Result<()> {
        self.lock_queue();
        let sql = "SELECT seq FROM events WHERE source = ?1";
        let derived = self.all_each(sql, events.iter().map(|seq| values![*seq]), |row| row.take())?;
        let events: BTreeSet<Seq> = events.iter().copied().chain(derived.into_iter().map(|(_, seq)| seq)).collect();
        let each = || events.iter().map(|seq| values![*seq]);
        let sql = "SELECT event, endpoint FROM deliveries WHERE event = ?1 AND status + 0 < 3";
        let unfinished: Vec<_> = self.all_each(sql, each(), read_key)?.into_iter().map(|(_, key)| key).collect();
        self.cancel(&unfinished)?;
        self.execute_each("UPDATE attempts SET response_excerpt = NULL WHERE event = ?1", each())?;
        self.execute_each("UPDATE events SET data = ?2 WHERE seq = ?1", events.iter().map(|seq| values![*seq, &[][..]]))
    }

    /// Erases some of a workspace that is being deleted, and says whether it is now gone.
    pub fn erase_workspace(&mut self, id: &str, limit: usize) -> Result<bool> {
        self.lock_queue();
        // Otherwise they would go on sending until their turn to be erased came.
        let sql = "SELECT seq FROM endpoints WHERE workspace = ?1 AND enabled = 1";
        for endpoint in self.all(sql, &values![id], |row| row.take::<Seq>())? {
            self.execute("UPDATE endpoints SET enabled = 0 WHERE seq = ?1", &values![endpoint])?;
            self.record(Change::Endpoint(endpoint))?;
        }
        let mut room = limit;
        for endpoint in self.endpoints_of(id)? {
            let sql = "SELECT event, endpoint FROM deliveries WHERE endpoint = ?1 ORDER BY event LIMIT ?2";
            let deliveries: Vec<DeliveryKey> = self.all(sql, &values![endpoint, room], read_key)?;
            for table in ["attempts", "deliveries"] {
                let rows = deliveries.iter().map(|key| values![key.event, key.endpoint]);
                self.execute_each(&format!("DELETE FROM {table} WHERE event = ?1 AND endpoint = ?2"), rows)?;
            }
            room -= deliveries.len();
            if room == 0 {
                return Ok(false);
            }
            self.erase_endpoint(endpoint)?;
        }
        if self.disown_events(id, room)? || !self.erase_rules(id, room)? {
            return Ok(false);
        }
        let keys = self.api_keys()?.into_iter().filter(|key| key.workspace.as_deref() == Some(id));
        keys.into_iter().try_for_each(|key| self.delete_api_key(&key.name))?;
        self.delete_portal_tokens(Some(id), None)?;
        self.execute("DELETE FROM members WHERE workspace = ?1", &values![id])?;
        self.execute("DELETE FROM workspaces WHERE id = ?1", &values![id])?;
        self.record(Change::Workspace(id.into())).map(|()| true)
    }

    /// An instance endpoint's history is its own, so an event that it has a delivery of stays, as an empty shell. Events
    /// of instance scope stay whole. Says whether there were any others.
    fn disown_events(&mut self, workspace: &str, limit: usize) -> Result<bool> {
        let sql = format!(
            "SELECT {WEIGHT}, seq, tags FROM events WHERE workspace = ?1 AND instance_scope = 0 ORDER BY seq LIMIT ?2"
        );
        let weighed = self.all(&sql, &values![workspace, limit], |row| {
            Ok((row.take()?, (row.take::<Seq>()?, split_lines(row.take()?))))
        })?;
        let found = first_slice(weighed, limit);
        let events: Vec<_> = found.iter().map(|(seq, _)| *seq).collect();
        let tags: Vec<_> =
            found.into_iter().flat_map(|(seq, tags)| tags.into_iter().map(move |tag| (tag, seq))).collect();
        self.delete_tags(&tags)?;
        let rows = || events.iter().map(|seq| values![*seq]);
        self.execute_each(
            "DELETE FROM events WHERE seq = ?1 AND NOT EXISTS (SELECT 1 FROM deliveries WHERE event = ?1)",
            rows(),
        )?;
        self.erase_events(&events)?;
        let sql = "UPDATE events SET workspace = '', tags = '', idempotency_key = NULL, digest = NULL WHERE seq = ?1";
        self.execute_each(sql, rows()).map(|()| !events.is_empty())
    }

    fn erase_endpoint(&mut self, seq: Seq) -> Result<()> {
        for (table, column) in [("health", "endpoint"), ("replays", "endpoint"), ("endpoints", "seq")] {
            self.execute(&format!("DELETE FROM {table} WHERE {column} = ?1"), &values![seq])?;
        }
        self.record(Change::Endpoint(seq))
    }
}
