//! The flags that say what a path is to be, which `path`, `draw` and `probe` share.

use anyhow::{Context, Result};
use cmm_map::{CorridorMap, Tag};
use cmm_query::{Corridor, Falloff, InfluenceMap, Path, Planner, Query, Route, Source, Variation};
use glam::DVec2;

use crate::arguments::{direction, finite, number_list, share};
use crate::coordinates::Coordinates;

#[derive(Clone, Copy, clap::ValueEnum)]
enum RouteName {
    /// Nearly always the shortest, and never more than 7% longer
    Fast,
    /// The true shortest path
    Optimal,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Route")]
pub struct Routing {
    /// How hard the search tries
    #[arg(long, default_value = "fast")]
    route: RouteName,
    /// Keep this much more than the radius from the walls, wherever there is room
    #[arg(long, value_name = "DISTANCE", default_value_t = 0.0, allow_negative_numbers = true)]
    clearance: f64,
    /// Move a start or goal that is in or near a wall by up to this much
    #[arg(long, value_name = "DISTANCE", default_value_t = 0.0, allow_negative_numbers = true)]
    snap: f64,
    /// Go as near as possible to a goal that is cut off
    #[arg(long)]
    partial: bool,
    /// Multiply the cost of the areas and links with a tag; may be repeated
    #[arg(long, value_name = "TAG=FACTOR", value_parser = cost)]
    cost: Vec<(String, f64)>,
    /// Keep off the areas and links with a tag; may be repeated
    #[arg(long, value_name = "TAG")]
    exclude: Vec<String>,
    /// Open a door; may be repeated
    #[arg(long, value_name = "DOOR")]
    open: Vec<String>,
    /// Close a door; may be repeated
    #[arg(long, value_name = "DOOR")]
    close: Vec<String>,
    /// A source that allures, or repels if its strength is negative. It fades evenly, or by half
    /// over HALVING; may be repeated
    #[arg(long, value_name = "X,Y,STRENGTH,REACH[,HALVING]", value_parser = source, allow_hyphen_values = true)]
    influence: Vec<Vec<f64>>,
    /// The spacing of the influence map [default: a 300th of the map's longer side]
    #[arg(long, value_name = "DISTANCE")]
    spacing: Option<f64>,
}

fn cost(text: &str) -> Result<(String, f64), String> {
    let (tag, factor) = text.rsplit_once('=').ok_or("expected TAG=FACTOR")?;
    Ok((tag.trim().into(), factor.trim().parse().map_err(|_| format!("`{factor}` is not a number"))?))
}

fn source(text: &str) -> Result<Vec<f64>, String> {
    Some(number_list(text)?).filter(|numbers| matches!(numbers.len(), 4 | 5)).ok_or("expected 4 or 5 numbers".into())
}

fn known<'a>(names: impl Iterator<Item = &'a str>) -> String {
    cmm_levels::internal::listed(names)
}

pub fn tag_named(map: &CorridorMap, name: &str) -> Result<Tag> {
    map.tag(name)
        .with_context(|| format!("there is no tag {name:?}; the map's are {}", known(map.annotations().tags())))
}

impl Routing {
    pub fn influence(&self, planner: &Planner, coordinates: Coordinates) -> Result<Option<InfluenceMap>> {
        let source = |numbers: &Vec<f64>| {
            let source = Source::new(coordinates.read_in_plan(DVec2::from_slice(numbers))?, numbers[2], numbers[3]);
            Ok(numbers.get(4).map_or(source, |&halving| source.falloff(Falloff::Exponential(halving))))
        };
        let sources: Vec<Source> = self.influence.iter().map(source).collect::<Result<_>>()?;
        let [min, max] = planner.map().bounds();
        let spacing = self.spacing.unwrap_or((max - min).max_element() / 300.0);
        Ok((!sources.is_empty()).then(|| InfluenceMap::new(planner, spacing, &sources)).transpose()?)
    }

    pub fn query(&self, map: &CorridorMap, radius: f64, influence: Option<&InfluenceMap>) -> Result<Query> {
        let route = if matches!(self.route, RouteName::Fast) { Route::Fast } else { Route::Optimal };
        let mut query = Query::new(radius).route(route).clearance(self.clearance).snap(self.snap);
        if self.partial {
            query = query.partial();
        }
        let exclusions = self.exclude.iter().map(|tag| (tag, f64::INFINITY));
        for (tag, factor) in self.cost.iter().map(|entry| (&entry.0, entry.1)).chain(exclusions) {
            query = query.cost(tag_named(map, tag)?, factor);
        }
        for (name, is_open) in
            self.open.iter().map(|name| (name, true)).chain(self.close.iter().map(|name| (name, false)))
        {
            let doors = || known(map.doors().iter().map(|door| door.name.as_str()));
            query.set_door(
                map.door(name).with_context(|| format!("there is no door {name:?}; the map's are {}", doors()))?,
                is_open,
            );
        }
        Ok(influence.into_iter().fold(query, |query, map| query.influence(map, 1.0)))
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Smooth paths")]
pub struct Smoothing {
    /// How far a path strays at random, from 0 to 1
    #[arg(long, value_name = "V", value_parser = share)]
    pub variation: Option<f64>,
    /// Keep to one side, from 1 (left) to -1 (right)
    #[arg(long, value_name = "left|right|N", value_parser = lane, allow_negative_numbers = true)]
    pub lane: Option<f64>,
    /// Cut corners, from 0 to 1
    #[arg(long, value_name = "S", value_parser = share)]
    pub shortcut: Option<f64>,
    /// Turn no tighter than this where there is room
    #[arg(long, value_name = "R", value_parser = crate::arguments::distance)]
    turn_radius: Option<f64>,
    /// The direction to set off in
    #[arg(long, value_name = "DX,DY", value_parser = direction, allow_hyphen_values = true)]
    heading: Option<DVec2>,
    /// Push the path up the influence's slope with this strength
    #[arg(long, value_name = "STRENGTH", requires = "influence", value_parser = finite, allow_negative_numbers = true)]
    push: Option<f64>,
}

fn lane(text: &str) -> Result<f64, String> {
    match text {
        "left" => Ok(0.6),
        "right" => Ok(-0.6),
        _ => text
            .parse()
            .ok()
            .filter(|lane: &f64| lane.abs() <= 1.0)
            .ok_or("expected left, right, or a number from -1 to 1".into()),
    }
}

impl Smoothing {
    pub fn is_asked_for(&self) -> bool {
        self.heading.is_some()
            || [self.variation, self.lane, self.shortcut, self.turn_radius, self.push].iter().any(Option::is_some)
    }

    pub fn variation(&self, seed: u64) -> Variation {
        let [amount, lane, shortcut, turn_radius] =
            [self.variation, self.lane, self.shortcut, self.turn_radius].map(Option::unwrap_or_default);
        Variation::perlin(seed)
            .amount(amount)
            .lane(lane)
            .shortcut(shortcut)
            .turn_radius(turn_radius)
            .heading(self.heading.unwrap_or_default())
    }

    pub fn path(&self, corridor: &Corridor, variation: &Variation, influence: Option<&InfluenceMap>) -> Path {
        let push = influence.zip(self.push);
        corridor.smooth_path_with(variation, |step| {
            push.map_or(DVec2::ZERO, |(map, strength)| map.gradient(step.position) * strength)
        })
    }
}
