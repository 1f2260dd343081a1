//! Renders the OpenAPI description as one page that needs no script.

use std::collections::BTreeMap;

use maud::{DOCTYPE, Html, html};
use serde_json::Value;

use super::catalogue;

const STYLE: &str = include_str!("page.css");
/// Indenting can make deep JSON a hundred times as long.
const MAX_INDENTED_BYTES: usize = 64_000;

pub fn render(description: &Value) -> String {
    let mut sections: BTreeMap<&str, Vec<Html>> = BTreeMap::new();
    for (path, route) in entries(&description["paths"]).chain(entries(&description["webhooks"])) {
        for (method, details) in entries(route) {
            let tag = details["tags"][0].as_str().unwrap_or("What receivers get");
            sections.entry(tag).or_default().push(operation(method, path, details));
        }
    }
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            title { "Sealpost API" }
            style { (Html::from_already_escaped_const(STYLE)) }
            main {
                h1 { "Sealpost API" }
                p { (prose(&description["info"]["description"])) }
                p {
                    "Send " code { "Authorization: Bearer KEY" } ". Every error is a " a href="#Problem" { "Problem" }
                    ". The same as " a href="v1/openapi.json" { "OpenAPI 3.1" } "."
                }
                @for (tag, operations) in &sections {
                    h2 { (tag) }
                    @for operation in operations { (operation) }
                }
                h2 { "Schemas" }
                @for (name, details) in entries(&description["components"]["schemas"]) {
                    section id=(name) { h3 { (name) } p { (prose(&details["description"])) } (schema(details)) }
                }
            }
        }
    };
    page.into_string()
}

fn operation(method: &str, path: &str, details: &Value) -> Html {
    html! {
        details {
            summary { b { (method.to_uppercase()) } " " code { (path) } " " (prose(&details["summary"])) }
            p { (prose(&details["description"])) }
            table {
                @for parameter in items(&details["parameters"]) {
                    (row(parameter["name"].as_str().unwrap_or_default(), &parameter["schema"], &parameter["description"]))
                }
                @for (_, body) in entries(&details["requestBody"]["content"]) { (row("body", &body["schema"], &Value::Null)) }
                @for (status, response) in entries(&details["responses"]) {
                    @let body = entries(&response["content"]).next().map_or(&Value::Null, |(_, body)| &body["schema"]);
                    (row(status, body, &response["description"]))
                }
            }
            @if let Some(data) = details.pointer(catalogue::DATA) {
                (listing("A sample", data["examples"].get(0)))
                (listing("The schema", data["allOf"].get(0)))
            }
        }
    }
}

/// A type's own schema may use any keyword, so it is shown as it is.
fn listing(title: &str, json: Option<&Value>) -> Html {
    html! {
        @if let Some(json) = json {
            @let indented = Some(format!("{json:#}")).filter(|text| text.len() <= MAX_INDENTED_BYTES);
            p { (title) " of its " code { "data" } ":" }
            pre { code { (indented.unwrap_or_else(|| json.to_string())) } }
        }
    }
}

fn row(name: &str, kind: &Value, description: &Value) -> Html {
    html! { tr { th { code { (name) } } td { (schema(kind)) } td { (prose(description)) } } }
}

fn schema(details: &Value) -> Html {
    let optional = |name: &str| if items(&details["required"]).any(|it| it == name) { "" } else { "?" };
    let choices: Vec<_> = ["oneOf", "anyOf", "enum", "type"]
        .iter()
        .map(|key| &details[key])
        .find(|it| it.is_array())
        .into_iter()
        .flat_map(items)
        .collect();
    html! {
        @if let Some((_, name)) = details["$ref"].as_str().and_then(|target| target.rsplit_once('/')) {
            a href={ "#" (name) } { (name) }
        } @else if details["properties"].is_object() && details["anyOf"].is_null() {
            table {
                @for (name, field) in entries(&details["properties"]) {
                    (row(&format!("{name}{}", optional(name)), field, &field["description"]))
                }
            }
        } @else if details["items"].is_object() {
            "list of " (schema(&details["items"]))
        } @else if !choices.is_empty() {
            @for (index, choice) in choices.iter().enumerate() { @if index > 0 { " | " } (schema(choice)) }
        } @else if details["allOf"].is_array() {
            @for part in items(&details["allOf"]) { (schema(part)) }
        } @else if !details.is_null() {
            (details.as_str().or(details["type"].as_str()).unwrap_or("any JSON"))
        }
    }
}

/// Text in which backticks mark code.
fn prose(text: &Value) -> Html {
    html! {
        @for (index, piece) in text.as_str().unwrap_or_default().split('`').enumerate() {
            @if index % 2 == 1 { code { (piece) } } @else { (piece) }
        }
    }
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
