//! Groups. Each plans one track for all, and sets its members' aims in place of their own routes.
//! Avoidance, giving way and contact then treat a member like anyone else.

mod assignment;
mod coherent;
mod command;
mod formation;
mod journey;
mod kinds;
mod layout;
mod member;
mod social;
mod squad;
mod strangers;
mod track;

use cmm_map::CorridorMap;
use cmm_query::{Planner, QueryError};
use serde::{Deserialize, Serialize};

use crate::api::agent::AgentId;
use crate::api::error::CrowdError;
use crate::api::goal::{Goal, Stage};
use crate::crowd::Crowd;
use crate::store::columns::{Fence, Row};
pub use assignment::Assignment;
pub(crate) use kinds::Kind;
pub use kinds::{Group, GroupId, GroupState, MemberState};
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
    /// Made when the first group plans.
    #[serde(skip)]
    planner: Option<Box<Planner>>,
    #[serde(skip)]
    desks: Vec<command::Desk>,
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
        let is_under_way =
            |squad: &&mut Squad| squad.stage().is_some() && squad.members.iter().all(Member::is_on_the_way);
        self.squads.iter_mut().filter(is_under_way).for_each(|squad| squad.phase = Phase::Planning);
    }

    /// Returns how many groups must plan again.
    pub fn move_to(&mut self, old: &CorridorMap, new: &CorridorMap) -> usize {
        let (changes, mut replanned) = (new.changes_since(old).map(Vec::from_iter), 0);
        self.planner = None;
        for squad in &mut self.squads {
            let is_touched = squad.track.as_mut().is_none_or(|track| track.move_to(changes.as_deref()));
            if is_touched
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
        };
        listed == marked && self.squads.is_sorted_by(|a, b| a.id < b.id) && self.squads.iter().all(is_sound)
    }
}

impl Crowd {
    /// Makes agents a group, which gives up their own goals. The group plans by its first member's profile.
    pub fn add_group(
        &mut self,
        group: Group,
        members: impl IntoIterator<Item = AgentId>,
    ) -> Result<GroupId, CrowdError> {
        let ids = Vec::from_iter(members);
        let mut sorted = ids.clone();
        sorted.sort_unstable();
        if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(CrowdError::InAGroup(pair[0]));
        }
        let members: Vec<Member> = ids.into_iter().map(|id| self.recruit(id)).collect::<Result<_, _>>()?;
        self.check_group(&group, &members)?;
        self.check_urges(&group.urges)?;
        let id = GroupId(self.groups.next_id);
        self.groups.next_id =
            id.0.checked_add(1)
                .filter(|&next| next < u32::MAX)
                .ok_or(CrowdError::BadGroup("every group number has been used"))?;
        members.iter().for_each(|member| self.enlist(member, id, group.boldness));
        self.groups.squads.push(Squad::new(id, group, members, self.clock));
        Ok(id)
    }

    /// Adds an agent to a group. It finds its own way to the others, who wait for it.
    pub fn join(&mut self, id: GroupId, agent: AgentId) -> Result<(), CrowdError> {
        let (mut member, squad) = (self.recruit(agent)?, self.groups.get(id)?);
        member.sample = squad.members.iter().map(|other| other.sample).min().unwrap_or(0);
        let (mut group, mut members) = (squad.group.clone(), squad.members.clone());
        members.push(member.clone());
        if let Kind::Social(Some(rows)) = &mut group.kind {
            rows.iter_mut().for_each(|row| row.push(1.0));
            rows.push(vec![1.0; members.len()]);
        }
        self.check_group(&group, &members)?;
        self.enlist(&member, id, group.boldness);
        let squad = self.groups.get_mut(id)?;
        (squad.group, squad.members) = (group, members);
        squad.drill.slots.clear();
        let half_width = squad.width() / 2.0;
        squad.track.iter_mut().for_each(|track| track.half_width = half_width);
        Ok(())
    }

    /// Takes an agent out of its group, if it has one. It then stands. A group ends with its last member.
    pub fn leave(&mut self, agent: AgentId) -> Result<(), CrowdError> {
        let index = self.roster.find(agent)?;
        let Some(id) = self.columns.bodies[index].group() else { return Ok(()) };
        let place = self.groups.find(id)?;
        let squad = &mut self.groups.squads[place];
        if let Some(rank) = squad.members.iter().position(|member| member.id == agent) {
            let body = &mut self.columns.bodies[index];
            (body.group, body.fence, body.boldness) = (0, Fence::default(), squad.members.remove(rank).own_boldness);
            if let Kind::Social(Some(rows)) = &mut squad.group.kind {
                rows.remove(rank);
                for row in rows {
                    row.remove(rank);
                }
            }
        }
        squad.drill.slots.clear();
        if squad.members.is_empty() {
            self.groups.squads.remove(place);
        }
        self.assign(agent.slot, index, Goal::stand());
        Ok(())
    }

    /// Ends a group. Its members stand.
    pub fn disband(&mut self, id: GroupId) -> Result<(), CrowdError> {
        for member in self.groups.squads.remove(self.groups.find(id)?).members {
            let index = self.roster.find(member.id)?;
            let body = &mut self.columns.bodies[index];
            (body.group, body.fence, body.boldness) = (0, Fence::default(), member.own_boldness);
            self.assign(member.id.slot, index, Goal::stand());
        }
        Ok(())
    }

    /// Gives a group a new goal, and a formation the way to face there.
    pub fn send_group(
        &mut self,
        id: GroupId,
        goal: impl Into<Goal>,
        facing: Option<glam::DVec2>,
    ) -> Result<(), CrowdError> {
        let squad = self.groups.get(id)?;
        let group = Group { goal: goal.into(), facing, ..squad.group.clone() };
        self.check_group(&group, &squad.members)?;
        let squad = self.groups.get_mut(id)?;
        (squad.group, squad.stage, squad.destination, squad.phase) = (group, 0, None, Phase::Planning);
        Ok(())
    }

    /// Sets the role by which a member gets its slot of a formation. The default is 0.
    pub fn set_role(&mut self, agent: AgentId, role: u32) -> Result<(), CrowdError> {
        let id = self.columns.bodies[self.roster.find(agent)?]
            .group()
            .ok_or(CrowdError::BadGroup("only a member has a role"))?;
        let squad = self.groups.get_mut(id)?;
        squad.members.iter_mut().filter(|member| member.id == agent).for_each(|member| member.role = role);
        squad.drill.slots.clear();
        Ok(())
    }

    /// One group.
    pub fn group(&self, id: GroupId) -> Result<GroupState, CrowdError> {
        let squad = self.groups.get(id)?;
        let state_of = |member: &Member| {
            let slot = squad.drill.slots.get(member.slot as usize);
            let way = || squad.track.as_ref().map_or(member.heading, |track| track.sample(member.sample).way);
            let facing = slot
                .map_or(member.heading, |slot| squad.drill.post.map_or_else(way, |post| post.0).rotate(slot.facing));
            let slot = slot.map(|_| (member.slot as usize, member.target));
            MemberState { id: member.id, slot, facing: facing.into(), is_cut_off: member.tie == Tie::Rejoining }
        };
        let path = squad
            .track
            .as_ref()
            .filter(|_| squad.destination.is_some())
            .map_or(Vec::new(), |track| track.points.clone());
        Ok(GroupState { id, members: squad.members.iter().map(state_of).collect(), path })
    }

    /// Every group, in the order in which they were added.
    pub fn groups(&self) -> impl Iterator<Item = GroupId> + '_ {
        self.groups.squads.iter().map(|squad| squad.id)
    }

    fn recruit(&self, id: AgentId) -> Result<Member, CrowdError> {
        let index = self.roster.find(id)?;
        if self.columns.bodies[index].group().is_some() {
            Err(CrowdError::InAGroup(id))
        } else {
            Ok(Member::new(id, &self.map, &self.columns, index))
        }
    }

    fn enlist(&mut self, member: &Member, id: GroupId, boldness: f64) {
        let body = &mut self.columns.bodies[member.now.index];
        (body.group, body.boldness) = (id.0 + 1, body.boldness.max(boldness as f32));
        self.assign(member.id.slot, member.now.index, Goal::stand());
    }

    fn check_group(&self, group: &Group, members: &[Member]) -> Result<(), CrowdError> {
        let indices: Vec<usize> = members.iter().map(|member| self.roster.find(member.id)).collect::<Result<_, _>>()?;
        let radii = Vec::from_iter(indices.iter().map(|&index| f64::from(self.columns.bodies[index].radius)));
        if members.is_empty() {
            return Err(CrowdError::BadGroup("it has no member"));
        } else if group.goal.stages.iter().any(|stage| matches!(stage, Stage::Wander | Stage::Drive(_))) {
            return Err(CrowdError::BadGroup(
                "a group cannot wander or be driven; let it roam, or follow an agent that does",
            ));
        }
        group.check(&radii)?;
        indices.into_iter().zip(radii).try_for_each(|(index, radius)| {
            let here = self.map.locate_near(self.columns.walls[index].half, self.columns.positions[index]);
            self.check_goal(&group.goal, &here.ok_or(QueryError::Unreachable)?, radius)
        })
    }
}
