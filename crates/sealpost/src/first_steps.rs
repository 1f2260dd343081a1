//! What `serve --dev` and `demo` share: a server for this machine alone, a key, and commands to paste.

use std::net::SocketAddr;

use anyhow::{Context, Result, ensure};
use sealpost_service::keys::{self, NewKey};
use serde_json::Value;

use crate::{server::Server, settings::Settings};

const LOOPBACK_NETWORKS: [&str; 2] = ["127.0.0.0/8", "::1/128"];
const KEY_NAME: &str = "serve-dev";
const KEY_SCOPES: &str = "publish,read,manage";

/// Allows loopback destinations, which is safe only while no other machine can reach the API.
pub fn keep_to_this_machine(settings: &mut Settings) -> Result<()> {
    ensure!(
        settings.listen.ip().is_loopback(),
        "`serve --dev` and `demo` listen on loopback only, but SEALPOST_LISTEN is {}; use 127.0.0.1:{}",
        settings.listen,
        settings.listen.port()
    );
    for network in LOOPBACK_NETWORKS {
        settings.webhook_allowed_networks.push(network.parse()?);
    }
    Ok(())
}

/// What it takes to call a server's API.
pub struct Caller {
    pub address: SocketAddr,
    pub key: String,
}

impl Caller {
    /// Keys are stored hashed, so the last run's cannot be shown again and is replaced.
    pub fn with_fresh_key(server: &Server) -> Result<Self> {
        let create = |if_absent| -> Result<Option<String>> {
            let (name, scopes) = (KEY_NAME.to_owned(), KEY_SCOPES.parse()?);
            let key = NewKey { name, scopes, workspace: None, expires_at: None, key: None, if_absent };
            Ok(keys::create(&server.store, key)?)
        };
        let key = match create(true)? {
            Some(key) => key,
            None => {
                keys::revoke(&server.store, KEY_NAME)?;
                create(false)?.context("no key was made")?
            }
        };
        Ok(Self { address: server.address, key })
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}/api/v1{path}", self.address)
    }

    /// A command that works as it stands in a POSIX shell.
    pub fn curl(&self, method: &str, path: &str, body: Option<Value>) -> String {
        let mut command = format!("  curl -X {method} '{}' -H 'Authorization: Bearer {}'", self.url(path), self.key);
        command.extend(body.map(|body| format!(" \\\n    -H 'Content-Type: application/json' -d '{body}'")));
        command
    }
}
