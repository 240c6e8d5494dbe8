//! What a step seldom needs about an agent, at a place that never moves.

use cmm_query::internal::{Leg, Route};
use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::agent::{AgentId, Profile};
use crate::error::CrowdError;
use crate::goal::{Goal, Stage, Target};

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Status {
    #[default]
    Active,
    /// It has no route, until something changes.
    Barred,
    /// It follows another, and has caught up.
    Beside,
    /// Until this time of the crowd's clock.
    AtLink(f64),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Slot {
    pub generation: u32,
    pub goal: Goal,
    /// Indices into the goal, and into that stage's targets.
    pub stage: u32,
    pub target: u32,
    /// Where the present stage ends, once that is known.
    pub destination: Option<DVec2>,
    pub status: Status,
    pub profile: Option<Profile>,
    /// How many random choices it has made.
    pub trips: u32,
    /// Whether the slot is in the planning queue.
    pub queued: bool,
    pub route: Route,
    /// The link at the end of `route`, and where it leads.
    pub link: Option<(u32, DVec2)>,
    /// The legs after `route`, the last first.
    pub later: Vec<Leg>,
}

impl Default for Slot {
    fn default() -> Self {
        let (goal, status, route) = (Goal::stand(), Status::Active, Route::default());
        Self {
            generation: 0,
            goal,
            stage: 0,
            target: 0,
            destination: None,
            status,
            profile: None,
            trips: 0,
            queued: false,
            route,
            link: None,
            later: Vec::new(),
        }
    }
}

impl Slot {
    pub(crate) fn stage(&self) -> Option<&Stage> {
        self.goal.stages.get(self.stage as usize)
    }

    pub fn area(&self) -> Option<&[DVec2]> {
        match self.stage()? {
            Stage::Reach(targets) => targets.get(self.target as usize).and_then(|target| match target {
                Target::Area(ring) => Some(&ring[..]),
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
