//! One member of a group, and how it keeps to the group's track.

use cmm_map::{CorridorMap, Position};
use cmm_query::Planner;
use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::track::{SPACING, Sample, Track};
use crate::api::ids::AgentId;
use crate::store::columns::{Columns, Fence};
use crate::store::storeys::are_level;

/// In seconds out of sight of the track, after which a member finds its own way back: if a wall
/// is in the way, and in any case.
const PATIENCE: [f32; 2] = [1.5, 60.0];
/// The sine of a bend that counts as sharp.
const SHARP: f32 = 0.7;
/// In metres, the furthest along the track that it aims.
const FORESIGHT: f32 = 2.0;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Tie {
    /// The group steers it.
    #[default]
    Led,
    /// It has a route of its own back to the track.
    Rejoining,
    /// It has a route of its own for the last few metres.
    Released,
    Arrived,
}

/// What the group tells a member to do.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Order {
    #[default]
    CarryOn,
    /// By an offset, at a speed.
    Walk(Vec2, f32),
    Wait,
    /// At a place, by its offset.
    Stand(Vec2),
    Drive(Vec2),
    Rejoin(Position),
    Release,
}

/// The nearest that a member has been to its slot, and the seconds since.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Approach {
    pub least_gap: f32,
    pub waited: f32,
}

impl Default for Approach {
    fn default() -> Self {
        Self { least_gap: f32::MAX, waited: 0.0 }
    }
}

impl Approach {
    pub fn note(&mut self, gap: f32, elapsed: f32) {
        let is_gain = gap < 0.9 * self.least_gap;
        *self = if is_gain {
            Self { least_gap: gap, waited: 0.0 }
        } else {
            Self { waited: self.waited + elapsed, ..*self }
        };
    }
}

/// A member's body at the start of a substep.
#[derive(Clone, Copy, Default)]
pub struct Stance {
    pub index: usize,
    pub position: DVec2,
    pub height: Option<f64>,
    pub velocity: Vec2,
    pub radius: f32,
    pub speed: f32,
    pub clearance: f32,
}

impl Stance {
    pub fn place(&self) -> Position {
        Position::new(self.position, self.height)
    }

    #[inline]
    pub fn of(map: &CorridorMap, columns: &Columns, index: usize) -> Self {
        let (body, clearance) = (&columns.bodies[index], columns.walls[index].clearance);
        Self {
            index,
            position: columns.positions[index],
            height: columns.position(map, index).height(),
            velocity: columns.velocities[index],
            radius: body.radius,
            speed: body.speed,
            clearance,
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Member {
    pub id: AgentId,
    pub role: u32,
    /// What it had before it joined.
    pub own_boldness: f32,
    pub tie: Tie,
    /// The nearest sample that it has had in sight.
    pub sample: u32,
    /// How far it is along the track, and to the left of it.
    pub along: f32,
    pub aside: f32,
    /// From 1, at the left of the group's width, to −1.
    pub lane: f32,
    pub heading: Vec2,
    /// In a formation: its slot, and where that is.
    pub slot: u32,
    pub target: Position,
    /// Where its own route was last to lead.
    pub sent_to: DVec2,
    pub approach: Approach,
    pub unseen_for: f32,
    /// The crowd, and not the group, has last steered it.
    pub has_own_route: bool,
    /// Its progress is being watched.
    pub is_slow: bool,
    #[serde(skip)]
    pub now: Stance,
    #[serde(skip)]
    pub order: Order,
    #[serde(skip)]
    pub fence: Fence,
}

impl Member {
    pub fn new(id: AgentId, map: &CorridorMap, columns: &Columns, index: usize) -> Self {
        let (body, now) = (&columns.bodies[index], Stance::of(map, columns, index));
        let (sin, cos) = libm::sincosf(body.key as f32 * (std::f32::consts::TAU / u32::MAX as f32));
        Self {
            id,
            role: 0,
            own_boldness: body.boldness,
            tie: Tie::Led,
            sample: 0,
            along: 0.0,
            aside: 0.0,
            lane: 0.0,
            heading: now.velocity.normalize_or(Vec2::new(cos, sin)),
            slot: 0,
            target: now.place(),
            sent_to: now.position,
            approach: Approach::default(),
            unseen_for: 0.0,
            has_own_route: false,
            is_slow: false,
            now,
            order: Order::CarryOn,
            fence: Fence::default(),
        }
    }

    pub fn is_on_the_way(&self) -> bool {
        matches!(self.tie, Tie::Led | Tie::Rejoining)
    }

    #[inline]
    pub fn offset_from(&self, sample: &Sample) -> Vec2 {
        (self.now.position - sample.point).as_vec2()
    }

    /// Two free discs that overlap have no wall between their centres.
    #[inline]
    fn sees(&self, sample: &Sample) -> bool {
        let reach = (sample.clearance + self.now.clearance).max(SPACING);
        self.offset_from(sample).length_squared() < reach * reach && are_level(self.now.place(), sample.place())
    }

    /// Finds its place on the track. It gains none while a wall may lie between, so one who strays
    /// to the other side of an obstacle holds the group up, and has to come back.
    #[inline]
    pub fn find_place(&mut self, track: &Track, elapsed: f32) {
        let mut number = track.kept(self.sample);
        let mut nearest = self.offset_from(track.sample(number)).length_squared();
        for step in [1, -1] {
            loop {
                let next = track.kept(number.saturating_add_signed(step));
                let distance = self.offset_from(track.sample(next)).length_squared();
                if distance >= nearest || !self.sees(track.sample(next)) {
                    break;
                }
                (number, nearest) = (next, distance);
            }
        }
        // Inside a sharp bend, the track comes nearer again after it has turned.
        if track.bend_after(number).abs() > SHARP {
            for next in (2..=Track::BEND_SAMPLES).map(|step| track.kept(number + step)) {
                let distance = self.offset_from(track.sample(next)).length_squared();
                if distance < nearest + 0.05 && distance < track.sample(next).clearance * track.sample(next).clearance {
                    number = next;
                    break;
                }
            }
        }
        let sample = track.sample(number);
        let (offset, is_in_sight) = (self.offset_from(sample), self.sees(sample));
        let ahead = if is_in_sight { sample.way.dot(offset) } else { sample.way.dot(offset).min(0.0) };
        (self.sample, self.along, self.aside) = (number, track.along(number) + ahead, sample.way.perp_dot(offset));
        self.unseen_for = if is_in_sight { 0.0 } else { self.unseen_for + elapsed };
        if is_in_sight && self.tie == Tie::Rejoining {
            self.tie = Tie::Led;
        }
    }

    /// What a member who is out of sight of the track does about it.
    #[inline]
    pub fn way_back(&mut self, track: &Track, planner: &Planner) -> Option<Order> {
        let sample = track.sample(self.sample);
        let (outwards, distance) = self.offset_from(sample).normalize_and_length();
        let is_walled_off = || !planner.cast(self.now.place(), sample.point, 0.0).is_ok_and(|hit| hit.is_none());
        match self.tie {
            Tie::Led if self.unseen_for == 0.0 => None,
            Tie::Led if self.unseen_for < PATIENCE[0] || self.unseen_for < PATIENCE[1] && !is_walled_off() => {
                self.fence = Fence::against([outwards, Vec2::ZERO]);
                Some(Order::Walk(-outwards * distance, self.now.speed))
            }
            Tie::Led => Some(Order::Rejoin(sample.place())),
            _ => Some(Order::CarryOn),
        }
    }

    /// How far along the track it can aim without cutting a corner, and the sample there.
    #[inline]
    pub fn look_ahead<'a>(&self, track: &'a Track) -> (f32, &'a Sample) {
        let own = track.sample(self.sample);
        // One who is outside the group's width comes back at a steep angle.
        let room = (own.clearance - self.aside.abs()).max(own.clearance / 2.0);
        let reach = if self.aside.abs() > track.room(own) - self.now.radius { 0.0 } else { room };
        let along = self.along.max(track.along(self.sample) - own.clearance) + reach.clamp(1.5 * SPACING, FORESIGHT);
        (along, track.sample(track.number_at(along)))
    }

    /// The offset to a place of the track.
    #[inline]
    pub fn way_to(&self, track: &Track, along: f32, aside: f32) -> Vec2 {
        // On the inside of a bend, a lane is far shorter than the track, and may even run backwards.
        let inwards = (track.bend_after(self.sample) * aside.signum()).max(0.0);
        let aside = aside * (1.0 - inwards / SHARP).max(0.0);
        (track.place(along, aside, self.now.radius) - self.now.position).as_vec2()
    }
}
