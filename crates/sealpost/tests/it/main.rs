//! Black-box tests: each runs the `sealpost` binary as a process of its own and speaks to it as a user would.

mod harness;

mod access;
mod bad_input;
mod batches;
mod breaker;
mod commands;
mod concurrency;
mod deliveries;
mod destinations;
mod endpoint_tests;
mod endpoints;
mod event_types;
mod events;
mod formats;
mod idempotency;
mod limits;
mod load;
mod openapi;
mod outages;
mod outcomes;
mod payloads;
mod postgres;
mod restarts;
mod retries;
mod routing;
mod secrets;
mod settings;
mod sqlite;
mod workspaces;
