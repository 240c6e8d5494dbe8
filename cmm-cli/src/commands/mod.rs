//! One module for each command.

pub mod bench;
pub mod build;
pub mod check;
pub mod demo;
pub mod draw;
pub mod edit;
pub mod export;
pub mod generate;
pub mod info;
pub mod path;
pub mod probe;
pub mod sim;
pub mod sweep;
pub mod view;
