//! The stages of a goal, as an agent or a group goes through them.

use serde::{Deserialize, Serialize};

use crate::api::agent::Event;
use crate::api::goal::{Goal, Stage};
use crate::api::ids::AgentId;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Itinerary {
    pub goal: Goal,
    /// An index into the goal.
    pub stage: u32,
    /// How many stages it has finished. Its random choices depend on this.
    pub trips: u32,
}

/// What finishing a stage amounts to.
#[derive(Clone, Copy, PartialEq)]
pub enum Milestone {
    /// There is no goal left.
    End,
    /// A roamer's, which takes another.
    Arrival,
    Waypoint(usize),
    None,
}

impl Milestone {
    pub fn event(self, id: AgentId) -> Option<Event> {
        match self {
            Self::End | Self::Arrival => Some(Event::Arrived(id)),
            Self::Waypoint(stage) => Some(Event::Passed(id, stage)),
            Self::None => None,
        }
    }
}

impl Itinerary {
    pub fn begin(&mut self, goal: Goal) {
        (self.goal, self.stage) = (goal, 0);
    }

    #[inline]
    pub(crate) fn stage(&self) -> Option<&Stage> {
        self.goal.stages.get(self.stage as usize)
    }

    #[inline]
    pub fn is_last_stage(&self) -> bool {
        self.stage as usize + 1 >= self.goal.stages.len() && !self.goal.repeats
    }

    /// Whether there is more to do at the end of the present stage, so that its end is only passed.
    #[inline]
    pub fn goes_on(&self) -> bool {
        match self.stage() {
            Some(Stage::Reach(_)) => !self.is_last_stage(),
            stage => matches!(stage, Some(Stage::Wander)),
        }
    }

    pub fn finish(&mut self) -> Milestone {
        self.begin(Goal::stand());
        Milestone::End
    }

    pub fn finish_stage(&mut self) -> Milestone {
        self.trips = self.trips.wrapping_add(1);
        match self.stage() {
            Some(Stage::Reach(_)) if self.is_last_stage() => self.finish(),
            Some(Stage::Reach(_)) => {
                let passed = self.stage as usize;
                self.stage = ((passed + 1) % self.goal.stages.len()) as u32;
                Milestone::Waypoint(passed)
            }
            Some(Stage::Roam) => Milestone::Arrival,
            _ => Milestone::None,
        }
    }
}
