//! Lists of workspaces and endpoints. Text is in the order of its bytes, whatever the database's language.

use SortValue::{Int, Text};

use crate::fixture::*;

/// Repeats, both cases, punctuation, and characters that UTF-16 and UTF-8 order differently.
const NAMES: [&str; 14] = ["b", "B", "a", "a", "a", "", "Ärger", "ärger", "z", "_x", "a b", "a-b", "\u{ff5e}", "😀"];

fn workspaces_page_in_each_order(database: &Database) {
    let mut session = database.connect();
    let workspaces = Vec::from_iter(NAMES.iter().enumerate().map(|(index, name)| Workspace {
        id: format!("{}{index}", ["a", "B", "_", "-", "a.", "Z:"][index % 6]),
        name: name.to_string(),
        created_at: after_ms(index as i64 % 3),
        ..Workspace::default()
    }));
    session.change(|tx| workspaces.iter().try_for_each(|workspace| tx.save_workspace(workspace)));

    for sort in [WorkspaceSort::Id, WorkspaceSort::Name, WorkspaceSort::CreatedAt] {
        let place = |Workspace { id, name, created_at, .. }: Workspace| match sort {
            WorkspaceSort::Id => vec![Text(id)],
            WorkspaceSort::Name => vec![Text(name), Text(id)],
            WorkspaceSort::CreatedAt => vec![Int(created_at.0), Text(id)],
        };
        assert_pages(&format!("{sort:?}"), workspaces.iter().cloned().map(place).collect(), |page| {
            session.read(|tx| tx.workspaces(None, sort, page)).into_iter().map(place).collect()
        });
    }
    let only = session.read(|tx| tx.workspaces(Some("B1"), WorkspaceSort::Id, &Keyset::first(9, false)));
    assert_eq!(only, workspaces[1..2]);
}

fn endpoints_page_in_each_order(database: &Database) {
    let mut session = database.connect();
    let endpoints = NAMES.map(|name| {
        let adjust = |endpoint: &mut Endpoint| {
            (endpoint.name, endpoint.url) = (name.into(), name.chars().rev().collect());
            endpoint.enabled = name.len() % 2 == 0;
            endpoint.event_types = name.chars().map(String::from).collect();
        };
        session.change(|tx| add_endpoint(tx, adjust))
    });

    use EndpointSort::*;
    for sort in [CreatedAt, Name, Url, Enabled, TypeCount, State] {
        let place = |Endpoint { id, name, url, enabled, event_types, .. }: Endpoint| match sort {
            CreatedAt => vec![Int(id.seq.0)],
            Name => vec![Text(name), Int(id.seq.0)],
            Url => vec![Text(url), Int(id.seq.0)],
            Enabled => vec![Int(enabled.into()), Int(id.seq.0)],
            TypeCount => vec![Int(event_types.len() as i64), Int(id.seq.0)],
            State => vec![Int(if enabled { 0 } else { 2 }), Int(id.seq.0)],
        };
        assert_pages(&format!("{sort:?}"), endpoints.iter().cloned().map(place).collect(), |page| {
            session.read(|tx| tx.endpoints(&<_>::default(), sort, page)).into_iter().map(place).collect()
        });
    }
}

fn endpoints_are_filtered_and_searched_in_any_case_with_no_wildcards(database: &Database) {
    let mut session = database.connect();
    let mut add = |name: &str, adjust: fn(&mut Endpoint)| {
        session.change(|tx| {
            add_endpoint(tx, |endpoint| {
                endpoint.name = name.into();
                adjust(endpoint);
            })
        });
    };
    add("Ärger", |endpoint| endpoint.external_id = Some("first".into()));
    add("100%", |endpoint| endpoint.workspace = Some("other".into()));
    add("a_b", |endpoint| endpoint.workspace = None);
    add("a\\b", |endpoint| endpoint.url = "https://Example.test/?q='".into());
    add("Ärger, deleted", |endpoint| endpoint.deleted_at = Some(NOW));

    let search = |text: &str| EndpointFilter { search: Some(text.into()), ..<_>::default() };
    for (filter, expected) in [
        (EndpointFilter { workspace: Some("acme".into()), ..<_>::default() }, &["Ärger", "a\\b"][..]),
        (EndpointFilter { scope: Some(Scope::Instance), ..<_>::default() }, &["a_b"]),
        (EndpointFilter { scope: Some(Scope::Workspace), ..<_>::default() }, &["Ärger", "100%", "a\\b"]),
        (EndpointFilter { external_id: Some("first".into()), ..<_>::default() }, &["Ärger"]),
        (search("äRG"), &["Ärger"]),
        (search("%"), &["100%"]),
        (search("_"), &["a_b"]),
        (search("\\"), &["a\\b"]),
        (search("EXAMPLE.test/?q='"), &["a\\b"]),
    ] {
        let found = session.read(|tx| tx.endpoints(&filter, EndpointSort::CreatedAt, &Keyset::first(9, false)));
        assert_eq!(Vec::from_iter(found.iter().map(|endpoint| &endpoint.name)), expected, "{filter:?}");
    }
}

on_both_databases!(
    workspaces_page_in_each_order,
    endpoints_page_in_each_order,
    endpoints_are_filtered_and_searched_in_any_case_with_no_wildcards
);
