//! A scratch installation: an empty store, a DNS server and the settings that every command gets.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use tempfile::TempDir;
use tokio::process::Command;

use super::{DnsServer, Finished, Process};

/// Pairs of a setting's name, without `SEALPOST_`, and its value.
pub type Settings<'a> = &'a [(&'a str, &'a str)];

/// A loopback address outside the allowed network. macOS has no second one in IPv4.
pub const REFUSED_IP: &str = if cfg!(target_os = "macos") { "::1" } else { "127.0.0.2" };

pub struct Sandbox {
    directory: TempDir,
    pub dns: DnsServer,
    /// The whole environment of each command: nothing is inherited.
    pub environment: BTreeMap<String, String>,
}

impl Sandbox {
    pub async fn with(settings: Settings<'_>) -> Self {
        let directory = TempDir::new().expect("a scratch directory");
        let mut sandbox = Self { directory, dns: DnsServer::start().await, environment: BTreeMap::new() };
        sandbox.choose_store();
        sandbox.set(&[
            ("LISTEN", "127.0.0.1:0"),
            ("WEBHOOK_DNS_SERVERS", &sandbox.dns.address().to_string()),
            ("WEBHOOK_ALLOWED_NETWORKS", "127.0.0.1/32"),
            ("WEBHOOK_RETRY_BASE_SECONDS", "0.05"),
        ]);
        sandbox.set(settings);
        sandbox
    }

    /// The one place that decides which store the suite runs on.
    fn choose_store(&mut self) {
        self.set(&[("DATA_DIR", &self.data_directory().to_string_lossy())]);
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
