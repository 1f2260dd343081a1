//! Restoring: the backup is unpacked and opened in a scratch directory, and becomes the store only if that works.

use std::{
    fs::{self, DirBuilder, File},
    io::{self, Read},
    os::unix::fs::{DirBuilderExt, OpenOptionsExt},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use sealpost_store::{DATABASE_FILE, Location};

use super::{announce_sqlite, file::Backup, sync_directory};
use crate::{
    settings::Settings,
    store::{self, KEY_FILE},
};

pub fn restore(path: &Path, settings: &Settings) -> Result<()> {
    announce_sqlite(settings)?;
    check_and_install(path, settings).with_context(|| format!("cannot restore {}", path.display()))?;
    eprintln!("Restored {}. What was unfinished when it was taken is sent once a server starts.", path.display());
    Ok(())
}

fn check_and_install(path: &Path, settings: &Settings) -> Result<()> {
    let directory = std::path::absolute(&settings.data_dir)?;
    ensure_empty(&directory)?;
    let backup = Backup::open(path)?;
    ensure!(
        settings.master_key.is_some() || !backup.master_key.is_empty(),
        "it holds no master key; set SEALPOST_MASTER_KEY to the one that the store had"
    );
    let missing: Vec<_> = directory.ancestors().take_while(|ancestor| !ancestor.exists()).collect();
    install(&backup, &directory, settings)
        .inspect_err(|_| missing.iter().for_each(|made| drop(fs::remove_dir(made))))?;
    Ok(missing.iter().filter_map(|made| made.parent()).try_for_each(sync_directory)?)
}

/// A stray log of SQLite's counts too, since it would be applied to the restored database.
fn ensure_empty(directory: &Path) -> Result<()> {
    if !directory.exists() {
        return Ok(());
    }
    for entry in fs::read_dir(directory).context("cannot read the data directory")? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        ensure!(
            !name.starts_with(DATABASE_FILE) && name != KEY_FILE,
            "the store must be empty, but the data directory holds {name}; stop its server and move the directory \
             away, or give another --data-dir"
        );
    }
    Ok(())
}

fn install(backup: &Backup, directory: &Path, settings: &Settings) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(directory).context("cannot create the data directory")?;
    // Inside the data directory, which may be a file system of its own.
    let scratch = tempfile::Builder::new().prefix(".restore-").tempdir_in(directory)?;
    let needs_key_file = settings.master_key.is_none();
    write_new(&scratch.path().join(DATABASE_FILE), backup.database()?)?;
    if needs_key_file {
        write_new(&scratch.path().join(KEY_FILE), backup.master_key.as_slice())?;
    }
    // Opening checks the format and the key. Closing folds SQLite's log into the database.
    drop(store::open_existing(&Location::Sqlite(scratch.path().into()), settings)?);

    // A link, unlike a rename, replaces nothing. The database comes last, so it is never there without its key.
    let link = |name| fs::hard_link(scratch.path().join(name), directory.join(name));
    if needs_key_file {
        link(KEY_FILE)?;
    }
    let linked = sync_directory(directory).and_then(|()| link(DATABASE_FILE));
    if linked.is_err() && needs_key_file {
        fs::remove_file(directory.join(KEY_FILE))?;
    }
    linked?;
    Ok(sync_directory(directory)?)
}

fn write_new(path: &Path, mut content: impl Read) -> io::Result<()> {
    let mut file = File::options().write(true).create_new(true).mode(0o600).open(path)?;
    io::copy(&mut content, &mut file)?;
    file.sync_all()
}
