//! A scratch installation: an empty store, a DNS server and the settings that every command gets.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use tempfile::TempDir;
use tokio::process::Command;

use super::{DnsServer, Finished, Postgres, Process};

/// Pairs of a setting's name, without `SEALPOST_`, and its value.
pub type Settings<'a> = &'a [(&'a str, &'a str)];

/// A loopback address outside the allowed network. macOS has no second one in IPv4.
pub const REFUSED_IP: &str = if cfg!(target_os = "macos") { "::1" } else { "127.0.0.2" };

pub const MASTER_KEY: &str = "AQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQE=";
pub const OTHER_MASTER_KEY: &str = "AgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgI=";

#[derive(Clone, Copy, PartialEq)]
pub enum Store {
    Sqlite,
    Postgres,
}

impl Store {
    /// The one place that decides which store the suite runs on: `cargo nextest run --profile postgres`, or SQLite.
    pub fn of_this_run() -> Self {
        if std::env::var("NEXTEST_PROFILE").as_deref() == Ok("postgres") { Self::Postgres } else { Self::Sqlite }
    }
}

pub struct Sandbox {
    postgres: Option<Postgres>,
    directory: TempDir,
    pub dns: DnsServer,
    /// The whole environment of each command: nothing is inherited.
    pub environment: BTreeMap<String, String>,
}

impl Sandbox {
    pub async fn with(settings: Settings<'_>) -> Self {
        Self::on(Store::of_this_run(), settings).await
    }

    /// For a test that is about one of the stores.
    pub async fn on(store: Store, settings: Settings<'_>) -> Self {
        let directory = TempDir::new().expect("a scratch directory");
        let mut sandbox =
            Self { postgres: None, directory, dns: DnsServer::start().await, environment: BTreeMap::new() };
        sandbox.choose_store(store);
        sandbox.set(&[
            ("LISTEN", "127.0.0.1:0"),
            ("WEBHOOK_DNS_SERVERS", &sandbox.dns.address().to_string()),
            ("WEBHOOK_ALLOWED_NETWORKS", "127.0.0.1/32"),
            ("WEBHOOK_RETRY_BASE_SECONDS", "0.05"),
        ]);
        sandbox.set(settings);
        sandbox
    }

    fn choose_store(&mut self, store: Store) {
        self.set(&[("DATA_DIR", &self.data_directory().to_string_lossy())]);
        if store == Store::Postgres {
            let url = self.postgres.insert(Postgres::start()).url();
            // A server that is started after a kill waits this long for its predecessor's endpoints.
            self.set(&[("DATABASE_URL", &url), ("MASTER_KEY", MASTER_KEY), ("LEASE_SECONDS", "2")]);
        }
    }

    pub fn store(&self) -> Store {
        if self.postgres.is_some() { Store::Postgres } else { Store::Sqlite }
    }

    pub fn postgres(&self) -> &Postgres {
        self.postgres.as_ref().expect("a sandbox on PostgreSQL")
    }

    pub fn postgres_mut(&mut self) -> &mut Postgres {
        self.postgres.as_mut().expect("a sandbox on PostgreSQL")
    }

    /// Whether any command has created the store.
    pub fn has_store(&self) -> bool {
        let has_schema = |postgres: &Postgres| postgres.query("SELECT to_regnamespace('sealpost')") == "sealpost";
        self.data_directory().exists() || self.postgres.as_ref().is_some_and(has_schema)
    }

    pub fn data_directory(&self) -> PathBuf {
        self.path().join("data")
    }

    pub fn path(&self) -> &Path {
        self.directory.path()
    }

    /// Writes a file that lasts as long as the sandbox, and returns its path.
    pub fn write_file(&self, name: &str, content: &str) -> String {
        let path = self.path().join(name);
        std::fs::write(&path, content).expect("a scratch file");
        path.to_string_lossy().into()
    }

    /// Applies to the commands that start afterwards.
    pub fn set(&mut self, settings: Settings) {
        self.environment.extend(settings.iter().map(|(name, value)| (format!("SEALPOST_{name}"), value.to_string())));
    }

    pub fn unset(&mut self, name: &str) {
        self.environment.remove(&format!("SEALPOST_{name}"));
    }

    pub fn spawn(&self, arguments: &[&str]) -> Process {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sealpost"));
        command.args(arguments).current_dir(self.path()).env_clear().envs(&self.environment);
        Process::spawn(command, self.path())
    }

    /// Runs a command to its end.
    pub async fn run(&self, arguments: &[&str]) -> Finished {
        self.spawn(arguments).finish().await
    }

    /// Makes an API key. `options` are further arguments of `key create`.
    pub async fn create_key(&self, name: &str, options: &[&str]) -> String {
        let arguments = [&["key", "create", "--name", name], options].concat();
        self.run(&arguments).await.succeeded().stdout.trim_end().into()
    }
}
