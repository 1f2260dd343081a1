//! Holding an event's data to its type's JSON Schema.

mod cost;

use std::sync::{Arc, OnceLock};

use cost::{CHAIN_LENGTH, can_explain, has_long_chain};
use jsonschema::{PatternOptions, ValidationError, Validator};
use serde::Deserialize;
use serde_json::Value;

/// A violation quotes parts of the schema and names of fields, which may be long.
const QUOTED_CHARS: usize = 300;

pub struct Schema {
    json: Vec<u8>,
    /// Compiled at its first use, so that a large catalogue does not slow start-up.
    validator: OnceLock<Result<Validator, Violation>>,
}

/// It quotes no value of the data.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Violation {
    /// A JSON Pointer.
    pub path: String,
    pub complaint: String,
}

/// The result of a check that was made ahead of the transaction.
pub struct Checked(Arc<Schema>, Result<(), Violation>);

impl Schema {
    pub fn new(json: Vec<u8>) -> Self {
        Self { json, validator: OnceLock::new() }
    }

    /// Whether it is a schema at all.
    pub fn verify(&self) -> Result<(), Violation> {
        self.validator().map(drop)
    }

    pub fn check(&self, data: &[u8]) -> Result<(), Violation> {
        let (validator, value) = (self.validator()?, parse(data)?);
        if validator.is_valid(&value) {
            return Ok(());
        }
        let error = can_explain(&parse(&self.json)?, &value, data.len()).then(|| validator.validate(&value).err());
        Err(error.flatten().map_or_else(
            || Violation::of_whole("the schema has too many alternatives to say where"),
            |error| Violation::new(&error, error.masked()),
        ))
    }

    pub(crate) fn is(&self, json: &[u8]) -> bool {
        self.json == json
    }

    pub(crate) fn check_ahead(self: Arc<Self>, data: &[u8]) -> Checked {
        let result = self.check(data);
        Checked(self, result)
    }

    /// Checks again only if the schema was changed after `ahead`.
    pub(crate) fn confirm(self: &Arc<Self>, data: &[u8], ahead: Option<Checked>) -> Result<(), Violation> {
        ahead.filter(|checked| Arc::ptr_eq(&checked.0, self)).map_or_else(|| self.check(data), |checked| checked.1)
    }

    fn validator(&self) -> Result<&Validator, Violation> {
        let compile = || {
            let schema = parse(&self.json)?;
            if has_long_chain(&schema).map_err(Violation::of_whole)? {
                return Err(Violation::of_whole(format!(
                    "`$ref`, `allOf` and the like go round in a circle, or over {CHAIN_LENGTH} deep, on one value"
                )));
            }
            // This engine's time grows in step with the text, whatever the pattern.
            let options = jsonschema::options().offline().with_pattern_options(PatternOptions::regex());
            options.build(&schema).map_err(|error| Violation::new(&error, &error))
        };
        self.validator.get_or_init(compile).as_ref().map_err(Clone::clone)
    }
}

impl Violation {
    fn new(error: &ValidationError<'_>, complaint: impl ToString) -> Self {
        Self { path: cut(error.instance_path()), complaint: cut(complaint) }
    }

    fn of_whole(complaint: impl ToString) -> Self {
        Self { path: String::new(), complaint: cut(complaint) }
    }
}

fn cut(text: impl ToString) -> String {
    text.to_string().chars().take(QUOTED_CHARS).collect()
}

/// Its depth was checked when it came in, against a limit one higher than the parser's own.
fn parse(json: &[u8]) -> Result<Value, Violation> {
    let mut parser = serde_json::Deserializer::from_slice(json);
    parser.disable_recursion_limit();
    Value::deserialize(&mut parser).map_err(|error| Violation::of_whole(format!("it cannot be checked: {error}")))
}
