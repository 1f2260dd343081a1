//! Opening the store that the settings name.

use anyhow::{Result, ensure};
use sealpost_engine::Vault;
use sealpost_store::{Location, Store};

use crate::settings::Settings;

/// Where a generated master key is kept, in the data directory.
pub const KEY_FILE: &str = "master.key";

pub fn location(settings: &Settings) -> Location {
    settings.database_url.clone().map_or_else(|| Location::Sqlite(settings.data_dir.clone()), Location::Postgres)
}

/// Creates it where there is none.
pub fn open(location: &Location, settings: &Settings) -> Result<(Store, Vault)> {
    Ok(Vault::open(location, settings.master_key.clone())?)
}

/// For commands where an empty store would hide that the path is wrong.
pub fn open_existing(location: &Location, settings: &Settings) -> Result<(Store, Vault)> {
    ensure!(location.may_exist(), "there is no store there; give the server's --data-dir or --config");
    open(location, settings)
}
