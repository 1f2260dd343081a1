//! A preset is data: settings, a catalogue and rules. Applying it leaves alone whatever a user has changed.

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

/// Has `apply` store an item and give its new text, unless a user has made, changed or deleted it. `current` is the text
/// of what is stored.
fn apply_item(
    work: &mut Work<'_, '_, '_>,
    item: &str,
    current: Option<String>,
    apply: impl FnOnce(&mut Work<'_, '_, '_>) -> Result<String>,
) -> Result<()> {
    let applied = work.tx.preset_digest(item)?;
    if applied != current.as_deref().map(hash) {
        return Ok(());
    }
    match apply(work).map_err(naming(item)) {
        Ok(text) => Ok(work.tx.save_preset_digest(item, &hash(&text))?),
        // What a user has built on it meanwhile must not stop the server from starting.
        Err(error) if error.0.code == Code::Conflict => {
            tracing::warn!(%error, "this part of the preset stays as it was");
            Ok(())
        }
        Err(error) => Err(error),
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
        self.engine.change(move |work| types.into_iter().try_for_each(|new| apply_type(work, new))).await?;
        // A transaction of its own, whose snapshot has the types.
        self.engine.change(move |work| definitions.into_iter().try_for_each(|rule| apply_rule(work, rule))).await
    }
}

fn apply_type(work: &mut Work<'_, '_, '_>, new: store::EventType) -> Result<()> {
    let old = work.snapshot().event_type(&new.name).map(|(_, old)| old.clone());
    apply_item(work, &format!("event type {}", new.name), old.as_ref().map(spelling), |work| {
        if old.as_ref().is_some_and(|old| old.scope != new.scope) {
            return Err(Error::invalid("scope", "a type's scope never changes. Use a new name."));
        }
        let new = store::EventType { created_at: old.map_or(work.tx.now, |old| old.created_at), ..new };
        event_types::save(work, &new, record()).map(|()| spelling(&new))
    })
}

fn apply_rule(work: &mut Work<'_, '_, '_>, (id, given): (String, Definition)) -> Result<()> {
    crate::fields::name("id", &id)?;
    let current = work.tx.rule(None, &id)?.map(|stored| stored.definition);
    apply_item(work, &format!("rule {id}"), current.clone(), |work| {
        // One that has not changed is not checked again, because a user may have given its types a schema since.
        if let Some(current) =
            current.filter(|it| given.clone().over(<_>::default()).is_ok_and(|new| new.to_json() == *it))
        {
            return Ok(current);
        }
        let snapshot = work.snapshot();
        let (definition, _) = rules::prepare(work.tx, &snapshot, None, &id, given, None)?;
        let text = definition.to_json();
        rules::save(work.tx, None, id, definition, record()).map(|_| text)
    })
}
