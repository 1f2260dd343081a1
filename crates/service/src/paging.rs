//! Lists: their sort, limit and cursor.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use sealpost_model::limits;
use sealpost_store::{Keyset, SortValue};
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use crate::{Code, Error, Result};

#[derive(Debug, Serialize, ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Pass it as `cursor`, with the same filters and sort, for the next page.
    #[schema(required)]
    pub next_cursor: Option<String>,
    /// Present where the sort took in only this many of the newest matches.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub covers_newest: Option<usize>,
}

/// A field that a list can be sorted by: its name, the store's word for it, and the kinds of value in its cursors
/// (`i` for an integer, `t` for text).
pub type SortField<S> = (&'static str, S, &'static str);

pub struct Paging<S> {
    pub sort: S,
    /// It asks for one row more than the page holds, to learn whether another page follows.
    pub keyset: Keyset,
    spelling: String,
}

impl<S: Copy> Paging<S> {
    pub fn new(fields: &[SortField<S>], sort: &str, limit: Option<usize>, cursor: Option<&str>) -> Result<Self> {
        let limit = limit.unwrap_or(limits::PAGE_DEFAULT);
        if !(1..=limits::PAGE_ITEMS).contains(&limit) {
            let code = if limit == 0 { Code::InvalidValue } else { Code::LimitExceeded };
            return Err(Error::in_field(code, "limit", format!("ask for 1 to {} items.", limits::PAGE_ITEMS)));
        }
        let (name, descending) = sort.strip_prefix('-').map_or((sort, false), |name| (name, true));
        let Some(&(_, field, kinds)) = fields.iter().find(|field| field.0 == name) else {
            let names: Vec<_> = fields.iter().map(|field| field.0).collect();
            return Err(Error::invalid("sort", format!("expected one of {}, or `-` and one.", names.join(", "))));
        };
        let foreign = || Error::invalid("cursor", "pass the `next_cursor` of the page before, with the same `sort`.");
        let after = cursor.map(|cursor| decode(cursor, sort, kinds).ok_or_else(foreign)).transpose()?;
        Ok(Self { sort: field, keyset: Keyset { descending, after, limit: limit + 1 }, spelling: sort.into() })
    }

    /// `place` gives a row's values in the sort's columns.
    pub fn page<T>(&self, mut items: Vec<T>, place: impl Fn(&T) -> Vec<SortValue>) -> Page<T> {
        let more = items.len() >= self.keyset.limit;
        items.truncate(self.keyset.limit - 1);
        let next_cursor = items.last().filter(|_| more).map(|last| encode(&self.spelling, place(last)));
        Page { items, next_cursor, covers_newest: None }
    }
}

impl<T> Page<T> {
    pub(crate) fn map<U>(self, convert: impl FnMut(T) -> U) -> Page<U> {
        let Self { items, next_cursor, covers_newest } = self;
        Page { items: items.into_iter().map(convert).collect(), next_cursor, covers_newest }
    }
}

fn encode(sort: &str, place: Vec<SortValue>) -> String {
    let values = place.into_iter().map(|value| match value {
        SortValue::Int(number) => Value::from(number),
        SortValue::Text(text) => Value::from(text),
    });
    BASE64_URL_SAFE_NO_PAD.encode(serde_json::json!([sort, values.collect::<Value>()]).to_string())
}

fn decode(cursor: &str, sort: &str, kinds: &str) -> Option<Vec<SortValue>> {
    let (spelling, values): (String, Vec<Value>) =
        serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(cursor).ok()?).ok()?;
    let read = |(value, kind): (&Value, char)| match kind {
        'i' => value.as_i64().map(SortValue::Int),
        _ => value.as_str().filter(|text| !text.contains('\0')).map(|text| SortValue::Text(text.into())),
    };
    (spelling == sort && values.len() == kinds.len()).then(|| values.iter().zip(kinds.chars()).map(read).collect())?
}
