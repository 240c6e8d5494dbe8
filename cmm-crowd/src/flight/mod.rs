//! Flocks that fly over the level.

mod airspace;

use std::sync::Arc;

use glam::{DVec2, DVec3};
use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::api::error::{CrowdError, in_range};
use crate::api::ids::FlightId;
use crate::groups::Groups;
use crate::urges::{Boid, Combination, Flocking, Stimuli, Urge, Urges};
use crate::workers::Team;
use crate::world::World;
use airspace::{Airspace, Nearby};

/// In seconds of flight, the length of the casts.
const FORESIGHT: f64 = 1.2;
/// The tangent of the angle between the front cast and the four at its sides.
const SPLAY: f64 = 0.6;
/// For each second, how fast a full urge turns a flyer, and how fast an obstacle does.
const AGILITY: [f64; 2] = [2.5, 7.0];
/// For each second, how fast it levels out.
const TRIM: f64 = 0.4;

/// A flock that flies over the level. z is the height above the ground.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Flight {
    pub(crate) count: usize,
    pub(crate) start: Option<[DVec2; 2]>,
    pub(crate) radius: f64,
    pub(crate) speed: f64,
    pub(crate) ceiling: f64,
    pub(crate) obstacle_height: f64,
    pub(crate) urges: Urges,
}

impl Flight {
    /// Up to 100,000 flyers, at random places and with random headings. They start with separation
    /// within 2.4 m, alignment within 10 m and cohesion within 20 m.
    pub fn of(count: usize) -> Self {
        Self {
            count,
            start: None,
            radius: 0.3,
            speed: 6.0,
            ceiling: 30.0,
            obstacle_height: 10.0,
            urges: Urges::of_a_flock(2.0),
        }
    }

    /// They start over the box between two corners. The default is the whole level.
    pub fn over(self, corner: impl Into<DVec2>, opposite: impl Into<DVec2>) -> Self {
        Self { start: Some([corner.into(), opposite.into()]), ..self }
    }

    /// In metres, from 0.01 to 1,000. The default is 0.3.
    pub fn radius(self, radius: f64) -> Self {
        Self { radius, ..self }
    }

    /// In m/s, from 0.01 to 100. The default is 6.
    pub fn speed(self, speed: f64) -> Self {
        Self { speed, ..self }
    }

    /// The height that they stay below. The default is 30 m.
    pub fn ceiling(self, ceiling: f64) -> Self {
        Self { ceiling, ..self }
    }

    /// The height of the obstacles to which the level gives none. The default is 10 m.
    pub fn obstacle_height(self, obstacle_height: f64) -> Self {
        Self { obstacle_height, ..self }
    }

    /// As [`Group::urge`](crate::Group::urge). Avoiding obstacles goes before every urge.
    pub fn urge(mut self, urge: Urge, weight: f64) -> Self {
        self.urges.put_first(urge, weight);
        self
    }

    /// Sets how its urges combine.
    pub fn combine(mut self, combination: Combination) -> Self {
        self.urges.combination = combination;
        self
    }

    fn check(&self) -> Result<(), CrowdError> {
        in_range("number of flyers", self.count as f64, 1.0..=100_000.0)?;
        in_range("radius", self.radius, 0.01..=1000.0).and(in_range("speed", self.speed, 0.01..=100.0))?;
        in_range("ceiling", self.ceiling, 4.0 * self.radius..=1e6)?;
        in_range("obstacle height", self.obstacle_height, 0.0..=f64::INFINITY).map(drop)
    }

    /// `turn` is what its urges ask for.
    fn fly(&self, flyer: &mut Flyer, turn: DVec3, nearby: &Nearby, dt: f64) {
        let (heading, length) = (flyer.velocity.normalize_or(DVec3::X), self.speed * FORESIGHT);
        let (side, up) = heading.any_orthonormal_pair();
        let mut avoidance = DVec3::ZERO;
        if let Some((distance, normal)) = nearby.cast(flyer.position, heading, self.radius, length) {
            // Head on, the reflection alone would only slow it, so it is also sent along the surface.
            let along = heading.reject_from_normalized(normal).normalize_or(side);
            avoidance +=
                (heading.reflect(normal) + along - heading).normalize_or(normal) * (1.5 - 1.5 * distance / length);
        }
        for way in [side, -side, up, -up].map(|aside| (heading + aside * SPLAY).normalize()) {
            if let Some((distance, normal)) = nearby.cast(flyer.position, way, self.radius, length / 2.0) {
                avoidance += normal * (1.0 - 2.0 * distance / length);
            }
        }
        let avoidance = avoidance.clamp_length_max(1.0);
        let rest = (turn * AGILITY[0] - DVec3::Z * heading.z * TRIM) * (1.0 - 2.0 * avoidance.length()).max(0.0);
        let mut heading = (heading + (avoidance * AGILITY[1] + rest) * dt).normalize_or(heading);
        // Steering is no guarantee, so it bounces off what it would still hit.
        let (mut left, (mut room, away)) = (self.speed * dt, nearby.nearest(flyer.position));
        if room < self.radius {
            // An edit has put an obstacle here.
            (flyer.position, left) = (flyer.position + away * left.min(1.1 * self.radius - room), 0.0);
        }
        for _ in 0..8 {
            let step = left.min(room).max(0.0);
            let (distance, normal) = nearby.nearest(flyer.position + heading * step);
            if distance >= self.radius {
                (flyer.position, left, room) = (flyer.position + heading * step, left - step, distance);
            } else {
                heading = (heading - normal * normal.dot(heading).min(0.0) * 1.5 + normal * 0.05).normalize_or(normal);
            }
            if left <= 0.0 {
                break;
            }
        }
        flyer.velocity = heading * self.speed;
    }
}

/// A flyer as it is now.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Flyer {
    /// Its centre.
    pub position: DVec3,
    /// In m/s.
    pub velocity: DVec3,
}

#[derive(Serialize, Deserialize)]
pub struct Airborne {
    pub id: FlightId,
    pub flight: Flight,
    pub flyers: Vec<Flyer>,
    #[serde(skip)]
    pub airspace: Option<Arc<Airspace>>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Flights {
    pub list: Vec<Airborne>,
    pub next_id: u32,
    #[serde(skip)]
    flocking: Flocking,
}

impl Flights {
    pub fn forget_airspace(&mut self) {
        self.list.iter_mut().for_each(|own| own.airspace = None);
    }

    pub fn are_sound(&self) -> bool {
        self.list.iter().all(|own| {
            own.flight.check().is_ok() && own.flyers.iter().all(|flyer| (flyer.position + flyer.velocity).is_finite())
        })
    }
}

impl Flights {
    pub fn add(&mut self, world: &mut World, groups: &Groups, flight: Flight) -> Result<FlightId, CrowdError> {
        const TRIES: usize = 2000;
        if world.map.floors().is_some() {
            return Err(cmm_query::QueryError::HasFloors("a flight").into());
        }
        flight.check().and(flight.urges.check(world, |group| groups.members(group)))?;
        let airspace = Airspace::new(&world.map, flight.obstacle_height, flight.ceiling);
        let ([from, to], mut faces) = (flight.start.unwrap_or(world.map.bounds()), Vec::new());
        let mut random = || DVec3::from_array([(); 3].map(|()| world.random.random()));
        let mut flyers = Vec::new();
        while flyers.len() < flight.count {
            let mut places = (0..TRIES).map(|_| from.extend(0.0) + (to - from).extend(flight.ceiling) * random());
            let is_free = |&at: &DVec3| {
                at.is_finite() && airspace.around(at, 2.0 * flight.radius, &mut faces).nearest(at).0 > flight.radius
            };
            let position = places
                .find(is_free)
                .ok_or(CrowdError::BadGroup("there is no free air where the flight is to start"))?;
            flyers.push(Flyer { position, velocity: (random() - 0.5).normalize_or(DVec3::X) * flight.speed });
        }
        let id = FlightId(self.next_id);
        self.next_id = id.0.wrapping_add(1);
        self.list.push(Airborne { id, flight, flyers, airspace: Some(Arc::new(airspace)) });
        Ok(id)
    }

    pub fn remove(&mut self, id: FlightId) -> Result<(), CrowdError> {
        self.list.extract_if(.., |own| own.id == id).next().map(drop).ok_or(CrowdError::NoSuchFlight(id))
    }

    pub fn iter(&self) -> impl Iterator<Item = (FlightId, &[Flyer])> {
        self.list.iter().map(|own| (own.id, &own.flyers[..]))
    }

    pub fn fly(&mut self, world: &World, groups: &Groups, dt: f64, team: Team) {
        /// Flyers that one thread takes at a time.
        const SHARE: usize = 64;
        let (mut enemies, origin) = (Vec::new(), world.map.bounds()[0]);
        for Airborne { flight, flyers, airspace, .. } in &mut self.list {
            let airspace = airspace
                .get_or_insert_with(|| Arc::new(Airspace::new(&world.map, flight.obstacle_height, flight.ceiling)));
            flight.urges.find_enemies(world, |group| groups.members(group), &mut enemies);
            let boids = flyers.iter().map(|flyer| Boid {
                position: (flyer.position - origin.extend(0.0)).as_vec3(),
                heading: (flyer.velocity / flight.speed).as_vec3(),
            });
            let turns = self.flocking.steer(
                &flight.urges,
                boids,
                &Stimuli { height: None, origin, enemies: &enemies, profiles: &world.planning.profiles },
            );
            team.for_each(flyers.chunks_mut(SHARE).zip(turns.chunks(SHARE)), |(flyers, turns)| {
                let (mut faces, reach) = (Vec::new(), flight.speed * FORESIGHT + 2.0 * flight.radius);
                for (flyer, turn) in flyers.iter_mut().zip(turns) {
                    flight.fly(flyer, turn.as_dvec3(), &airspace.around(flyer.position, reach, &mut faces), dt);
                }
            });
        }
    }
}
