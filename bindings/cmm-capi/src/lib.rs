//! The C interface of cmm. `include/cmm.h` and `include/Cmm.cs` are generated from it, and the first states the contract.

mod agent;
mod crowd;
mod edit;
mod features;
mod groups;
mod handles;
mod map;
mod navigation;
mod pointers;
mod query;
mod saves;
mod scene;
mod search;
mod status;

#[cfg(test)]
mod csharp;
#[cfg(test)]
mod tests;
