//! `cmm probe`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use cmm_map::{CorridorMap, Location, Position};
use cmm_query::{Planner, Scope};
use serde_json::{Value, json};

use crate::arguments::{distance, point};
use crate::coordinates::Lonlat;
use crate::output::{print, print_json};
use crate::planning::Routing;

#[derive(clap::Args)]
pub struct Args {
    /// A map from `cmm build`
    map: PathBuf,
    #[command(subcommand)]
    question: Question,
    /// The character's radius
    #[arg(long, global = true, value_name = "R", default_value_t = 0.0, allow_negative_numbers = true)]
    radius: f64,
    #[command(flatten)]
    lonlat: Lonlat,
    /// Print one JSON object
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Args)]
struct At {
    /// The point
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true)]
    at: Position,
}

#[derive(clap::Args)]
struct Line {
    /// The start
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true)]
    from: Position,
    /// The end
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true)]
    to: Position,
}

#[derive(clap::Subcommand)]
enum Question {
    /// The clearance at a point, and its nearest wall
    Clearance(At),
    /// The nearest point at which the character fits
    Nearest(At),
    /// Where a ray or a disc first meets a wall
    Cast(Line),
    /// Where a disc ends that slides along the walls
    Slide(Line),
    /// Whether the character can get through, and the widest radius that can
    Reach(Line),
    /// Uniformly random points at which the character fits
    Random {
        /// How many
        #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(..=1_000_000))]
        count: u64,
        /// The point that --within and --reachable start from
        #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true)]
        at: Option<Position>,
        /// Only within this distance
        #[arg(long, value_name = "DISTANCE", requires = "at", value_parser = distance)]
        within: Option<f64>,
        /// Only where the character can walk to
        #[arg(long, requires = "at")]
        reachable: bool,
        /// Picks the points
        #[arg(long, value_name = "K", default_value_t = 0)]
        seed: u64,
    },
    /// The gaps that the character fits through, narrowest first
    Chokes,
    /// The influence at a point, and the best point near it
    Influence {
        #[command(flatten)]
        at: At,
        /// How far the character may walk to the best point
        #[arg(long, value_name = "DISTANCE", default_value_t = 10.0, value_parser = distance)]
        within: f64,
        #[command(flatten)]
        routing: Routing,
    },
}

impl Args {
    pub fn run(self) -> Result<()> {
        ensure!(
            self.radius.is_finite() && self.radius >= 0.0,
            "the radius must be a finite number, 0 or more, not {}",
            self.radius
        );
        let map = CorridorMap::load(&self.map)?;
        let (mut planner, coordinates, radius) = (Planner::new(&map), self.lonlat.of(&map)?, self.radius);
        let (read, write) = (|at| coordinates.read(at), |at: Position| coordinates.write(at));
        let place = |here: Option<Location>| json!({"point": here.map(|here| write(map.position_of(&here))), "clearance": here.map(|here| here.clearance()), "wall": here.map(|here| write(Position::new(here.nearest_wall(), map.position_of(&here).height())))});
        let answer = match self.question {
            Question::Clearance(At { at }) => place(planner.nearest_valid(read(at)?, 0.0, 0.0)?),
            Question::Nearest(At { at }) => place(planner.nearest_valid(read(at)?, radius, f64::INFINITY)?),
            Question::Cast(Line { from, to }) => match planner.cast(read(from)?, read(to)?, radius)? {
                Some(hit) => {
                    json!({"hit": true, "point": write(hit.point), "distance": hit.distance, "normal": hit.normal.to_array()})
                }
                None => json!({"hit": false}),
            },
            Question::Slide(Line { from, to }) => {
                json!({"point": write(planner.slide(read(from)?, read(to)?, radius)?)})
            }
            Question::Reach(Line { from, to }) => {
                let (from, to) = (read(from)?, read(to)?);
                json!({"reachable": planner.is_reachable(from, to, radius)?, "widest_radius": planner.widest_radius(from, to)?})
            }
            Question::Random { count, at, within, reachable, seed } => {
                let at = at.map(read).transpose()?.unwrap_or_default();
                let scope = within.map_or(Scope::ANYWHERE, |distance| Scope::ANYWHERE.within(at, distance));
                let scope = if reachable { scope.reachable_from(at) } else { scope };
                let point = |index: u64| -> Result<_> {
                    Ok(write(
                        planner
                            .random_point(radius, scope, seed.rotate_left(32) ^ index)?
                            .context("there is no room for the character there")?,
                    ))
                };
                json!({"points": (0..count).map(point).collect::<Result<Vec<_>>>()?})
            }
            Question::Chokes => {
                let gaps = map.choke_points().into_iter().filter(|gap| gap.clearance >= map.clearance_needed(radius));
                json!({"chokes": Vec::from_iter(gaps.map(|gap| json!({"point": write(gap.point), "width": 2.0 * gap.clearance, "has_bypass": gap.has_bypass})))})
            }
            Question::Influence { at: At { at }, within, routing } => {
                let influence = routing.influence(&planner, coordinates)?.context("give at least one --influence")?;
                let best = influence.best_near(&mut planner, read(at)?, within, routing.query(&map, radius, None)?)?;
                json!({"value": influence.value(read(at)?), "best": best.map(|at| write(at.into())), "best_value": best.map(|at| influence.value(at))})
            }
        };
        if self.json { print_json(&answer) } else { print(in_words(&answer, "\n")) }
    }
}

fn in_words(value: &Value, separator: &str) -> String {
    let joined = |parts: Vec<String>, separator| parts.join(separator);
    match value {
        Value::Null => "none".into(),
        Value::Object(fields) => {
            joined(fields.iter().map(|(name, value)| format!("{name} {}", in_words(value, "  "))).collect(), separator)
        }
        Value::Array(items) if items.iter().all(Value::is_number) => {
            joined(items.iter().map(Value::to_string).collect(), ",")
        }
        Value::Array(items) => items.iter().map(|item| format!("\n  {}", in_words(item, "  "))).collect(),
        other => other.to_string(),
    }
}
