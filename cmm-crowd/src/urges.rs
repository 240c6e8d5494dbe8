//! The reasons that a flock has to turn, and how they are combined.

use cmm_map::Position;
use cmm_query::Query;
use glam::{DVec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::api::agent::Profile;
use crate::api::error::{CrowdError, in_range};
use crate::api::ids::{AgentId, GroupId};
pub use crate::boids::Boid;
use crate::boids::Fellows;
use crate::world::World;

/// A reason to turn. Each radius is in metres, from 0.01 to 1,000.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Urge {
    /// Away from fellows within a radius, from each by the inverse of its distance.
    Separation(f64),
    /// The way that fellows within a radius are going.
    Alignment(f64),
    /// Towards the middle of the fellows within a radius.
    Cohesion(f64),
    /// Away from an agent while it is within a radius.
    Flee(AgentId, f64),
    /// Away from the members of a group that are within a radius.
    FleeGroup(GroupId, f64),
    /// Up the slope of a profile's influence map.
    Influence(Profile),
}

/// How urges make one turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Combination {
    /// Their sum by weight.
    #[default]
    Blend,
    /// Each in order takes what it needs of one full turn, and the later ones get what is left.
    Pipeline,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Urges {
    pub list: Vec<(Urge, f64)>,
    pub combination: Combination,
}

impl Urges {
    /// `scale` is 1 for walkers.
    pub fn of_a_flock(scale: f64) -> Self {
        let list = [
            (Urge::Separation(1.2 * scale), 1.5),
            (Urge::Alignment(5.0 * scale), 1.0),
            (Urge::Cohesion(10.0 * scale), 0.6),
        ];
        Self { list: list.into(), combination: Combination::Blend }
    }

    pub fn put_first(&mut self, urge: Urge, weight: f64) {
        self.list
            .retain(|old| urge.rule().is_none() || old.0.rule().map(|rule| rule.0) != urge.rule().map(|rule| rule.0));
        self.list.insert(0, (urge, weight));
    }
}

impl Urge {
    /// Which of the three rules among fellows it is, and its radius.
    fn rule(self) -> Option<(usize, f32)> {
        match self {
            Self::Separation(radius) => Some((0, radius as f32)),
            Self::Alignment(radius) => Some((1, radius as f32)),
            Self::Cohesion(radius) => Some((2, radius as f32)),
            _ => None,
        }
    }
}

pub struct Stimuli<'a> {
    pub origin: DVec2,
    /// Of their floor, on a map with floors.
    pub height: Option<f64>,
    /// The index of an urge to flee, and a place on the ground to flee from.
    pub enemies: &'a [(usize, DVec2)],
    pub profiles: &'a [Query],
}

/// The memory that flocking works in.
#[derive(Default)]
pub struct Flocking {
    fellows: Fellows,
    turns: Vec<Vec3>,
}

impl Flocking {
    /// How each boid wants to turn. No turn is longer than 1.
    pub fn steer(&mut self, urges: &Urges, boids: impl Iterator<Item = Boid>, stimuli: &Stimuli) -> &[Vec3] {
        let mut radii = [0.0; 3];
        urges.list.iter().filter_map(|entry| entry.0.rule()).for_each(|(rule, radius)| radii[rule] = radius);
        self.turns.resize(self.fellows.gather(boids, radii), Vec3::ZERO);
        self.fellows.apply_rules(|index, boid, rules| {
            let (mut turn, mut left) = (Vec3::ZERO, 1.0_f32);
            for (number, &(urge, weight)) in urges.list.iter().enumerate() {
                let mut own = urge.rule().map_or_else(|| stimuli.answer(number, urge, boid), |(rule, _)| rules[rule])
                    * weight as f32;
                if urges.combination == Combination::Pipeline {
                    own = own.clamp_length_max(left);
                    left = (left - own.length()).max(0.0);
                }
                turn += own;
            }
            self.turns[index] = turn.clamp_length_max(1.0);
        });
        &self.turns
    }
}

impl Stimuli<'_> {
    fn answer(&self, number: usize, urge: Urge, boid: Boid) -> Vec3 {
        match urge {
            Urge::Flee(_, radius) | Urge::FleeGroup(_, radius) => {
                let away = self.enemies.iter().filter(|enemy| enemy.0 == number).map(|enemy| {
                    let (way, distance) =
                        (boid.position - (enemy.1 - self.origin).as_vec2().extend(0.0)).normalize_and_length();
                    way * (2.0 - 2.0 * distance / radius as f32).max(0.0)
                });
                away.sum::<Vec3>().clamp_length_max(1.0)
            }
            Urge::Influence(profile) => {
                let influence = self.profiles.get(usize::from(profile.0)).and_then(Query::influence_map);
                let slope = influence.map(|(map, weight)| {
                    map.gradient(Position::new(self.origin + boid.position.truncate().as_dvec2(), self.height))
                        * *weight
                });
                slope.unwrap_or_default().normalize_or_zero().as_vec2().extend(0.0)
            }
            _ => Vec3::ZERO,
        }
    }
}

impl Urges {
    /// `members_of` lists a group's members, or nobody if there is no such group.
    pub(crate) fn check<M: Iterator<Item = AgentId>>(
        &self,
        world: &World,
        members_of: impl Fn(GroupId) -> M,
    ) -> Result<(), CrowdError> {
        self.list.iter().try_for_each(|&(urge, weight)| {
            let radius = match urge {
                Urge::Separation(radius) | Urge::Alignment(radius) | Urge::Cohesion(radius) => radius,
                Urge::Flee(agent, radius) => world.roster.find(agent).map(|_| radius)?,
                Urge::FleeGroup(group, radius) => {
                    members_of(group).next().map(|_| radius).ok_or(CrowdError::NoSuchGroup(group))?
                }
                Urge::Influence(profile) => {
                    let query = world.planning.profiles.get(usize::from(profile.0)).ok_or(CrowdError::NoSuchProfile)?;
                    query
                        .influence_map()
                        .map(|_| 1.0)
                        .ok_or(CrowdError::BadGroup("the profile to follow has no influence map"))?
                }
            };
            in_range("urge's radius", radius, 0.01..=1000.0)
                .and(in_range("urge's weight", weight, 0.0..=100.0))
                .map(drop)
        })
    }

    /// An enemy that has gone is no longer fled.
    pub(crate) fn find_enemies<M: Iterator<Item = AgentId>>(
        &self,
        world: &World,
        members_of: impl Fn(GroupId) -> M,
        enemies: &mut Vec<(usize, DVec2)>,
    ) {
        enemies.clear();
        for (number, &(urge, _)) in self.list.iter().enumerate() {
            let place = |id| world.roster.find(id).ok().map(|index| (number, world.columns.positions[index]));
            match urge {
                Urge::Flee(agent, _) => enemies.extend(place(agent)),
                Urge::FleeGroup(group, _) => enemies.extend(members_of(group).filter_map(place)),
                _ => {}
            }
        }
    }
}
