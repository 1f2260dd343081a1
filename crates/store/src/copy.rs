//! Copying a whole SQLite store into an empty one.

use crate::sql::{Lock, Row, Rows, Value};
use crate::{Error, Result, Store, Tx};

const ROWS_PER_WRITE: usize = 2_000;
const BYTES_PER_WRITE: usize = 8 << 20;
/// These describe the store or its servers, and not what it holds.
const LEFT_BEHIND: &str = "'store_format', 'nodes', 'shards', 'write_probe'";
/// A store that has only been started has rows in these.
const REPLACED: [&str; 2] = ["head", "master_keys"];

/// How far the copy of one table has come.
#[derive(Debug, Clone, Copy)]
pub struct Progress<'a> {
    pub table: &'a str,
    pub copied: usize,
    pub total: usize,
}

enum Cell {
    Int(Option<i64>),
    Text(Option<String>),
    Bytes(Option<Vec<u8>>),
}

impl Store {
    /// All of it or nothing, in one transaction. No server may run on either store.
    pub fn copy_to(&self, target: &Store, progress: &mut dyn FnMut(Progress<'_>)) -> Result<()> {
        let _lock = self.lock_for_server()?;
        self.connect()?.read(|source| {
            let sql = format!("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name NOT IN ({LEFT_BEHIND})");
            let tables: Vec<String> = source.all(&sql, &[], |row| row.take())?;
            let totals = tables.iter().map(|table| count(source, table)).collect::<Result<Vec<_>>>()?;
            target.connect()?.write(|target| {
 target.driver.lock(Lock::Migration);
 target.lock_head()?;
                clear(target, &tables)?;
                for (table, total) in tables.iter().zip(totals) {
                    let mut report = |copied| progress(Progress { table, copied, total });
                    copy_table(source, target, table, &mut report)?;
                    let stored = count(target, table)?;
                    if stored != total {
                        return Err(Error::Database(format!("{table} has {total} rows, but {stored} arrived")));
                    }
                }
                Ok(())
            })
        })
    }
}

fn count(tx: &mut Tx<'_>, table: &str) -> Result<usize> {
    tx.one(&format!("SELECT count(*) FROM {table}"), &[], |row| row.take())
}

fn clear(target: &mut Tx<'_>, tables: &[String]) -> Result<()> {
    let now = target.database_time()?;
    if target.leases()?.iter().any(|lease| lease.expires_at > now) {
        return Err(Error::Occupied("a server is running on it"));
    }
    for table in tables.iter().filter(|table| !REPLACED.contains(&table.as_str())) {
        if target.optional(&format!("SELECT 1 FROM {table} LIMIT 1"), &[], |_| Ok(()))?.is_some() {
            return Err(Error::Occupied("it already holds data"));
        }
    }
    REPLACED.iter().try_for_each(|table| target.execute(&format!("DELETE FROM {table}"), &[]))
}

fn copy_table(source: &mut Tx<'_>, target: &mut Tx<'_>, table: &str, report: &mut dyn FnMut(usize)) -> Result<()> {
    let columns: Vec<(String, String)> =
        source.all("SELECT name, type FROM pragma_table_info(?1)", &values![table], |row| {
            Ok((row.take()?, row.take()?))
        })?;
    let names = columns.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ");
    let marks = (1..=columns.len()).map(|number| format!("?{number}")).collect::<Vec<_>>().join(", ");
    let insert = format!("INSERT INTO {table} ({names}) VALUES ({marks})");

    let (mut cells, mut bytes, mut copied) = (Vec::new(), 0, 0);
    let mut write = |cells: &mut Vec<Cell>| {
        if !cells.is_empty() {
            let values: Vec<_> = cells.iter().map(Cell::value).collect();
            target.driver.execute_each(&insert, Rows { width: columns.len(), values: &values })?;
            // Sends it now, so that it is not held in memory until the commit.
            target.one("SELECT 1", &[], |_| Ok(()))?;
        }
        copied += cells.drain(..).len() / columns.len();
        report(copied);
        Ok(())
    };
    source.driver.query(&format!("SELECT {names} FROM {table}"), &[], &mut |_, mut row| {
        for (_, kind) in &columns {
            let cell = Cell::take(&mut row, kind)?;
            bytes += cell.bytes();
            cells.push(cell);
        }
        if cells.len() < ROWS_PER_WRITE * columns.len() && bytes < BYTES_PER_WRITE {
            return Ok(());
        }
        bytes = 0;
        write(&mut cells)
    })?;
    write(&mut cells)
}

impl Cell {
    fn take(row: &mut Row<'_>, kind: &str) -> Result<Self> {
        match kind {
            "INTEGER" => row.take().map(Self::Int),
            "TEXT" => row.take().map(Self::Text),
            _ => row.take().map(Self::Bytes),
        }
    }

    fn value(&self) -> Value<'_> {
        match self {
            Self::Int(number) => Value::Int(*number),
            Self::Text(text) => Value::Text(text.as_deref()),
            Self::Bytes(bytes) => Value::Bytes(bytes.as_deref()),
        }
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Int(_) => size_of::<i64>(),
            Self::Text(text) => text.as_ref().map_or(0, String::len),
            Self::Bytes(bytes) => bytes.as_ref().map_or(0, Vec::len),
        }
    }
}
