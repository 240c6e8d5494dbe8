//! All that changes as journeys go on. Snapshots hold these types as they are, so a change here needs a new version.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use cmm_crowd::{AgentId, Goal, Position};
use serde::{Deserialize, Serialize};

/// What a person is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Activity {
    /// It has no journey under way.
    #[default]
    Idle,
    Walking,
    /// At a stage.
    Waiting,
    /// It has a place in the queue with this index, and walks up to it.
    Joining(u32),
    Queuing(u32),
    /// It has left the head of that queue, for the gate or the lift.
    Called(u32),
    /// On a link.
    Riding,
    /// At an exit, until it is let out.
    Leaving,
    /// Its goal was refused, or it waits at a closed door or exit. It tries again when anything changes.
    Blocked,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Traveller {
    pub id: AgentId,
    pub journey: u32,
    /// After the last, it is on its way to the end.
    pub stage: u32,
    /// How many waypoints it has passed, and how many of those it had when it was last sent off.
    pub passed: [u32; 2],
    /// Those that it knows, or has been given. Empty if it has all of its journey's.
    pub exits: Vec<u32>,
    /// The one of those that it has settled on, for the sake of a queue.
    pub chosen_exit: Option<u32>,
    /// It takes the place of the journey's ending.
    pub own_goal: Option<Goal>,
    /// Where it will wait in this stage.
    pub spot: Option<Position>,
    pub wait_ends: Option<f64>,
}

/// One who has a place in a queue.
#[derive(Clone, Serialize, Deserialize)]
pub struct Member {
    pub id: AgentId,
    pub joined_at: f64,
    /// How far it had to walk to the head, until it first moves up.
    pub distance_at_joining: Option<f64>,
    /// How far along the queue's line it was last sent.
    pub sent_to: Option<f64>,
    pub is_paused: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct QueueState {
    pub members: VecDeque<Member>,
    pub called: Vec<AgentId>,
    /// At a counter: when the head has been served.
    pub served_at: Option<f64>,
    /// In metres of walking: how far from the head the last one stands.
    pub extent: f64,
    pub served: u64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct MeterState {
    /// From when the next person may pass. A gate has no such time until it starts to serve someone.
    pub due: Option<f64>,
    /// When the last one was due, or passed if that was much later.
    pub last: Option<f64>,
    pub count: u64,
    /// Where those near a line were after the last step, and whether they were on their way over it.
    pub near: BTreeMap<AgentId, (Position, bool)>,
    /// Those who have got to an exit before their time.
    pub early: VecDeque<AgentId>,
}

/// One who has stepped on to a lift's link.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Passenger {
    pub id: AgentId,
    pub from: u32,
    pub to: u32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Car {
    /// Where it is, or is going.
    pub stop: u32,
    /// When it gets there, or the next rider can step out.
    pub busy_until: f64,
    pub riders: Vec<Passenger>,
    pub entering: Vec<Passenger>,
    pub carried: u64,
    /// By stop: when it last left with people from there.
    pub served_at: BTreeMap<u32, f64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct State {
    pub time: f64,
    /// Of a PCG 64 MCG.
    pub random: u128,
    /// Both are by index in the crowd.
    pub travellers: Vec<Option<Traveller>>,
    pub activities: Vec<Activity>,
    /// The microsecond at which a wait or a ride ends.
    pub timers: BTreeSet<(u64, AgentId)>,
    pub signals: BTreeSet<String>,
    pub closed_exits: BTreeSet<u32>,
    pub doors_to_open: BTreeSet<String>,
    /// By journey, and then by exit or by stage.
    pub exits_given: Vec<Vec<u64>>,
    pub waits_begun: Vec<Vec<u64>>,
    /// For each waiting area: how many spots have been tried, and how many are held.
    pub spots: Vec<[u64; 2]>,
    pub queues: Vec<QueueState>,
    pub meters: Vec<MeterState>,
    pub cars: Vec<Car>,
    pub activities_after_rides: BTreeMap<AgentId, Activity>,
    /// The own speed of each whom a meter slows.
    pub slowed: BTreeMap<AgentId, f64>,
}

impl State {
    /// Whether both are for the same facilities and journeys.
    pub fn is_like(&self, other: &Self) -> bool {
        let shape = |state: &Self| {
            let lists = state.exits_given.iter().chain(&state.waits_begun).map(Vec::len);
            Vec::from_iter(lists.chain([state.spots.len(), state.queues.len(), state.meters.len(), state.cars.len()]))
        };
        shape(self) == shape(other)
    }
}
