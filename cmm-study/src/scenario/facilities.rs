//! A scenario's gates, counters, lifts, escalators and limits on doors, checked.

use cmm_levels::internal::quote;
use cmm_map::{OffMapLink, Position};
use glam::DVec2;
use serde_spanned::Spanned;

use super::Source;
use super::file::{self, File, Given};
use super::places::Places;
use crate::error::StudyError;
use crate::journeys::facilities::{Counter, DURATIONS, Escalator, FLOWS, Facilities, Gate, Lift, SPEEDS, check_tag};
use crate::journeys::queue_line::middle_of;
use crate::shape::Shape;

/// In m/s. A link's cost is the metres that one could walk in the time that it takes.
const USUAL_SPEED: f64 = 1.34;
/// In metres: of the body that a counter, a stop or a landing needs room for.
const USUAL_RADIUS: f64 = 0.2;

fn lift(source: &Source, own: &file::Lift) -> Result<Lift, StudyError> {
    if *own.capacity.get_ref() == 0 {
        return Err(source.at(&own.capacity, "`capacity` must be at least 1"));
    }
    let mut lift =
        Lift::new(own.name.get_ref(), *own.capacity.get_ref(), source.within("travel", &own.travel, DURATIONS)?);
    lift.dwell = source.number("dwell", &own.dwell, DURATIONS, lift.dwell)?;
    Ok(lift)
}

fn escalator(source: &Source, own: &file::Escalator) -> Result<Escalator, StudyError> {
    let mut escalator = Escalator::new(own.name.get_ref(), source.within("speed", &own.speed, SPEEDS)?);
    escalator.flow = source.number("flow", &own.flow, FLOWS, escalator.flow)?;
    if let Some(walking) = &own.walking {
        escalator.walking = source.distribution("walking", walking, 0.0..=1.0)?;
    }
    Ok(escalator)
}

/// Those that the lifts and escalators add to the level.
pub fn links(source: &Source, file: &File) -> Result<Vec<OffMapLink>, StudyError> {
    const MOST_STOPS: usize = 200;
    let mut links = Vec::new();
    for own in &file.lift {
        let (Some(given), lift) = (&own.stops, lift(source, own)?) else { continue };
        if !(2..=MOST_STOPS).contains(&given.get_ref().len()) {
            return Err(source.at(given, format!("a lift has from 2 to {MOST_STOPS} stops")));
        }
        let stops = given.get_ref().iter().map(|numbers| source.position(given, numbers));
        let mut stops: Vec<Position> = stops.collect::<Result<_, _>>()?;
        stops.sort_by(|a, b| a.height().unwrap_or(0.0).total_cmp(&b.height().unwrap_or(0.0)));
        for (upper, lower) in (0..stops.len()).flat_map(|upper| (0..upper).map(move |lower| (upper, lower))) {
            // The car has to come first, which takes about as long as the ride.
            let seconds = 2.0 * (lift.dwell + lift.travel * (upper - lower) as f64);
            links.push(OffMapLink::new(&lift.name, stops[lower], stops[upper]).cost(seconds * USUAL_SPEED));
        }
    }
    for own in &file.escalator {
        let (Some(line), escalator) = (&own.line, escalator(source, own)?) else { continue };
        let [from, to] = line.get_ref().each_ref().map(|numbers| source.position(line, numbers));
        let link = OffMapLink::new(&escalator.name, from?, to?).one_way();
        let seconds = link.cost / (escalator.speed + USUAL_SPEED * escalator.walking.rough_mean());
        links.push(link.cost(seconds * USUAL_SPEED));
    }
    Ok(links)
}

impl Places<'_> {
    fn queue(&self, given: &Given<Vec<[f64; 2]>>, height: Option<f64>) -> Result<Vec<DVec2>, StudyError> {
        let Some(given) = given else { return Ok(Vec::new()) };
        let points = self.source.points(given, given.get_ref().iter().copied())?;
        match points.iter().position(|&point| self.map.locate(Position::new(point, height)).is_none()) {
            Some(index) => {
                Err(self.source.at(given, format!("point {} of the queue is not on walkable ground", index + 1)))
            }
            None => Ok(points),
        }
    }

    fn gate(&mut self, own: &file::Gate) -> Result<Gate, StudyError> {
        let source = self.source;
        let service = source.distribution("service", &own.service, DURATIONS)?;
        let mut gate = Gate::new(own.name.get_ref(), source.line(&own.line)?, service);
        (gate.height, gate.queue) = (own.z, self.queue(&own.queue, own.z)?);
        let middle =
            middle_of(&gate, self.map).ok_or_else(|| source.at(&own.line, "the line crosses no walkable ground"))?;
        let clearance =
            |end: DVec2| self.map.locate(Position::new(end, middle.height())).map_or(0.0, |at| at.clearance());
        let is_shared = |end: DVec2| {
            let others = self.file.gate.iter().filter(|other| other.name != own.name);
            others.flat_map(|other| source.line(&other.line)).flatten().any(|other| other.distance(end) < USUAL_RADIUS)
        };
        if gate.line.iter().any(|&end| clearance(end) > USUAL_RADIUS && !is_shared(end)) {
            let cause = format!("the gate {} does not reach a wall, so people can walk round it", quote(&gate.name));
            self.notes.push(source.at(&own.line, cause).to_string());
        }
        Ok(gate)
    }

    fn counter(&mut self, own: &file::Counter) -> Result<Counter, StudyError> {
        let Shape::Point(place) = self.on_ground(&own.at, [USUAL_RADIUS; 2], &[])? else {
            return Err(self.source.at(&own.at, "a counter needs a point, and this is an area"));
        };
        let service = self.source.distribution("service", &own.service, DURATIONS)?;
        let mut counter = Counter::new(own.name.get_ref(), place, service);
        counter.queue = self.queue(&own.queue, place.height())?;
        Ok(counter)
    }

    /// The map must have links with the tag, whose ends are on the ground.
    fn check_links(&self, tag: &Spanned<String>, key: &str) -> Result<(), StudyError> {
        let fail = |cause: String| self.source.at(tag, format!("{}: {cause}", quote(tag.get_ref())));
        check_tag(self.map, tag.get_ref())
            .map_err(|cause| fail(format!("without `{key}` it needs links, and {cause}")))?;
        let links = self.map.links().iter().filter(|link| link.tag == *tag.get_ref());
        match links.flat_map(OffMapLink::positions).find(|&end| self.map.locate(end).is_none()) {
            Some(end) => Err(fail(format!("its end at {} is not on walkable ground", self.show(end)))),
            None => Ok(()),
        }
    }

    /// All but the exits.
    pub fn facilities(&mut self) -> Result<Facilities, StudyError> {
        let (source, file, mut facilities) = (self.source, self.file, Facilities::default());
        source.distinct("gates", file.gate.iter().map(|gate| &gate.name))?;
        let rides = file.lift.iter().map(|lift| &lift.name).chain(file.escalator.iter().map(|own| &own.name));
        source.distinct("lifts or escalators", rides)?;
        facilities.gates = file.gate.iter().map(|own| self.gate(own)).collect::<Result<_, _>>()?;
        facilities.counters = file.counter.iter().map(|own| self.counter(own)).collect::<Result<_, _>>()?;
        for own in &file.lift {
            self.check_links(&own.name, "stops")?;
            facilities.lifts.push(lift(source, own)?);
        }
        for own in &file.escalator {
            self.check_links(&own.name, "line")?;
            facilities.escalators.push(escalator(source, own)?);
        }
        for (name, flow) in file.door.iter().filter_map(|door| Some((door.name.get_ref(), door.flow.as_ref()?))) {
            facilities.door_flows.retain(|other| other.0 != *name);
            facilities.door_flows.push((name.clone(), source.within("flow", flow, FLOWS)?));
        }
        Ok(facilities)
    }
}
