//! The `cmm` command. docs/cli.md is its manual.

mod arguments;
mod commands;
mod coordinates;
mod destinations;
mod escaping;
mod geojson;
mod interrupt;
mod output;
mod picture;
mod places;
mod planning;
mod plot;
mod queries;
mod reading;
mod recording;
mod results;
mod table;
mod trajectories;
mod viewer;
mod walking;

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
    /// Bake levels into maps
    Build(commands::build::Args),
    /// Fail unless points are connected for a radius; list islands and narrow passages
    Check(commands::check::Args),
    /// Add obstacles or ground to a map
    Edit(commands::edit::Args),
    /// Describe a map
    Info(commands::info::Args),
    /// Write a map's walkable area and axis as GeoJSON, or a navigation mesh as OBJ
    Export(commands::export::Args),
    /// Plan one path, or a file of them
    Path(commands::path::Args),
    /// Ask about clearance, casts, reachability, random points, gaps or influence
    Probe(commands::probe::Args),
    /// Run a scenario, or a crowd on a map
    Sim(commands::sim::Args),
    /// Run a scenario for several values and seeds, and give means with confidence intervals
    Sweep(commands::sweep::Args),
    /// Time the bake, queries and a crowd on your own level
    Bench(commands::bench::Args),
    /// Draw a map, with a corridor or a crowd if asked
    Draw(commands::draw::Args),
    /// Explore a map, a level or a scenario in a browser
    View(commands::view::Args),
}

/// The exit status of a single query that found no path, and of a check that failed.
const NO_PATH: u8 = 3;

fn main() -> ExitCode {
    // A format's own crate may panic on a malformed file. The importer turns that into a message.
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !cmm_levels::internal::is_parsing() {
            usual_hook(panic);
        }
    }));
    interrupt::catch();
    let outcome = match Cli::parse().command {
        Command::Demo(args) => args.run(),
        Command::Generate(args) => args.run(),
        Command::Build(args) => args.run(),
        Command::Check(args) => args.run(),
        Command::Edit(args) => args.run(),
        Command::Info(args) => args.run(),
        Command::Export(args) => args.run(),
        Command::Path(args) => args.run(),
        Command::Probe(args) => args.run(),
        Command::Sim(args) => args.run(),
        Command::Sweep(args) => args.run(),
        Command::Bench(args) => args.run(),
        Command::Draw(args) => args.run(),
        Command::View(args) => args.run(),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    // A reader such as `head` that has seen enough is no failure.
    if error.is::<output::ReaderLeft>() {
        return ExitCode::SUCCESS;
    }
    output::note(format_args!("cmm: {error:#}"));
    if error.is::<interrupt::Interrupted>() {
        return ExitCode::from(interrupt::EXIT_STATUS);
    }
    let no_path = error.downcast_ref().and_then(commands::path::status_of).is_some();
    if no_path || error.is::<commands::check::NotConnected>() { ExitCode::from(NO_PATH) } else { ExitCode::FAILURE }
}
