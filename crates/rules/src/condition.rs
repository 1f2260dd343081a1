//! What a rule asks of an event's data.

use serde_json::Value;

use crate::data::{Data, Path};
use crate::{Fault, Result};

pub(crate) struct Condition {
    /// The path as it was written.
    pub spelling: String,
    path: Path,
    test: Test,
}

enum Test {
    OneOf(Vec<Value>),
    StartsWith(String),
}

impl Condition {
    pub fn new(path: &str, wanted: &Value) -> Result<Self> {
        let is_scalar = |value: &Value| !value.is_object() && !value.is_array();
        let sole = wanted.as_object().filter(|fields| fields.len() == 1).and_then(|fields| fields.iter().next());
        let test = match sole.map(|(name, value)| (name.as_str(), value)) {
            Some(("starts_with", Value::String(start))) => Test::StartsWith(start.clone()),
            Some(("one_of", Value::Array(values))) if values.iter().all(is_scalar) => Test::OneOf(values.clone()),
            _ if is_scalar(wanted) => Test::OneOf(vec![wanted.clone()]),
            _ => {
                let complaint = r#"give each path a value, {"starts_with": TEXT} or {"one_of": [VALUES]}."#;
                return Err(Fault::new("where", complaint));
            }
        };
        Ok(Self { spelling: path.into(), path: Path::parse("where", path)?, test })
    }

    pub fn holds(&self, data: &Data<'_>) -> bool {
        data.at(&self.path).and_then(Data::scalar).is_some_and(|found| match &self.test {
            Test::OneOf(values) => values.iter().any(|value| same(value, found)),
            Test::StartsWith(start) => found.as_str().is_some_and(|text| text.starts_with(start)),
        })
    }
}

/// 1 is 1.0, but two large integers are not the same for rounding to one float.
fn same(a: &Value, b: &Value) -> bool {
    if a.is_f64() || b.is_f64() { a.as_f64() == b.as_f64() } else { a == b }
}
