//! What is done on one node is in force on all.

use futures_util::future::join_all;

use crate::harness::*;

async fn three_nodes(endpoint_count: usize) -> Cluster {
    Cluster::start(Sandbox::on(Store::Postgres, &[]).await, 3, endpoint_count).await
}

#[tokio::test]
async fn nodes_that_start_together_on_an_empty_database_all_serve() {
    let sandbox = Sandbox::on(Store::Postgres, &[]).await;
    let nodes = join_all((0..4).map(|_| Node::start(&sandbox, "none", &[]))).await;
    let key = sandbox.create_key("tests", &["--scope", "manage"]).await;
    for (index, node) in nodes.iter().enumerate() {
        node.with_key(&key).add_workspace(&index.to_string()).await;
        assert_eq!(node.with_key(&key).items("/workspaces").await.len(), index + 1);
    }
}

#[tokio::test]
async fn an_endpoint_created_on_one_node_gets_an_event_published_at_once_on_another() {
    let cluster = three_nodes(0).await;
    let receiver = Receiver::start().await;
    for round in 0..60 {
        let [creator, publisher, deleter] = [0, 1, 2].map(|offset| &cluster.nodes[(round + offset) % 3]);
        let path = format!("/{round}");
        let request = json!({"workspace": WORKSPACE, "url": receiver.url(&path), "event_types": [EVENT_TYPE]});
        let endpoint = creator.post("/endpoints", request).await.json(201);
        let accepted = publisher.post("/events", event(json!({}))).await.json(202);
        assert_eq!(accepted["deliveries"], 1, "round {round}");
        let arrived = receiver.next().await;
        assert_eq!((arrived.event_id().as_str(), arrived.path), (accepted.text("id"), path));
        deleter.delete(&endpoint_route(&endpoint)).await.no_content();
    }
}

#[tokio::test]
async fn a_workspace_and_a_type_made_on_one_node_are_known_at_once_on_another() {
    let cluster = three_nodes(0).await;
    for round in 0..20 {
        let name = format!("new.n{round}");
        cluster.nodes[0].add_workspace(&name).await;
        cluster.nodes[1].add_type(&name, json!({})).await;
        cluster.nodes[2].publish_with(json!({"workspace": name, "type": name})).await;
    }
}

#[tokio::test]
async fn a_new_key_works_and_a_revoked_one_is_refused_on_every_node_at_once() {
    let cluster = three_nodes(0).await;
    for round in 0..6 {
        let key = cluster.sandbox.create_key("passing", &["--scope", "publish,read"]).await;
        let callers = Vec::from_iter(cluster.nodes.iter().map(|node| node.with_key(&key)));
        join_all(callers.iter().map(Client::publish)).await;

        cluster.sandbox.run(&["key", "revoke", "passing"]).await.succeeded();
        // Only a node's first call can find its copy of the keys out of date, and each kind checks in its own way.
        let call = async |caller: &Client| match round % 2 {
            0 => caller.post("/events", event(json!({}))).await,
            _ => caller.get("/events").await,
        };
        for answer in join_all(callers.iter().map(call)).await {
            answer.problem(401, "unauthorized");
        }
    }
}

#[tokio::test]
async fn one_idempotency_key_on_every_node_at_once_makes_one_event() {
    let cluster = three_nodes(1).await;
    for round in 1..=10 {
        let keyed = json!({"idempotency_key": round.to_string()});
        let mut ids = join_all((0..50).map(|call| cluster.nodes[call % 3].publish_with(keyed.clone()))).await;
        ids.dedup();
        assert_eq!((ids.len(), cluster.nodes[0].items("/events").await.len()), (1, round));
    }
    cluster.nodes[0].await_deliveries(10, "status=succeeded").await;
    assert_eq!(cluster.receivers[0].request_count(), 10);
}

#[tokio::test]
async fn a_rule_and_a_schema_changed_on_one_node_are_in_force_at_once_on_another() {
    let cluster = three_nodes(0).await;
    cluster.nodes[0].add_derived_type().await;
    cluster.nodes[0].add_rule("latest", rule(json!({"enabled": false}))).await;
    for round in 1..=20 {
        let [editor, publisher, refuser] = [0, 1, 2].map(|offset| &cluster.nodes[(round + offset) % 3]);
        editor.put(&rule_route("latest"), json!({"enabled": true, "where": {"order": round}})).await.json(200);
        let schema = json!({"properties": {"order": {"const": round}}});
        editor.put(&format!("/event-types/{EVENT_TYPE}"), json!({"schema": schema})).await.json(200);

        let [new, old] = [round, round - 1].map(|order| event(json!({"data": {"order": order}})));
        let (accepted, refused) = tokio::join!(publisher.post("/events", new), refuser.post("/events", old));
        accepted.json(202);
        refused.refuses("data", "schema_violation");
        assert_eq!(editor.events_of(DERIVED_TYPE).await.len(), round);
    }
}

#[tokio::test]
async fn nodes_that_start_together_apply_a_preset_once() {
    let sandbox = Sandbox::on(Store::Postgres, &[LINK_SHORTENER]).await;
    let nodes = join_all((0..4).map(|_| Node::start(&sandbox, "none", &[]))).await;
    let key = sandbox.create_key("tests", &["--scope", "manage"]).await;

    for node in nodes.iter().map(|node| node.with_key(&key)) {
        let entries = node.audit("actor=preset").await;
        assert_eq!(sorted_column(&entries, "action"), [&["event_type.created"; 12][..], &["rule.created"; 2]].concat());
        assert_eq!(column(&node.items("/rules?scope=instance").await, "id"), json!(["click-milestone", "click-spike"]));
    }
}
