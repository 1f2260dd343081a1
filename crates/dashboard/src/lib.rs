//! The pages: the dashboard, the customers' portal and the receiver guide. They hold no rule and no SQL.

mod assets;
mod frame;
mod guide;
mod list;
mod look;
mod pages;
mod params;
mod request;
mod routes;
mod session;
mod shell;
mod ui;
mod visit;

pub use look::{Colour, Logo, Look};
pub use routes::{router, routes};
