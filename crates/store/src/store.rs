//! Where a store lives, and how it is opened.

use std::fmt;
use std::fs::{DirBuilder, File, OpenOptions, TryLockError};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use crate::sql::postgres::{DatabaseUrl, Postgres};
use crate::sql::sqlite::Sqlite;
use crate::{Connection, DATABASE_FILE, Error, Result, migrate};

const LOCK_FILE: &str = "server.lock";

#[derive(Debug, Clone)]
pub enum Location {
    /// The data directory.
    Sqlite(PathBuf),
    Postgres(DatabaseUrl),
}

impl Location {
    /// False where opening would surely make a new store.
    pub fn may_exist(&self) -> bool {
        self.directory().is_none_or(|directory| directory.join(DATABASE_FILE).exists())
    }

    pub fn directory(&self) -> Option<&Path> {
        match self {
            Self::Sqlite(directory) => Some(directory),
            Self::Postgres(_) => None,
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => {
                write!(formatter, "SQLite in {}", std::path::absolute(path).as_ref().unwrap_or(path).display())
            }
            Self::Postgres(url) => write!(formatter, "PostgreSQL at {url}"),
        }
    }
}

/// A store that exists and has this release's format.
#[derive(Debug, Clone)]
pub struct Store {
    location: Location,
}

/// Keeps other servers off a SQLite store until it is dropped or the process ends.
pub struct ServerLock {
    _file: Option<File>,
}

impl Store {
    /// Creates the store where there is none, and migrates it.
    pub fn open(location: &Location) -> Result<Self> {
        // SQLite gives its other files this one's permissions. An existing one is left unopened, because closing it
        // would drop the locks of this process's connections.
        if let Some(directory) = location.directory().filter(|_| !location.may_exist()) {
            DirBuilder::new().recursive(true).mode(0o700).create(directory)?;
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
        Ok(Connection::new(match &self.location {
            Location::Sqlite(directory) => Box::new(Sqlite::open(&directory.join(DATABASE_FILE))?),
            Location::Postgres(url) => Box::new(Postgres::new(url.clone())),
        }))
    }

    /// Whether any number of servers may run on it.
    pub fn is_shared(&self) -> bool {
        self.location.directory().is_none()
    }

    pub fn lock_for_server(&self) -> Result<ServerLock> {
        let Some(directory) = self.location.directory() else { return Ok(ServerLock { _file: None }) };
        let file = owner_only(&directory.join(LOCK_FILE))?;
        match file.try_lock() {
            Ok(()) => Ok(ServerLock { _file: Some(file) }),
            Err(TryLockError::WouldBlock) => Err(Error::InUse),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }
}

fn owner_only(path: &Path) -> std::io::Result<File> {
    OpenOptions::new().create(true).append(true).mode(0o600).open(path)
}
