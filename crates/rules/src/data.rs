//! Looking into an event's data. Each level is parsed at most once, however many rules look, and only if one does.

use std::cell::OnceCell;

use foldhash::HashMap;
use ring::digest::{SHA256, digest};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::{Fault, Result};

const PATH_STEPS: usize = 16;

/// Names of fields, or places in lists, with dots between them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Path(Vec<String>);

impl Path {
    pub fn parse(field: &'static str, text: &str) -> Result<Self> {
        let steps: Vec<_> = text.split('.').map(String::from).collect();
        if steps.len() > PATH_STEPS || steps.iter().any(String::is_empty) {
            return Err(Fault::new(
                field,
                format!("a path is 1 to {PATH_STEPS} names with dots between, as `link.id`."),
            ));
        }
        Ok(Self(steps))
    }
}

/// What is counted apart. It is a hash, so that it is small and keeps nothing of a payload.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Key(pub [u8; 16]);

impl Key {
    pub fn of(text: &str) -> Self {
        Self(*digest(&SHA256, text.as_bytes()).as_ref().first_chunk().expect("SHA-256 gives 32 bytes"))
    }
}

/// A JSON value, byte for byte.
pub struct Data<'a> {
    text: &'a str,
    inside: OnceCell<Inside<'a>>,
    key: OnceCell<Option<Key>>,
}

enum Inside<'a> {
    Fields(HashMap<String, Data<'a>>),
    Items(Vec<Data<'a>>),
    Scalar(Option<Value>),
}

impl<'a> Data<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, inside: OnceCell::new(), key: OnceCell::new() }
    }

    pub(crate) fn text(&self) -> &'a str {
        self.text
    }

    pub(crate) fn at(&self, path: &Path) -> Option<&Self> {
        path.0.iter().try_fold(self, |data, step| match data.inside() {
            Inside::Fields(fields) => fields.get(step),
            Inside::Items(items) => items.get(step.parse::<usize>().ok()?),
            Inside::Scalar(_) => None,
        })
    }

    pub(crate) fn scalar(&self) -> Option<&Value> {
        if let Inside::Scalar(value) = self.inside() { value.as_ref() } else { None }
    }

    /// A number counts as the string of its digits, of which none is lost however many there are.
    pub(crate) fn key(&self) -> Option<Key> {
        *self.key.get_or_init(|| match self.scalar()? {
            Value::String(text) => Some(Key::of(text)),
            Value::Number(_) => Some(Key::of(self.text)),
            _ => None,
        })
    }

    fn inside(&self) -> &Inside<'a> {
        let of = |value: &'a RawValue| Self::new(value.get());
        self.inside.get_or_init(|| match self.text.as_bytes().first() {
            Some(b'{') => {
                let fields: HashMap<String, &RawValue> = serde_json::from_str(self.text).unwrap_or_default();
                Inside::Fields(fields.into_iter().map(|(name, value)| (name, of(value))).collect())
            }
            Some(b'[') => {
                let items: Vec<&RawValue> = serde_json::from_str(self.text).unwrap_or_default();
                Inside::Items(items.into_iter().map(of).collect())
            }
            _ => Inside::Scalar(serde_json::from_str(self.text).ok()),
        })
    }
}
