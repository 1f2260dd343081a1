use crate::{Connection, Error, Result};

/// A store's format is the number of these that it has run.
const MIGRATIONS: &[&str] = &[include_str!("../migrations/0001_initial.sql")];

pub fn run(connection: &mut Connection) -> Result<()> {
    connection.write(|tx| {
        tx.driver.define("CREATE TABLE IF NOT EXISTS store_format (version INTEGER NOT NULL);")?;
        let found: usize = tx.one("SELECT coalesce(max(version), 0) FROM store_format", &[], |row| row.take())?;
        if found > MIGRATIONS.len() {
            return Err(Error::TooNew { found: found as i64, known: MIGRATIONS.len() as i64 });
        }
        for (index, script) in MIGRATIONS.iter().enumerate().skip(found) {
            tx.driver.define(script)?;
            tx.execute("INSERT INTO store_format (version) VALUES (?1)", &values![index + 1])?;
        }
        Ok(())
    })
}
