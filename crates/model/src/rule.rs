//! What the store keeps of a rule's work.

use crate::Timestamp;

words! {
    RuleKind { Milestone = "milestone", Spike = "spike", Match = "match" }
}

/// What one rule remembers of one key.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Tally {
    /// A milestone's.
    pub count: i64,
    /// A milestone's highest threshold that has fired, or the Unix time at which a spike's cool-down ends.
    pub mark: i64,
    /// A spike's counts, each with the Unix time at which its bucket begins; the oldest first.
    pub buckets: Vec<(u32, u32)>,
    /// From then on it says nothing that an empty one would not, and can be dropped.
    pub idle_at: Option<Timestamp>,
}
