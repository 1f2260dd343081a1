//! Where a store lives, and how it is opened.

use std::fmt;
use std::fs::{DirBuilder, File, OpenOptions, TryLockError};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use crate::sql::sqlite::Sqlite;
use crate::{Connection, Error, Result, migrate};

const DATABASE_FILE: &str = "sealpost.db";
const LOCK_FILE: &str = "server.lock";

#[derive(Debug, Clone)]
pub enum Location {
    /// The data directory.
    Sqlite(PathBuf),
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::Sqlite(directory) = self;
        write!(formatter, "SQLite in {}", std::path::absolute(directory).as_ref().unwrap_or(directory).display())
    }
}

/// A store that exists and has this release's format.
#[derive(Debug, Clone)]
pub struct Store {
    location: Location,
}

/// Keeps other servers off the store until it is dropped or the process ends.
pub struct ServerLock {
    _file: File,
}

impl Store {
    /// Creates the store where there is none, and migrates it.
    pub fn open(location: &Location) -> Result<Self> {
        let Location::Sqlite(directory) = location;
        DirBuilder::new().recursive(true).mode(0o700).create(directory)?;
        // SQLite gives its other files this one's permissions. An existing one is left unopened, because closing it
        // would drop the locks of this process's connections.
        if !directory.join(DATABASE_FILE).exists() {
            owner_only(&directory.join(DATABASE_FILE))?;
        }
        let store = Self { location: location.clone() };
        migrate::run(&mut store.connect()?)?;
        Ok(store)
    }

    pub fn location(&self) -> &Location {
        &self.location
    }

    pub fn connect(&self) -> Result<Connection> {
        let Location::Sqlite(directory) = &self.location;
        Ok(Connection::new(Box::new(Sqlite::open(&directory.join(DATABASE_FILE))?)))
    }

    pub fn lock_for_server(&self) -> Result<ServerLock> {
        let Location::Sqlite(directory) = &self.location;
        let file = owner_only(&directory.join(LOCK_FILE))?;
        match file.try_lock() {
            Ok(()) => Ok(ServerLock { _file: file }),
            Err(TryLockError::WouldBlock) => Err(Error::InUse),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }
}

fn owner_only(path: &Path) -> std::io::Result<File> {
    OpenOptions::new().create(true).append(true).mode(0o600).open(path)
}
