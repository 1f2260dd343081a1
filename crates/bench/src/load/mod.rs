//! The two ends of the load: publishers, the receiver, and the ledger that compares them.

mod ledger;
mod payload;
mod publisher;
mod receiver;

pub use ledger::Ledger;
pub use payload::Tag;
pub use publisher::{Extent, publish};
pub use receiver::Receiver;
