//! The groups and flights of a scenario, checked as far as they can be without their members.

use std::ops::Range;

use cmm_crowd::{AgentId, Crowd, Flight, Formation, FormationSlot, Group, Profile, Urge};
use cmm_map::CorridorMap;
use cmm_query::Query;
use glam::DVec2;
use serde_spanned::Spanned;

use super::Source;
use super::file::{self, File, GroupKind, UrgeKind};
use super::population::{earlier_population, with_influence};
use super::source::span;
use crate::error::StudyError;
use crate::shape::{Shape, bounds_of};

pub struct Grouping {
    /// Without one, the whole population is a group.
    pub size: Option<usize>,
    /// In turn.
    pub roles: Vec<u32>,
    pub facing: Option<DVec2>,
    group: Group,
    /// Of a coherent group, where they are given.
    limits: Option<[Option<f64>; 2]>,
    file: file::Group,
    urges: Vec<UrgePlan>,
}

pub struct FlightPlan {
    pub span: Range<usize>,
    pub profile: Option<Query>,
    flight: Flight,
    urges: Vec<UrgePlan>,
}

struct UrgePlan {
    kind: UrgeKind,
    radius: f64,
    weight: f64,
    /// The population to flee.
    from: usize,
}

/// What urges may refer to, once a run is under way.
pub struct Cast<'a> {
    pub crowd: &'a Crowd,
    pub profile: Option<Profile>,
    /// The first agent of each population.
    pub firsts: &'a dyn Fn(usize) -> Option<AgentId>,
}

impl Cast<'_> {
    /// The last first, as each one that is added goes before the others.
    fn urges<'a>(&'a self, plans: &'a [UrgePlan]) -> impl Iterator<Item = (Urge, f64)> + 'a {
        plans.iter().rev().filter_map(|&UrgePlan { kind, radius, weight, from }| {
            let urge = match kind {
                UrgeKind::Separation => Urge::Separation(radius),
                UrgeKind::Alignment => Urge::Alignment(radius),
                UrgeKind::Cohesion => Urge::Cohesion(radius),
                UrgeKind::Influence => Urge::Influence(self.profile?),
                UrgeKind::Flee => {
                    let enemy = self.crowd.agent((self.firsts)(from)?).ok()?;
                    enemy.group.map_or(Urge::Flee(enemy.id, radius), |group| Urge::FleeGroup(group, radius))
                }
            };
            Some((urge, weight))
        })
    }
}

/// Only the first `known` populations may be fled.
fn urges(
    source: &Source,
    file: &File,
    given: &[Spanned<file::Urge>],
    known: usize,
    has_influence: bool,
) -> Result<Vec<UrgePlan>, StudyError> {
    let plan = |entry: &Spanned<file::Urge>| {
        let own = entry.get_ref();
        let from = match (own.kind, &own.from) {
            (UrgeKind::Flee, Some(name)) => earlier_population(source, file, known, name)?,
            (UrgeKind::Flee, None) => return Err(source.at(entry, "`flee` needs `from`, the name of a population")),
            (_, Some(name)) => return Err(source.at(name, "`from` is for an urge to `flee`")),
            (UrgeKind::Influence, _) if !has_influence => {
                return Err(source.at(entry, "there is no `influence` to follow"));
            }
            _ => 0,
        };
        if own.radius.is_none() != (own.kind == UrgeKind::Influence) {
            return Err(source.at(entry, "every urge but `influence` needs a `radius`, and that one has none"));
        }
        let radius = source.number("radius", &own.radius, 0.01..=1000.0, 1.0)?;
        Ok(UrgePlan { kind: own.kind, radius, weight: source.number("weight", &own.weight, 0.0..=100.0, 1.0)?, from })
    };
    given.iter().map(plan).collect()
}

fn formation(own: &file::Group) -> Option<Formation> {
    let slot = |slot: &file::Slot| FormationSlot::at(slot.at).facing(slot.facing.unwrap_or([1.0, 0.0])).role(slot.role);
    let mut formation = match own.kind {
        GroupKind::Friends => Formation::friends(),
        GroupKind::Line => Formation::line(),
        GroupKind::Column => Formation::column(),
        GroupKind::Wedge => Formation::wedge(),
        GroupKind::Circle => Formation::circle(),
        GroupKind::Box => Formation::square(),
        GroupKind::Slots => Formation::of_slots(own.slots.iter().flat_map(Spanned::get_ref).map(slot)),
        GroupKind::Attached => Formation::attached(own.sites.iter().flat_map(Spanned::get_ref).copied()),
        _ => return None,
    };
    formation = own.spacing.iter().map(Spanned::get_ref).copied().fold(formation, Formation::spacing);
    formation = own.assignment.iter().map(Spanned::get_ref).copied().fold(formation, Formation::assignment);
    Some(if own.rigid.as_ref().is_some_and(|rigid| *rigid.get_ref()) { formation.rigid() } else { formation })
}

impl Grouping {
    pub fn new(source: &Source, file: &File, index: usize) -> Result<Option<Self>, StudyError> {
        let population = file.population[index].get_ref();
        let Some((entry, own)) = population.group.as_ref().map(|entry| (entry, entry.get_ref())) else {
            return Ok(None);
        };
        let (formation, kind) = (formation(own), own.kind);
        let of_formation = ("a formation", formation.is_some());
        let keys = [
            ("width", span(&own.width), ("a `coherent` group", kind == GroupKind::Coherent)),
            ("area", span(&own.area), ("a `coherent` group", kind == GroupKind::Coherent)),
            ("matrix", span(&own.matrix), ("a `social` group", kind == GroupKind::Social)),
            ("slots", span(&own.slots), ("the kind `slots`", kind == GroupKind::Slots)),
            ("sites", span(&own.sites), ("the kind `attached`", kind == GroupKind::Attached)),
            ("spacing", span(&own.spacing), of_formation),
            ("assignment", span(&own.assignment), of_formation),
            ("rigid", span(&own.rigid), of_formation),
            ("roles", span(&own.roles), of_formation),
            ("facing", span(&own.facing), of_formation),
        ];
        if let Some((key, span, (owner, _))) =
            keys.into_iter().find(|(_, span, (_, applies))| span.is_some() && !applies)
        {
            return Err(source.error(span, format!("`{key}` is for {owner}")));
        }
        let size = own.size.as_ref().map(|size| *size.get_ref() as usize);
        if size == Some(0) || size.is_none() && population.rate.is_some() && population.count.is_none() {
            return Err(source.at(entry, "these groups need a `size` of at least 1"));
        }
        let group = match (formation, kind, &own.matrix) {
            (Some(formation), ..) => Group::formation(formation),
            (.., Some(matrix)) => Group::social_by(matrix.get_ref().clone()),
            (_, GroupKind::Social, _) => Group::social(),
            (_, GroupKind::Led, _) => Group::led(),
            _ => Group::flock(),
        };
        Ok(Some(Self {
            size,
            roles: own.roles.clone().map_or(Vec::new(), Spanned::into_inner),
            facing: own.facing.as_ref().map(|facing| DVec2::from(*facing.get_ref())),
            group,
            limits: (kind == GroupKind::Coherent)
                .then(|| [&own.width, &own.area].map(|limit| limit.clone().map(Spanned::into_inner))),
            urges: urges(source, file, &own.urges, index, population.influence.is_some())?,
            file: own.clone(),
        }))
    }

    /// For members of these radii.
    pub fn group(&self, radii: impl Iterator<Item = f64>, cast: &Cast) -> Group {
        let usual = Group::usual_limits(radii);
        let mut group = self.limits.map_or(self.group.clone(), |[width, area]| {
            Group::coherent(width.unwrap_or(usual[0]), area.unwrap_or(usual[1]))
        });
        group = self.file.boldness.into_iter().fold(group.combine(self.file.combine), Group::boldness);
        group = self.facing.into_iter().fold(group, Group::facing);
        cast.urges(&self.urges).fold(group, |group, (urge, weight)| group.urge(urge, weight))
    }
}

impl FlightPlan {
    pub fn new(
        source: &Source,
        file: &File,
        entry: &Spanned<file::Flight>,
        map: &CorridorMap,
    ) -> Result<Self, StudyError> {
        type Setter = fn(Flight, f64) -> Flight;
        let own = entry.get_ref();
        let mut flight = Flight::of(own.count as usize).combine(own.combine);
        let numbers: [(Option<f64>, Setter); 4] = [
            (own.radius, Flight::radius),
            (own.speed, Flight::speed),
            (own.ceiling, Flight::ceiling),
            (own.obstacle_height, Flight::obstacle_height),
        ];
        for (value, set) in numbers {
            flight = value.into_iter().fold(flight, set);
        }
        if let Some(area) = &own.area {
            let [min, max] = match source.shape(file, area)? {
                Shape::Area(region) => bounds_of(&region.ring),
                Shape::Point(point) => [*point; 2],
            };
            flight = flight.over(min, max);
        }
        let profile =
            own.influence.as_ref().map(|given| with_influence(source, Query::default(), given, map)).transpose()?;
        let urges = urges(source, file, &own.urges, file.population.len(), profile.is_some())?;
        Ok(Self { span: entry.span(), profile, flight, urges })
    }

    pub fn flight(&self, cast: &Cast) -> Flight {
        cast.urges(&self.urges).fold(self.flight.clone(), |flight, (urge, weight)| flight.urge(urge, weight))
    }
}
