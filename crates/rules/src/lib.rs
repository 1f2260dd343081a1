//! Rules derive events from published ones. Everything here is pure: the engine keeps the tallies and gives the time.

mod condition;
mod data;
mod definition;
mod milestone;
mod output;
mod rule;
mod spike;

pub use data::{Data, Key};
pub use definition::Definition;
pub use output::{Figures, Source};
pub use rule::{Miss, Rule};

/// Why a definition cannot be a rule.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    pub field: &'static str,
    pub complaint: String,
}

impl Fault {
    fn new(field: &'static str, complaint: impl Into<String>) -> Self {
        Self { field, complaint: complaint.into() }
    }
}

type Result<T> = std::result::Result<T, Fault>;
