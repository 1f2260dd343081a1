//! The `sealpost` program: settings, commands, wiring and shutdown.

mod copy_store;
mod demo;
mod first_steps;
mod key;
mod open_files;
mod serve;
mod server;
mod settings;
mod signals;
mod store;
mod text;

use std::{
    env,
    io::{self, IsTerminal},
    process::ExitCode,
};

use anyhow::Result;
use clap::{Parser, Subcommand};
use tokio::runtime::Runtime;
use tracing::Level;
use tracing_subscriber::{filter::Targets, fmt, prelude::*};

use settings::{Flags, Settings, Sources};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
#[command(version, about, max_term_width = 120)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    settings: Flags,
}

#[derive(Subcommand)]
enum Command {
    /// Run the API and deliver webhooks
    Serve {
        /// Listen on loopback only, allow loopback destinations, and print a key and a first request
        #[arg(long)]
        dev: bool,
    },
    /// Watch webhooks being signed, delivered and retried, on a scratch store
    Demo {
        /// Stop after the tour, with status 0 only if every request verified
        #[arg(long)]
        exit: bool,
    },
    /// Create and revoke API keys, whether or not a server runs
    #[command(subcommand)]
    Key(key::Command),
    /// Copy the SQLite store to an empty PostgreSQL database, while no server runs on either
    CopyStore {
        /// The database, such as postgres://user:password@host/database
        #[arg(long, value_name = "URL")]
        to: String,
    },
}

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli) -> Result<()> {
    // Only a server has a log worth reading; the other commands say what they do themselves.
    log_to_stderr(if matches!(cli.command, Command::Serve { .. }) { Level::INFO } else { Level::WARN });
    let sources = Sources::gather(cli.settings, env::vars_os())?;
    match cli.command {
        Command::Serve { dev } => Runtime::new()?.block_on(serve::run(Settings::read(&sources)?, dev)),
        Command::Demo { exit } => Runtime::new()?.block_on(demo::run(sources, exit)),
        Command::CopyStore { to } => copy_store::run(&to, &Settings::read(&sources)?),
        Command::Key(command) => key::run(command, &Settings::read(&sources)?),
    }
}

/// Libraries' logs are left out, since nothing keeps URLs and header values from them.
fn log_to_stderr(level: Level) {
    let lines = fmt::layer().with_writer(io::stderr).with_ansi(io::stderr().is_terminal()).with_target(false);
    // A log that cannot be written must not stop deliveries, and reporting that on stderr would panic.
    let lines = lines.log_internal_errors(false);
    tracing_subscriber::registry().with(lines).with(Targets::new().with_target("sealpost", level)).init();
}
