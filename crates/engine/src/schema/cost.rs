//! Keeping the stack and the time that a schema takes within bounds.

use foldhash::HashSet;
use jsonschema::{ReferencingError, Registry, uri};
use jsonschema_graph::{NodeId, Position, SchemaGraph};
use serde_json::Value;

/// Checking takes stack for each subschema that another applies to the same value, at each level of the data.
pub const CHAIN_LENGTH: usize = 32;
/// Subschemas that may be applied to find where data is at fault, beside one for each of its bytes.
const STEPS_TO_EXPLAIN: usize = 100_000;
/// Stands for the address of a schema that has no `$id`.
const BASE: &str = "json-schema:///";

pub fn has_long_chain(schema: &Value) -> Result<bool, ReferencingError> {
    with_graph(schema, |graph| {
        let mut reached: HashSet<_> = graph.nodes().collect();
        for _ in 0..=CHAIN_LENGTH {
            let edges = reached.iter().flat_map(|node| graph.edges(*node));
            reached = edges.filter(|edge| edge.position == Position::Instance).map(|edge| edge.target).collect();
        }
        !reached.is_empty()
    })
}

/// The validator gathers the errors of every alternative, and with nested ones their number grows exponentially.
pub fn can_explain(schema: &Value, data: &Value, bytes: usize) -> bool {
    with_graph(schema, |graph| walk(graph, graph.root(), data, &mut (STEPS_TO_EXPLAIN + bytes))).unwrap_or(false)
}

/// Applies every subschema that could apply, and says whether the steps were enough.
fn walk(graph: &SchemaGraph<'_>, node: NodeId, value: &Value, steps: &mut usize) -> bool {
    *steps = steps.saturating_sub(1);
    *steps > 0
        && graph.edges(node).iter().all(|edge| {
            let mut apply = |value| walk(graph, edge.target, value, steps);
            match (edge.position, value) {
                (Position::Instance, _) => apply(value),
                (Position::Member(name), _) => value.get(name).is_none_or(apply),
                (Position::Item(index), _) => value.get(index).is_none_or(apply),
                (Position::AnyMember, Value::Object(fields)) => fields.values().all(apply),
                (Position::MemberName, Value::Object(fields)) => fields.keys().all(|_| apply(&Value::Null)),
                (Position::AnyItem, Value::Array(items)) => items.iter().all(apply),
                _ => true,
            }
        })
}

/// A registry that is given no retriever fetches nothing.
fn with_graph<T>(schema: &Value, work: impl FnOnce(&SchemaGraph<'_>) -> T) -> Result<T, ReferencingError> {
    let registry = Registry::new().add(BASE, schema)?.prepare()?;
    Ok(work(&SchemaGraph::build(registry.resolver(uri::from_str(BASE)?).lookup("#")?)?))
}
