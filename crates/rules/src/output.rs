//! The `data` of a derived event.

use std::borrow::Cow;

use indexmap::IndexMap;
use sealpost_model::{EventId, RuleKind, Timestamp, limits};
use serde_json::Value;

use crate::data::{Data, Path};
use crate::{Fault, Result};

/// What a rule had counted when it fired.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Figures {
    pub count: u64,
    pub baseline: u64,
    pub ratio: u64,
}

/// The event that made a rule fire.
pub struct Source<'a, 'd> {
    pub id: EventId,
    pub workspace: &'a str,
    pub time: Timestamp,
    pub data: &'a Data<'d>,
}

/// What is known of a rule before it fires.
pub(crate) struct About<'a> {
    pub id: &'a str,
    pub name: &'a str,
    pub kind: RuleKind,
    pub window: Option<String>,
}

enum Piece {
    Json(String),
    Copied(Path),
    Workspace,
    EventId,
    Time,
    Figure(fn(&Figures) -> u64),
}

pub(crate) struct Output(Vec<Piece>);

impl Output {
    pub fn new(fields: &IndexMap<String, Value>, about: &About<'_>) -> Result<Self> {
        let mut output = Self(Vec::new());
        output.add_all("{", fields.iter().map(|(name, value)| (Some(name), value)), "}", about)?;
        Ok(output)
    }

    /// `None` where it would be larger than an event may be. A copy that does not fit in `copy_room` is `null`.
    pub fn render(&self, source: &Source<'_, '_>, figures: Figures, mut copy_room: usize) -> Option<String> {
        let mut json = String::new();
        for piece in &self.0 {
            let text: Cow<'_, str> = match piece {
                Piece::Json(text) => text.into(),
                Piece::Copied(path) => {
                    let copy = source.data.at(path).map(Data::text).filter(|text| text.len() <= copy_room);
                    copy_room -= copy.map_or(0, str::len);
                    copy.unwrap_or("null").into()
                }
                Piece::Workspace => quoted(source.workspace).into(),
                Piece::EventId => quoted(&source.id.to_string()).into(),
                Piece::Time => quoted(&source.time.in_whole_seconds()).into(),
                Piece::Figure(pick) => pick(&figures).to_string().into(),
            };
            if json.len() + text.len() > limits::DERIVED_BYTES {
                return None;
            }
            json += &text;
        }
        Some(json)
    }

    fn add(&mut self, value: &Value, about: &About<'_>) -> Result<()> {
        match value {
            Value::Object(fields) if fields.len() == 1 && fields.contains_key("from") => {
                match variable(fields["from"].as_str().unwrap_or_default(), about)? {
                    Piece::Json(text) => self.add_json(&text),
                    piece => self.0.push(piece),
                }
            }
            Value::Object(fields) => self.add_all("{", fields.iter().map(|(name, it)| (Some(name), it)), "}", about)?,
            Value::Array(items) => self.add_all("[", items.iter().map(|item| (None, item)), "]", about)?,
            scalar => self.add_json(&scalar.to_string()),
        }
        Ok(())
    }

    fn add_all<'v>(
        &mut self,
        open: &str,
        entries: impl Iterator<Item = (Option<&'v String>, &'v Value)>,
        close: &str,
        about: &About<'_>,
    ) -> Result<()> {
        self.add_json(open);
        for (index, (name, value)) in entries.enumerate() {
            self.add_json(if index == 0 { "" } else { "," });
            self.add_json(&name.map(|name| quoted(name) + ":").unwrap_or_default());
            self.add(value, about)?;
        }
        self.add_json(close);
        Ok(())
    }

    fn add_json(&mut self, text: &str) {
        match self.0.last_mut() {
            Some(Piece::Json(last)) => *last += text,
            _ => self.0.push(Piece::Json(text.into())),
        }
    }
}

fn variable(name: &str, about: &About<'_>) -> Result<Piece> {
    use RuleKind::{Match, Milestone, Spike};
    if let Some(path) = name.strip_prefix("data.") {
        return Path::parse("data", path).map(Piece::Copied);
    }
    Ok(match (name, about.kind) {
        ("data", _) => Piece::Copied(Path::default()),
        ("workspace", _) => Piece::Workspace,
        ("event_id", _) => Piece::EventId,
        ("time", _) => Piece::Time,
        ("rule_id", _) => Piece::Json(quoted(about.id)),
        ("rule_name", _) => Piece::Json(quoted(about.name)),
        ("count", Milestone | Spike) => Piece::Figure(|figures| figures.count),
        ("baseline", Spike) => Piece::Figure(|figures| figures.baseline),
        ("ratio", Spike) => Piece::Figure(|figures| figures.ratio),
        ("window", Spike) => Piece::Json(quoted(about.window.as_deref().unwrap_or_default())),
        (_, kind) => {
            let own = match kind {
                Milestone => "count, ",
                Spike => "count, baseline, ratio, window, ",
                Match => "",
            };
            let names = "data, data.PATH, workspace, event_id, time, rule_id or rule_name";
            return Err(Fault::new("data", format!("in a {kind} rule, `from` takes {own}{names}.")));
        }
    })
}

fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}
