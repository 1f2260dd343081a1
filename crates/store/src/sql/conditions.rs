use std::fmt;

use super::Value;

/// A `WHERE` clause that is put together at run time. Callers' values only ever become parameters.
#[derive(Default, Clone)]
pub struct Conditions<'a> {
    pub clauses: Vec<String>,
    pub parameters: Vec<Value<'a>>,
}

impl<'a> Conditions<'a> {
    /// Each `?` in `clause` takes the next of `values`.
    pub fn and(&mut self, clause: &str, values: impl IntoIterator<Item = Value<'a>>) {
        let mut pieces = clause.split('?');
        let mut numbered = pieces.next().unwrap_or_default().to_owned();
        for (piece, value) in pieces.zip(values) {
            self.parameters.push(value);
            numbered += &format!("?{}{piece}", self.parameters.len());
        }
        self.clauses.push(numbered);
    }

    /// Compares text columns with those of the values that are given. The first given is the most selective, and
    /// `|| ''` keeps the planner off the others' indexes.
    pub fn led_by_first<const N: usize>(&mut self, filters: [(&str, &'a Option<String>); N]) {
        let given = filters.into_iter().filter_map(|(column, value)| Some((column, value.as_ref()?)));
        for (index, (column, value)) in given.enumerate() {
            self.and(&format!("{column}{} = ?", if index == 0 { "" } else { " || ''" }), [value.into()]);
        }
    }

    pub fn and_some(&mut self, clause: &str, value: Option<impl Into<Value<'a>>>) {
        if let Some(value) = value {
            self.and(clause, [value.into()]);
        }
    }
}

impl fmt::Display for Conditions<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.clauses.is_empty() { Ok(()) } else { write!(formatter, "WHERE {}", self.clauses.join(" AND ")) }
    }
}
