use sealpost_model::{Scope, Seq};
use sealpost_rules::Rule;

use super::Snapshot;

pub struct LiveRule {
    /// Names its tallies.
    pub seq: Seq,
    pub rule: Rule,
}

impl LiveRule {
    pub(super) fn read(stored: &sealpost_store::Rule) -> Option<Self> {
        let scope = Scope::of_owner(stored.workspace.as_deref());
        let rule = serde_json::from_str(&stored.definition).ok().and_then(|it| Rule::new(scope, &stored.id, &it).ok());
        if rule.is_none() {
            tracing::error!(
                rule = stored.id,
                workspace = stored.workspace,
                "its definition cannot be read; it does not run"
            );
        }
        Some(Self { seq: stored.seq, rule: rule? })
    }
}

impl Snapshot {
    pub(crate) fn has_rules(&self) -> bool {
        !self.rules.is_empty()
    }

    /// The instance's, and then the workspace's own.
    pub(crate) fn rules_for(&self, workspace: &str) -> impl Iterator<Item = &LiveRule> {
        ["", workspace].map(|owner| self.rules.get(owner)).into_iter().flatten().flatten()
    }

    /// Those that look at an event.
    pub(crate) fn rules_on<'s>(&'s self, workspace: &str, event_type: &str) -> impl Iterator<Item = &'s LiveRule> {
        self.rules_for(workspace).filter(move |live| live.rule.runs && live.rule.source == event_type)
    }

    /// Each with its workspace.
    pub fn rules(&self) -> impl Iterator<Item = (Option<&str>, &LiveRule)> {
        let owners = self.rules.iter().map(|(owner, rules)| (Some(owner.as_str()).filter(|id| !id.is_empty()), rules));
        owners.flat_map(|(owner, rules)| rules.iter().map(move |live| (owner, live)))
    }
}
