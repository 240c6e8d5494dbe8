//! The C interface of cmm. `include/cmm.h` is generated from it, and states the contract.

mod crowd;
mod edit;
mod groups;
mod handles;
mod map;
mod pointers;
mod query;
mod status;

#[cfg(test)]
mod tests;
