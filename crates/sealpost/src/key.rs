//! `sealpost key`: works on the store directly, so that the first key needs no other.

use std::io::{self, Write};

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use sealpost_model::{Scopes, Timestamp};
use sealpost_service::keys::{self, NewKey};

use crate::{settings::Settings, store, text};

#[derive(Subcommand)]
pub enum Command {
    /// Create a key and print it, this once
    Create(Create),
    /// Revoke a key; a running server refuses it from the next request on
    Revoke {
        /// The name that the key was created with
        name: String,
    },
}

#[derive(Args)]
pub struct Create {
    /// A name that no other key has
    #[arg(long)]
    name: String,
    /// What the key may do, such as publish,read,manage
    #[arg(long, value_name = "SCOPES", default_value = "publish")]
    scope: Scopes,
    /// Bind the key to this workspace
    #[arg(long, value_name = "ID")]
    workspace: Option<String>,
    /// When the key stops working, such as 2030-01-31T00:00:00Z
    #[arg(long, value_name = "TIME")]
    expires_at: Option<Timestamp>,
    /// Read the key from standard input instead of generating it
    #[arg(long)]
    key_stdin: bool,
    /// If a key has this name already, change nothing and succeed
    #[arg(long)]
    if_absent: bool,
}

pub fn run(command: Command, settings: &Settings) -> Result<()> {
    eprintln!("Store: {}", store::location(settings));
    match command {
        Command::Create(arguments) => create(arguments, settings),
        Command::Revoke { name } => revoke(&name, settings),
    }
}

fn create(arguments: Create, settings: &Settings) -> Result<()> {
    let Create { name, scope, workspace, expires_at, key_stdin, if_absent } = arguments;
    let given = key_stdin.then(|| text::read(io::stdin())).transpose().context("cannot read standard input")?;
    let key = given.map(|key| key.trim().to_owned());
    let new_key = NewKey { name: name.clone(), scopes: scope, workspace, expires_at, key, if_absent };
    match keys::create(&store::open(&store::location(settings), settings)?.0, new_key)? {
        Some(key) => writeln!(io::stdout(), "{key}")?,
        None => eprintln!("The key {name:?} exists already, and was left as it is."),
    }
    Ok(())
}

fn revoke(name: &str, settings: &Settings) -> Result<()> {
    keys::revoke(&store::open_existing(&store::location(settings), settings)?.0, name)?;
    eprintln!("The key {name:?} is revoked.");
    Ok(())
}
