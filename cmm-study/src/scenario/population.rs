//! One population of a scenario, checked.

use std::ops::{Range, RangeInclusive};

use cmm_crowd::{Crowd, Position};
use cmm_levels::internal::quote;
use cmm_map::CorridorMap;
use cmm_query::{InfluenceMap, Planner, Query};
use glam::DVec2;
use serde_spanned::Spanned;

use super::Source;
use super::demand::Demand;
use super::file::{self, File, Given, Layout};
use super::groups::Grouping;
use super::journey::Route;
use super::places::Places;
use super::source::span;
use crate::distribution::Distribution;
use crate::error::{StudyError, suggestion};
use crate::journeys::facilities::Facilities;
use crate::shape::{Region, Shape, area_of};

pub enum Start {
    Anywhere,
    Area(Region, Layout),
    /// Taken in turn. Agents may overlap there.
    Points(Vec<Position>),
    Demand(Demand),
}

pub struct Population {
    /// Its index, if it has none.
    pub name: String,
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
    /// In m/s: about the most that any of it goes at.
    pub top_speed: f64,
    pub route: Route,
    pub profile: Option<Query>,
}

impl Population {
    /// How many it adds in all.
    pub fn total(&self) -> u64 {
        self.rate
            .as_ref()
            .map_or(u64::MAX, |(rate, period)| (rate * (period.end - period.start)) as u64)
            .min(self.count)
    }

    /// Whether a run could have added so many, with so many of each trip still due.
    pub fn could_have(&self, added: u64, backlog: &std::collections::BTreeMap<u32, u64>) -> bool {
        let Start::Demand(demand) = &self.start else { return backlog.is_empty() };
        added + backlog.values().sum::<u64>() <= self.count
            && backlog.keys().all(|&trip| (trip as usize) < demand.trips.len())
    }

    /// How many are placed together.
    pub fn group_size(&self) -> usize {
        self.grouping.as_ref().map_or(1, |grouping| grouping.size.unwrap_or(self.count as usize))
    }

    pub fn new(places: &mut Places, facilities: &Facilities, index: usize) -> Result<Self, StudyError> {
        let Places { source, file, map, .. } = *places;
        let (own, entry) = (file.population[index].get_ref(), &file.population[index]);
        let distribution = |name: &str, value: &Given<Distribution>, allowed: RangeInclusive<f64>| {
            value.as_ref().map(|value| source.distribution(name, value, allowed)).transpose()
        };
        let radius = distribution("radius", &own.radius, 0.01..=1000.0)?.unwrap_or(Distribution::Fixed(0.2));
        let grouping = Grouping::new(source, file, index)?;
        let mut route = places.route(index, facilities, radius.range())?;
        route.journey.facing = grouping.as_ref().and_then(|grouping| grouping.facing);
        let rate = own
            .rate
            .as_ref()
            .map(|rate| Ok((source.within("rate", rate, 0.0..=1e6)?, source.period(&own.from, &own.until)?)))
            .transpose()?;
        if let Some(span) = span(&own.from).or(span(&own.until)).filter(|_| rate.is_none()) {
            return Err(source
                .error(Some(span), "`from` and `until` are for a population with a `rate`; did you mean `delay`?"));
        }

        source.at_most_one(&[("count", span(&own.count)), ("density", span(&own.density))])?;
        let mut count = own.count.as_ref().map(|count| u64::from(*count.get_ref()));
        let start = start(places, index, count, &route, radius.range())?;
        if let Start::Demand(demand) = &start {
            count = Some(demand.departures.len() as u64);
        }
        let area =
            if let Start::Area(region, _) = &start { area_of(&region.ring) } else { map.summary().walkable_area };
        if let Some(density) = &own.density {
            count = Some((source.within("density", density, 0.0..=100.0)? * area).round() as u64);
        }
        let listed = own.positions.as_ref().map(|positions| positions.get_ref().len() as u64);
        let count = match (count, &rate) {
            (None, Some(_)) => u64::MAX,
            _ => count.or(listed).ok_or_else(|| {
                source.at(entry, "a population needs `count`, `density`, `positions`, `rate` or `demand`")
            })?,
        };
        let is_gradual = rate.is_some() || matches!(&start, Start::Demand(demand) if !demand.is_present);
        if !is_gradual && count > Crowd::MAX_AGENTS as u64 {
            return Err(source.at(entry, format!("{count} agents are more than the limit of {}", Crowd::MAX_AGENTS)));
        }

        let speed = distribution("speed", &own.speed, 0.01..=100.0)?;
        let driven = own.velocity.as_ref().map_or(0.0, |velocity| DVec2::from(*velocity.get_ref()).length().min(100.0));
        Ok(Self {
            top_speed: speed.as_ref().map_or(2.2, |speed| speed.range()[1]).max(driven),
            name: own.name.clone().unwrap_or(index.to_string()),
            span: entry.span(),
            count,
            rate,
            start,
            radius,
            delay: distribution("delay", &own.delay, 0.0..=1e7)?.unwrap_or(Distribution::Fixed(0.0)),
            speed,
            acceleration: distribution("acceleration", &own.acceleration, 0.01..=1000.0)?,
            lane: distribution("lane", &own.lane, -1.0..=1.0)?,
            variation: distribution("variation", &own.variation, 0.0..=1.0)?,
            priority: distribution("priority", &own.priority, -100.0..=100.0)?,
            boldness: distribution("boldness", &own.boldness, 0.0..=1.0)?,
            urgency: distribution("urgency", &own.urgency, 0.0..=1.0)?,
            grouping,
            route,
            profile: profile(source, own, map)?,
        })
    }
}

fn start(
    places: &mut Places,
    index: usize,
    count: Option<u64>,
    route: &Route,
    radii: [f64; 2],
) -> Result<Start, StudyError> {
    let (source, own) = (places.source, places.file.population[index].get_ref());
    let demand = ("demand", span(&own.demand));
    let starts = [("area", span(&own.area)), ("positions", span(&own.positions)), ("circle", span(&own.circle))];
    source.at_most_one(&[&starts[..], std::slice::from_ref(&demand)].concat())?;
    for key in [
        ("count", span(&own.count)),
        ("density", span(&own.density)),
        ("rate", span(&own.rate)),
        ("group", span(&own.group)),
    ] {
        source.at_most_one(&[demand.clone(), key])?;
    }
    if own.demand.is_some() {
        return places.demand(index, route.legs.first(), radii).map(Start::Demand);
    }
    if let Some(present) = &own.present {
        return Err(source.at(present, "`present` is for a population with a `demand`"));
    }
    let (others, mut shapes) = (places.places_of(own)?, Vec::new());
    if let Some(positions) = &own.positions {
        for numbers in positions.get_ref() {
            shapes.push(places.settle_at(positions, source.position(positions, numbers)?.into(), radii, &others)?);
        }
        shapes.first().ok_or_else(|| source.at(positions, "`positions` is empty"))?;
    }
    if let Some(circle) = &own.circle {
        let count = count
            .filter(|&count| count <= Crowd::MAX_AGENTS as u64)
            .ok_or_else(|| source.at(circle, "a circle needs a `count` within the limit"))?;
        let [x, y, radius] = *circle.get_ref();
        let DVec2 { x, y } = source.point(circle, [x, y])?;
        let angles =
            (0..count.max(1)).map(|index| libm::sincos(std::f64::consts::TAU * index as f64 / count.max(1) as f64));
        return Ok(Start::Points(angles.map(|(sin, cos)| [x + radius * cos, y + radius * sin].into()).collect()));
    }
    if let Some(area) = &own.area {
        shapes.push(places.on_ground(area, radii, &others)?);
    }
    if let Some(leg) = route.legs.first() {
        places.check_leg(&shapes, leg, radii)?;
    }
    Ok(match &shapes[..] {
        [] => Start::Anywhere,
        [Shape::Area(region)] => Start::Area(region.clone(), own.layout),
        points => Start::Points(points.iter().map(Shape::centre).collect()),
    })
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
    let on_the_map =
        |&[x, y, strength, reach]: &[f64; 4]| Ok(cmm_query::Source::new(source.point(given, [x, y])?, strength, reach));
    let sources: Vec<_> = given.get_ref().iter().map(on_the_map).collect::<Result<_, _>>()?;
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
