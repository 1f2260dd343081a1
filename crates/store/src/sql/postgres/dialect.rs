//! The store's SQL is written as SQLite takes it. These few rewrites make it PostgreSQL's.

/// Text is compared by its bytes, as in SQLite.
pub fn schema(script: &str) -> String {
    (only_here(script).replace(" INTEGER", " BIGINT").replace(" BLOB", " BYTEA"))
        .replace(" TEXT", " TEXT COLLATE \"C\"")
        .replace(" WITHOUT ROWID", "")
}

pub fn once(sql: &str) -> String {
    only_here(sql).replace('?', "$")
}

/// Turns a statement for one row of parameters into one for arrays of them.
pub fn for_each(sql: &str, width: usize) -> String {
    let list = |prefix: &str| (1..=width).map(|number| format!("{prefix}{number}")).collect::<Vec<_>>().join(", ");
    let rows = format!("unnest({}) WITH ORDINALITY AS given({}, ordinal)", list("$"), list("c"));
    let sql = only_here(sql).replace('?', "given.c");
    match sql.split(' ').next() {
        Some("INSERT") => {
            let (head, rest) = sql.split_once("VALUES (").unwrap_or((&sql, ""));
            format!("{head}SELECT {}", rest.replacen(')', &format!(" FROM {rows}"), 1))
        }
        Some("UPDATE") => sql.replacen("WHERE", &format!("FROM {rows} WHERE"), 1),
        Some("DELETE") => sql.replacen("WHERE", &format!("USING {rows} WHERE"), 1),
        // `OFFSET 0` keeps it one look-up for each row, and so in their order.
        _ => format!("SELECT found.*, given.ordinal FROM {rows}, LATERAL ({sql} OFFSET 0) found"),
    }
}

/// Opens the comments that are marked `/*pg … */`.
fn only_here(sql: &str) -> String {
    sql.replace("/*pg", "").replace("*/", "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_statement_is_joined_to_its_rows() {
        let rows = "unnest($1, $2) WITH ORDINALITY AS given(c1, c2, ordinal)";
        assert_eq!(
            for_each("INSERT INTO t (a, b, c) VALUES (?1, ?2, 0) ON CONFLICT DO NOTHING", 2),
            format!("INSERT INTO t (a, b, c) SELECT given.c1, given.c2, 0 FROM {rows} ON CONFLICT DO NOTHING")
        );
        assert_eq!(
            for_each("UPDATE t SET b = ?2 WHERE a = ?1", 2),
            format!("UPDATE t SET b = given.c2 FROM {rows} WHERE a = given.c1")
        );
    }
}
