//! Looking into a sandbox's store, whichever database it is.

use std::{fs, os::unix::fs::DirBuilderExt};

use super::*;

impl Sandbox {
    fn sqlite(&self) -> Sqlite {
        Sqlite::open(&self.data_directory().join("sealpost.db"))
    }

    /// Runs a statement, and returns a line for each row with `|` between its columns.
    pub fn query(&self, sql: &str) -> String {
        match self.store() {
            Store::Sqlite => self.sqlite().query(sql),
            Store::Postgres => self.postgres().query(&format!("SET search_path = sealpost; {sql}")),
        }
    }

    /// The whole store, as SQL that [`Self::load`] takes.
    pub fn dump(&self) -> String {
        if self.store() == Store::Sqlite {
            return self.sqlite().dump();
        }
        let dump = self.postgres().dump(&["--schema=sealpost", "--inserts", "--no-owner"]);
        // Comments and session settings differ between releases of PostgreSQL.
        let matters = |line: &&str| !line.is_empty() && !line.starts_with("--") && !line.starts_with("SET ");
        Vec::from_iter(dump.lines().filter(matters)).join("\n")
    }

    /// Creates the store from a dump.
    pub fn load(&self, dump: &str) {
        if self.store() == Store::Sqlite {
            fs::DirBuilder::new().mode(0o700).create(self.data_directory()).expect("a data directory");
            self.sqlite().load(dump);
        } else {
            self.postgres().query(dump);
        }
    }

    /// The size of the store's files.
    pub fn store_bytes(&self) -> u64 {
        if self.store() == Store::Sqlite {
            let files = fs::read_dir(self.data_directory()).expect("a data directory");
            return files.map(|file| file.and_then(|file| file.metadata()).expect("a file").len()).sum();
        }
        let tables = "pg_class WHERE relnamespace = 'sealpost'::regnamespace AND relkind = 'r'";
        self.query(&format!("SELECT sum(pg_total_relation_size(oid)) FROM {tables}")).parse().expect("a size")
    }
}
