//! Checking a rule against the catalogue, and storing it.

use sealpost_engine::Snapshot;
use sealpost_model::{EventId, Scope, Seq, Timestamp, limits};
use sealpost_rules::{self as rules, Data, Definition, Source};
use sealpost_store::{self as store, Tx, WriteTx};

use super::{Rule, can_be_emitted, can_be_source};
use crate::audit::Record;
use crate::caller::unknown_workspace;
use crate::{Code, Error, Result, Saved, fields};

pub(super) fn stored_definition(tx: &mut Tx<'_>, owner: Option<&str>, id: &str) -> Result<Option<Definition>> {
    fields::name("id", id)?;
    tx.rule(owner, id)?.map(|stored| Ok(Rule::try_from(stored)?.definition)).transpose()
}

/// Fills in what `given` leaves out, from its template or else from `old`.
pub(crate) fn complete(tx: &mut Tx<'_>, given: Definition, old: Option<Definition>) -> Result<Definition> {
    let old = old.unwrap_or_default();
    let base = match &given.like {
        Some(like) => {
            let like = template(tx, like)?;
            // The template's conditions are only an example, which must not replace a goal's when it is renamed.
            let conditions = if old.source == like.source { old.conditions } else { like.conditions };
            Definition { name: old.name, enabled: old.enabled, template: old.template, conditions, ..like }
        }
        None => old,
    };
    Ok(given.over(base)?)
}

/// Whether a complete definition can be one of this owner's rules.
pub(crate) fn check(
    snapshot: &Snapshot,
    owner: Option<&str>,
    id: &str,
    definition: &Definition,
) -> Result<rules::Rule> {
    if owner.is_some_and(|id| snapshot.workspace(id).is_none() || snapshot.is_closing(id)) {
        return Err(unknown_workspace());
    }
    fields::line("name", definition.name.as_deref().unwrap_or_default(), limits::NAME_CHARS)?;
    if owner.is_some() && definition.template == Some(true) {
        return Err(Error::invalid("template", "only the instance has templates."));
    }
    let rule = rules::Rule::new(Scope::of_owner(owner), id, definition)?;
    check_types(snapshot, &rule, definition.enabled == Some(true)).map(|()| rule)
}

/// The host's own receivers trust what a template's type says, such as whose goal was met. So customers may choose
/// when it is sent, but not its data.
pub(super) fn require_templates_data(tx: &mut Tx<'_>, new: &Definition, old: Option<&Definition>) -> Result<()> {
    let instances = tx.rules_of(None)?.into_iter().map(|stored| Ok(Rule::try_from(stored)?.definition));
    let mut templates = instances.collect::<Result<Vec<_>>>()?;
    templates.retain(|it| it.template == Some(true) && it.emit == new.emit);
    if templates.is_empty() || templates.iter().chain(old).any(|it| (&it.emit, &it.data) == (&new.emit, &new.data)) {
        return Ok(());
    }
    Err(Error::invalid(
        "data",
        "this type's data is set by its templates. Start from one, and leave its data as it is.",
    ))
}

fn template(tx: &mut Tx<'_>, id: &str) -> Result<Definition> {
    fields::name("like", id)?;
    let found = stored_definition(tx, None, id)?.filter(|found| found.template == Some(true));
    found.ok_or_else(|| Error::invalid("like", "the instance has no template with this id."))
}

fn check_types(snapshot: &Snapshot, rule: &rules::Rule, enabled: bool) -> Result<()> {
    let known = |field, name: &str, fits: fn(&store::EventType) -> bool, complaint| {
        let found = snapshot.event_type(name).map(|(_, found)| found).filter(|found| fits(found));
        found.ok_or_else(|| Error::in_field(Code::UnknownEventType, field, complaint))
    };
    let source = known("source", &rule.source, can_be_source, "give one of the catalogue's workspace-scope types.")?;
    known("emit", &rule.emit, can_be_emitted, "give a workspace-scope type that the catalogue marks `derived`.")?;
    // A derived event is never refused for its schema, so this is the time to tell. Disabling must always work.
    if let (Some(schema), Some(sample), true) = (snapshot.schema(&rule.emit), &source.sample, enabled) {
        let made = first_event(rule, &Data::new(&String::from_utf8_lossy(sample)), None, source.created_at)?;
        let what = "what it makes of its source's sample breaks the schema of the type that it emits";
        schema.check(made.as_bytes()).map_err(|violation| Error::violation("data", what, violation))?;
    }
    Ok(())
}

/// The data that `rule` would make when it first fired, were `data` its source's.
pub(super) fn first_event(rule: &rules::Rule, data: &Data<'_>, owner: Option<&str>, time: Timestamp) -> Result<String> {
    let source = Source { id: EventId::new(Seq::first_at(time), 0), workspace: owner.unwrap_or("example"), time, data };
    rule.derive(&source, rule.first_figures()).ok_or_else(|| derived_too_large("data", &rule.id))
}

pub(crate) fn derived_too_large(field: &str, rule: &str) -> Error {
    let limit = limits::DERIVED_BYTES;
    let complaint = format!("the rule `{rule}` would make an event of over {limit} bytes. Have it copy less.");
    Error::in_field(Code::LimitExceeded, field, complaint)
}

/// Stores and audits a checked rule, unless it is as it was. `record` has the actor.
pub(crate) fn save(
    tx: &mut WriteTx<'_, '_>,
    workspace: Option<String>,
    id: String,
    definition: Definition,
    record: Record,
) -> Result<Saved<Rule>> {
    let (stored, json) = (tx.rule(workspace.as_deref(), &id)?, definition.to_json());
    let old = match stored {
        Some(stored) if stored.definition == json => return Ok(Saved::Updated(stored.try_into()?)),
        Some(stored) => Some((stored.seq, Rule::try_from(stored)?)),
        None if tx.rules_of(workspace.as_deref())?.len() >= limits::RULES => {
            return Err(Error::new(Code::LimitExceeded, format!("The limit is {} rules. Delete one.", limits::RULES)));
        }
        None => None,
    };
    let kept = old.as_ref().filter(|(_, old)| old.definition.counts_like(&definition));
    let seq = kept.map_or_else(|| tx.next_seq(), |(seq, _)| *seq);
    let created_at = old.as_ref().map_or(tx.now, |(_, old)| old.created_at);
    let new = store::Rule { workspace, id, seq, definition: json, created_at, updated_at: tx.now };
    tx.save_rule(&new)?;
    let (action, saved): (_, fn(_) -> _) =
        if old.is_some() { ("rule.updated", Saved::Updated) } else { ("rule.created", Saved::Created) };
    record.about(action, &new.id).changing(old.map(|(_, old)| old.definition), Some(definition)).save(tx)?;
    new.try_into().map(saved)
}
