//! Tests of the library crates together. The random ones are seeded; `CMM_SEEDS=N` runs each of
//! them on N seeds in place of its usual few.
#![cfg(test)]

mod axis;
mod behaviour;
mod cleaning;
mod crowd;
mod dirty;
mod formats;
mod goals;
mod golden;
mod importers;
mod influence;
mod map_file;
mod oracle;
mod paths;
mod queries;
mod routes;
mod rules;
mod scenes;
mod snapshots;
mod space;
mod survey;
