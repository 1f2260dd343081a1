//! `sealpost user`: works on the store directly, for unattended set-up and for an owner who is locked out.

use std::io;

use anyhow::{Context, Result};
use clap::Subcommand;
use sealpost_model::InstanceRole;
use sealpost_service::access::users;

use crate::{settings::Settings, store, text};

#[derive(Subcommand)]
pub enum Command {
    /// Create a user of the dashboard
    Create {
        #[arg(long)]
        email: String,
        /// owner, admin or user
        #[arg(long)]
        role: InstanceRole,
        /// Read the password from standard input, which keeps it out of the process list
        #[arg(long, required = true)]
        password_stdin: bool,
        /// If a user has this email already, change nothing and succeed
        #[arg(long)]
        if_absent: bool,
    },
}

pub fn run(Command::Create { email, role, if_absent, .. }: Command, settings: &Settings) -> Result<()> {
    let location = store::location(settings);
    eprintln!("Store: {location}");
    let password = text::read(io::stdin()).context("cannot read standard input")?;
    let (store, _) = store::open(&location, settings)?;
    if users::create(&store, &email, password.trim_end_matches(['\r', '\n']), role, if_absent)? {
        eprintln!("The user {email} can now sign in.");
    } else {
        eprintln!("The user {email} exists already, and was left as they are.");
    }
    Ok(())
}
