//! `sealpost backup` and `sealpost restore`.

mod file;
mod restore;

use std::{
    fs::{self, File},
    io,
    path::Path,
};

use anyhow::{Context, Result, ensure};
use sealpost_store::Store;

use crate::{settings::Settings, store};

pub use restore::restore;

pub fn back_up(path: &Path, settings: &Settings) -> Result<()> {
    announce_sqlite(settings)?;
    ensure!(path.symlink_metadata().is_err(), "{} exists already, and a backup never replaces a file", path.display());
    let (store, _) = store::open_existing(&store::location(settings), settings)?;
    let (master_key, advice) = match settings.master_key {
        Some(_) => (Vec::new(), "It does not hold SEALPOST_MASTER_KEY, without which it cannot be restored."),
        None => {
            let key = fs::read(settings.data_dir.join(store::KEY_FILE)).context("cannot read the master key")?;
            (key, "It holds the master key: guard it like a password.")
        }
    };
    let bytes = write(&store, &master_key, path).with_context(|| format!("cannot write {}", path.display()))?;
    eprintln!("Wrote {bytes} bytes to {}. {advice}", path.display());
    Ok(())
}

/// The name appears only once the file is whole and on disk.
fn write(store: &Store, master_key: &[u8], path: &Path) -> Result<u64> {
    let path = std::path::absolute(path)?;
    let directory = path.parent().context("it is not a file's name")?;
    // A temporary file is for its owner only.
    let draft = tempfile::Builder::new().prefix(".sealpost-backup-").tempfile_in(directory)?;
    store.snapshot_into(draft.path())?;
    file::seal(draft.as_file(), master_key)?;
    draft.as_file().sync_all()?;
    let file = draft.persist_noclobber(&path).map_err(|failed| failed.error)?;
    sync_directory(directory)?;
    Ok(file.metadata()?.len())
}

fn announce_sqlite(settings: &Settings) -> Result<()> {
    eprintln!("Store: {}", store::location(settings));
    ensure!(
        settings.database_url.is_none(),
        "backup and restore are for SQLite, but SEALPOST_DATABASE_URL is set; for PostgreSQL use pg_dump and \
         pg_restore, and keep SEALPOST_MASTER_KEY"
    );
    Ok(())
}

fn sync_directory(directory: &Path) -> io::Result<()> {
    File::open(directory)?.sync_all()
}
