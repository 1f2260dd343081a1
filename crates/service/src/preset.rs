//! A preset is data: settings, a catalogue and rules. Applying it leaves alone whatever a user has changed.

use std::collections::HashSet;

use indexmap::IndexMap;
use sealpost_engine::Work;
use sealpost_model::{Scope, Timestamp};
use sealpost_store as store;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::access::tokens::hash;
use crate::audit::Record;
use crate::event_types::{self, EventType, EventTypeChanges, check_own_type};
use crate::rules::{self, Definition};
use crate::{Code, Error, Result, Service, json};

type Fields = IndexMap<String, Box<RawValue>>;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Preset {
    /// As in the settings file, without tables.
    #[serde(default)]
    pub settings: Fields,
    /// What `PUT /event-types/{name}` takes, with its `name`.
    #[serde(default)]
    event_types: Vec<Fields>,
    /// What `PUT /rules/{id}` takes, with its `id`. They are the instance's.
    #[serde(default)]
    rules: Vec<Fields>,
}

impl Preset {
    pub fn parse(text: &str) -> Result<Self> {
        json::parse(text)
    }
}

/// Each entry by the value of its field `key`, with its other fields read as a request.
fn entries<T: DeserializeOwned>(list: &str, key: &str, given: &[Fields]) -> Result<IndexMap<String, T>> {
    let mut read = IndexMap::new();
    for (index, mut fields) in given.iter().cloned().enumerate() {
        let name = fields.shift_remove(key).and_then(|name| serde_json::from_str::<String>(name.get()).ok());
        let name = name.filter(|name| !read.contains_key(name));
        let name = name
            .ok_or_else(|| Error::invalid(&format!("{list}[{index}].{key}"), "give a string, and each only once."))?;
        let request = json::without_spaces(&serde_json::to_string(&fields).unwrap_or_default());
        read.insert(name.clone(), json::parse(&request).map_err(naming(&name))?);
    }
    Ok(read)
}

fn naming(item: &str) -> impl Fn(Error) -> Error {
    move |error| Error::new(error.0.code, format!("{item}: {error}"))
}

fn record() -> Record {
    Record::by("preset".into(), None, "", None, "")
}

fn spelling(event_type: &store::EventType) -> String {
    serde_json::to_string(&EventType::from(event_type)).unwrap_or_default()
}

fn type_item(name: &str) -> String {
    format!("event type {name}")
}

fn rule_item(id: &str) -> String {
    format!("rule {id}")
}

/// The items that stay as they are, and so may differ from the preset's.
#[derive(Default)]
struct Kept(HashSet<String>);

impl Kept {
    /// Has `apply` store an item and give its new text, unless a user has made, changed or deleted it. `current` is the
    /// text of what is stored, and `needs` has the items that this one is built on.
    fn apply_item(
        &mut self,
        work: &mut Work<'_, '_, '_>,
        item: String,
        current: Option<String>,
        needs: &[String],
        apply: impl FnOnce(&mut Work<'_, '_, '_>) -> Result<String>,
    ) -> Result<()> {
        if work.tx.preset_digest(&item)? == current.as_deref().map(hash) {
            match apply(work).map_err(naming(&item)) {
                Ok(text) => return Ok(work.tx.save_preset_digest(&item, &hash(&text))?),
                Err(error) if !self.explains(&error, needs) => return Err(error),
                Err(error) => tracing::warn!(%error, "this part of the preset stays as it was"),
            }
        }
        self.0.insert(item);
        Ok(())
    }

    /// Whether the error comes of what a user has done, which must not stop the server from starting.
    fn explains(&self, error: &Error, needs: &[String]) -> bool {
        match error.0.code {
            Code::Conflict => true,
            Code::Unavailable => false,
            _ => needs.iter().any(|item| self.0.contains(item)),
        }
    }

    fn apply_type(mut self, work: &mut Work<'_, '_, '_>, new: store::EventType) -> Result<Self> {
        let old = work.snapshot().event_type(&new.name).map(|(_, old)| old.clone());
        self.apply_item(work, type_item(&new.name), old.as_ref().map(spelling), &[], |work| {
            if old.as_ref().is_some_and(|old| old.scope != new.scope) {
                return Err(Error::invalid("scope", "a type's scope never changes. Use a new name."));
            }
            let new = store::EventType { created_at: old.map_or(work.tx.now, |old| old.created_at), ..new };
            event_types::save(work, &new, record()).map(|()| spelling(&new))
        })?;
        Ok(self)
    }

    fn apply_rule(mut self, work: &mut Work<'_, '_, '_>, (id, given): (String, Definition)) -> Result<Self> {
        crate::fields::name("id", &id).map_err(naming(&rule_item(&id)))?;
        let current = work.tx.rule(None, &id)?.map(|stored| stored.definition);
        let types = [&given.source, &given.emit].into_iter().flatten().map(|name| type_item(name));
        let needs = Vec::from_iter(types.chain(given.like.as_deref().map(rule_item)));
        self.apply_item(work, rule_item(&id), current.clone(), &needs, |work| {
            // One that has not changed is not checked again, because a user may have given its types a schema since.
            let definition = rules::complete(work.tx, given, None)?;
            let text = definition.to_json();
            if current.as_ref() != Some(&text) {
                rules::check(&work.snapshot(), None, &id, &definition)?;
                rules::save(work.tx, None, id, definition, record())?;
            }
            Ok(text)
        })?;
        Ok(self)
    }
}

impl Service {
    pub async fn apply_preset(&self, preset: &Preset) -> Result<()> {
        let changes = entries::<EventTypeChanges>("event_types", "name", &preset.event_types)?;
        let definitions = entries::<Definition>("rules", "id", &preset.rules)?;
        let checked = |(name, changes): (String, EventTypeChanges)| {
            let blank = store::EventType::new(name.clone(), changes.scope.unwrap_or(Scope::Workspace), Timestamp(0));
            let checking =
                check_own_type("name", &name).and_then(|()| changes.over(blank, self.config.max_event_bytes));
            checking.map_err(naming(&name))
        };
        let types = changes.into_iter().map(checked).collect::<Result<Vec<_>>>()?;
        let apply_types = |work: &mut Work<'_, '_, '_>| {
            types.into_iter().try_fold(Kept::default(), |kept, new| kept.apply_type(work, new))
        };
        let kept = self.engine.change(apply_types).await?;
        // A transaction of its own, whose snapshot has the types.
        let apply_rules = |work: &mut Work<'_, '_, '_>| {
            definitions.into_iter().try_fold(kept, |kept, new| kept.apply_rule(work, new))
        };
        self.engine.change(apply_rules).await.map(drop)
    }
}
