use crate::sql::Lock;
use crate::{Connection, Error, Result};

/// Each script, with the oldest format whose releases can still work on a store that has run it. A store's format is
/// the number of scripts that it has run. Naming an older one lets nodes be upgraded one at a time.
const MIGRATIONS: &[(&str, usize)] = &[(include_str!("../migrations/0001_initial.sql"), 1)];

pub fn run(connection: &mut Connection) -> Result<()> {
    connection.write(|tx| {
        tx.driver.lock(Lock::Migration);
        tx.driver
            .define("CREATE TABLE IF NOT EXISTS store_format (version INTEGER NOT NULL, needs INTEGER NOT NULL);")?;
        let sql = "SELECT coalesce(max(version), 0), coalesce(max(needs), 0) FROM store_format";
        let (found, needs): (usize, usize) = tx.one(sql, &[], |row| Ok((row.take()?, row.take()?)))?;
        if needs > MIGRATIONS.len() {
            return Err(Error::TooNew { found: found as i64, known: MIGRATIONS.len() as i64 });
        }
        for (index, (script, needs)) in MIGRATIONS.iter().enumerate().skip(found) {
            tx.driver.define(script)?;
            tx.execute("INSERT INTO store_format (version, needs) VALUES (?1, ?2)", &values![index + 1, *needs])?;
        }
        Ok(())
    })
}
