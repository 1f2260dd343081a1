//! Rules, through the API. `presets` has those that are built in.

mod counting;
mod definitions;
mod limits;
mod matching;
mod removal;

use crate::harness::*;

/// The changes that make the usual event one for this order.
fn order(number: u64) -> Value {
    json!({"data": {"order": number}})
}

/// A rule that fires at an order's third event in the window, and sends its figures.
fn spike(changes: Value) -> Value {
    let figures = ["count", "baseline", "ratio", "window"].map(|name| (name, json!({"from": name})));
    let definition = json!({"kind": "spike", "key": "order", "minimum": 3, "multiplier": 2});
    rule(definition).with(json!({"data": Value::from_iter(figures)})).with(changes)
}
