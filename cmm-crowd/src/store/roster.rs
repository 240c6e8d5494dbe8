//! What a step seldom needs about an agent, at a place that never moves.

use std::sync::{Mutex, MutexGuard, PoisonError};

use cmm_map::Position;
use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};

use crate::api::agent::Profile;
use crate::api::error::CrowdError;
use crate::api::goal::{Stage, Target};
use crate::api::ids::AgentId;
use crate::store::guide::Guide;
use crate::store::itinerary::Itinerary;
use crate::store::route::Route;

/// What an agent is doing about the present stage of its goal.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Activity {
    /// It needs no route: it stands, or the host or its group steers it.
    #[default]
    Idle,
    /// It waits for a route, and keeps the aim that it had.
    Waiting,
    /// It waits for a route to no place in particular, and walks on meanwhile.
    Strolling,
    Walking,
    /// It has no goal, and walks back to the place that it was pushed from.
    Returning,
    /// It has no route, until something changes.
    Barred,
    /// It follows another, and is near enough to need no route.
    Closing,
    /// It follows another, and has caught up.
    Beside,
    AtLink,
}

/// How soon an agent needs a route. The most pressing comes first.
#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
pub enum Need {
    /// It has an order, and no way to carry it out.
    Order,
    /// It strolls.
    Whim,
    /// The route that it has will do for now.
    Review,
}

/// The off-map link at the end of a route.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Crossing {
    pub link: u32,
    pub far_end: Position,
    /// When an agent that is at the link will be across, by the crowd's clock.
    pub across_at: f64,
}

#[derive(Default, Serialize, Deserialize)]
#[repr(C)]
pub struct Slot {
    /// Only the thread that steers the agent locks it.
    guide: Mutex<Guide>,
    pub lane: f32,
    pub variation: f32,
    pub stopping_distance: f32,
    /// Not a number on a flat map.
    goal_height: f32,
    /// Where the route leads.
    pub goal_point: DVec2,
    pub route: Route,
    pub itinerary: Itinerary,
    pub crossing: Option<Box<Crossing>>,
    /// An index into the stage's targets. For a wanderer, the half at whose end it picks its next way.
    pub target: u32,
    pub generation: u32,
    pub profile: Option<Profile>,
    pub activity: Activity,
    /// Whether it is known yet where the present stage ends.
    pub has_destination: bool,
    /// The fingerprint of the target at which it has stopped, or 0.
    pub stopped_at: u32,
    /// It has carried out its last order.
    pub has_arrived: bool,
    /// How often it has had to ask for the way back to its place.
    pub homecomings: u8,
    /// The way that it was going when it last stopped, in parts of 127.
    last_heading: [i8; 2],
    /// The queue that it waits in. Its entries in any other are void.
    pub need: Option<Need>,
}

impl Slot {
    #[inline]
    pub fn guide(&self) -> MutexGuard<'_, Guide> {
        self.guide.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn guide_mut(&mut self) -> &mut Guide {
        self.guide.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reads from each cache line that steering will.
    #[inline]
    pub fn touch(&self) -> u32 {
        u32::from(self.guide.is_poisoned()) ^ self.generation ^ self.route.corners.len() as u32 ^ self.itinerary.stage
    }

    #[inline]
    pub fn goal(&self) -> Position {
        Position::new(self.goal_point, Some(self.goal_height.into()).filter(|height: &f64| !height.is_nan()))
    }

    pub fn set_goal(&mut self, goal: Position) {
        (self.goal_point, self.goal_height) = (*goal, goal.height().map_or(f32::NAN, |height| height as f32));
    }

    /// Where the present stage ends.
    /// The point that it was to come near, if its route falls short of that.
    pub fn missed_point(&self) -> Option<DVec2> {
        match (self.route.shortfall, self.target()) {
            (Some(_), Some(Target::Near(point))) => Some(**point),
            _ => None,
        }
    }

    pub fn destination(&self) -> Option<Position> {
        self.has_destination.then(|| self.goal())
    }

    pub fn last_heading(&self) -> Vec2 {
        Vec2::from(self.last_heading.map(f32::from)).normalize_or(Vec2::X)
    }

    pub fn note_heading(&mut self, velocity: Vec2) {
        self.last_heading = (velocity.normalize_or(self.last_heading()) * 127.0).to_array().map(|part| part as i8);
    }

    /// How many points of the host's path it has passed.
    pub fn points_passed(&self) -> u32 {
        let [first, lead] = self.route.path_start;
        if self.has_destination { first + self.guide().next.saturating_sub(lead) } else { 0 }
    }

    pub fn has_route(&self) -> bool {
        matches!(self.activity, Activity::Walking | Activity::Returning)
    }

    #[inline]
    pub(crate) fn stage(&self) -> Option<&Stage> {
        self.itinerary.stage()
    }

    #[inline]
    pub(crate) fn target(&self) -> Option<&Target> {
        if let Stage::Reach(targets) = self.stage()? { targets.get(self.target as usize) } else { None }
    }
}

#[derive(Default)]
pub struct Roster {
    pub slots: Vec<Slot>,
    /// For each slot, its agent's index in the columns.
    pub indices: Vec<u32>,
    pub vacant: Vec<u32>,
}

pub const VACANT: u32 = u32::MAX;

impl Roster {
    /// Enrols the agent at `index` of the columns.
    pub fn enrol(&mut self, index: usize) -> AgentId {
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.slots.push(Slot::default());
            self.indices.push(VACANT);
            self.slots.len() as u32 - 1
        });
        self.set_index(slot, index);
        self.id(slot)
    }

    pub fn dismiss(&mut self, slot: u32) {
        let old = &mut self.slots[slot as usize];
        *old = Slot { generation: old.generation.wrapping_add(1), ..Slot::default() };
        self.indices[slot as usize] = VACANT;
        self.vacant.push(slot);
    }

    pub fn id(&self, slot: u32) -> AgentId {
        AgentId { slot, generation: self.slots[slot as usize].generation }
    }

    #[inline]
    pub fn index(&self, slot: u32) -> Option<usize> {
        self.indices.get(slot as usize).filter(|&&index| index != VACANT).map(|&index| index as usize)
    }

    pub fn set_index(&mut self, slot: u32, index: usize) {
        self.indices[slot as usize] = index as u32;
    }

    pub fn find(&self, id: AgentId) -> Result<usize, CrowdError> {
        self.index(id.slot).filter(|_| self.id(id.slot) == id).ok_or(CrowdError::NoSuchAgent(id))
    }
}
