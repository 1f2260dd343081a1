//! A PostgreSQL database that lasts for one run.

use std::time::Duration;

use anyhow::{Context, Result};
use tokio_postgres::{Client, NoTls};
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use super::process::{family_cpu_seconds, parent_of};
use crate::load::Tag;

const MAX_STATEMENT_TIME: Duration = Duration::from_secs(60);

pub struct Database {
    server: Url,
    name: String,
    /// The parent of all the server's processes, if they are on this machine.
    postmaster: Option<u32>,
}

impl Database {
    pub fn named(server: &Url, tag: Tag) -> Self {
        Self { server: server.clone(), name: format!("sealpost_bench_{tag}"), postmaster: None }
    }

    pub fn url(&self) -> Url {
        let mut url = self.server.clone();
        url.set_path(&self.name);
        url
    }

    pub async fn create(&mut self) -> Result<()> {
        self.execute(&format!("CREATE DATABASE {}", self.name)).await?;
        let finding = self.session(async |client| {
            let row = client.query_one("SELECT pg_backend_pid(), inet_client_port()", &[]).await?;
            Ok(local_postmaster(row.try_get::<_, i32>(0)?.cast_unsigned(), row.try_get(1)?))
        });
        self.postmaster = finding.await?;
        Ok(())
    }

    pub async fn remove(self) -> Result<()> {
        self.execute(&format!("DROP DATABASE IF EXISTS {} WITH (FORCE)", self.name)).await
    }

    /// Of the whole server, if it is on this machine.
    pub fn cpu_seconds(&self) -> Result<Option<f64>> {
        self.postmaster.map(family_cpu_seconds).transpose()
    }

    pub async fn bytes(&self) -> Result<i64> {
        let query = "SELECT pg_database_size($1::name)";
        self.session(async |client| Ok(client.query_one(query, &[&self.name]).await?.try_get(0)?)).await
    }

    async fn execute(&self, statement: &str) -> Result<()> {
        let executing = self.session(async |client| Ok(client.batch_execute(statement).await?));
        executing.await.with_context(|| format!("`{statement}` failed"))
    }

    async fn session<T>(&self, act: impl AsyncFnOnce(&Client) -> Result<T>) -> Result<T> {
        let acting = async {
            let (client, connection) = tokio_postgres::connect(self.server.as_str(), NoTls).await?;
            let _driver = AbortOnDropHandle::new(tokio::spawn(connection));
            act(&client).await
        };
        tokio::time::timeout(MAX_STATEMENT_TIME, acting).await.context("PostgreSQL did not answer")?
    }
}

/// The id of a backend elsewhere may be any process here, so its title must name our connection.
fn local_postmaster(backend: u32, client_port: Option<i32>) -> Option<u32> {
    let title = std::fs::read_to_string(format!("/proc/{backend}/cmdline")).ok()?;
    let client = client_port.map_or("[local]".to_owned(), |port| format!("({port})"));
    parent_of(backend).filter(|_| title.starts_with("postgres") && title.contains(&client))
}
