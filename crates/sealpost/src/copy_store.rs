//! `sealpost copy-store`: from SQLite to PostgreSQL.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use sealpost_store::{DatabaseUrl, Location, Progress, Store};

use crate::{settings::Settings, store};

const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

pub fn run(to: &str, settings: &Settings) -> Result<()> {
    // Parsed here, because clap would repeat a bad value with its password.
    let target = Location::Postgres(to.parse::<DatabaseUrl>().map_err(anyhow::Error::msg).context("--to")?);
    let source = Location::Sqlite(settings.data_dir.clone());
    eprintln!("From: {source}\nTo:   {target}");
    let (source, _) = store::open_existing(&source, settings)?;
    // Before the target is touched.
    drop(source.lock_for_server()?);

    let mut shown_at = Instant::now();
    source.copy_to(&Store::open(&target)?, &mut |Progress { table, copied, total }| {
        if copied == total || shown_at.elapsed() >= PROGRESS_INTERVAL {
            shown_at = Instant::now();
            eprintln!("  {table}: {copied} of {total} rows");
        }
    })?;
    let key = match settings.master_key {
        Some(_) => "the same SEALPOST_MASTER_KEY".into(),
        None => {
            format!("SEALPOST_MASTER_KEY set to the content of {}", settings.data_dir.join(store::KEY_FILE).display())
        }
    };
    eprintln!("Every table's count matches. Start the nodes with SEALPOST_DATABASE_URL and {key}.");
    Ok(())
}
