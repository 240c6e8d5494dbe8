//! `cmm path`

use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use cmm_map::{CorridorMap, Position};
use cmm_query::{Corridor, Endpoint, InfluenceMap, Planner, Query, QueryError};
use serde::Serialize;

use crate::arguments::{Threads, point};
use crate::coordinates::{Coordinates, Lonlat};
use crate::output::{print, print_json, progress, timed};
use crate::planning::{Routing, Smoothing};
use crate::queries;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Style {
    /// Straight lines, and arcs round the corners
    Shortest,
    /// Without kinks, and away from the walls
    Smooth,
    /// Along the axis, with the most clearance
    Backbone,
}

#[derive(clap::Args)]
pub struct Args {
    /// A map from `cmm build`
    map: PathBuf,
    /// The start, as X,Y,Z in the level's own axes if it has floors; repeat it for a path from each of many starts
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true, requires = "to", required_unless_present = "queries")]
    from: Vec<Position>,
    /// The goal; repeat it for the path to the nearest of many goals
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true, requires = "from")]
    to: Vec<Position>,
    /// A file with `x0 y0 x1 y1 [radius]` on each line, or a Moving AI .scen; prints a JSON line for each
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from", "to", "alternatives", "budget"])]
    queries: Option<PathBuf>,
    /// The character's radius
    #[arg(long, value_name = "R", default_value_t = 0.0, allow_negative_numbers = true)]
    radius: f64,
    /// The kind of path [default: shortest, or smooth with any flag for smooth paths]
    #[arg(long)]
    style: Option<Style>,
    /// Give up to this many routes that go different ways round the obstacles
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u8).range(1..=Planner::MAX_ALTERNATIVES as i64))]
    alternatives: Option<u8>,
    /// Search in frames of this many steps, and say how many frames it took
    #[arg(long, value_name = "STEPS", conflicts_with = "alternatives", value_parser = clap::value_parser!(u64).range(1..))]
    budget: Option<u64>,
    /// First build the tables that make --route optimal fastest for --radius
    #[arg(long)]
    prepare: bool,
    /// Picks the variation
    #[arg(long, value_name = "K", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    lonlat: Lonlat,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    routing: Routing,
    #[command(flatten)]
    smoothing: Smoothing,
}

#[derive(Default, Serialize)]
struct Answer {
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    length: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    length_along_slope: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost: Option<f64>,
    points: Vec<Vec<f64>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    links: Vec<Link>,
    /// How far the start and the goal were snapped.
    #[serde(skip_serializing_if = "Option::is_none")]
    moved: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    goal: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    frames: Option<u64>,
    /// The other routes, or the paths from the other starts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    others: Vec<Answer>,
    micros: f64,
}

#[derive(Serialize)]
struct Link {
    point: usize,
    tag: String,
}

/// The status of a sound query that has no path. Any other error is bad input.
pub fn status_of(error: &QueryError) -> Option<&'static str> {
    match error {
        QueryError::Outside { .. } | QueryError::TooNearWall { .. } => Some("outside"),
        QueryError::TooWide { .. } | QueryError::Unreachable | QueryError::Blocked => Some("unreachable"),
        _ => None,
    }
}

struct Run<'a> {
    args: &'a Args,
    map: CorridorMap,
    coordinates: Coordinates,
    influence: Option<InfluenceMap>,
    query: Query,
}

impl Args {
    pub fn run(self) -> Result<()> {
        self.threads.install()?;
        let map = CorridorMap::load(&self.map)?;
        let (mut planner, coordinates) = (Planner::new(&map), self.lonlat.of(&map)?);
        if self.prepare {
            planner.prepare(self.radius)?;
        }
        let influence = self.routing.influence(&planner, coordinates)?;
        let query = self.routing.query(&map, self.radius, influence.as_ref())?;
        let run = Run { args: &self, map, coordinates, influence, query };
        match &self.queries {
            Some(file) => run.batch(&mut planner, &queries::read(file, coordinates.has_floors)?),
            None => run.single(&mut planner),
        }
    }
}

impl Run<'_> {
    fn batch(&self, planner: &mut Planner, lines: &[queries::Query]) -> Result<()> {
        const AT_ONCE: usize = 4096;
        let bar = progress("planning", lines.len() as u64);
        let answer = |planner: &mut Planner, line: &queries::Query| {
            let (start, goal) = (self.coordinates.read(line.start)?, self.coordinates.read(line.goal)?);
            let query = self.query.clone().radius(line.radius.unwrap_or(self.args.radius));
            let (corridor, time) = timed(|| planner.corridor(start, goal, query));
            bar.inc(1);
            self.answer(&corridor, time)
        };
        for lines in lines.chunks(AT_ONCE) {
            let answers = planner.batch(lines, self.args.radius, answer);
            let print_all = || answers.into_iter().try_for_each(|answer| print_json(&answer?));
            if std::io::stdout().is_terminal() { bar.suspend(print_all) } else { print_all() }?;
        }
        Ok(())
    }

    fn single(&self, planner: &mut Planner) -> Result<()> {
        let (args, query) = (self.args, &self.query);
        let [starts, goals] = [&args.from, &args.to]
            .map(|points| points.iter().map(|&at| self.coordinates.read(at)).collect::<Result<Vec<_>>>());
        let (starts, goals, mut goal, mut frames) = (starts?, goals?, None, None);
        let (found, time) = timed(|| {
            Ok(match (&starts[..], &goals[..], args.alternatives, args.budget) {
                (&[start], &[goal], Some(count), _) => {
                    planner.alternatives(start, goal, query, count.into()).map(|all| all.into_iter().map(Ok).collect())
                }
                (&[start], &[goal], None, budget) => planner.begin(start, goal, query).and_then(|()| {
                    loop {
                        frames = budget.map(|_| frames.unwrap_or(0) + 1);
                        if let Some(corridor) = planner.resume(budget.unwrap_or(u64::MAX))? {
                            break Ok(vec![Ok(corridor)]);
                        }
                    }
                }),
                (&[start], _, None, None) => {
                    planner.nearest(start, goals.iter().copied(), query).map(|(index, corridor)| {
                        goal = Some(index);
                        vec![Ok(corridor)]
                    })
                }
                (_, &[goal], None, None) => planner.corridors_to(starts.iter().copied(), goal, query),
                _ => bail!("repeat only one of --from and --to, and neither with --alternatives or --budget"),
            })
        });
        let found = found?.unwrap_or_else(|error| vec![Err(error)]);
        let mut answers: Vec<Answer> =
            found.iter().map(|corridor| self.answer(corridor, time)).collect::<Result<_>>()?;
        (answers[0].goal, answers[0].frames) = (goal, frames);
        if args.json {
            let others = answers.split_off(1);
            print_json(&Answer { others, ..answers.remove(0) })?;
        } else {
            answers.iter().try_for_each(|answer| print(self.in_words(answer)))?;
        }
        match found[..] {
            [Err(error)] => Err(error.into()),
            _ => Ok(()),
        }
    }

    fn answer(&self, corridor: &Result<Corridor, QueryError>, search_time: Duration) -> Result<Answer> {
        let micros = |time: Duration| (search_time + time).as_nanos() as f64 / 1000.0;
        let corridor = match corridor {
            Ok(corridor) => corridor,
            Err(error) => {
                let (status, reason) = (status_of(error).ok_or(*error)?, Some(error.to_string()));
                return Ok(Answer { status, reason, micros: micros(Duration::ZERO), ..Answer::default() });
            }
        };
        let smoothing = &self.args.smoothing;
        let (path, time) = timed(|| {
            match self.args.style.unwrap_or(if smoothing.is_asked_for() { Style::Smooth } else { Style::Shortest }) {
                Style::Shortest => corridor.shortest_path(),
                Style::Smooth => {
                    smoothing.path(corridor, &smoothing.variation(self.args.seed), self.influence.as_ref())
                }
                Style::Backbone => corridor.backbone_path(),
            }
        });
        Ok(Answer {
            status: if path.is_partial() { "partial" } else { "found" },
            length: Some(path.length()),
            length_along_slope: (!path.heights().is_empty()).then(|| path.length_along_slope()),
            cost: Some(path.cost()),
            points: path.positions().map(|at| self.coordinates.write(at)).collect(),
            links: path
                .links()
                .iter()
                .map(|step| Link { point: step.point, tag: self.map.links()[step.link].tag.clone() })
                .collect(),
            moved: Some([Endpoint::Start, Endpoint::Goal].map(|end| path.moved(end)))
                .filter(|&moved| moved != [0.0; 2]),
            micros: micros(time),
            ..Answer::default()
        })
    }

    fn in_words(&self, answer: &Answer) -> String {
        let remarks = [
            answer.length.map(|length| format!(", length {length:.4}")),
            answer.moved.map(|[start, goal]| format!(", start moved by {start:.4}, goal by {goal:.4}")),
            answer.goal.map(|index| format!(", to goal {}", index + 1)),
            answer.frames.map(|frames| format!(", in {frames} frames")),
        ];
        let points = answer.points.iter().enumerate().map(|(index, numbers)| {
            let link = answer
                .links
                .iter()
                .find(|link| link.point == index)
                .map(|link| format!("\nby {}", link.tag.escape_debug()));
            format!("\n{}{}", self.coordinates.show_numbers(numbers), link.unwrap_or_default())
        });
        [answer.status.to_owned()].into_iter().chain(remarks.into_iter().flatten()).chain(points).collect()
    }
}
