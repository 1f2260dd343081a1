//! The catalogue.

use std::sync::Arc;

use sealpost_engine::{Snapshot, Target};
use sealpost_model::{Pattern, RESERVED_PREFIX, Right, Scope};
use sealpost_store::{self as store, SortValue};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::{IntoParams, ToSchema};

use crate::json::given;
use crate::paging::Paging;
use crate::{Caller, Code, Error, Page, Result, Saved, Service, fields};

/// The whole catalogue is held in every node's memory.
const CATALOGUE_TYPES: usize = 5_000;
const SAMPLE_BYTES: usize = 64_000;

#[derive(Debug, Serialize, ToSchema)]
pub struct EventType {
    pub name: String,
    pub scope: Scope,
    pub description: String,
    /// An example of its events' `data`.
    #[schema(value_type = Value, required)]
    pub sample: Option<Box<RawValue>>,
    pub high_volume: bool,
    /// A hidden type is never delivered; it only feeds rules.
    pub hidden: bool,
    /// Rules may emit it.
    pub derived: bool,
}

/// Fields that are left out keep their values.
#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EventTypeChanges {
    /// `workspace` unless given. It never changes.
    pub scope: Option<Scope>,
    #[schema(max_length = 500)]
    pub description: Option<String>,
    /// `null` removes it.
    #[serde(default, deserialize_with = "given")]
    #[schema(value_type = Value)]
    pub sample: Option<Option<Box<RawValue>>>,
    pub high_volume: Option<bool>,
    pub hidden: Option<bool>,
    pub derived: Option<bool>,
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct EventTypeQuery {
    /// Lists what an endpoint of this scope may subscribe to.
    pub scope: Option<Scope>,
    /// `name` (the default) or `-name`.
    pub sort: Option<String>,
    pub limit: Option<usize>,
    pub cursor: Option<String>,
}

impl From<&store::EventType> for EventType {
    fn from(stored: &store::EventType) -> Self {
        let store::EventType { name, scope, description, sample, high_volume, hidden, derived, .. } = stored.clone();
        let sample = sample.and_then(|json| serde_json::from_slice(&json).ok());
        Self { name, scope, description, sample, high_volume, hidden, derived }
    }
}

fn without_sample(stored: &store::EventType) -> EventType {
    EventType { sample: None, ..stored.into() }
}

/// Whether an endpoint of `scope` may subscribe to the type.
pub(crate) fn is_offered(event_type: &store::EventType, scope: Scope) -> bool {
    !event_type.hidden && scope.takes(event_type.scope)
}

pub(crate) fn unknown_type(snapshot: &Snapshot, field: &str, name: &str, scope: Option<Scope>) -> Error {
    let candidates = snapshot.event_types().filter(|known| scope.is_none_or(|scope| is_offered(known, scope)));
    let nearest = candidates
        .min_by_key(|known| (known.name.starts_with(RESERVED_PREFIX), strsim::osa_distance(&known.name, name)));
    let hint = nearest.map(|known| format!(" The nearest is `{}`.", known.name)).unwrap_or_default();
    let complaint =
        format!("no event type `{name}` can be used here.{hint} Add one with PUT /api/v1/event-types/{{name}}.");
    Error::in_field(Code::UnknownEventType, field, complaint)
}

pub(crate) fn check_own_type(field: &str, name: &str) -> Result<()> {
    fields::name(field, name)?;
    if name.starts_with(RESERVED_PREFIX) {
        return Err(Error::invalid(field, format!("the prefix `{RESERVED_PREFIX}` is reserved. Choose another name.")));
    }
    Ok(())
}

impl Caller {
    fn require_catalogue_manager(&self) -> Result<()> {
        self.require_in(Right::Manage, None)
    }

    fn types_for<'a>(
        &self,
        snapshot: &'a Snapshot,
        scope: Option<Scope>,
    ) -> impl Iterator<Item = &'a store::EventType> {
        snapshot.event_types().filter(move |it| self.sees_type(it) && scope.is_none_or(|scope| is_offered(it, scope)))
    }

    fn sees_type(&self, event_type: &store::EventType) -> bool {
        self.sees(None) || is_offered(event_type, Scope::Workspace)
    }
}

impl Service {
    pub async fn save_event_type(
        &self,
        caller: &Caller,
        name: String,
        changes: EventTypeChanges,
    ) -> Result<Saved<EventType>> {
        caller.require_catalogue_manager()?;
        check_own_type("name", &name)?;
        fields::description(changes.description.as_deref().unwrap_or_default())?;
        let sample_bytes = SAMPLE_BYTES.min(self.config.max_event_bytes);
        let checked =
            |sample: Option<Box<RawValue>>| sample.map(|it| fields::data("sample", &it, sample_bytes)).transpose();
        let (sample, caller) = (changes.sample.map(checked).transpose()?, caller.clone());
        self.engine
            .change(move |work| {
                let old = work.snapshot().event_type(&name).map(|(_, old)| old.clone());
                if old.is_none() && work.snapshot().event_types().count() >= CATALOGUE_TYPES {
                    return Err(Error::new(
                        Code::LimitExceeded,
                        format!("The limit is {CATALOGUE_TYPES} event types."),
                    ));
                }
                let base = old.clone().unwrap_or_else(|| {
                    store::EventType::new(name, changes.scope.unwrap_or(Scope::Workspace), work.tx.now)
                });
                if changes.scope.is_some_and(|scope| scope != base.scope) {
                    return Err(Error::invalid("scope", "a type's scope never changes. Use a new name."));
                }
                let new = store::EventType {
                    description: changes.description.unwrap_or(base.description),
                    sample: sample.unwrap_or(base.sample),
                    high_volume: changes.high_volume.unwrap_or(base.high_volume),
                    hidden: changes.hidden.unwrap_or(base.hidden),
                    derived: changes.derived.unwrap_or(base.derived),
                    ..base
                };
                if old.as_ref() != Some(&new) {
                    work.tx.save_event_type(&new)?;
                    let action = if old.is_some() { "event_type.updated" } else { "event_type.created" };
                    let record = caller.did(action, None, &new.name);
                    record.changing(old.as_ref().map(without_sample), Some(without_sample(&new))).save(work.tx)?;
                }
                Ok(if old.is_some() { Saved::Updated((&new).into()) } else { Saved::Created((&new).into()) })
            })
            .await
    }

    pub async fn delete_event_type(&self, caller: &Caller, name: String) -> Result<()> {
        caller.require_catalogue_manager()?;
        check_own_type("name", &name)?;
        let caller = caller.clone();
        self.engine
            .change(move |work| {
                let snapshot = work.snapshot();
                let (_, old) = snapshot.event_type(&name).ok_or_else(|| Error::not_found("event type"))?;
                // A pattern that takes in other types too stays valid without this one.
                let needs_it = |target: &&Arc<Target>| {
                    let others =
                        || snapshot.event_types().filter(|it| it.name != name && is_offered(it, target.scope()));
                    let mut patterns = target.event_types.iter().map(|text| Pattern::new(text));
                    patterns
                        .any(|pattern| pattern.matches(&name) && !others().any(|other| pattern.matches(&other.name)))
                };
                if let Some(user) = snapshot.targets().find(needs_it) {
                    let detail =
                        format!("The endpoint {} subscribes to this type. Change or delete it first.", user.id);
                    return Err(Error::new(Code::Conflict, detail).about_endpoint(user.id));
                }
                work.tx.delete_event_type(&name)?;
                caller.did("event_type.deleted", None, &name).changing(Some(without_sample(old)), None).save(work.tx)
            })
            .await
    }

    pub fn event_type(&self, caller: &Caller, name: &str) -> Result<EventType> {
        caller.require(Right::ReadEvents)?;
        let snapshot = self.engine.snapshot();
        let found = snapshot.event_type(name).map(|(_, found)| found).filter(|found| caller.sees_type(found));
        found.map(EventType::from).ok_or_else(|| Error::not_found("event type"))
    }

    /// Every type that an endpoint of `scope` may subscribe to, by name and without samples: for choosing among them.
    pub fn catalogue(&self, caller: &Caller, scope: Option<Scope>) -> Result<Vec<EventType>> {
        caller.require(Right::ReadEvents)?;
        let snapshot = self.engine.snapshot();
        Ok(caller.types_for(&snapshot, scope).map(without_sample).collect())
    }

    pub fn event_types(&self, caller: &Caller, query: &EventTypeQuery) -> Result<Page<EventType>> {
        caller.require(Right::ReadEvents)?;
        let sort = query.sort.as_deref().unwrap_or("name");
        let paging = Paging::new(&[("name", (), "t")], sort, query.limit, query.cursor.as_deref())?;
        let snapshot = self.engine.snapshot();
        let place = |event_type: &&store::EventType| vec![SortValue::Text(event_type.name.clone())];
        let found = paging.keyset.select(caller.types_for(&snapshot, query.scope).collect(), place);
        Ok(paging.page(found, place).map(EventType::from))
    }
}
