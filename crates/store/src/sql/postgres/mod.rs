//! PostgreSQL behind the blocking driver interface.
//!
//! Statements that return nothing are held back and sent with the next query or the commit, so a transaction costs
//! few round trips. Nothing outlives a transaction in the session, so a pooler may stand in between.

mod dialect;
mod link;
mod statement;
mod tls;
mod url;

use std::time::Duration;

use link::Link;
use statement::Statement;
pub use url::DatabaseUrl;

use super::{Access, Driver, Lock, Rows, Value, Visit};
use crate::{Error, Result};

/// Longer than the server's own timeouts, which name the cause.
const CALL_DEADLINE: Duration = Duration::from_secs(16);
const PATIENT_DEADLINE: Duration = Duration::from_secs(86_400);

/// A node that freezes loses its locks. The planner is held to the indexes that the queries are written for, because
/// its statistics are always behind a queue.
const SETTINGS: &str = "SET LOCAL search_path = sealpost; SET LOCAL application_name = sealpost;
    SET LOCAL statement_timeout = '15s'; SET LOCAL idle_in_transaction_session_timeout = '5s'; SET LOCAL jit = off;
    SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL enable_sort = off;
    SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off; SET LOCAL max_parallel_workers_per_gather = 0";
const PATIENCE: &str = "SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = 0; SET LOCAL enable_seqscan = on;
    SET LOCAL idle_in_transaction_session_timeout = '2min'";
const DURABLE: &str =
    "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'";

/// `IF NOT EXISTS` would need the right to create schemas even where an administrator has made this one.
const PREPARE_SCHEMA: &str = "DO $$ BEGIN
    IF current_setting('server_version_num')::int < 150000 THEN RAISE 'Sealpost needs PostgreSQL 15 or later'; END IF;
    IF current_setting('server_encoding') <> 'UTF8' THEN RAISE 'Sealpost needs a database encoded as UTF8'; END IF;
    IF to_regnamespace('sealpost') IS NULL THEN CREATE SCHEMA sealpost; END IF;
END $$";

pub struct Postgres {
    url: DatabaseUrl,
    link: Option<Link>,
    held_back: Vec<Statement>,
    /// The server has heard of this transaction.
    begun: bool,
    deadline: Duration,
}

impl Postgres {
    /// It connects when it is first used, and again after a failure.
    pub fn new(url: DatabaseUrl) -> Self {
        Self { url, link: None, held_back: Vec::new(), begun: false, deadline: CALL_DEADLINE }
    }

    /// Sends what was held back and then `last`, and gives `visit` the rows of `last`.
    fn send(&mut self, last: Statement, visit: Visit<'_>) -> Result<()> {
        let mut statements = std::mem::take(&mut self.held_back);
        let (first, commits) = (!std::mem::replace(&mut self.begun, true), last.is_commit());
        statements.push(last);
        // An idle connection may have been closed unnoticed. Nothing is done twice unless a commit was among these.
        let mut may_reconnect = first && !commits && self.link.is_some();
        loop {
            let link = match self.link.take() {
                Some(link) => link,
                None if first => Link::open(&self.url)?,
                None => return Err(Error::Database("PostgreSQL: the connection was lost".into())),
            };
            let result = link.exchange(&statements, self.deadline);
            match result {
                Err(link::Failure::Lost(_)) if std::mem::take(&mut may_reconnect) => {}
                Err(link::Failure::Lost(error) | link::Failure::Silent(error)) => return Err(error),
                Err(link::Failure::Refused(error)) => {
                    self.link = Some(link);
                    return Err(error);
                }
                Ok(rows) => {
                    self.link = Some(link);
                    return statements.last().map_or(Ok(()), |last| last.visit(&rows, visit));
                }
            }
        }
    }
}

impl Driver for Postgres {
    fn begin(&mut self, access: Access) -> Result<()> {
        (self.begun, self.deadline) = (false, CALL_DEADLINE);
        self.held_back = vec![Statement::script(match access {
            Access::Read => format!("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {SETTINGS}"),
            Access::Write => format!("BEGIN ISOLATION LEVEL READ COMMITTED; {SETTINGS}; {DURABLE}"),
        })];
        Ok(())
    }

    /// After a failed statement this would roll back in silence, but that statement's error comes first.
    fn commit(&mut self) -> Result<()> {
        self.send(Statement::commit(), &mut |_, _| Ok(()))
    }

    fn rollback(&mut self) {
        self.held_back.clear();
        if self.begun && self.send(Statement::script("ROLLBACK".into()), &mut |_, _| Ok(())).is_err() {
            self.link = None;
        }
    }

    fn lock(&mut self, lock: Lock) {
        // The first key spells "seal", to keep clear of the host's own advisory locks.
        let (function, key) = match lock {
            Lock::Migration => ("pg_advisory_xact_lock", 1),
            Lock::Queue => ("pg_advisory_xact_lock", 2),
            Lock::QueueShared => ("pg_advisory_xact_lock_shared", 2),
        };
        if lock == Lock::Migration {
            self.deadline = PATIENT_DEADLINE;
            self.held_back.push(Statement::script(PATIENCE.into()));
        }
        self.held_back.push(Statement::script(format!("SELECT {function}(1936023916, {key})")));
    }

    fn define(&mut self, script: &str) -> Result<()> {
        let script = Statement::script(format!("{PREPARE_SCHEMA}; {}", dialect::schema(script)));
        self.send(script, &mut |_, _| Ok(()))
    }

    fn execute(&mut self, sql: &str, parameters: &[Value<'_>]) -> Result<()> {
        self.held_back.push(Statement::once(sql, parameters));
        Ok(())
    }

    fn execute_each(&mut self, sql: &str, rows: Rows<'_>) -> Result<()> {
        self.held_back.push(Statement::for_each(sql, rows)?);
        Ok(())
    }

    fn query(&mut self, sql: &str, parameters: &[Value<'_>], visit: Visit<'_>) -> Result<()> {
        self.send(Statement::once(sql, parameters), visit)
    }

    fn query_each(&mut self, sql: &str, rows: Rows<'_>, visit: Visit<'_>) -> Result<()> {
        self.send(Statement::for_each(sql, rows)?, visit)
    }
}
