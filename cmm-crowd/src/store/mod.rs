//! The state of every agent: data, and no decisions.

pub(crate) mod chunk;
pub(crate) mod columns;
pub(crate) mod control;
pub(crate) mod focus;
pub(crate) mod guide;
pub(crate) mod intent;
pub(crate) mod itinerary;
pub(crate) mod neighbours;
pub(crate) mod reorder;
pub(crate) mod roster;
pub(crate) mod route;
pub(crate) mod storeys;
pub(crate) mod view;
pub(crate) mod visitors;
pub(crate) mod walls;
