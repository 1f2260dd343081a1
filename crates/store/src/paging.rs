//! Keyset paging: a page starts after the last row of the one before, so writes cause no gaps or repeats.

use crate::sql::{Conditions, Value};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum SortValue {
    Int(i64),
    Text(String),
}

impl<'a> From<&'a SortValue> for Value<'a> {
    fn from(value: &'a SortValue) -> Self {
        match value {
            SortValue::Int(number) => (*number).into(),
            SortValue::Text(text) => text.into(),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Keyset {
    pub descending: bool,
    /// One value for each column that the list is sorted by.
    pub after: Option<Vec<SortValue>>,
    pub limit: usize,
}

impl Keyset {
    pub fn first(limit: usize, descending: bool) -> Self {
        Self { descending, after: None, limit }
    }

    /// This page of a list that is held in memory. `place` gives an item's values in the sorted columns.
    pub fn select<T>(&self, items: Vec<T>, place: impl Fn(&T) -> Vec<SortValue>) -> Vec<T> {
        let order = |a: &Vec<SortValue>, b: &Vec<SortValue>| if self.descending { b.cmp(a) } else { a.cmp(b) };
        let mut placed: Vec<_> = items.into_iter().map(|item| (place(&item), item)).collect();
        placed.retain(|(place, _)| self.after.as_ref().is_none_or(|after| order(place, after).is_gt()));
        placed.sort_unstable_by(|a, b| order(&a.0, &b.0));
        placed.into_iter().take(self.limit).map(|(_, item)| item).collect()
    }

    /// Narrows `conditions` to this page, and returns the clauses that end the query.
    pub(crate) fn apply<'a>(&'a self, columns: &[&str], conditions: &mut Conditions<'a>) -> String {
        let (comparison, direction) = if self.descending { ("<", " DESC") } else { (">", "") };
        if let Some(after) = &self.after {
            let clause = format!("({}) {comparison} ({})", columns.join(", "), vec!["?"; columns.len()].join(", "));
            conditions.and(&clause, after.iter().map(Value::from));
        }
        let order: Vec<_> = columns.iter().map(|column| format!("{column}{direction}")).collect();
        format!("ORDER BY {} LIMIT {}", order.join(", "), self.limit)
    }
}

/// A `LIKE` pattern that finds `text` anywhere, for use with `ESCAPE '!'`.
pub(crate) fn containing(text: &str) -> String {
    format!("%{}%", text.to_lowercase().replace('!', "!!").replace('%', "!%").replace('_', "!_"))
}
