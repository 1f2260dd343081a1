//! One network connection, driven by whichever thread is waiting on it.

use std::error::Error as _;
use std::time::Duration;

use futures_util::future::try_join_all;
use tokio::runtime::{Builder, Runtime};
use tokio::time::timeout;
use tokio_postgres::error::{Severity, SqlState};
use tokio_postgres::{Client, Row};

use super::{DatabaseUrl, Statement};
use crate::{Error, Result};

/// For each host.
const CONNECT_DEADLINE: Duration = Duration::from_secs(5);
/// Up to this many, `try_join_all` first polls its futures in order, and that is when each request is sent.
const PIPELINE_STATEMENTS: usize = 30;

pub struct Link {
    client: Client,
    runtime: Background,
}

/// A runtime that may be dropped on any thread, an async one too.
struct Background(Option<Runtime>);

pub enum Failure {
    /// The server refused a statement, and the connection is still good.
    Refused(Error),
    Lost(Error),
    Silent(Error),
}

impl Link {
    pub fn open(url: &DatabaseUrl) -> Result<Self> {
        let runtime = Background(Some(Builder::new_current_thread().enable_all().build()?));
        let tls = url.tls.connector()?;
        let client = runtime.wait(CONNECT_DEADLINE * url.config.get_hosts().len().max(1) as u32, async {
            let (client, connection) = url.config.connect(tls).await?;
            tokio::spawn(connection);
            Ok(client)
        });
        Ok(Self { client: client?.map_err(|error| describe(&error))?, runtime })
    }

    /// Sends the statements without waiting in between, and returns the rows of the last.
    pub fn exchange(&self, statements: &[Statement], deadline: Duration) -> Result<Vec<Row>, Failure> {
        let exchanging = async {
            let mut rows = Vec::new();
            for some in statements.chunks(PIPELINE_STATEMENTS) {
                rows = try_join_all(some.iter().map(|statement| statement.run(&self.client))).await?;
            }
            Ok(rows.pop().unwrap_or_default())
        };
        self.runtime.wait(deadline, exchanging).map_err(Failure::Silent)?.map_err(|error: tokio_postgres::Error| {
            match error.as_db_error().and_then(|error| error.parsed_severity()) {
                // After a failover, a new connection may find the new primary.
                Some(Severity::Error) if error.code() != Some(&SqlState::READ_ONLY_SQL_TRANSACTION) => {
                    Failure::Refused(describe(&error))
                }
                _ => Failure::Lost(describe(&error)),
            }
        })
    }
}

impl Background {
    fn wait<T>(&self, deadline: Duration, work: impl Future<Output = T>) -> Result<T> {
        let runtime = self.0.as_ref().expect("it is taken only on drop");
        let finished = runtime.block_on(async { timeout(deadline, work).await });
        finished.map_err(|_| Error::Database(format!("PostgreSQL gave no answer within {deadline:?}")))
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

/// Leaves out the server's `DETAIL`, which may quote a row.
fn describe(error: &tokio_postgres::Error) -> Error {
    Error::Database(match (error.as_db_error(), error.source()) {
        (Some(error), _) => format!("PostgreSQL: {}", error.message()),
        (None, Some(cause)) => format!("PostgreSQL: {error}: {cause}"),
        (None, None) => format!("PostgreSQL: {error}"),
    })
}
