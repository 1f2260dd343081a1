//! Copying the write-ahead log into the database, mostly beside the writer instead of in its way.
//!
//! The log starts afresh only once all of it is copied, and only the writer can catch up with itself. So a thread copies
//! the bulk, and the writer what it has committed meanwhile. A failure loses nothing, and is tried again later.

use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use rusqlite::hooks::Wal;

use super::Sqlite;
use crate::Result;
use crate::sql::Driver;

/// The length of log, in pages, at which copying begins.
const BEGIN_AT: i32 = 8_192;
/// From this length the writer waits for the thread, so that the log stays bounded on a slow disk.
const WAIT_AT: i32 = 3 * BEGIN_AT;
/// Each pass copies what was committed during the one before.
const PASSES: usize = 2;

pub struct Checkpoints {
    file: PathBuf,
    copier: Option<JoinHandle<Result<()>>>,
    /// The log's length at the last checkpoint, while a reader keeps it from starting afresh.
    done_at: i32,
}

impl Checkpoints {
    pub fn of(file: &Path) -> Self {
        Self { file: file.into(), copier: None, done_at: 0 }
    }

    pub fn after_commit(&mut self, log: &mut Wal, pages: i32) {
        if pages < self.done_at {
            self.done_at = 0;
        }
        match &self.copier {
            None if pages >= BEGIN_AT.max(self.done_at + BEGIN_AT / 8) => {
                let file = self.file.clone();
                self.copier = thread::Builder::new().spawn(move || copy(&file)).ok();
            }
            Some(copier) if copier.is_finished() || pages >= WAIT_AT => {
                self.await_copier();
                let _ = log.checkpoint();
                self.done_at = pages;
            }
            _ => {}
        }
    }

    fn await_copier(&mut self) {
        let _ = self.copier.take().map(JoinHandle::join);
    }
}

impl Drop for Checkpoints {
    fn drop(&mut self) {
        self.await_copier();
    }
}

fn copy(file: &Path) -> Result<()> {
    let mut database = Sqlite::open(file)?;
    (0..PASSES).try_for_each(|_| database.define("PRAGMA wal_checkpoint(PASSIVE)"))
}
