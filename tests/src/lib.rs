//! Tests of the library crates together. The public modules are their helpers, which the test programs in
//! `tests/` share.

pub mod awkward;
pub mod crowds;
pub mod scenarios;
pub mod scenes;
pub mod seeds;
pub mod worlds;

#[cfg(test)]
mod axis;
#[cfg(test)]
mod behaviour;
#[cfg(test)]
mod cleaning;
#[cfg(test)]
mod costs;
#[cfg(test)]
mod crowd;
#[cfg(test)]
mod demand;
#[cfg(test)]
mod dirty;
#[cfg(test)]
mod fast_routes;
#[cfg(test)]
mod formats;
#[cfg(test)]
mod goals;
#[cfg(test)]
mod golden;
#[cfg(test)]
mod importers;
#[cfg(test)]
mod influence;
#[cfg(test)]
mod journeys;
#[cfg(test)]
mod layers;
#[cfg(test)]
mod map_file;
#[cfg(test)]
mod oracle;
#[cfg(test)]
mod passages;
#[cfg(test)]
mod paths;
#[cfg(test)]
mod queries;
#[cfg(test)]
mod results;
#[cfg(test)]
mod routes;
#[cfg(test)]
mod rules;
#[cfg(test)]
mod snapshots;
#[cfg(test)]
mod space;
#[cfg(test)]
mod steering;
#[cfg(test)]
mod survey;
#[cfg(test)]
mod traffic;
