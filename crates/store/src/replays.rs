//! A replay is a stored cursor over events.

use sealpost_model::{ReplayId, ReplayStatus, Seq, Status, Timestamp, Which};

use crate::sql::{Conditions, Row, join_lines, split_lines};
use crate::{Keyset, Period, Result, Tx, WriteTx};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Replay {
    pub id: ReplayId,
    pub endpoint: Seq,
    pub which: Which,
    pub since: Timestamp,
    pub until: Timestamp,
    /// Patterns; empty for every type.
    pub types: Vec<String>,
    pub status: ReplayStatus,
    /// The last event that it has looked at.
    pub cursor: Seq,
    /// How many it has queued.
    pub deliveries: usize,
    pub created_at: Timestamp,
    pub finished_at: Option<Timestamp>,
}

/// An event, and what one endpoint has had of it.
#[derive(Debug, Clone)]
pub struct Candidate {
    pub event: Seq,
    pub event_type: String,
    pub created_at: Timestamp,
    pub deliver_at: Option<Timestamp>,
    pub bytes: u32,
    pub instance_scope: bool,
    /// It is no test and no notice about this endpoint, and still has its data.
    pub sendable: bool,
    /// `Pending` too where another replay or a person has dealt with the delivery since this replay was asked for.
    pub status: Option<Status>,
}

const COLUMNS: &str =
    "seq, nonce, endpoint, which, since, until, types, status, reached, deliveries, created_at, finished_at";

fn read(row: &mut Row<'_>) -> Result<Replay> {
    Ok(Replay {
        id: ReplayId::new(row.take()?, row.take()?),
        endpoint: row.take()?,
        which: row.take()?,
        since: row.take()?,
        until: row.take()?,
        types: split_lines(row.take()?),
        status: row.take()?,
        cursor: row.take()?,
        deliveries: row.take()?,
        created_at: row.take()?,
        finished_at: row.take()?,
    })
}

impl Tx<'_> {
    pub fn replay(&mut self, seq: Seq) -> Result<Option<Replay>> {
        self.optional(&format!("SELECT {COLUMNS} FROM replays WHERE seq = ?1"), &values![seq], read)
    }

    pub fn replays_of(&mut self, endpoint: Seq, page: &Keyset) -> Result<Vec<Replay>> {
        let mut conditions = Conditions::default();
        conditions.and("endpoint = ?", values![endpoint]);
        let order = page.apply(&["seq"], &mut conditions);
        self.all(&format!("SELECT {COLUMNS} FROM replays {conditions} {order}"), &conditions.parameters, read)
    }

    /// The oldest first.
    pub fn running_replays(&mut self) -> Result<Vec<Replay>> {
        self.all(
            &format!("SELECT {COLUMNS} FROM replays WHERE finished_at IS NULL ORDER BY finished_at, seq"),
            &[],
            read,
        )
    }

    /// The next events after the replay's cursor: its workspace's, or with `None` all.
    pub fn replay_candidates(
        &mut self,
        replay: &Replay,
        workspace: Option<&str>,
        limit: usize,
    ) -> Result<Vec<Candidate>> {
        let mut conditions = Conditions { parameters: values![replay.endpoint].into(), ..Conditions::default() };
        conditions.and_some("e.workspace = ?", workspace);
        // One bound on each side, because a planner uses only one.
        let first = Seq::first_at(replay.since).max(Seq(replay.cursor.0 + 1));
        conditions.and("e.seq >= ? AND e.created_at >= ?", values![first, replay.since]);
        // Later events were routed as they came, and would keep a replay from ending.
        conditions.and("e.seq + 0 < ?", values![replay.id.seq]);
        self.narrow_to(Period { since: None, until: Some(replay.until) }, "e.seq", "e.created_at", &mut conditions)?;
        let dealt_with = format!(
            "d.version > 0 AND d.changed_at > {} AND coalesce(d.error_code, '') <> 'expired'",
            replay.created_at.0
        );
        let sql = format!(
            "SELECT e.seq, e.type, e.created_at, e.deliver_at, length(e.data), e.instance_scope,
                 CASE WHEN e.test = 0 AND length(e.data) > 0 AND coalesce(e.concerns, 0) <> ?1 THEN 1 ELSE 0 END,
                 (SELECT CASE WHEN {dealt_with} THEN 0 ELSE d.status END FROM deliveries d
                  WHERE d.event = e.seq AND d.endpoint = ?1)
             FROM events e {conditions} ORDER BY e.seq LIMIT {limit}"
        );
        self.all(&sql, &conditions.parameters, |row| {
            Ok(Candidate {
                event: row.take()?,
                event_type: row.take()?,
                created_at: row.take()?,
                deliver_at: row.take()?,
                bytes: row.take()?,
                instance_scope: row.take()?,
                sendable: row.take()?,
                status: row.take()?,
            })
        })
    }
}

impl WriteTx<'_, '_> {
    pub fn save_replay(&mut self, replay: &Replay) -> Result<()> {
        let Replay { id, endpoint, which, since, until, status, cursor, deliveries, created_at, finished_at, .. } =
            *replay;
        let types = join_lines(&replay.types);
        self.execute(
            &format!(
                "INSERT INTO replays ({COLUMNS}) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)
                 ON CONFLICT (seq) DO UPDATE SET status = ?8, reached = ?9, deliveries = ?10, finished_at = ?12"
            ),
            &values![
                id.seq,
                id.nonce,
                endpoint,
                which,
                since,
                until,
                &types,
                status,
                cursor,
                deliveries,
                created_at,
                finished_at
            ],
        )
    }
}
