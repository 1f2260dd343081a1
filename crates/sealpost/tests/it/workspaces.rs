//! Creating, reading and listing workspaces.

use crate::harness::*;

#[tokio::test]
async fn put_creates_then_updates_and_keeps_what_it_omits() {
    let server = TestServer::start().await;
    let route = "/workspaces/Team_1-a.b:c";
    server
        .put(route, json!({"name": "First"}))
        .await
        .json(201)
        .assert_has(json!({"id": "Team_1-a.b:c", "name": "First"}));
    server.put(route, json!({"name": "Second"})).await.json(200).assert_has(json!({"name": "Second"}));
    server.put(route, json!({})).await.json(200).assert_has(json!({"name": "Second"}));
    server.get(route).await.json(200).assert_has(json!({"id": "Team_1-a.b:c", "name": "Second"}));
}

#[tokio::test]
async fn an_id_has_at_most_128_plain_characters() {
    let server = TestServer::start().await;
    server.add_workspace(&"w".repeat(128)).await;
    for id in ["w".repeat(129).as_str(), "a%20b", "a%2Fb", "caf%C3%A9", "a%00b"] {
        server.put(&format!("/workspaces/{id}"), json!({})).await.problem(422, "invalid_value");
    }
    assert_eq!(server.items("/workspaces").await.len(), 2);
}

#[tokio::test]
async fn an_unknown_workspace_is_not_found() {
    let server = TestServer::start().await;
    server.get("/workspaces/nobody").await.problem(404, "not_found");
}

#[tokio::test]
async fn the_list_pages_without_gaps_or_repeats() {
    let server = TestServer::start().await;
    for id in ["b", "c", "d", "e"] {
        server.add_workspace(id).await;
    }
    assert_eq!(server.get("/workspaces?limit=2").await.json(200).list("items").len(), 2);
    assert_eq!(sorted_column(&server.items("/workspaces?limit=2").await, "id"), [WORKSPACE, "b", "c", "d", "e"]);
    server.get("/workspaces").await.json(200).assert_has(json!({"next_cursor": null}));
}

#[tokio::test]
async fn a_search_finds_a_part_of_the_id_or_name_in_any_case() {
    let server = TestServer::start().await;
    for (id, name) in [("b", "Große Äpfel"), ("c", "äpfel 100%"), ("Pears", "")] {
        server.put(&format!("/workspaces/{id}"), json!({"name": name})).await.json(201);
    }
    for (search, found) in [("%C3%84PF", &["b", "c"][..]), ("pear", &["Pears"]), ("%25", &["c"]), ("plum", &[])] {
        assert_eq!(sorted_column(&server.items(&format!("/workspaces?limit=1&q={search}")).await, "id"), found);
    }
}
