//! The state of every agent.

pub(crate) mod columns;
pub(crate) mod neighbours;
pub(crate) mod reorder;
pub(crate) mod roster;
pub(crate) mod walls;
