mod checkpoint;

use std::borrow::Cow;
use std::path::Path;
use std::time::Duration;

use checkpoint::Checkpoints;
use rusqlite::hooks::Wal;
use rusqlite::types::{Assign, ValueRef};
use rusqlite::{Statement, ToSql};

use super::{Access, Driver, Lock, Row, Rows, Value, Visit};
use crate::{Error, Result};

/// A busy server frees the write lock only for moments, so a command beside it must look often.
const BUSY_PAUSE: Duration = Duration::from_micros(100);
const BUSY_TRIES: i32 = 100_000;
/// Within one statement SQLite keeps its place in each index, so appending needs no search.
const ROWS_PER_INSERT: usize = 32;

pub struct Sqlite(rusqlite::Connection);

impl Sqlite {
    pub fn open(file: &Path) -> Result<Self> {
        let mut connection = rusqlite::Connection::open(file)?;
        connection.busy_handler(Some(|tries| {
            std::thread::sleep(BUSY_PAUSE);
            tries < BUSY_TRIES
        }))?;
        connection.set_prepared_statement_cache_capacity(128);
        connection.execute_batch(
            "PRAGMA journal_mode = WAL;
             PRAGMA synchronous = FULL;
             PRAGMA fullfsync = ON;
             PRAGMA journal_size_limit = 134217728;
             PRAGMA cache_size = -16384;
             PRAGMA secure_delete = FAST;
             PRAGMA temp_store = MEMORY;",
        )?;
        let mut checkpoints = Checkpoints::of(file);
        connection.wal_hook(Some(move |log: &mut Wal, pages| {
            checkpoints.after_commit(log, pages);
            Ok(())
        }))?;
        Ok(Self(connection))
    }
}

impl Driver for Sqlite {
    fn begin(&mut self, access: Access) -> Result<()> {
        self.execute(if access == Access::Write { "BEGIN IMMEDIATE" } else { "BEGIN" }, &[])
    }

    fn commit(&mut self) -> Result<()> {
        self.execute("COMMIT", &[])
    }

    fn rollback(&mut self) {
        // It fails only where SQLite has already rolled back.
        let _ = self.execute("ROLLBACK", &[]);
    }

    fn lock(&mut self, _: Lock) {}

    fn define(&mut self, script: &str) -> Result<()> {
        Ok(self.0.execute_batch(script)?)
    }

    fn execute(&mut self, sql: &str, parameters: &[Value<'_>]) -> Result<()> {
        bind(&mut *self.0.prepare_cached(sql)?, parameters)?.raw_execute()?;
        Ok(())
    }

    fn execute_each(&mut self, sql: &str, rows: Rows<'_>) -> Result<()> {
        let mut rest = rows.values;
        for count in [ROWS_PER_INSERT, ROWS_PER_INSERT / 4, 1] {
            let chunks = rest.chunks_exact(rows.width * count);
            let Some(sql) = (chunks.len() > 0).then(|| for_rows(sql, count)).flatten() else { continue };
            let mut statement = self.0.prepare_cached(&sql)?;
            rest = chunks.remainder();
            for parameters in chunks {
                bind(&mut statement, parameters)?.raw_execute()?;
            }
        }
        Ok(())
    }

    fn query(&mut self, sql: &str, parameters: &[Value<'_>], visit: Visit<'_>) -> Result<()> {
        visit_rows(bind(&mut *self.0.prepare_cached(sql)?, parameters)?, 0, visit)
    }

    fn query_each(&mut self, sql: &str, rows: Rows<'_>, visit: Visit<'_>) -> Result<()> {
        let mut statement = self.0.prepare_cached(sql)?;
        for (index, parameters) in rows.values.chunks(rows.width).enumerate() {
            visit_rows(bind(&mut statement, parameters)?, index, visit)?;
        }
        Ok(())
    }
}

/// The statement for `count` rows at once, which only an insert has. Its parameters must come in order, once each.
fn for_rows(sql: &str, count: usize) -> Option<Cow<'_, str>> {
    if count == 1 {
        return Some(sql.into());
    }
    let (table, rest) = sql.strip_prefix("INSERT")?.split_once("VALUES (")?;
    let (row, tail) = rest.split_once(')')?;
    let row: Vec<_> = row.split(", ").map(|value| if value.starts_with('?') { "?" } else { value }).collect();
    // Any error ends the whole transaction anyway, and saying so spares SQLite a journal for the statement.
    Some(format!("INSERT OR ROLLBACK{table}VALUES ({}){tail}", vec![row.join(","); count].join("),(")).into())
}

fn bind<'s, 'c>(statement: &'s mut Statement<'c>, parameters: &[Value<'_>]) -> Result<&'s mut Statement<'c>> {
    for (index, value) in parameters.iter().enumerate() {
        statement.raw_bind_parameter(index + 1, value)?;
    }
    Ok(statement)
}

fn visit_rows(statement: &mut Statement<'_>, index: usize, visit: Visit<'_>) -> Result<()> {
    let mut rows = statement.raw_query();
    while let Some(row) = rows.next()? {
        let column = |position| match row.get_ref(position).ok()? {
            ValueRef::Null => Some(Value::Int(None)),
            ValueRef::Integer(number) => Some(number.into()),
            ValueRef::Text(text) => str::from_utf8(text).ok().map(Value::from),
            ValueRef::Blob(bytes) => Some(bytes.into()),
            ValueRef::Real(_) => None,
        };
        visit(index, Row::new(&column))?;
    }
    Ok(())
}

impl ToSql for Value<'_> {
    fn to_sql(&self, parameter: Assign<'_>) -> rusqlite::Result<()> {
        match *self {
            Value::Int(Some(number)) => parameter.assign_int(number),
            Value::Text(Some(text)) => parameter.assign_transient_text(text),
            Value::Bytes(Some(bytes)) => parameter.assign_transient_blob(bytes),
            Value::Int(None) | Value::Text(None) | Value::Bytes(None) => parameter.assign_null(),
        }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Database(format!("SQLite: {error}"))
    }
}
