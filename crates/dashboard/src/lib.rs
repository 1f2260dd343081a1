//! The pages: the dashboard, the customers' portal and the receiver guide. They hold no rule and no SQL.

pub mod assets;
mod look;
pub mod shell;
pub mod ui;

pub use look::{Colour, Logo, Look};
