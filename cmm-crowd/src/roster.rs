//! What a step seldom needs about an agent, at a place that never moves.

use cmm_map::Location;
use cmm_query::internal::Route;

use crate::agent::AgentId;
use crate::error::CrowdError;

#[derive(Default)]
pub struct Slot {
    pub generation: u32,
    pub goal: Option<Location>,
    pub roams: bool,
    /// How many random goals it has had.
    pub trips: u32,
    /// Whether the slot is in the planning queue.
    pub queued: bool,
    pub route: Route,
}

#[derive(Default)]
pub struct Roster {
    pub slots: Vec<Slot>,
    /// For each slot, its agent's index in the columns.
    indices: Vec<u32>,
    vacant: Vec<u32>,
}

const VACANT: u32 = u32::MAX;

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
