//! What a rule does, in plain words.

use maud::{Html, ToHtml, html};
use sealpost_model::RuleKind;
use sealpost_service::rules::{Definition, Rule};
use serde_json::Value;

use crate::ui::text::{counted, number};
use crate::ui::{self, Tone};

pub fn title(rule: &Rule) -> &str {
    rule.definition.name.as_deref().filter(|name| !name.is_empty()).unwrap_or(&rule.id)
}

pub fn state(rule: &Rule) -> Html {
    match (rule.definition.template, rule.definition.enabled) {
        (Some(true), _) => ui::badge(Tone::Busy, "Template"),
        (_, Some(true)) => ui::badge(Tone::Good, "Enabled"),
        _ => ui::badge(Tone::Plain, "Disabled"),
    }
}

pub fn sentence(rule: &Definition) -> Html {
    let name = |name: &Option<String>| html! { code { (name.as_deref().unwrap_or_default()) } };
    let tests = Vec::from_iter(rule.conditions.iter().flatten().map(|(path, wanted)| condition(path, wanted)));
    let such = html! { @if !tests.is_empty() { " where " (series(&tests, "and")) } };
    let apart = html! { @if rule.key.as_ref().is_some_and(|key| !key.is_empty()) { " for one " (name(&rule.key)) } };
    let events = html! { (name(&rule.source)) " events" (apart) (such) };
    html! {
        "Sends " (name(&rule.emit))
        @match rule.kind {
            Some(RuleKind::Milestone) => { " when " (events) " reach " (thresholds(rule)) },
            Some(RuleKind::Spike) => { " when " (events) " reach " (surge(rule)) },
            _ => { " for each " (name(&rule.source)) " event" (such) },
        }
        "."
    }
}

fn condition(path: &str, wanted: &Value) -> Html {
    let spell = |value: &Value| html! { code { (value.to_string()) } };
    html! {
        code { (path) }
        @if let Some(start) = wanted.get("starts_with") {
            " starts with " (spell(start))
        } @else if let Some(values) = wanted["one_of"].as_array() {
            " is " @if values.is_empty() { "in an empty list" } (series(&Vec::from_iter(values.iter().map(spell)), "or"))
        } @else {
            " is " (spell(wanted))
        }
    }
}

fn thresholds(rule: &Definition) -> Html {
    let counts = Vec::from_iter(rule.thresholds.iter().flatten().map(number));
    let factor = rule.then_times.filter(|factor| *factor > 0);
    html! {
        (series(&counts, "and"))
        @if let Some(factor) = factor { ", and again each time that the count grows " (number(factor)) "-fold" }
    }
}

fn surge(rule: &Definition) -> String {
    let [window, baseline, cooldown] =
        [rule.window_seconds, rule.baseline_seconds, rule.cooldown_seconds].map(|it| period(it.unwrap_or_default()));
    let (minimum, multiplier) = (number(rule.minimum.unwrap_or_default()), rule.multiplier.unwrap_or_default());
    format!("{minimum} in {window}, at {multiplier} times the usual rate over {baseline}; then waits {cooldown}")
}

/// In the largest unit that tells it exactly.
fn period(seconds: u32) -> String {
    let units = [(86_400, "day"), (3_600, "hour"), (60, "minute")];
    let (length, unit) = units.into_iter().find(|(length, _)| seconds.is_multiple_of(*length)).unwrap_or((1, "second"));
    counted((seconds / length) as usize, unit)
}

/// Such as "a, b and c".
fn series(items: &[impl ToHtml], joint: &str) -> Html {
    html! {
        @for (index, item) in items.iter().enumerate() {
            @if index > 0 { @if index + 1 < items.len() { ", " } @else { " " (joint) " " } }
            (item)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn told(fields: &str) -> String {
        let rule = serde_json::from_str(&format!(r#"{{"source": "hit", "emit": "news", {fields}}}"#)).unwrap();
        sentence(&rule).into_string().replace("<code>", "").replace("</code>", "").replace("&quot;", "'")
    }

    #[test]
    fn each_kind_of_condition_is_told() {
        assert_eq!(
            told(r#""kind": "match", "where": {"a": 1, "b": {"starts_with": "/x"}, "c": {"one_of": ["1", null]}}"#),
            "Sends news for each hit event where a is 1, b starts with '/x' and c is '1' or null."
        );
    }

    #[test]
    fn a_milestone_tells_its_thresholds() {
        assert_eq!(
            told(r#""kind": "milestone", "key": "id", "thresholds": [5, 1000], "then_times": 10"#),
            "Sends news when hit events for one id reach 5 and 1,000, and again each time that the count grows 10-fold."
        );
    }

    #[test]
    fn a_period_is_never_rounded() {
        assert_eq!([1, 90, 5_400, 172_800].map(period), ["1 second", "90 seconds", "90 minutes", "2 days"]);
    }
}
