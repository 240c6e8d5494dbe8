//! Goals, groups, flights and options, from their live form to their stored one and back.

use cmm_map::Position;

use super::stored::values as stored;
use crate::api::agent::Profile;
use crate::api::goal::{Goal, Stage, Target};
use crate::api::ids::{AgentId, FlightId, GroupId};
use crate::api::options::{CrowdOptions, Metric, Model, Selection};
use crate::flight::{Airborne, Flight, Flyer};
use crate::groups::{Assignment, Formation, FormationSlot, Group, Kind, Shape};
use crate::urges::{Combination, Urge, Urges};

/// A live value that has a stored form. It is not `From`, which would put stored types into the API.
pub trait Storable {
    type Stored;

    fn store(&self) -> Self::Stored;
    fn load(stored: &Self::Stored) -> Self;
}

/// For enums whose variants have no fields, and the same names in both forms.
macro_rules! store_by_name {
    ($name:ident: $($variant:ident),*) => {
        impl Storable for $name {
            type Stored = stored::$name;

            fn store(&self) -> Self::Stored {
                match self { $(Self::$variant => stored::$name::$variant),* }
            }

            fn load(stored: &Self::Stored) -> Self {
                match stored { $(stored::$name::$variant => Self::$variant),* }
            }
        }
    };
}

store_by_name!(Model: Anticipation, SocialForce, Orca);
store_by_name!(Metric: Distance, TimeToCollision, SweptSegment, RelativeVelocity, Clusters);
store_by_name!(Assignment: Greedy, ByCost, Spatial, Optimal);
store_by_name!(Combination: Blend, Pipeline);

fn convert_all<From: Copy, To: std::convert::From<From>>(items: &[From]) -> Vec<To> {
    items.iter().map(|&item| item.into()).collect()
}

impl Storable for Position {
    type Stored = stored::Position;

    fn store(&self) -> Self::Stored {
        stored::Position { point: self.xy().into(), height: self.height() }
    }

    fn load(stored: &Self::Stored) -> Self {
        Self::new(stored.point, stored.height)
    }
}

impl Storable for AgentId {
    type Stored = stored::AgentId;

    fn store(&self) -> Self::Stored {
        stored::AgentId { slot: self.slot, generation: self.generation }
    }

    fn load(stored: &Self::Stored) -> Self {
        Self { slot: stored.slot, generation: stored.generation }
    }
}

impl Storable for CrowdOptions {
    type Stored = stored::Options;

    fn store(&self) -> Self::Stored {
        stored::Options {
            seed: self.seed,
            model: self.model.store(),
            variation: self.variation,
            neighbour_range: self.neighbour_range,
            selection: self.selection.map(|selection| (selection.metric.store(), selection.count as u64)),
            attraction: self.attraction,
            rerouting: self.rerouting,
            manual_links: self.manual_links,
        }
    }

    fn load(stored: &Self::Stored) -> Self {
        Self {
            seed: stored.seed,
            model: Model::load(&stored.model),
            variation: stored.variation,
            neighbour_range: stored.neighbour_range,
            selection: stored.selection.map(|(metric, count)| Selection::new(Metric::load(&metric), count as usize)),
            attraction: stored.attraction,
            rerouting: stored.rerouting,
            manual_links: stored.manual_links,
            ..Self::default()
        }
    }
}

impl Storable for Goal {
    type Stored = stored::Goal;

    fn store(&self) -> Self::Stored {
        stored::Goal { stages: self.stages.iter().map(Stage::store).collect(), repeats: self.repeats }
    }

    fn load(stored: &Self::Stored) -> Self {
        Self { stages: stored.stages.iter().map(Stage::load).collect(), repeats: stored.repeats }
    }
}

impl Storable for Stage {
    type Stored = stored::Stage;

    fn store(&self) -> Self::Stored {
        match self {
            Self::Reach(targets) => stored::Stage::Reach(targets.iter().map(Target::store).collect()),
            Self::Roam => stored::Stage::Roam,
            Self::Wander => stored::Stage::Wander,
            Self::Follow(leader) => stored::Stage::Follow(leader.store()),
            Self::Drive(velocity) => stored::Stage::Drive(velocity.to_array()),
        }
    }

    fn load(stored: &Self::Stored) -> Self {
        match stored {
            stored::Stage::Reach(targets) => Self::Reach(targets.iter().map(Target::load).collect()),
            stored::Stage::Roam => Self::Roam,
            stored::Stage::Wander => Self::Wander,
            stored::Stage::Follow(leader) => Self::Follow(AgentId::load(leader)),
            stored::Stage::Drive(velocity) => Self::Drive((*velocity).into()),
        }
    }
}

impl Storable for Target {
    type Stored = stored::Target;

    fn store(&self) -> Self::Stored {
        match self {
            Self::Point(point) => stored::Target::Point(point.store()),
            Self::Area(ring, height) => stored::Target::Area { ring: convert_all(ring), height: *height },
            Self::Near(point) => stored::Target::Near(point.store()),
            Self::Path(points) => stored::Target::Path(points.iter().map(Position::store).collect()),
        }
    }

    fn load(stored: &Self::Stored) -> Self {
        match stored {
            stored::Target::Point(point) => Self::Point(Position::load(point)),
            stored::Target::Area { ring, height } => Self::Area(convert_all(ring), *height),
            stored::Target::Near(point) => Self::Near(Position::load(point)),
            stored::Target::Path(points) => Self::Path(points.iter().map(Position::load).collect()),
        }
    }
}

impl Storable for Group {
    type Stored = stored::Group;

    fn store(&self) -> Self::Stored {
        let kind = match &self.kind {
            &Kind::Coherent { width, area } => stored::Kind::Coherent { width, area },
            Kind::Social(ties) => stored::Kind::Social { ties: ties.clone() },
            Kind::Led => stored::Kind::Led,
            Kind::Formation(formation) => stored::Kind::Formation(formation.store()),
            Kind::Flock => stored::Kind::Flock,
        };
        let facing = self.facing.map(Into::into);
        stored::Group { kind, goal: self.goal.store(), boldness: self.boldness, facing, urges: self.urges.store() }
    }

    fn load(stored: &Self::Stored) -> Self {
        let kind = match &stored.kind {
            &stored::Kind::Coherent { width, area } => Kind::Coherent { width, area },
            stored::Kind::Social { ties } => Kind::Social(ties.clone()),
            stored::Kind::Led => Kind::Led,
            stored::Kind::Formation(formation) => Kind::Formation(Formation::load(formation)),
            stored::Kind::Flock => Kind::Flock,
        };
        Self {
            kind,
            goal: Goal::load(&stored.goal),
            boldness: stored.boldness,
            facing: stored.facing.map(Into::into),
            urges: Urges::load(&stored.urges),
        }
    }
}

impl Storable for Formation {
    type Stored = stored::Formation;

    fn store(&self) -> Self::Stored {
        let shape = match &self.shape {
            Shape::Line => stored::Shape::Line,
            Shape::Column => stored::Shape::Column,
            Shape::Wedge => stored::Shape::Wedge,
            Shape::Circle => stored::Shape::Circle,
            Shape::Square => stored::Shape::Square,
            Shape::Friends => stored::Shape::Friends,
            Shape::Listed(slots) => stored::Shape::Listed(slots.iter().map(FormationSlot::store).collect()),
            Shape::Attached(offsets) => stored::Shape::Attached(convert_all(offsets)),
        };
        stored::Formation { shape, spacing: self.spacing, assignment: self.assignment.store(), is_rigid: self.is_rigid }
    }

    fn load(stored: &Self::Stored) -> Self {
        let shape = match &stored.shape {
            stored::Shape::Line => Shape::Line,
            stored::Shape::Column => Shape::Column,
            stored::Shape::Wedge => Shape::Wedge,
            stored::Shape::Circle => Shape::Circle,
            stored::Shape::Square => Shape::Square,
            stored::Shape::Friends => Shape::Friends,
            stored::Shape::Listed(slots) => Shape::Listed(slots.iter().map(FormationSlot::load).collect()),
            stored::Shape::Attached(offsets) => Shape::Attached(convert_all(offsets)),
        };
        let assignment = Assignment::load(&stored.assignment);
        Self { shape, spacing: stored.spacing, assignment, is_rigid: stored.is_rigid }
    }
}

impl Storable for FormationSlot {
    type Stored = stored::FormationSlot;

    fn store(&self) -> Self::Stored {
        stored::FormationSlot { offset: self.offset.into(), facing: self.facing.into(), role: self.role }
    }

    fn load(stored: &Self::Stored) -> Self {
        Self { offset: stored.offset.into(), facing: stored.facing.into(), role: stored.role }
    }
}

impl Storable for Urges {
    type Stored = stored::Urges;

    fn store(&self) -> Self::Stored {
        let list = self.list.iter().map(|(urge, weight)| (urge.store(), *weight)).collect();
        stored::Urges { list, combination: self.combination.store() }
    }

    fn load(stored: &Self::Stored) -> Self {
        let list = stored.list.iter().map(|(urge, weight)| (Urge::load(urge), *weight)).collect();
        Self { list, combination: Combination::load(&stored.combination) }
    }
}

impl Storable for Urge {
    type Stored = stored::Urge;

    fn store(&self) -> Self::Stored {
        match *self {
            Self::Separation(radius) => stored::Urge::Separation(radius),
            Self::Alignment(radius) => stored::Urge::Alignment(radius),
            Self::Cohesion(radius) => stored::Urge::Cohesion(radius),
            Self::Flee(agent, radius) => stored::Urge::Flee(agent.store(), radius),
            Self::FleeGroup(group, radius) => stored::Urge::FleeGroup(group.0, radius),
            Self::Influence(profile) => stored::Urge::Influence(profile.0),
        }
    }

    fn load(stored: &Self::Stored) -> Self {
        match *stored {
            stored::Urge::Separation(radius) => Self::Separation(radius),
            stored::Urge::Alignment(radius) => Self::Alignment(radius),
            stored::Urge::Cohesion(radius) => Self::Cohesion(radius),
            stored::Urge::Flee(agent, radius) => Self::Flee(AgentId::load(&agent), radius),
            stored::Urge::FleeGroup(group, radius) => Self::FleeGroup(GroupId(group), radius),
            stored::Urge::Influence(profile) => Self::Influence(Profile(profile)),
        }
    }
}

impl Storable for Airborne {
    type Stored = stored::Flight;

    fn store(&self) -> Self::Stored {
        let flight = &self.flight;
        let flyers = self.flyers.iter();
        stored::Flight {
            id: self.id.0,
            count: flight.count as u64,
            start: flight.start.map(|corners| corners.map(Into::into)),
            radius: flight.radius,
            speed: flight.speed,
            ceiling: flight.ceiling,
            obstacle_height: flight.obstacle_height,
            urges: flight.urges.store(),
            flyers: flyers
                .map(|flyer| stored::Flyer { position: flyer.position.into(), velocity: flyer.velocity.into() })
                .collect(),
        }
    }

    fn load(stored: &Self::Stored) -> Self {
        let flight = Flight {
            count: stored.count as usize,
            start: stored.start.map(|corners| corners.map(Into::into)),
            radius: stored.radius,
            speed: stored.speed,
            ceiling: stored.ceiling,
            obstacle_height: stored.obstacle_height,
            urges: Urges::load(&stored.urges),
        };
        let flyers = stored.flyers.iter();
        let flyers = flyers.map(|flyer| Flyer { position: flyer.position.into(), velocity: flyer.velocity.into() });
        Self { id: FlightId(stored.id), flight, flyers: flyers.collect(), airspace: None }
    }
}
