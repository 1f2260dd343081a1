//! Sending an endpoint a period's events again, or for the first time.

mod choice;
mod progress;
mod sending;
