//! What a step seldom needs about an agent, at a place that never moves.

use std::sync::{Mutex, MutexGuard, PoisonError};

use cmm_map::Position;
use cmm_query::internal::{Leg, Route, Run};
use glam::DVec2;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::api::agent::Profile;
use crate::api::error::CrowdError;
use crate::api::goal::{Goal, Stage, Target};
use crate::api::ids::AgentId;
use crate::store::guide::{Ending, Guide};

/// How many runs of a plain route an agent knows at a time. They fit in its slot, so a new route
/// allocates nothing.
pub const KNOWN_RUNS: usize = 5;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Status {
    #[default]
    Active,
    /// It has no route, until something changes.
    Barred,
    /// It follows another, and has caught up.
    Beside,
    AtLink,
}

/// What comes after a route that is only the first leg of a way.
#[derive(Default, Serialize, Deserialize)]
pub struct Onward {
    /// The link at the route's end, and where it leads.
    pub link: Option<(u32, Position)>,
    /// When an agent that is at the link will be across, by the crowd's clock.
    pub across_at: f64,
    /// The last first.
    pub legs: Vec<Leg>,
    /// The legs are lost, and must be planned again beyond the link.
    pub is_cut: bool,
}

/// The fields that steering reads come first.
#[derive(Default, Serialize, Deserialize)]
#[repr(C)]
pub struct Slot {
    /// Only the thread that steers the agent locks it.
    guide: Mutex<Guide>,
    pub ending: Ending,
    pub status: Status,
    /// Where the route leaves its last half.
    pub end_t: f32,
    pub lane: f32,
    pub variation: f32,
    pub generation: u32,
    /// Not a number on a flat map.
    goal_height: f32,
    /// Where the route leads.
    pub goal_point: DVec2,
    pub runs: SmallVec<[Run; KNOWN_RUNS]>,
    pub goal: Goal,
    pub onward: Option<Box<Onward>>,
    /// Indices into the goal, and into that stage's targets.
    pub stage: u32,
    pub target: u32,
    /// How many random choices it has made.
    pub trips: u32,
    pub profile: Option<Profile>,
    /// Whether it is known yet where the present stage ends.
    pub has_destination: bool,
    /// It has been near enough to its destination to search all the way there.
    pub is_near: bool,
    /// Whether the slot is in the planning queue.
    pub queued: bool,
    /// It is there for no more than the next part of its route.
    pub is_extending: bool,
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
        u32::from(self.guide.is_poisoned()) ^ self.generation ^ self.runs.len() as u32 ^ self.goal.stages.len() as u32
    }

    pub fn link(&self) -> Option<(u32, Position)> {
        self.onward.as_ref()?.link
    }

    pub fn later_legs(&self) -> &[Leg] {
        self.onward.as_ref().map_or(&[], |onward| &onward.legs)
    }

    #[inline]
    pub fn goal(&self) -> Position {
        Position::new(self.goal_point, Some(self.goal_height.into()).filter(|height: &f64| !height.is_nan()))
    }

    pub fn set_goal(&mut self, goal: Position) {
        (self.goal_point, self.goal_height) = (*goal, goal.height().map_or(f32::NAN, |height| height as f32));
    }

    /// Where the present stage ends.
    pub fn destination(&self) -> Option<Position> {
        self.has_destination.then(|| self.later_legs().first().map_or(self.goal(), |leg| leg.goal))
    }

    /// Drops every cell's number, and keeps where the route led.
    pub fn forget_route(&mut self) {
        self.destination().into_iter().for_each(|goal| self.set_goal(goal));
        (self.runs, self.is_extending, self.guide_mut().cursor) = Default::default();
        let waiting = self.onward.take().filter(|_| self.status == Status::AtLink);
        self.onward = waiting.map(|onward| Box::new(Onward { legs: Vec::new(), is_cut: true, ..*onward }));
    }

    /// Takes the first `count` runs of a route to `goal`. Returns where the first is entered.
    pub fn take_route(&mut self, route: &Route, count: usize, goal: Position) -> f64 {
        self.runs.clear();
        self.runs.extend(route.runs.iter().take(count).copied());
        self.ending.is_far = count < route.runs.len();
        self.end_t = if self.ending.is_far { 1.0 } else { route.end_t as f32 };
        self.set_goal(goal);
        route.start_t
    }

    pub(crate) fn stage(&self) -> Option<&Stage> {
        self.goal.stages.get(self.stage as usize)
    }

    pub fn area(&self) -> Option<&[DVec2]> {
        match self.stage()? {
            Stage::Reach(targets) => targets.get(self.target as usize).and_then(|target| match target {
                Target::Area(ring, _) => Some(&ring[..]),
                Target::Point(_) => None,
            }),
            _ => None,
        }
    }

    pub fn is_last_stage(&self) -> bool {
        self.stage as usize + 1 >= self.goal.stages.len() && !self.goal.repeats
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
        *old = Slot { generation: old.generation.wrapping_add(1), queued: old.queued, ..Slot::default() };
        self.indices[slot as usize] = VACANT;
        self.vacant.push(slot);
    }

    pub fn id(&self, slot: u32) -> AgentId {
        AgentId { slot, generation: self.slots[slot as usize].generation }
    }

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
