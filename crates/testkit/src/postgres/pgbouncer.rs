//! PgBouncer in transaction mode, in front of a test's PostgreSQL.

use super::daemon::{Daemon, Scratch};
use super::programs::pgbouncer_program;
use super::{DATABASE, Door, PASSWORD, Postgres, USER};

/// Fewer than one node opens, and used in turn, so that a client that counts on its session soon gets another's.
const SERVER_CONNECTIONS: usize = 3;

pub struct PgBouncer {
    // Dropped before its directory, which waits for it.
    _server: Daemon,
    _home: Scratch,
    door: Door,
}

impl PgBouncer {
    pub fn start(postgres: &Postgres) -> Self {
        let (home, door) = (Scratch::new(), Door::new());
        let settings = format!(
            "[databases]
             {DATABASE} = host=127.0.0.1 port={}
             [pgbouncer]
             listen_addr = 127.0.0.1
             listen_port = {}
             unix_socket_dir =
             auth_type = plain
             auth_file = users.txt
             pool_mode = transaction
             default_pool_size = {SERVER_CONNECTIONS}
             server_round_robin = 1\n",
            postgres.door.port, door.port
        );
        home.write("pgbouncer.ini", &settings);
        home.write("users.txt", &format!("\"{USER}\" \"{PASSWORD}\"\n"));
        let server = Daemon::start(&home, &pgbouncer_program(), &["pgbouncer.ini"], "KILL", "process up");
        Self { _server: server, _home: home, door }
    }

    pub fn url(&self) -> String {
        self.door.url()
    }

    /// Like [`Postgres::query`], once for each connection that the pool may have.
    #[track_caller]
    pub fn query_each_connection(&self, sql: &str) -> Vec<String> {
        (0..SERVER_CONNECTIONS).map(|_| self.door.query(sql)).collect()
    }
}
