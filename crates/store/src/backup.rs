//! Copying a SQLite store's database while it is in use.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::sql::Driver;
use crate::sql::sqlite::Sqlite;
use crate::{Error, Result, Store};

/// In the data directory. The names of SQLite's other files start with it.
pub const DATABASE_FILE: &str = "sealpost.db";

impl Store {
    /// Fills the empty `file` with the database as it is now, and leaves syncing it to the caller.
    ///
    /// One read transaction sees it all, so writers neither wait nor make it start over. Free pages, which may still
    /// hold erased data, are left out.
    pub fn snapshot_into(&self, file: &Path) -> Result<()> {
        let directory = self.location().directory().ok_or_else(|| Error::Database("the store is not SQLite".into()))?;
        // SQLite would take a relative name that starts with `file:` for a URI.
        let file = std::path::absolute(file)?;
        let mut database = Sqlite::open(&directory.join(DATABASE_FILE))?;
        database.execute("VACUUM INTO CAST(?1 AS TEXT)", &values![file.as_os_str().as_bytes()])
    }
}
