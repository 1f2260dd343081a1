use sealpost_model::Seq;
use sealpost_rules::Rule;

use super::Snapshot;

pub struct LiveRule {
    /// Names its tallies.
    pub seq: Seq,
    pub rule: Rule,
}

impl LiveRule {
    pub(super) fn read(stored: &sealpost_store::Rule) -> Option<Self> {
        let rule = serde_json::from_str(&stored.definition).ok().and_then(|it| Rule::new(&stored.id, &it).ok());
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

    /// Each with its workspace.
    pub fn rules(&self) -> impl Iterator<Item = (Option<&str>, &LiveRule)> {
        let owners = self.rules.iter().map(|(owner, rules)| (Some(owner.as_str()).filter(|id| !id.is_empty()), rules));
        owners.flat_map(|(owner, rules)| rules.iter().map(move |live| (owner, live)))
    }
}
