//! Event types that carry a JSON Schema.

use crate::harness::*;

const ROUTE: &str = "/event-types/order.paid";

async fn set_schema(server: &TestServer, schema: Value) -> Answer {
    server.put(ROUTE, json!({"schema": schema})).await
}

async fn publish(server: &TestServer, data: Value) -> Answer {
    server.post("/events", event(json!({"data": data}))).await
}

fn numbered_order() -> Value {
    json!({"type": "object", "required": ["order"], "properties": {"order": {"type": "integer"}}})
}

#[tokio::test]
async fn a_publish_that_breaks_the_schema_is_told_where_but_never_the_value() {
    let server = TestServer::start().await;
    for (demand, value) in [
        (json!({"type": "integer"}), json!("MARKER")),
        (json!({"enum": ["a", "b"]}), json!("MARKER")),
        (json!({"const": 1}), json!("MARKER")),
        (json!({"pattern": "^a"}), json!("MARKER")),
        (json!({"maxLength": 1}), json!("MARKER")),
        (json!({"not": {}}), json!("MARKER")),
        (json!(false), json!("MARKER")),
        (json!({"oneOf": [{"type": "null"}, {"type": "integer"}]}), json!("MARKER")),
        (json!({"required": ["id"]}), json!({"name": "MARKER"})),
        (json!({"uniqueItems": true}), json!(["MARKER", "MARKER"])),
        (json!({"contains": {"type": "null"}}), json!(["MARKER"])),
        (json!({"unevaluatedItems": false}), json!(["MARKER"])),
    ] {
        set_schema(&server, json!({"properties": {"a/b": {"items": demand}}})).await.json(200);

        let answer = publish(&server, json!({"a/b": [value]})).await;

        let problem = answer.refuses("data", "schema_violation");
        assert!(problem["pointer"] == "/a~1b/0" && problem.text("detail").contains("/a~1b/0"), "{problem}");
        assert!(!answer.text.contains("MARKER"), "{problem}");
    }
    assert!(server.items("/events").await.is_empty() && !server.process.log().contains("MARKER"));
}

#[tokio::test]
async fn a_batch_is_told_the_index_and_what_passes_arrives_unchanged() {
    let server = TestServer::start().await;
    set_schema(&server, numbered_order()).await.json(200);
    let events = json!([event(json!({})), event(json!({"data": {"order": "1"}}))]);
    let refusal = json!({"code": "schema_violation", "index": 1, "pointer": "/order"});

    server.post("/events/batch", json!({"events": events})).await.json(422).assert_has(refusal.clone());
    assert_eq!(server.items("/events").await.len(), 0);
    let answer = server.post("/events/batch", json!({"events": events, "atomic": false})).await.json(202);
    answer["items"][1]["problem"].assert_has(refusal);
    assert_eq!(column(&server.items("/events").await, "id"), json!([answer["items"][0]["id"]]));

    server.add_endpoint(json!({})).await;
    let data = r#"{ "z":1.50, "order": 123456789012345678901234567890 }"#;
    server.send("POST", "/events", event_text(data)).await.json(202);
    assert_eq!(server.receiver.next().await.data(), data);
}

#[tokio::test]
async fn a_schema_lasts_until_it_is_removed_and_spares_tests_and_repeated_keys() {
    let mut server = TestServer::start().await;
    let keyed = json!({"data": {}, "idempotency_key": "once"});
    let first = server.publish_with(keyed.clone()).await;
    set_schema(&server, numbered_order()).await.json(200);
    server.restart().await;

    assert_eq!(server.put(ROUTE, json!({"description": "New"})).await.json(200)["schema"], numbered_order());
    assert_eq!(publish(&server, json!({})).await.refuses("data", "schema_violation")["pointer"], "");
    assert_eq!(server.publish_with(keyed).await, first);
    server.post_to(&server.add_endpoint(json!({})).await, "test", json!({"type": EVENT_TYPE})).await.json(202);

    set_schema(&server, Value::Null).await.json(200);
    publish(&server, json!({})).await.json(202);
}

#[tokio::test]
async fn a_sample_must_meet_its_schema_whichever_comes_first_and_so_must_what_a_rule_makes_of_one() {
    let server = TestServer::for_rules(&[]).await;
    let (good, bad) = (json!({"sample": {"order": 1}}), json!({"sample": {"order": "one"}}));
    server.put(ROUTE, bad.clone()).await.json(200);
    assert_eq!(set_schema(&server, numbered_order()).await.refuses("sample", "schema_violation")["pointer"], "/order");
    server.put(ROUTE, good.with(json!({"schema": numbered_order()}))).await.json(200);
    server.put(ROUTE, bad).await.refuses("sample", "schema_violation");

    server.put(&format!("/event-types/{DERIVED_TYPE}"), json!({"schema": numbered_order()})).await.json(200);
    server.put(&rule_route("orders"), rule(json!({}))).await.refuses("data", "schema_violation");
    server.add_rule("orders", milestone(&[5])).await;
}

#[tokio::test]
async fn what_is_no_schema_is_refused_and_no_other_document_is_read() {
    let server = TestServer::start().await;
    server.receiver.reply(Reply::status(200).body("{}"));
    let (url, file) = (server.receiver.url("/schema.json"), server.sandbox.write_file("schema.json", "{}"));
    for schema in [
        json!(7),
        json!({"type": "text"}),
        json!({"pattern": "("}),
        json!({"$ref": "#/$defs/missing"}),
        json!({"$ref": url}),
        json!({"$dynamicRef": url}),
        json!({"$schema": url}),
        json!({"$id": server.receiver.url("/"), "$ref": "schema.json"}),
        json!({"$ref": format!("file://{file}")}),
        json!({"$ref": "schema.json"}),
    ] {
        let answer = set_schema(&server, schema.clone()).await;
        assert_eq!(answer.status, 422, "{schema}");
        answer.refuses("schema", "schema_violation");
    }
    assert_eq!(server.receiver.connection_count(), 0);
}

#[tokio::test]
async fn every_way_of_referring_within_a_schema_works() {
    let server = TestServer::start().await;
    let (number, id) = (json!({"type": "integer"}), server.receiver.url("/order.json"));
    let order = |reference: &str, rest: Value| json!({"properties": {"order": {"$ref": reference}}}).with(rest);
    let draft = |number: u8| format!("http://json-schema.org/draft-0{number}/schema#");
    for schema in [
        order("#/$defs/n", json!({"$defs": {"n": number}})),
        order("#n", json!({"$defs": {"n": {"$anchor": "n", "type": "integer"}}})),
        order("#/$defs/n", json!({"$id": "order.json", "$defs": {"n": number}})),
        order("order.json#/$defs/n", json!({"$id": id, "$defs": {"n": number}})),
        order("n.json", json!({"$id": id, "$defs": {"n": {"$id": "n.json", "type": "integer"}}})),
        order("#/definitions/n", json!({"$schema": draft(7), "$id": id, "definitions": {"n": number}})),
        order("#n", json!({"$schema": draft(4), "id": id, "definitions": {"n": {"id": "#n", "type": "integer"}}})),
    ] {
        set_schema(&server, schema.clone()).await.json(200);
        publish(&server, json!({"order": 1})).await.json(202);
        assert_eq!(publish(&server, json!({"order": "1"})).await.json(422)["pointer"], "/order", "{schema}");
    }
    assert_eq!(server.receiver.connection_count(), 0);
}

/// `length` definitions, each of which `link` makes from a reference to the next. The last is `end`.
fn chain(length: usize, link: fn(Value) -> Value, end: Value) -> Value {
    let links = (0..length).map(|at| (at.to_string(), link(json!({"$ref": format!("#/$defs/{}", at + 1)}))));
    json!({"$ref": "#/$defs/0", "$defs": Value::from_iter(links.chain([(length.to_string(), end)]))})
}

#[tokio::test]
async fn a_schema_that_goes_round_in_a_circle_or_too_far_on_one_value_is_refused() {
    let server = TestServer::start().await;
    let itself = json!({"$ref": "#"});
    for schema in [
        itself.clone(),
        json!({"not": itself}),
        json!({"if": true, "then": itself}),
        json!({"dependentSchemas": {"order": itself}}),
        json!({"$dynamicAnchor": "a", "$dynamicRef": "#a"}),
        chain(2, |next| json!({"anyOf": [next]}), itself.clone()),
        chain(32, |next| next, json!(true)),
        chain(1500, |next| next, json!({"items": itself})),
    ] {
        let problem = set_schema(&server, schema).await.refuses("schema", "schema_violation");
        assert!(problem.text("detail").contains("over 32 deep"), "{problem}");
    }
}

#[tokio::test]
async fn the_most_involved_schemas_allowed_check_the_deepest_data() {
    let server = TestServer::start().await;
    let inwards = json!({"type": "array", "items": {"$ref": "#"}});
    let nested = |core: &str| format!("{}{core}{}", "[".repeat(128), "]".repeat(128));
    for schema in [
        json!({"allOf": [inwards, inwards]}),
        json!({"anyOf": [inwards, inwards]}),
        chain(30, |next| next, inwards.clone()),
        chain(30, |next| next.with(json!({"unevaluatedItems": true, "minItems": 0})), inwards.clone()),
        chain(15, |next| json!({"allOf": [next, next]}), inwards.clone()),
        chain(15, |next| json!({"anyOf": [next, next]}), inwards.clone()),
        chain(15, |next| json!({"oneOf": [next, false], "unevaluatedItems": false}), inwards.clone()),
        chain(15, |next| json!({"if": next, "else": false}), inwards.clone()),
    ] {
        set_schema(&server, schema).await.json(200);
        server.send("POST", "/events", event_text(&nested(""))).await.json(202);
        server.send("POST", "/events", event_text(&nested("1"))).await.refuses("data", "schema_violation");
    }
}

#[tokio::test]
async fn a_schema_of_many_levels_of_data_is_no_trouble() {
    let server = TestServer::start().await;
    set_schema(&server, chain(1500, |next| json!({"items": next}), json!(false))).await.json(200);
    publish(&server, json!([[1]])).await.json(202);
    let deepest = (0..125).fold(json!(false), |inner, _| json!({"items": inner}));
    set_schema(&server, deepest).await.json(200);
    publish(&server, json!([[1]])).await.json(202);
}
