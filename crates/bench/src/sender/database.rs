//! A PostgreSQL database that lasts for one run.

use std::time::Duration;

use anyhow::{Context, Result};
use tokio_postgres::NoTls;
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use crate::load::Tag;

const MAX_STATEMENT_TIME: Duration = Duration::from_secs(60);

pub struct Database {
    server: Url,
    name: String,
}

impl Database {
    pub fn named(server: &Url, tag: Tag) -> Self {
        Self { server: server.clone(), name: format!("sealpost_bench_{tag}") }
    }

    pub fn url(&self) -> Url {
        let mut url = self.server.clone();
        url.set_path(&self.name);
        url
    }

    pub async fn create(&self) -> Result<()> {
        self.execute(&format!("CREATE DATABASE {}", self.name)).await
    }

    pub async fn remove(self) -> Result<()> {
        self.execute(&format!("DROP DATABASE IF EXISTS {} WITH (FORCE)", self.name)).await
    }

    async fn execute(&self, statement: &str) -> Result<()> {
        let executing = async {
            let (client, connection) = tokio_postgres::connect(self.server.as_str(), NoTls).await?;
            let _driver = AbortOnDropHandle::new(tokio::spawn(connection));
            client.batch_execute(statement).await
        };
        let outcome = tokio::time::timeout(MAX_STATEMENT_TIME, executing).await;
        outcome.context("PostgreSQL did not answer")?.with_context(|| format!("`{statement}` failed"))
    }
}
