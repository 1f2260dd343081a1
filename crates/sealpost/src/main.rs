//! The `sealpost` program: settings, commands, wiring and shutdown.

mod backup;
mod copy_store;
mod demo;
mod first_steps;
mod key;
mod log;
mod open_files;
mod serve;
mod server;
mod settings;
mod signals;
mod store;
mod text;
mod user;

use std::{env, path::PathBuf, process::ExitCode};

use anyhow::Result;
use clap::{Parser, Subcommand};
use tokio::runtime::{Builder, Runtime};
use tracing::Level;

use log::LogFormat;
use settings::{Flags, Settings, Sources};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Room to check the deepest data against the most involved schema. Only what is used takes memory.
const STACK_BYTES: usize = 32 << 20;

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
    /// Create users of the dashboard, whether or not a server runs
    #[command(subcommand)]
    User(user::Command),
    /// Write the SQLite store to a new file, whether or not a server runs
    Backup {
        /// It must not exist yet
        file: PathBuf,
    },
    /// Make a SQLite store from a backup, in a data directory that holds none
    Restore {
        /// What `sealpost backup` wrote
        file: PathBuf,
    },
    /// Copy the SQLite store to an empty PostgreSQL database, while no server runs on either
    CopyStore {
        /// The database, such as postgres://user:password@host/database
        #[arg(long, value_name = "URL")]
        to: String,
    },
}

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(status) => status,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn runtime() -> std::io::Result<Runtime> {
    Builder::new_multi_thread().enable_all().thread_stack_size(STACK_BYTES).build()
}

fn run(cli: Cli) -> Result<ExitCode> {
    let sources = Sources::gather(cli.settings, env::vars_os())?;
    let settings = Settings::read(&sources)?;
    // Only a server has a log worth reading; the other commands say what they do themselves.
    let is_server = matches!(cli.command, Command::Serve { .. });
    let (format, level) = if is_server { (settings.log_format, Level::INFO) } else { (LogFormat::Text, Level::WARN) };
    log::start(format, level);
    for name in &sources.unknown_variables {
        tracing::warn!("{name} is not a setting and has no effect");
    }
    let result = match cli.command {
        Command::Serve { dev } => runtime()?.block_on(serve::run(settings, dev)),
        Command::Demo { exit } => runtime()?.block_on(demo::run(sources, exit)),
        Command::Backup { file } => backup::back_up(&file, &settings),
        Command::Restore { file } => backup::restore(&file, &settings),
        Command::CopyStore { to } => copy_store::run(&to, &settings),
        Command::User(command) => user::run(command, &settings),
        Command::Key(command) => key::run(command, &settings),
    };
    match result {
        Err(error) if format == LogFormat::Json => {
            tracing::error!("{error:#}");
            Ok(ExitCode::FAILURE)
        }
        result => result.map(|()| ExitCode::SUCCESS),
    }
}
