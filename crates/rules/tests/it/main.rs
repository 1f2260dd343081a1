//! Rules on a manual clock.

mod definitions;
mod matching;
mod milestones;
mod spikes;

use sealpost_model::{Scope, Timestamp};
use sealpost_rules::{Definition, Fault, Rule};
use serde_json::{Value, json};

/// 2027-03-01T09:30:00Z.
const START: Timestamp = Timestamp(1_803_893_400_000);

/// `fields` are laid over those that every rule needs.
fn rule_of(scope: Scope, fields: Value) -> Result<Rule, Fault> {
    let base = json!({"kind": "match", "source": "click", "emit": "derived", "data": {}});
    let [base, given]: [Definition; 2] = [base, fields].map(|it| serde_json::from_value(it).unwrap());
    Rule::new(scope, "the-rule", &given.over(base)?)
}

fn rule(fields: Value) -> Rule {
    rule_of(Scope::Instance, fields).unwrap()
}
