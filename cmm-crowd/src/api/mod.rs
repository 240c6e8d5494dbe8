//! What callers say and hear back: data only.

pub(crate) mod agent;
pub(crate) mod error;
pub(crate) mod goal;
pub(crate) mod ids;
pub(crate) mod navigation;
pub(crate) mod options;
pub(crate) mod parameters;
