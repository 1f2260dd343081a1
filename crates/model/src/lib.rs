//! Sealpost's words and rules. Everything here is pure: no I/O and no clock reads.

#[macro_use]
mod text;

mod access;
mod catalogue;
mod delivery;
mod id;
pub mod limits;
mod retry;
mod shard;
mod time;

pub use access::{Permission, Scopes};
pub use catalogue::{Pattern, RESERVED_PREFIX, Scope, TEST_TYPE, is_name};
pub use delivery::{DeliveryKey, Due, ErrorCode, Status};
pub use id::{DeliveryId, EndpointId, EventId, Seq};
pub use retry::{Circumstances, DeliveryPolicy, Reply, Verdict};
pub use shard::{NodeId, Shards};
pub use text::ParseError;
pub use time::Timestamp;
