use sealpost_model::{EventId, Scope, Seq};
use sealpost_rules::{Data, Figures, Key, Miss, Source};
use serde_json::{Value, json};

use crate::{START, rule, rule_of};

#[test]
fn conditions_compare_values_and_not_their_spelling() {
    for (conditions, data, holds) in [
        (json!({"path": "/é"}), r#"{"p\u0061th": "\/\u00e9"}"#, true),
        (json!({"path": "/a"}), r#"{"path": "/a/"}"#, false),
        (json!({"path": {"starts_with": "/a"}}), r#"{"path": "/a/b"}"#, true),
        (json!({"path": {"starts_with": ""}}), r#"{"path": 1}"#, false),
        (json!({"a.1.b": {"one_of": [true, 2]}}), r#"{"a": [0, {"b": 2.0}], "c": 1e999}"#, true),
        (json!({"a": 1}), r#"{"a": "1"}"#, false),
        (json!({"a": 9_007_199_254_740_993_u64}), r#"{"a": 9007199254740992}"#, false),
        (json!({"a": null}), r#"{"a": null}"#, true),
        (json!({"a": null}), "{}", false),
        (json!({"a": 1, "b": 2}), r#"{"a": 1, "b": 3}"#, false),
        (json!({"a": 1}), "1", false),
        (json!({}), "null", true),
    ] {
        assert_eq!(
            rule(json!({"where": conditions})).look_at(&Data::new(data)).is_ok(),
            holds,
            "{conditions} on {data}"
        );
    }
}

#[test]
fn a_key_is_a_string_or_a_number() {
    let rule = rule(json!({"kind": "spike", "key": "link.id"}));
    for (id, expected) in [(r#""4\u0032""#, Some("42")), ("42", Some("42")), ("null", None), ("{}", None)] {
        let found = rule.look_at(&Data::new(&format!(r#"{{"link": {{"id": {id}}}}}"#)));
        assert_eq!(found, expected.map(|text| Some(Key::of(text))).ok_or(Miss::Key), "{id}");
    }
}

fn derive(scope: Scope, fields: Value, data: &str) -> Option<String> {
    let source = Source { id: EventId::new(Seq(1), 0), workspace: "acme", time: START, data: &Data::new(data) };
    rule_of(scope, fields).unwrap().derive(&source, Figures::default())
}

#[test]
fn copies_are_byte_for_byte_and_text_stays_text() {
    let from = |name| json!({"from": name});
    let data = json!({"a": from("data.link"), "b": from("data.none"), "c": [from("rule_name"), "from", from("time")]});
    assert_eq!(
        derive(Scope::Instance, json!({"name": "\"$5\"", "data": data}), r#"{"link": { "n" : 1.10 }}"#).unwrap(),
        r#"{"a":{ "n" : 1.10 },"b":null,"c":["\"$5\"","from","2027-03-01T09:30:00Z"]}"#
    );
}

#[test]
fn data_past_the_limit_is_not_made() {
    let (fields, half) = (json!({"data": {"a": {"from": "data"}, "b": {"from": "data"}}}), "1".repeat(500_000));
    assert_eq!(derive(Scope::Instance, fields.clone(), &half), None);
    assert_eq!(derive(Scope::Instance, fields, &half[6..]).map(|json| json.len()), Some(999_999));
}

#[test]
fn a_workspaces_rule_copies_only_what_fits_its_limit() {
    let fields = json!({"data": {"a": {"from": "data"}, "b": {"from": "data"}}});
    let copied = |digits| derive(Scope::Workspace, fields.clone(), &"1".repeat(digits)).unwrap().replace('1', "");
    assert_eq!(
        [8_000, 8_001, 1_000_000].map(copied),
        [r#"{"a":,"b":}"#, r#"{"a":,"b":null}"#, r#"{"a":null,"b":null}"#]
    );
}
