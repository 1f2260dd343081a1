//! A rule that is checked and ready to run.

use sealpost_model::{RuleKind, Scope, Tally, Timestamp, limits};

use crate::condition::Condition;
use crate::data::Path;
use crate::definition::required;
use crate::milestone::{MOST_COUNTED, Milestone};
use crate::output::{About, Output};
use crate::spike::Spike;
use crate::{Data, Definition, Fault, Figures, Key, Result, Source};

const DEFINITION_BYTES: usize = 8_000;
const CONDITIONS: usize = 10;
/// In all of a rule's `one_of` lists, which every event of its source is compared with.
const LISTED_VALUES: usize = 100;

pub struct Rule {
    pub id: String,
    pub source: String,
    pub emit: String,
    /// It is enabled, and no template.
    pub runs: bool,
    conditions: Vec<Condition>,
    key: Option<Path>,
    trigger: Trigger,
    output: Output,
    copied_bytes: usize,
}

enum Trigger {
    Milestone(Milestone),
    Spike(Spike),
    Match,
}

/// Why a rule passes an event by.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Miss<'a> {
    /// The condition on this path does not hold.
    Condition(&'a str),
    /// The data has no string or number at the key's path.
    Key,
}

impl Rule {
    /// The highest that a count can be set to.
    pub const MOST_COUNTED: u64 = MOST_COUNTED;

    /// `definition` is one that [`Definition::over`] gave.
    pub fn new(scope: Scope, id: &str, definition: &Definition) -> Result<Self> {
        if definition.to_json().len() > DEFINITION_BYTES {
            return Err(Fault::new("data", format!("the limit is {DEFINITION_BYTES} bytes for a whole rule.")));
        }
        let conditions = required("where", &definition.conditions)?;
        let listed: usize = conditions.values().filter_map(|wanted| wanted["one_of"].as_array()).map(Vec::len).sum();
        if conditions.len() > CONDITIONS || listed > LISTED_VALUES {
            let complaint = format!("the limit is {CONDITIONS} conditions, which list {LISTED_VALUES} values in all.");
            return Err(Fault::new("where", complaint));
        }
        let kind = *required("kind", &definition.kind)?;
        let trigger = match kind {
            RuleKind::Milestone => Trigger::Milestone(Milestone::new(definition)?),
            RuleKind::Spike => Trigger::Spike(Spike::new(definition)?),
            RuleKind::Match => Trigger::Match,
        };
        let window = if let Trigger::Spike(spike) = &trigger { Some(spike.window_label()) } else { None };
        let about = About { id, name: required("name", &definition.name)?, kind, window };
        let key = definition.key.as_deref().filter(|path| !path.is_empty());
        Ok(Self {
            id: id.into(),
            source: required("source", &definition.source)?.clone(),
            emit: required("emit", &definition.emit)?.clone(),
            runs: definition.enabled == Some(true) && definition.template != Some(true),
            conditions: conditions.iter().map(|(path, wanted)| Condition::new(path, wanted)).collect::<Result<_>>()?,
            key: key.map(|path| Path::parse("key", path)).transpose()?,
            trigger,
            copied_bytes: if scope == Scope::Workspace { limits::COPIED_BYTES } else { usize::MAX },
            output: Output::new(required("data", &definition.data)?, &about)?,
        })
    }

    /// Whether an event of its source type concerns it; if so, with the key of the tally that it needs, if any.
    pub fn look_at(&self, data: &Data<'_>) -> std::result::Result<Option<Key>, Miss<'_>> {
        if let Some(unmet) = self.conditions.iter().find(|condition| !condition.holds(data)) {
            return Err(Miss::Condition(&unmet.spelling));
        }
        match (&self.trigger, &self.key) {
            (Trigger::Match, _) => Ok(None),
            (_, None) => Ok(Some(Key::of(""))),
            (_, Some(path)) => data.at(path).and_then(Data::key).map(Some).ok_or(Miss::Key),
        }
    }

    /// Counts an event that concerns it. It has fired if this gives figures.
    pub fn count(&self, tally: &mut Tally, now: Timestamp) -> Option<Figures> {
        match &self.trigger {
            Trigger::Milestone(milestone) => milestone.count(tally),
            Trigger::Spike(spike) => spike.count(tally, now),
            Trigger::Match => Some(Figures::default()),
        }
    }

    /// Those with which it would first fire for a new key.
    pub fn first_figures(&self) -> Figures {
        match &self.trigger {
            Trigger::Milestone(milestone) => milestone.first_figures(),
            Trigger::Spike(spike) => spike.first_figures(),
            Trigger::Match => Figures::default(),
        }
    }

    /// The derived event's data, or `None` where it would be larger than an event may be.
    pub fn derive(&self, source: &Source<'_, '_>, figures: Figures) -> Option<String> {
        self.output.render(source, figures, self.copied_bytes)
    }
}
