use sealpost_model::Scope;
use sealpost_rules::Definition;
use serde_json::json;

use crate::rule_of;

#[test]
fn a_bad_definition_is_refused_with_its_field() {
    let many = serde_json::Map::from_iter((0..11).map(|index| (format!("f{index}"), json!(1))));
    for (field, fields) in [
        ("key", json!({"key": "link.id"})),
        ("key", json!({"kind": "spike", "key": "link..id"})),
        ("thresholds", json!({"kind": "milestone"})),
        ("thresholds", json!({"kind": "milestone", "thresholds": []})),
        ("thresholds", json!({"kind": "milestone", "thresholds": [0]})),
        ("thresholds", json!({"kind": "milestone", "thresholds": [5, 5]})),
        ("thresholds", json!({"kind": "milestone", "thresholds": [u64::MAX]})),
        ("then_times", json!({"kind": "milestone", "thresholds": [1], "then_times": 1})),
        ("window_seconds", json!({"kind": "spike", "window_seconds": 0})),
        ("baseline_seconds", json!({"kind": "spike", "baseline_seconds": 899})),
        ("multiplier", json!({"kind": "spike", "multiplier": 0.5})),
        ("where", json!({"where": {"path": ["/a"]}})),
        ("where", json!({"where": {"path": {"starts_with": 1}}})),
        ("where", json!({"where": {"": 1}})),
        ("where", json!({"where": many})),
        ("where", json!({"where": {"a": {"one_of": vec![1; 101]}}})),
        ("data", json!({"data": {"n": {"from": "count"}}})),
        ("data", json!({"data": {"n": [{"from": 1}]}})),
        ("data", json!({"data": {"n": "x".repeat(8_000)}})),
    ] {
        assert_eq!(rule_of(Scope::Instance, fields.clone()).err().map(|fault| fault.field), Some(field), "{fields}");
    }
}

#[test]
fn a_change_of_kind_drops_the_old_kinds_fields_and_keeps_the_rest() {
    let read = |fields| serde_json::from_value::<Definition>(fields).unwrap();
    let old = read(json!({"kind": "milestone", "name": "Kept", "key": "id", "thresholds": [1]}));
    let new = read(json!({"kind": "spike", "minimum": 7})).over(old).unwrap();
    assert_eq!((new.name.as_deref(), new.key.as_deref()), (Some("Kept"), Some("id")));
    assert_eq!((new.thresholds, new.minimum, new.window_seconds), (None, Some(7), Some(900)));
}
