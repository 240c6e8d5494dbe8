//! Where a population goes, checked.

use std::ops::Range;

use cmm_crowd::Goal;
use cmm_levels::internal::quote;
use glam::DVec2;
use serde_spanned::Spanned;

use super::file::{self, Behaviour};
use super::places::Places;
use super::population::earlier_population;
use super::source::span;
use crate::error::{StudyError, suggestion};
use crate::journeys::facilities::Facilities;
use crate::journeys::journey::{ExitChoice, Journey, Stage, Wait};
use crate::reach::Reach;
use crate::shape::Shape;

/// What an agent does after its stages and waypoints.
#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    /// It stops at a place.
    Goal,
    /// It leaves the crowd on arrival.
    Exit,
    /// It stands, roams or is driven, for ever.
    Behaviour,
    /// Through this point, to the other side.
    Cross(DVec2),
    /// The first agent of an earlier population.
    Follow(usize),
}

/// Places, any of which will do as the next on a journey, and where they are written.
pub struct Leg {
    pub places: Vec<Shape>,
    pub span: Range<usize>,
}

pub struct Route {
    pub journey: Journey,
    pub ending: Ending,
    pub legs: Vec<Leg>,
}

impl Places<'_> {
    /// Every place that a population names, as it is written.
    pub fn places_of(&self, own: &file::Population) -> Result<Vec<Shape>, StudyError> {
        let stages = own.stages.iter().flat_map(|stage| &stage.get_ref().to);
        let places = own.exits.iter().chain(&own.goal).chain(stages).chain(&own.waypoints).chain(&own.area);
        let mut shapes: Vec<Shape> = places.map(|place| self.shape(place)).collect::<Result<_, _>>()?;
        if let Some(positions) = &own.positions {
            shapes.extend(
                positions
                    .get_ref()
                    .first()
                    .map(|first| self.source.position(positions, first))
                    .transpose()?
                    .map(Shape::from),
            );
        }
        Ok(shapes)
    }

    pub fn route(&mut self, index: usize, facilities: &Facilities, radii: [f64; 2]) -> Result<Route, StudyError> {
        let (source, own) = (self.source, self.file.population[index].get_ref());
        let first_exit = own.exits.first().map(Spanned::span);
        source.at_most_one(&[
            ("demand", span(&own.demand)),
            ("goal", span(&own.goal)),
            ("exits", first_exit.clone()),
            ("behaviour", span(&own.behaviour)),
            ("follow", span(&own.follow)),
            ("velocity", span(&own.velocity)),
        ])?;
        if let Some(stage) = own.stages.first().filter(|_| own.repeat) {
            return Err(source.at(stage, "`stages` and `repeat` exclude each other"));
        }
        let others = self.places_of(own)?;
        let (mut journey, mut legs) = (Journey { repeats: own.repeat, ..Journey::default() }, Vec::new());
        for entry in &own.stages {
            let stage = self.stage(entry, radii, &others)?;
            stage.check(facilities).map_err(|cause| source.at(entry, cause))?;
            let places = match &stage {
                Stage::Counter(_) if own.group.is_some() => {
                    return Err(source.at(entry, "a group cannot queue at a counter"));
                }
                Stage::Counter(name) => {
                    facilities.counters.iter().filter(|own| own.name == *name).map(|own| own.place.into()).collect()
                }
                Stage::Wait(place, _) => Vec::from_iter(place.clone()),
            };
            legs.extend((!places.is_empty()).then(|| Leg { places, span: entry.span() }));
            journey.stages.push(stage);
        }
        for place in &own.waypoints {
            journey.waypoints.push(self.on_ground(place, radii, &others)?);
            legs.push(Leg { places: Vec::from_iter(journey.waypoints.last().cloned()), span: place.span() });
        }
        if let Some(place) = &own.goal {
            journey.goal = Some(self.on_ground(place, radii, &others)?);
            legs.push(Leg { places: Vec::from_iter(journey.goal.clone()), span: place.span() });
        }
        let exits: Vec<usize> =
            own.exits.iter().map(|exit| self.exit(exit, radii, &others)).collect::<Result<_, _>>()?;
        journey.exit_names = exits.iter().map(|&exit| self.exits[exit].name.clone()).collect();
        legs.extend(
            first_exit
                .map(|span| Leg { places: exits.iter().map(|&exit| self.exits[exit].place.clone()).collect(), span }),
        );
        journey.choice = self.exit_choice(own)?;
        journey.behaviour = match (&own.velocity, own.behaviour.as_ref().map(Spanned::get_ref)) {
            (Some(velocity), _) => Goal::drive(*velocity.get_ref()),
            (_, Some(Behaviour::Roam)) => Goal::roam(),
            (_, Some(Behaviour::Wander)) => Goal::wander(),
            _ => Goal::stand(),
        };
        for pair in legs.windows(2) {
            self.check_leg(&pair[0].places, &pair[1], radii)?;
        }
        Ok(Route { journey, ending: self.ending(index)?, legs })
    }

    /// Fails if one of `from` has no part that leads to a place of a leg.
    pub fn check_leg(&self, from: &[Shape], to: &Leg, radii: [f64; 2]) -> Result<(), StudyError> {
        let reach = Reach::to(self.map, &to.places, radii);
        let leads_there =
            |from: &&Shape| from.samples(self.map, radii[0]).any(|at| reach.admits(self.map, &at, radii[0]));
        let Some(from) = from.iter().find(|from| !leads_there(from)).filter(|_| self.has_all_its_ground()) else {
            return Ok(());
        };
        let is_closed_in =
            |place: &&Shape| !place.samples(self.map, radii[0]).any(|at| self.is_on_mainland(&at, radii[0]));
        let ends = [from, &to.places[0]];
        let hint = match ends.map(|end| is_closed_in(&end)) {
            [true, false] => ": the first is closed in, as in a courtyard",
            [false, true] => ": the second is closed in, as in a courtyard",
            _ => "",
        };
        let [from, goal] = ends.map(|place| self.show(place.centre()));
        let cause = format!("no way leads from {from} to {goal} for a body of radius {}{hint}", radii[0]);
        Err(self.source.error(Some(to.span.clone()), cause))
    }

    fn stage(&mut self, entry: &Spanned<file::Stage>, radii: [f64; 2], others: &[Shape]) -> Result<Stage, StudyError> {
        let (source, own) = (self.source, entry.get_ref());
        let counter = ("counter", span(&own.counter));
        source.at_most_one(&[("to", span(&own.to)), counter.clone()])?;
        source.at_most_one(&[
            ("wait", span(&own.wait)),
            ("until", span(&own.until)),
            ("signal", span(&own.signal)),
            counter,
        ])?;
        let wait = match (&own.counter, &own.wait, &own.until, &own.signal) {
            (Some(name), ..) => return Ok(Stage::Counter(name.get_ref().clone())),
            (_, Some(seconds), ..) => Wait::For(seconds.get_ref().clone()),
            (.., Some(time), _) => Wait::Until(*time.get_ref()),
            (.., Some(signal)) => {
                let (name, known) =
                    (signal.get_ref(), || self.file.signal.iter().map(|own| own.name.get_ref().as_str()));
                if known().all(|other| other != name) {
                    let cause = format!("there is no [[signal]] {}; {}", quote(name), suggestion(name, known()));
                    return Err(source.at(signal, cause));
                }
                Wait::Signal(name.clone())
            }
            _ if own.to.is_some() => Wait::Until(0.0),
            _ => return Err(source.at(entry, "a stage needs `to`, `wait`, `until`, `signal` or `counter`")),
        };
        Ok(Stage::Wait(own.to.as_ref().map(|place| self.on_ground(place, radii, others)).transpose()?, wait))
    }

    fn exit_choice(&self, own: &file::Population) -> Result<ExitChoice, StudyError> {
        self.source.at_most_one(&[("shares", span(&own.shares)), ("familiarity", span(&own.familiarity))])?;
        let (given, choice) = match (&own.shares, &own.familiarity) {
            (Some(shares), _) => (shares, ExitChoice::Shares(shares.get_ref().clone())),
            (_, Some(chances)) => (chances, ExitChoice::Familiarity(chances.get_ref().clone())),
            _ => return Ok(ExitChoice::Quickest),
        };
        choice.check(own.exits.len()).map_err(|cause| self.source.at(given, cause))?;
        Ok(choice)
    }

    fn ending(&self, index: usize) -> Result<Ending, StudyError> {
        let (source, own) = (self.source, self.file.population[index].get_ref());
        if let Some(leader) = &own.follow {
            return earlier_population(source, self.file, index, leader).map(Ending::Follow);
        }
        if let Some(behaviour) = own.behaviour.as_ref().filter(|own| *own.get_ref() == Behaviour::Cross) {
            let no_circle = || source.at(behaviour, "only a population on a `circle` can cross it");
            let circle = own.circle.as_ref().ok_or_else(no_circle)?;
            return Ok(Ending::Cross(source.point(circle, DVec2::from_slice(circle.get_ref()))?));
        }
        let stays_at_its_last_stage = !own.stages.is_empty() && own.behaviour.is_none() && own.velocity.is_none();
        Ok(match own {
            _ if !own.exits.is_empty() || own.demand.is_some() => Ending::Exit,
            _ if (own.goal.is_some() || stays_at_its_last_stage) && !own.repeat => Ending::Goal,
            _ => Ending::Behaviour,
        })
    }
}
