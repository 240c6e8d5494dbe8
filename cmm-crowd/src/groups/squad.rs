//! A group under way: what it tells its members, a few times a second.

use cmm_map::{CorridorMap, Position};
use glam::{DVec2, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::formation::{Drill, FormationContext};
use super::kinds::{Group, Kind};
use super::member::{Member, Order, Stance, Tie};
use super::strangers::{Effects, Footprint};
use super::surroundings::Surround;
use super::track::Track;
use super::{coherent, formation, social};
use crate::api::goal::Stage;
use crate::api::ids::GroupId;
use crate::store::columns::Columns;
use crate::store::itinerary::Itinerary;
use crate::store::roster::Roster;
use crate::urges::{Boid, Flocking, Stimuli};

/// In seconds, from one set of orders to the next.
const PERIOD: f64 = 0.3;
/// Friends are near each other, so they must react sooner.
const SOCIAL_PERIOD: f64 = 0.2;
/// In seconds, between looks at the strangers round it.
const LOOK_PERIOD: f32 = 0.55;
/// In metres, of track behind the rear and before the front.
const OVERHANG: f32 = 8.0;
/// The width of corridor that a flock with a goal uses, and the area for each member.
const FLOCK_LIMITS: [f32; 2] = [12.0, 8.0];

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Phase {
    /// It waits for a track.
    Planning,
    Walking,
    /// It has come to the end of its track, and the crowd is yet to hear of that.
    Through,
    /// It has no goal, or no route.
    Resting,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Squad {
    pub id: GroupId,
    pub group: Group,
    pub members: Vec<Member>,
    pub phase: Phase,
    pub track: Option<Track>,
    /// The group's goal is moved here.
    pub itinerary: Itinerary,
    /// Where the stage ends, and the index of that target.
    pub destination: Option<(Position, u32)>,
    /// The far end of the link at which the track stops.
    pub beyond_link: Option<Position>,
    /// Its track ends short of its goal, at what bars the way.
    pub is_cut_short: bool,
    /// It has carried out its last order.
    pub has_arrived: bool,
    pub drill: Drill,
    /// By the crowd's clock.
    pub last_turn: f64,
    pub next_turn: f64,
    since_look: f32,
    /// Strangers round it, for each square metre.
    density: f32,
    /// A bolder group that it walks round, and for how many more seconds.
    pub yields_to: Option<(Footprint, f32)>,
    /// Those whom it flees.
    #[serde(skip)]
    pub enemies: Vec<(usize, DVec2)>,
}

impl Squad {
    pub fn new(id: GroupId, mut group: Group, members: Vec<Member>, clock: f64) -> Self {
        Self {
            id,
            itinerary: Itinerary { goal: std::mem::take(&mut group.goal), ..Itinerary::default() },
            group,
            members,
            phase: Phase::Planning,
            track: None,
            destination: None,
            beyond_link: None,
            is_cut_short: false,
            has_arrived: false,
            drill: Drill::default(),
            last_turn: clock,
            next_turn: clock,
            since_look: 0.0,
            density: 0.0,
            yields_to: None,
            enemies: Vec::new(),
        }
    }

    pub fn stage(&self) -> Option<&Stage> {
        self.itinerary.stage()
    }

    /// Whether the group stops at the end of its track.
    pub fn stops(&self) -> bool {
        self.is_cut_short || self.stage() != Some(&Stage::Roam) && self.itinerary.is_last_stage()
    }

    /// Whether the members walk the last few metres by themselves.
    pub fn scatters(&self) -> bool {
        let holds_slots = matches!(self.group.kind, Kind::Formation(_));
        self.beyond_link.is_some()
            || self.stops() && !holds_slots && !self.is_cut_short && matches!(self.stage(), Some(Stage::Reach(_)))
    }

    pub fn width(&self) -> f32 {
        match &self.group.kind {
            Kind::Coherent { width, .. } => *width as f32,
            Kind::Social(_) | Kind::Led => social::width(self.members.len()),
            Kind::Formation(layout) => formation::width(layout, &self.members),
            Kind::Flock => FLOCK_LIMITS[0],
        }
    }

    /// Half its width, and whether it keeps a shape.
    pub fn girth(&self) -> (f32, bool) {
        (self.width() / 2.0, matches!(self.group.kind, Kind::Formation(_)))
    }

    /// The way that a member's slot faces, if it has one.
    pub fn slot_facing(&self, member: &Member) -> Option<Vec2> {
        let (slot, track) = (self.drill.slots.get(member.slot as usize)?, self.track.as_ref()?);
        let way = || track.sample(track.number_at(self.drill.anchor + slot.offset.x)).way;
        Some(self.drill.post.as_ref().map_or_else(way, |post| post.facing).rotate(slot.facing))
    }

    /// Whether a change anywhere may open a way for it.
    pub fn is_barred(&self) -> bool {
        self.is_cut_short || self.phase == Phase::Resting && self.stage().is_some()
    }

    pub fn is_under_way(&self) -> bool {
        self.stage().is_some() && self.members.iter().all(Member::is_on_the_way)
    }

    pub fn see_members(&mut self, map: &CorridorMap, roster: &Roster, columns: &Columns) {
        for member in &mut self.members {
            (member.now, member.order) =
                (Stance::of(map, columns, roster.indices[member.id.index()] as usize), Order::CarryOn);
        }
    }

    /// Puts the members on a new track.
    pub fn take_track(&mut self, map: &CorridorMap, mut track: Track) {
        track.cover(map, [0.0, 2.0 * OVERHANG + self.members.len() as f32]);
        for member in &mut self.members {
            (member.tie, member.sample, member.unseen_for) = (Tie::Led, 0, 0.0);
            member.find_place(&track, 0.0);
        }
        coherent::choose_lanes(&mut self.members);
        (self.track, self.drill) = (Some(track), Drill::default());
    }

    /// Brings the samples that a turn starts with into the cache.
    pub fn prefetch_track(&self) {
        if let (Some(track), Some(first)) = (&self.track, self.members.first()) {
            let near = (0..2 * Track::BEND_SAMPLES).map(|step| track.sample(first.sample.saturating_sub(3) + step));
            std::hint::black_box(near.map(|sample| sample.clearance).sum::<f32>());
        }
    }

    /// Leaves each member its order. It must have [seen](Self::see_members) them.
    pub fn take_turn(&mut self, around: &Surround, flocking: &mut Flocking, effects: &mut Effects) {
        let elapsed = (around.clock - self.last_turn) as f32;
        let period = match &self.group.kind {
            Kind::Formation(formation) if formation.is_rigid => 0.0,
            Kind::Coherent { .. } => PERIOD,
            Kind::Flock if self.track.is_some() => PERIOD,
            _ => SOCIAL_PERIOD,
        };
        // Groups that were planned together would otherwise take all their turns together.
        let stagger = if elapsed > 0.0 { 1.0 } else { f64::from(self.id.0 % 6 + 1) / 6.0 };
        (self.last_turn, self.next_turn) = (around.clock, around.clock + period * stagger - 1e-6);
        self.since_look += elapsed;
        if self.since_look > LOOK_PERIOD && self.group.kind != Kind::Flock {
            let density =
                Footprint::of(&self.members).look_round(around, &self.members, self.group.boldness as f32, effects);
            (self.since_look, self.density) = (0.0, self.density.midpoint(density));
        }
        if self.track.is_some() && self.members.iter().all(|member| !member.is_on_the_way()) {
            if self.members.iter().all(|member| member.tie == Tie::Arrived) && self.phase == Phase::Walking {
                self.phase = Phase::Through;
            }
        } else if self.track.is_some() && matches!(self.group.kind, Kind::Formation(_)) {
            self.keep_formation(around, elapsed);
        } else if self.track.is_some() {
            self.follow_track(around, elapsed);
        } else {
            self.members
                .iter_mut()
                .filter(|member| member.tie == Tie::Led)
                .for_each(|member| member.order = Order::Wait);
        }
        if !self.group.urges.list.is_empty() {
            self.heed_urges(around, flocking, elapsed);
        }
        self.yields_to =
            self.yields_to.map(|(other, left)| (other.after(elapsed), left - elapsed)).filter(|entry| entry.1 > 0.0);
        // A coherent group's limits outrank its manners.
        let other = self.yields_to.filter(|_| !matches!(self.group.kind, Kind::Coherent { .. }));
        let mut wish = Vec2::ZERO;
        for member in &mut self.members {
            let Order::Walk(offset, speed) = &mut member.order else { continue };
            (member.heading, *speed) = (offset.normalize_or(member.heading), speed.min(member.now.speed));
            wish += member.heading * *speed;
        }
        // It goes round as one body, so that all take the same side.
        let round = other.and_then(|(other, _)| {
            let body = Footprint::of(&self.members).as_body();
            other.way_round(around, &body, wish / self.members.len() as f32, other.as_disc())
        });
        for member in &mut self.members {
            if let (Order::Walk(offset, _), Some((way, _))) = (&mut member.order, round) {
                *offset = way;
            }
        }
    }

    /// The share of its width that strangers leave it.
    fn openness(&self) -> f32 {
        (1.15 - 2.0 * self.density).clamp(0.1, 1.0)
    }

    fn keep_formation(&mut self, around: &Surround, elapsed: f32) {
        let (scatters, stops, openness) = (self.scatters(), self.stops(), self.openness());
        let is_following = matches!(self.stage(), Some(Stage::Follow(_)));
        let Self { track: Some(track), members, group, drill, .. } = self else { return };
        let Kind::Formation(formation) = &group.kind else { return };
        let facing = (stops && !scatters)
            .then(|| group.facing.map_or_else(|| track.last_way(), |way| way.normalize().as_vec2()));
        let is_through =
            drill.steer(members, track, &FormationContext { formation, around, facing, openness, elapsed });
        if scatters && (is_through || drill.anchor >= track.length()) {
            members.iter_mut().filter(|member| member.is_on_the_way()).for_each(|member| member.order = Order::Release);
        } else if is_through && !is_following && self.phase == Phase::Walking {
            self.phase = Phase::Through;
        }
    }

    fn follow_track(&mut self, around: &Surround, elapsed: f32) {
        let (scatters, stops, openness) = (self.scatters(), self.stops(), self.openness());
        let Self { track: Some(track), members, group, .. } = self else { return };
        let count = members.len() as f32;
        let (mut rear, mut front, mut sum, mut largest) = (f32::MAX, f32::MIN, 0.0, 0.0_f32);
        for member in members.iter_mut().filter(|member| member.is_on_the_way()) {
            member.find_place(track, elapsed);
            member.order = member.way_back(track, around.ground.planner).unwrap_or_default();
            (rear, front, sum) = (rear.min(member.along), front.max(member.along), sum + member.along);
            largest = largest.max(member.now.radius);
        }
        track.cover(around.map, [rear - OVERHANG, front + OVERHANG]);
        match &group.kind {
            Kind::Coherent { area, .. } => coherent::steer(members, track, [rear, front], *area as f32),
            Kind::Flock => coherent::steer(members, track, [rear, front], FLOCK_LIMITS[1] * (count + 4.0)),
            _ => social::steer(members, &group.kind, track, rear, openness),
        }
        // They fill a disc of about this radius when they stand.
        let last_stretch = track.length() - 1.0 - 1.6 * largest * count.sqrt();
        for member in members.iter_mut().filter(|member| member.tie == Tie::Led && member.along > last_stretch) {
            if scatters {
                member.order = Order::Release;
            } else if stops {
                member.order = Order::Wait;
            }
        }
        let is_through = !stops && !scatters && sum / count > last_stretch || self.is_cut_short && front > last_stretch;
        if is_through && self.phase == Phase::Walking {
            self.phase = Phase::Through;
        }
    }

    fn heed_urges(&mut self, around: &Surround, flocking: &mut Flocking, elapsed: f32) {
        /// For each second, how fast a full urge turns a member who cruises.
        const AGILITY: f32 = 2.5;
        /// In metres from its body, where it starts to turn from a wall.
        const WALL_RANGE: f32 = 2.0;
        let origin = self.members[0].now.position;
        let flat = |point: DVec2| (point - origin).as_vec2().extend(0.0);
        let boids = self
            .members
            .iter()
            .map(|member| Boid { position: flat(member.now.position), heading: member.heading.extend(0.0) });
        let stimuli = Stimuli {
            origin,
            height: self.members[0].now.height,
            enemies: &self.enemies,
            profiles: around.ground.profiles,
        };
        let cruises = self.group.kind == Kind::Flock && self.track.is_none();
        let turns = flocking.steer(&self.group.urges, boids, &stimuli);
        for (member, &Vec3 { x, y, .. }) in self.members.iter_mut().zip(turns) {
            let (steer, speed) = (Vec2::new(x, y), member.now.speed);
            member.order = match member.order {
                _ if cruises => {
                    let (walls, mut heading) = (&around.columns.walls[member.now.index], member.heading);
                    heading += steer * (AGILITY * elapsed).min(1.0);
                    for (normal, distance) in walls.normals.into_iter().zip(walls.distances.abs().to_array()) {
                        let nearness = (1.0 - (distance - member.now.radius) / WALL_RANGE).clamp(0.0, 1.0);
                        heading += normal * nearness * ((-normal.dot(heading)).max(0.0) * 1.5 + 0.1);
                    }
                    Order::Walk(heading.normalize_or(member.heading) * 2.0 * speed, speed)
                }
                Order::Walk(offset, own) => {
                    let (way, speed) = (offset.normalize_or_zero() * own + steer * speed * 0.5).normalize_and_length();
                    Order::Walk(way * offset.length(), speed)
                }
                Order::Wait if steer.length() > 0.5 => {
                    Order::Walk(steer.normalize() * 2.0 * speed, speed * steer.length())
                }
                order => order,
            };
        }
    }
}
