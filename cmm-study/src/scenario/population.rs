//! One population of a scenario, checked.

use std::ops::{Range, RangeInclusive};

use cmm_crowd::{Crowd, Goal, Position};
use cmm_levels::internal::quote;
use cmm_map::CorridorMap;
use cmm_query::{InfluenceMap, Planner, Query};
use glam::DVec2;
use serde_spanned::Spanned;

use super::Source;
use super::file::{self, Behaviour, File, Given, Layout};
use super::groups::Grouping;
use super::values::{Distribution, Region, Shape, area_of};
use crate::error::{StudyError, suggestion};

pub enum Start {
    Anywhere,
    Area(Region, Layout),
    /// Taken in turn. Agents may overlap there.
    Points(Vec<Position>),
}

/// What an agent does after its waypoints.
pub enum Ending {
    Goal(Goal),
    /// It leaves the crowd on arrival.
    Exit(Goal),
    /// Through this point, to the other side.
    Cross(DVec2),
    /// The first agent of an earlier population.
    Follow(usize),
}

pub struct Population {
    pub span: Range<usize>,
    pub count: u64,
    /// Agents a second, and when, for a source.
    pub rate: Option<(f64, Range<f64>)>,
    pub start: Start,
    pub radius: Distribution,
    pub delay: Distribution,
    pub speed: Option<Distribution>,
    pub acceleration: Option<Distribution>,
    pub lane: Option<Distribution>,
    pub variation: Option<Distribution>,
    pub priority: Option<Distribution>,
    pub boldness: Option<Distribution>,
    pub urgency: Option<Distribution>,
    pub grouping: Option<Grouping>,
    pub waypoints: Goal,
    pub repeats: bool,
    pub ending: Ending,
    pub profile: Option<Query>,
}

fn goal_of(shape: Shape) -> Goal {
    match shape {
        Shape::Point(point) => Goal::point(point),
        Shape::Area(Region { ring, height }) => Goal::area(ring.into_iter().map(|at| Position::new(at, height))),
    }
}

/// Refuses more than one of some keys that exclude each other.
fn at_most_one(source: &Source, keys: &[(&str, Option<Range<usize>>)]) -> Result<(), StudyError> {
    match keys.iter().filter(|key| key.1.is_some()).collect::<Vec<_>>()[..] {
        [first, second, ..] => {
            Err(source.error(second.1.clone(), format!("`{}` and `{}` exclude each other", first.0, second.0)))
        }
        _ => Ok(()),
    }
}

pub fn span<T>(value: &Given<T>) -> Option<Range<usize>> {
    value.as_ref().map(Spanned::span)
}

impl Population {
    /// How many it adds in all.
    pub fn total(&self) -> u64 {
        self.rate
            .as_ref()
            .map_or(u64::MAX, |(rate, period)| (rate * (period.end - period.start)) as u64)
            .min(self.count)
    }

    pub fn new(source: &Source, file: &File, index: usize, map: &CorridorMap) -> Result<Self, StudyError> {
        let (own, entry) = (file.population[index].get_ref(), &file.population[index]);
        let distribution = |name: &str, value: &Given<Distribution>, allowed: RangeInclusive<f64>| {
            let check = |value: &Spanned<Distribution>| match value.get_ref().range() {
                [least, most] if least <= most && allowed.contains(&least) && allowed.contains(&most) => {
                    Ok(value.get_ref().clone())
                }
                [least, most] if least > most => {
                    Err(source.at(value, format!("`{name}` needs a `min` below its `max`")))
                }
                _ => Err(source.at(value, format!("`{name}` must stay from {} to {}", allowed.start(), allowed.end()))),
            };
            value.as_ref().map(check).transpose()
        };
        let rate = own
            .rate
            .as_ref()
            .map(|rate| Ok((source.within("rate", rate, 0.0..=1e6)?, source.period(&own.from, &own.until)?)))
            .transpose()?;
        if let Some(span) = span(&own.from).or(span(&own.until)).filter(|_| rate.is_none()) {
            return Err(source
                .error(Some(span), "`from` and `until` are for a population with a `rate`; did you mean `delay`?"));
        }

        at_most_one(source, &[("count", span(&own.count)), ("density", span(&own.density))])?;
        let mut count = own.count.as_ref().map(|count| u64::from(*count.get_ref()));
        let start = start(source, file, own, count)?;
        let area =
            if let Start::Area(region, _) = &start { area_of(&region.ring) } else { map.summary().walkable_area };
        if let Some(density) = &own.density {
            count = Some((source.within("density", density, 0.0..=100.0)? * area).round() as u64);
        }
        let listed = own.positions.as_ref().map(|positions| positions.get_ref().len() as u64);
        let count = match (count, &rate) {
            (None, Some(_)) => u64::MAX,
            _ => count
                .or(listed)
                .ok_or_else(|| source.at(entry, "a population needs `count`, `density`, `positions` or `rate`"))?,
        };
        if rate.is_none() && count > Crowd::MAX_AGENTS as u64 {
            return Err(source.at(entry, format!("{count} agents are more than the limit of {}", Crowd::MAX_AGENTS)));
        }

        let waypoints = own.waypoints.iter().map(|place| source.shape(file, place).map(goal_of));
        Ok(Self {
            span: entry.span(),
            count,
            rate,
            start,
            radius: distribution("radius", &own.radius, 0.01..=1000.0)?.unwrap_or(Distribution::Fixed(0.2)),
            delay: distribution("delay", &own.delay, 0.0..=1e7)?.unwrap_or(Distribution::Fixed(0.0)),
            speed: distribution("speed", &own.speed, 0.01..=100.0)?,
            acceleration: distribution("acceleration", &own.acceleration, 0.01..=1000.0)?,
            lane: distribution("lane", &own.lane, -1.0..=1.0)?,
            variation: distribution("variation", &own.variation, 0.0..=1.0)?,
            priority: distribution("priority", &own.priority, -100.0..=100.0)?,
            boldness: distribution("boldness", &own.boldness, 0.0..=1.0)?,
            urgency: distribution("urgency", &own.urgency, 0.0..=1.0)?,
            grouping: Grouping::new(source, file, index)?,
            waypoints: waypoints.into_iter().try_fold(Goal::stand(), |goal, next| Ok(goal.then(next?)))?,
            repeats: own.repeat,
            ending: ending(source, file, index)?,
            profile: profile(source, own, map)?,
        })
    }
}

fn start(source: &Source, file: &File, own: &file::Population, count: Option<u64>) -> Result<Start, StudyError> {
    at_most_one(
        source,
        &[("area", span(&own.area)), ("positions", span(&own.positions)), ("circle", span(&own.circle))],
    )?;
    if let Some(positions) = &own.positions {
        let point = |numbers: &Vec<f64>| match numbers[..] {
            [x, y] => Ok([x, y].into()),
            [x, y, z] => Ok([x, y, z].into()),
            _ => Err(source.at(positions, "a position is two or three numbers")),
        };
        let points: Vec<Position> = positions.get_ref().iter().map(point).collect::<Result<_, _>>()?;
        return if points.is_empty() {
            Err(source.at(positions, "`positions` is empty"))
        } else {
            Ok(Start::Points(points))
        };
    }
    if let Some(circle) = &own.circle {
        let count = count
            .filter(|&count| count <= Crowd::MAX_AGENTS as u64)
            .ok_or_else(|| source.at(circle, "a circle needs a `count` within the limit"))?;
        let [x, y, radius] = *circle.get_ref();
        let angles =
            (0..count.max(1)).map(|index| libm::sincos(std::f64::consts::TAU * index as f64 / count.max(1) as f64));
        return Ok(Start::Points(angles.map(|(sin, cos)| [x + radius * cos, y + radius * sin].into()).collect()));
    }
    Ok(match own.area.as_ref().map(|area| source.shape(file, area)).transpose()? {
        None => Start::Anywhere,
        Some(Shape::Point(point)) => Start::Points(vec![point]),
        Some(Shape::Area(region)) => Start::Area(region, own.layout),
    })
}

fn ending(source: &Source, file: &File, index: usize) -> Result<Ending, StudyError> {
    let own = file.population[index].get_ref();
    let keys = [
        ("goal", span(&own.goal)),
        ("exits", own.exits.first().map(Spanned::span)),
        ("behaviour", span(&own.behaviour)),
        ("follow", span(&own.follow)),
        ("velocity", span(&own.velocity)),
    ];
    at_most_one(source, &keys)?;
    if let Some(leader) = &own.follow {
        return earlier_population(source, file, index, leader).map(Ending::Follow);
    }
    if !own.exits.is_empty() {
        let exits: Vec<Goal> =
            own.exits.iter().map(|exit| source.shape(file, exit).map(goal_of)).collect::<Result<_, _>>()?;
        return Ok(Ending::Exit(Goal::any_of(exits)));
    }
    Ok(Ending::Goal(match (&own.goal, &own.velocity, own.behaviour.as_ref().map(Spanned::get_ref)) {
        (Some(goal), ..) => goal_of(source.shape(file, goal)?),
        (_, Some(velocity), _) => Goal::drive(*velocity.get_ref()),
        (.., None | Some(Behaviour::Stand)) => Goal::stand(),
        (.., Some(Behaviour::Roam)) => Goal::roam(),
        (.., Some(Behaviour::Wander)) => Goal::wander(),
        (.., Some(Behaviour::Cross)) => {
            let circle = own
                .circle
                .as_ref()
                .ok_or_else(|| source.error(span(&own.behaviour), "only a population on a `circle` can cross it"))?;
            return Ok(Ending::Cross(DVec2::from_slice(circle.get_ref())));
        }
    }))
}

fn profile(source: &Source, own: &file::Population, map: &CorridorMap) -> Result<Option<Query>, StudyError> {
    let mut query = Query::default();
    for (name, cost) in &own.costs {
        let unknown = || {
            source.at(
                cost,
                format!("the level has no tag {}; {}", quote(name), suggestion(name, map.annotations().tags())),
            )
        };
        query = query.cost(map.tag(name).ok_or_else(unknown)?, source.within(name, cost, 0.0..=f64::INFINITY)?);
    }
    if let Some(given) = &own.influence {
        query = with_influence(source, query, given, map)?;
    }
    Ok((own.influence.is_some() || !own.costs.is_empty()).then_some(query))
}

pub fn with_influence(
    source: &Source,
    query: Query,
    given: &Spanned<Vec<[f64; 4]>>,
    map: &CorridorMap,
) -> Result<Query, StudyError> {
    let sources = Vec::from_iter(
        given.get_ref().iter().map(|&[x, y, strength, reach]| cmm_query::Source::new([x, y], strength, reach)),
    );
    let spacing = (map.bounds()[1] - map.bounds()[0]).max_element() / 300.0;
    let influence =
        InfluenceMap::new(&Planner::new(map), spacing, &sources).map_err(|error| source.at(given, error))?;
    Ok(query.influence(&influence, 1.0))
}

/// The index of the population with a name, among the first `known`.
pub fn earlier_population(
    source: &Source,
    file: &File,
    known: usize,
    name: &Spanned<String>,
) -> Result<usize, StudyError> {
    let names = || file.population[..known].iter().map(|other| other.get_ref().name.as_deref().unwrap_or_default());
    let cause =
        || format!("no earlier population is named {}; {}", quote(name.get_ref()), suggestion(name.get_ref(), names()));
    names().position(|other| other == name.get_ref()).ok_or_else(|| source.at(name, cause()))
}
