//! Short ways to read and compare JSON.

use jiff::Timestamp;
use serde_json::Value;

pub trait Json {
    /// The string in `field`.
    fn text(&self, field: &str) -> &str;
    /// The RFC 3339 time in `field`.
    fn time(&self, field: &str) -> Timestamp;
    /// The array in `field`.
    fn list(&self, field: &str) -> &[Value];
    /// These fields, with those of `changes` laid over them.
    fn with(self, changes: Value) -> Value;
    /// Asserts that every field of `expected` is present with that value. Other fields may be there too.
    fn assert_has(&self, expected: Value);
}

impl Json for Value {
    #[track_caller]
    fn text(&self, field: &str) -> &str {
        let Some(text) = self[field].as_str() else { panic!("`{field}` is not a string in {self}") };
        text
    }

    #[track_caller]
    fn time(&self, field: &str) -> Timestamp {
        self.text(field).parse().expect("an RFC 3339 time")
    }

    #[track_caller]
    fn list(&self, field: &str) -> &[Value] {
        let Some(list) = self[field].as_array() else { panic!("`{field}` is not an array in {self}") };
        list
    }

    fn with(mut self, changes: Value) -> Value {
        for (field, value) in changes.as_object().expect("an object") {
            self[field] = value.clone();
        }
        self
    }

    #[track_caller]
    fn assert_has(&self, expected: Value) {
        for (field, value) in expected.as_object().expect("an object") {
            assert_eq!(self.get(field), Some(value), "`{field}` of {self}");
        }
    }
}

/// One field of every item, as an array that compares with `json!([..])`.
pub fn column(items: &[Value], field: &str) -> Value {
    items.iter().map(|item| item[field].clone()).collect()
}

/// The same for strings whose order does not matter.
pub fn sorted_column<'a>(items: &'a [Value], field: &str) -> Vec<&'a str> {
    sorted(items.iter().map(|item| item.text(field)))
}

pub fn sorted<T: Ord>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut values = Vec::from_iter(values);
    values.sort();
    values
}
