//! Groups. Each plans one track for all, and sets its members' aims in place of their own routes.
//! Avoidance, giving way and contact then treat a member like anyone else.

mod assignment;
mod coherent;
mod command;
mod extent;
mod formation;
mod journey;
mod kinds;
mod layout;
mod member;
mod membership;
mod navigation;
mod post;
mod social;
mod squad;
mod strangers;
mod surroundings;
mod track;

use cmm_map::CorridorMap;
use serde::{Deserialize, Serialize};

use crate::api::error::CrowdError;
use crate::api::ids::{AgentId, GroupId};
use crate::store::columns::Row;
use crate::world::World;
pub use assignment::Assignment;
pub(crate) use kinds::Kind;
pub use kinds::{Group, GroupState, MemberState};
pub(crate) use layout::Shape;
pub use layout::{Formation, FormationSlot};
pub use member::{Member, Tie};
pub use squad::{Phase, Squad};
pub use track::Track;

#[derive(Default, Serialize, Deserialize)]
pub struct Groups {
    /// In the order of their ids.
    pub squads: Vec<Squad>,
    pub next_id: u32,
    #[serde(skip)]
    outputs: Vec<command::TurnOutput>,
}

impl Groups {
    fn find(&self, id: GroupId) -> Result<usize, CrowdError> {
        self.squads.binary_search_by_key(&id, |squad| squad.id).map_err(|_| CrowdError::NoSuchGroup(id))
    }

    fn get(&self, id: GroupId) -> Result<&Squad, CrowdError> {
        self.find(id).map(|index| &self.squads[index])
    }

    fn get_mut(&mut self, id: GroupId) -> Result<&mut Squad, CrowdError> {
        self.find(id).map(|index| &mut self.squads[index])
    }

    pub fn members(&self, id: GroupId) -> impl Iterator<Item = AgentId> {
        self.get(id).into_iter().flat_map(|squad| &squad.members).map(|member| member.id)
    }

    pub fn destination(&self, id: GroupId) -> Option<cmm_map::Position> {
        Some(self.get(id).ok()?.destination?.0)
    }

    /// Every group that has somewhere to go plans again.
    pub fn replan(&mut self) {
        self.squads.iter_mut().filter(|squad| squad.is_under_way()).for_each(|squad| squad.phase = Phase::Planning);
    }

    /// The group of an agent plans again, if it has one.
    pub fn replan_for(&mut self, world: &World, agent: AgentId) {
        let group = world.roster.find(agent).ok().and_then(|index| world.columns.bodies[index].group());
        if let Some(squad) = group.and_then(|group| self.get_mut(group).ok()).filter(|squad| squad.is_under_way()) {
            squad.phase = Phase::Planning;
        }
    }

    /// After held agents have come or gone within some boxes.
    pub fn note_changes(&mut self, boxes: &[[glam::DVec2; 2]]) {
        for squad in self.squads.iter_mut().filter(|squad| squad.is_under_way() && !boxes.is_empty()) {
            if squad.is_barred() || squad.track.as_ref().is_none_or(|track| track.passes(boxes)) {
                squad.phase = Phase::Planning;
            }
        }
    }

    /// Returns how many groups must plan again.
    pub fn move_to(&mut self, old: &CorridorMap, new: &CorridorMap) -> usize {
        let (changes, mut replanned) = (new.changes_since(old).map(Vec::from_iter), 0);
        for squad in &mut self.squads {
            let is_touched = squad.track.as_mut().is_none_or(|track| track.move_to(changes.as_deref()));
            if (is_touched || squad.is_barred())
                && (squad.stage().is_some() || squad.track.is_some())
                && squad.members.iter().all(Member::is_on_the_way)
            {
                (squad.phase, replanned) = (Phase::Planning, replanned + 1);
            }
        }
        replanned
    }

    /// Whether groups from a snapshot agree with its agents.
    pub fn fit(&self, map: &CorridorMap, rows: &[Row]) -> bool {
        let mut listed = Vec::from_iter(
            self.squads.iter().flat_map(|squad| squad.members.iter().map(|member| (member.id.slot, squad.id))),
        );
        let mut marked = Vec::from_iter(rows.iter().filter_map(|row| Some((row.bodies.slot, row.bodies.group()?))));
        listed.sort_unstable();
        marked.sort_unstable();
        let is_sound = |squad: &Squad| {
            let count = squad.members.len();
            squad.group.check(&vec![0.0; count]).is_ok()
                && squad.track.as_ref().is_none_or(|track| track.is_sound(map))
                && (squad.drill.slots.is_empty() || squad.members.iter().all(|member| (member.slot as usize) < count))
                && squad.drill.post.iter().all(|post| squad.drill.slots.is_empty() || post.places.len() == count)
        };
        listed == marked && self.squads.is_sorted_by(|a, b| a.id < b.id) && self.squads.iter().all(is_sound)
    }
}
