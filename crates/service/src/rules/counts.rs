//! A milestone's counts, which a host with history sets before it starts to publish.

use indexmap::IndexMap;
use sealpost_model::{Right, RuleKind, Scope, Tally, limits};
use sealpost_rules::Key;
use sealpost_store::{TallyKey, Tx};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::{IntoParams, ToSchema};

use super::{Rule, find};
use crate::caller::unknown_workspace;
use crate::{Caller, Code, Error, Result, Service};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Counts {
    /// By key, up to 1,000. A rule without a key counts under the empty one.
    #[schema(value_type = HashMap<String, u64>)]
    pub counts: IndexMap<String, u64>,
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct CountQuery {
    /// Each workspace has its own counts.
    pub workspace: Option<String>,
    /// `instance`, where the rule is the instance's and not that workspace's.
    pub scope: Option<Scope>,
    /// For reading: the key whose count is wanted.
    pub key: Option<String>,
}

/// A rule's counts in one workspace.
struct Counter {
    id: String,
    workspace: String,
    of_instance: bool,
}

impl Counter {
    fn new(caller: &Caller, id: String, query: &CountQuery) -> Result<Self> {
        // Counts come from payloads, which editors may not see.
        caller.require(Right::ManageRules)?;
        let workspace = caller.narrow(Right::Manage, query.workspace.clone())?;
        let workspace = workspace.ok_or_else(|| Error::invalid("workspace", "each has its own counts. Name one."))?;
        let of_instance = query.scope == Some(Scope::Instance);
        caller.require_in(Right::ManageRules, (!of_instance).then_some(workspace.as_str()))?;
        Ok(Self { id, workspace, of_instance })
    }

    fn read<'a>(&self, tx: &mut Tx<'_>, keys: impl Iterator<Item = &'a String>) -> Result<Vec<(TallyKey, Tally)>> {
        tx.workspace(&self.workspace)?.filter(|it| it.deleted_at.is_none()).ok_or_else(unknown_workspace)?;
        let stored = find(tx, (!self.of_instance).then_some(self.workspace.as_str()), &self.id)?;
        let rule = stored.seq;
        if Rule::try_from(stored)?.definition.kind != Some(RuleKind::Milestone) {
            return Err(Error::new(Code::Conflict, "Only a milestone rule has counts."));
        }
        let keys =
            Vec::from_iter(keys.map(|key| TallyKey { workspace: self.workspace.clone(), hash: Key::of(key).0, rule }));
        let mut tallies = vec![Tally::default(); keys.len()];
        tx.tallies(&Vec::from_iter(&keys))?.into_iter().for_each(|(index, tally)| tallies[index] = tally);
        Ok(keys.into_iter().zip(tallies).collect())
    }
}

impl Service {
    pub async fn rule_counts(&self, caller: &Caller, id: String, query: CountQuery) -> Result<Counts> {
        let (counter, key) = (Counter::new(caller, id, &query)?, query.key.unwrap_or_default());
        let reading = self.engine.read(move |tx| {
            let count = counter.read(tx, [&key].into_iter())?[0].1.count.unsigned_abs();
            Ok(Counts { counts: IndexMap::from([(key, count)]) })
        });
        reading.await
    }

    /// Setting a count fires nothing, and a threshold that has fired never fires again.
    pub async fn set_rule_counts(&self, caller: &Caller, id: String, query: CountQuery, new: Counts) -> Result<Counts> {
        let counter = Counter::new(caller, id, &query)?;
        let (most_keys, most) = (limits::BATCH_EVENTS, sealpost_rules::Rule::MOST_COUNTED);
        if new.counts.len() > most_keys || new.counts.values().any(|count| *count > most) {
            let complaint = format!("the limit is {most_keys} keys for a call, and {most} for a count.");
            return Err(Error::in_field(Code::LimitExceeded, "counts", complaint));
        }
        let record = caller.did("rule.counts_set", Some(&counter.workspace), &counter.id);
        let setting = self.engine.change(move |work| {
            let mut tallies = counter.read(work.tx, new.counts.keys())?;
            tallies
                .iter_mut()
                .zip(new.counts.values())
                .for_each(|((_, tally), count)| tally.count = count.cast_signed());
            work.tx.save_tallies(tallies.iter().map(|(key, tally)| (key, tally)))?;
            record.with(json!({"keys": tallies.len()})).save(work.tx).map(|()| new)
        });
        setting.await
    }
}
