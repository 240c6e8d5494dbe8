//! The viewer's server. One thread runs the world. Each connection has a thread of its own, which
//! alone waits for the browser, so a slow tab only gets fewer frames.

mod api;
mod blocks;
mod frame;
mod http;
mod scenery;
mod trip;
mod watch;
mod world;

pub use http::serve;
pub use world::World;
