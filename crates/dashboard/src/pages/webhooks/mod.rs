//! Endpoints, which pages call webhooks.

mod actions;
mod detail;
mod form;
pub mod parts;
mod replays;
mod status;
mod table;

pub use actions::{delete, disable, enable, rotate, test};
pub use detail::page;
pub use form::{create, update};
pub use replays::{cancel_replay, replay};
pub use table::list;
