//! A connection of the test's own to an SQLite file.

use std::path::Path;

use rusqlite::{Connection, types::ValueRef};

use crate::DEADLINE;

pub struct Sqlite(Connection);

impl Sqlite {
    /// Creates the file where there is none.
    pub fn open(path: &Path) -> Self {
        let connection = Connection::open(path).expect("an SQLite file");
        connection.busy_timeout(DEADLINE).expect("a timeout");
        Self(connection)
    }

    /// Runs a statement, and returns a line for each row with `|` between its columns.
    pub fn query(&self, sql: &str) -> String {
        Vec::from_iter(self.rows(sql).iter().map(|row| row.join("|"))).join("\n")
    }

    /// The database as SQL.
    pub fn dump(&self) -> String {
        let mut statements = Vec::new();
        for entry in self.rows("SELECT name, type, sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite%' ORDER BY rowid")
        {
            let [name, kind, definition] = &entry[..] else { unreachable!("three columns were selected") };
            statements.push(format!("{definition};"));
            if kind == "table" {
                let columns = self.rows(&format!("SELECT 'quote(' || name || ')' FROM pragma_table_info('{name}')"));
                let rows = self.rows(&format!("SELECT {} FROM {name}", columns.concat().join(", ")));
                statements.extend(rows.iter().map(|row| format!("INSERT INTO {name} VALUES ({});", row.join(", "))));
            }
        }
        statements.join("\n")
    }

    pub fn load(&self, dump: &str) {
        self.0.execute_batch(&format!("BEGIN;\n{dump}\nCOMMIT;")).expect("a dump");
    }

    fn rows(&self, sql: &str) -> Vec<Vec<String>> {
        let text = |value: ValueRef| match value {
            ValueRef::Integer(number) => number.to_string(),
            other => other.as_str().expect("text or a whole number").into(),
        };
        let mut statement = self.0.prepare(sql).expect(sql);
        let columns = 0..statement.column_count();
        let rows = statement.query_map([], |row| columns.clone().map(|index| row.get_ref(index).map(text)).collect());
        rows.and_then(Iterator::collect).expect(sql)
    }
}
