//! The `cmm` command. docs/cli.md is its manual.

mod arguments;
mod commands;
mod output;
mod picture;
mod queries;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Bakes levels into corridor maps, plans paths on them, and runs crowds.
#[derive(Parser)]
#[command(name = "cmm", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Generate a city, bake it, plan paths, run 10,000 agents, and draw it all
    Demo(commands::demo::Args),
    /// Make a level from a seed
    Generate(commands::generate::Args),
    /// Bake a level into a map
    Build(commands::build::Args),
    /// Describe a map
    Info(commands::info::Args),
    /// Write a map's walkable area and axis as GeoJSON
    Export(commands::export::Args),
    /// Plan one path, or a file of them
    Path(commands::path::Args),
    /// Run a crowd that walks to random goals
    Sim(commands::sim::Args),
    /// Draw a map, with a corridor or a crowd if asked
    Draw(commands::draw::Args),
}

/// The exit status of a single query that found no path.
const NO_PATH: u8 = 3;

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Demo(args) => args.run(),
        Command::Generate(args) => args.run(),
        Command::Build(args) => args.run(),
        Command::Info(args) => args.run(),
        Command::Export(args) => args.run(),
        Command::Path(args) => args.run(),
        Command::Sim(args) => args.run(),
        Command::Draw(args) => args.run(),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    // A reader such as `head` that has seen enough is no failure.
    if error.is::<output::ReaderLeft>() {
        return ExitCode::SUCCESS;
    }
    output::note(format_args!("cmm: {error:#}"));
    match error.downcast_ref().and_then(commands::path::status_of) {
        Some(_) => ExitCode::from(NO_PATH),
        None => ExitCode::FAILURE,
    }
}
