//! Version 1, and its migration to version 2. It held all of that release's working state, so the
//! fields that start with an underscore are only read past.

use serde::Deserialize;

use super::v2;
use super::values::{AgentId, Flights, FormationSlot, Goal, Group, Options, Point, Position, Vector};

#[derive(Deserialize)]
pub struct Snapshot {
    /// Of the map's file, read backwards.
    pub map_checksum: u32,
    options: Options,
    profile_count: u64,
    clock: f64,
    random: u128,
    doors: Vec<bool>,
    pub rows: Vec<Row>,
    slots: Vec<Slot>,
    vacant: Vec<u32>,
    _queue: Vec<u32>,
    _watched: Vec<u32>,
    _congestion: (Vec<f32>, Vec<u16>),
    squads: Vec<Squad>,
    next_group: u32,
    flights: Flights,
}

#[derive(Deserialize)]
pub struct Row {
    /// The half of a cell that it was last in.
    pub half: u32,
    /// No wall is nearer than this.
    pub clearance: f32,
    /// Away from the walls on both sides.
    pub wall_normals: [Vector; 2],
    /// The first is as far as `clearance` if that has just been measured. Negative for a corner.
    pub wall_distances: Vector,
    pub slot: u32,
    key: u32,
    radius: f32,
    speed: f32,
    acceleration: f32,
    priority: f32,
    boldness: f32,
    _group: u32,
    _fence: [[i8; 2]; 2],
    _claim: (f32, Vector),
    mark: u16,
    mode: Mode,
    _right_of_way: (u8, [bool; 3]),
    pub position: Point,
    _aim: (Vector, f32, f32),
    _effort: (f32, f32, Vector),
    _glance: (Vector, f32),
    velocity: Vector,
}

#[derive(Deserialize, PartialEq)]
enum Mode {
    Standing,
    Walking,
    Driven,
}

#[derive(Deserialize)]
struct Slot {
    _cursor: [u32; 3],
    _guide: [f32; 5],
    _progress_spot: Vector,
    /// Infinite once it is stuck.
    progress_time: f32,
    _ending: [bool; 3],
    status: Status,
    _end_t: f32,
    lane: f32,
    variation: f32,
    generation: u32,
    /// Not a number on a flat map.
    goal_height: f32,
    goal_point: Point,
    _runs: Vec<[u32; 2]>,
    goal: Goal,
    onward: Option<Onward>,
    stage: u32,
    target: u32,
    trips: u32,
    profile: Option<u16>,
    has_destination: bool,
    _planning: [bool; 3],
}

#[derive(Deserialize)]
enum Status {
    Active,
    Barred,
    Beside,
    AtLink,
}

#[derive(Deserialize)]
struct Onward {
    link: Option<(u32, Position)>,
    across_at: f64,
    /// The last first.
    legs: Vec<Leg>,
    _is_cut: bool,
}

#[derive(Deserialize)]
struct Leg {
    _route: (Vec<[u32; 2]>, f64, f64),
    goal: Position,
    _link: Option<(u32, Position)>,
}

#[derive(Deserialize)]
struct Squad {
    id: u32,
    group: Group,
    members: Vec<Member>,
    phase: Phase,
    track: Option<Track>,
    stage: u32,
    trips: u32,
    destination: Option<(Position, u32)>,
    beyond_link: Option<Position>,
    _slots: Vec<FormationSlot>,
    _march: (f32, f32, u32, f32),
    /// The way that it faces at the end of its track, and for how long it has.
    post: Option<(Vector, f32)>,
    _turns: [f64; 2],
    _looks: [f32; 4],
    _yields_to: Option<(Position, Vector, f32, f32)>,
}

#[derive(Deserialize, PartialEq)]
enum Phase {
    Planning,
    Walking,
    Through,
    Resting,
}

#[derive(Deserialize)]
struct Member {
    id: AgentId,
    role: u32,
    own_boldness: f32,
    tie: Tie,
    _place: (u32, [f32; 3]),
    heading: Vector,
    _slot: (u32, Point),
    _watch: (f32, bool, bool),
}

#[derive(Deserialize)]
enum Tie {
    Led,
    Rejoining,
    Released,
    Arrived,
}

#[derive(Deserialize)]
struct Track {
    points: Vec<Point>,
    _marks: Vec<f64>,
    _half_width: f32,
    _first: u32,
    samples: Vec<Sample>,
    _hint: u32,
}

#[derive(Deserialize)]
struct Sample {
    _point: Point,
    height: Option<f32>,
    way: Vector,
    _room: [f32; 2],
}

impl Snapshot {
    /// `heights` has one for each row, which this version did not store. There is no answer if a row has no slot.
    pub fn migrate(self, heights: &[Option<f64>]) -> Option<v2::Record> {
        let agents = self.rows.iter().zip(heights);
        let agents = agents.map(|(row, &height)| Some(row.migrate(self.slots.get(row.slot as usize)?, height)));
        Some(v2::Record {
            agents: agents.collect::<Option<_>>()?,
            options: self.options,
            profile_count: self.profile_count,
            clock: self.clock,
            random: self.random,
            doors: self.doors,
            generations: self.slots.iter().map(|slot| slot.generation).collect(),
            vacant: self.vacant,
            groups: self.squads.into_iter().map(Squad::migrate).collect(),
            next_group: self.next_group,
            flights: self.flights,
        })
    }
}

impl Row {
    fn migrate(&self, slot: &Slot, height: Option<f64>) -> v2::Agent {
        let goal_height = Some(f64::from(slot.goal_height)).filter(|height| !height.is_nan());
        let last_leg = slot.onward.as_ref().and_then(|onward| onward.legs.first());
        let destination = last_leg.map_or(Position { point: slot.goal_point, height: goal_height }, |leg| leg.goal);
        let activity = match (&slot.status, &slot.onward) {
            (Status::AtLink, &Some(Onward { link: Some((link, far_end)), across_at, .. })) => {
                v2::Activity::AtLink { link, far_end, across_at }
            }
            (Status::Barred, _) => v2::Activity::WithoutRoute,
            (Status::Beside, _) => v2::Activity::BesideLeader,
            _ if self.mode != Mode::Walking => v2::Activity::Standing { mark: self.mark },
            _ => v2::Activity::Walking { is_stuck: slot.progress_time.is_infinite() },
        };
        v2::Agent {
            slot: self.slot,
            key: self.key,
            position: Position { point: self.position, height },
            velocity: self.velocity,
            radius: self.radius,
            speed: self.speed,
            acceleration: self.acceleration,
            priority: self.priority,
            boldness: self.boldness,
            lane: slot.lane,
            variation: slot.variation,
            profile: slot.profile,
            goal: slot.goal.clone(),
            stage: slot.stage,
            trips: slot.trips,
            destination: slot.has_destination.then_some((destination, slot.target)),
            activity,
        }
    }
}

impl Squad {
    fn migrate(self) -> v2::Squad {
        let end = self.track.and_then(|track| {
            let (&point, sample) = track.points.last().zip(track.samples.last())?;
            let facing = self.post.map_or(sample.way, |post| post.0);
            Some((Position { point, height: sample.height.map(f64::from) }, facing))
        });
        let members = self.members.into_iter().map(|member| v2::Member {
            id: member.id,
            role: member.role,
            own_boldness: member.own_boldness,
            heading: member.heading,
            progress: match member.tie {
                Tie::Led | Tie::Rejoining => v2::Progress::WithGroup,
                Tie::Released => v2::Progress::FinishingAlone,
                Tie::Arrived => v2::Progress::Arrived,
            },
        });
        v2::Squad {
            id: self.id,
            group: self.group,
            members: members.collect(),
            stage: self.stage,
            trips: self.trips,
            destination: self.destination,
            beyond_link: self.beyond_link,
            is_resting: self.phase == Phase::Resting,
            post: end.filter(|_| self.phase == Phase::Resting),
        }
    }
}
