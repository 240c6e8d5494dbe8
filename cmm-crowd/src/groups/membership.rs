//! Checks and carries out what the host asks of groups.

use cmm_query::QueryError;

use super::Groups;
use super::kinds::{Group, GroupState, Kind, MemberState};
use super::member::{Member, Tie};
use super::squad::{Phase, Squad};
use crate::api::error::CrowdError;
use crate::api::goal::{Goal, Stage};
use crate::api::ids::{AgentId, GroupId};
use crate::store::columns::Fence;
use crate::world::World;

impl Groups {
    pub fn add(
        &mut self,
        world: &mut World,
        group: Group,
        members: impl IntoIterator<Item = AgentId>,
    ) -> Result<GroupId, CrowdError> {
        let ids = Vec::from_iter(members);
        let mut sorted = ids.clone();
        sorted.sort_unstable();
        if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(CrowdError::InAGroup(pair[0]));
        }
        let members: Vec<Member> = ids.into_iter().map(|id| recruit(world, id)).collect::<Result<_, _>>()?;
        check_group(world, &group, &members)?;
        group.urges.check(world, |group| self.members(group))?;
        let id = GroupId(self.next_id);
        self.next_id =
            id.0.checked_add(1)
                .filter(|&next| next < u32::MAX)
                .ok_or(CrowdError::BadGroup("every group number has been used"))?;
        members.iter().for_each(|member| enlist(world, member, id, group.boldness));
        self.squads.push(Squad::new(id, group, members, world.clock));
        Ok(id)
    }

    pub fn join(&mut self, world: &mut World, id: GroupId, agent: AgentId) -> Result<(), CrowdError> {
        let (mut member, squad) = (recruit(world, agent)?, self.get(id)?);
        member.sample = squad.members.iter().map(|other| other.sample).min().unwrap_or(0);
        let (mut group, mut members) = (squad.group.clone(), squad.members.clone());
        members.push(member.clone());
        if let Kind::Social(Some(rows)) = &mut group.kind {
            rows.iter_mut().for_each(|row| row.push(1.0));
            rows.push(vec![1.0; members.len()]);
        }
        check_group(world, &group, &members)?;
        enlist(world, &member, id, group.boldness);
        let squad = self.get_mut(id)?;
        (squad.group, squad.members) = (group, members);
        squad.drill.slots.clear();
        let half_width = squad.width() / 2.0;
        squad.track.iter_mut().for_each(|track| track.half_width = half_width);
        Ok(())
    }

    pub fn leave(&mut self, world: &mut World, agent: AgentId) -> Result<(), CrowdError> {
        let index = world.roster.find(agent)?;
        let Some(id) = world.columns.bodies[index].group() else { return Ok(()) };
        let place = self.find(id)?;
        let squad = &mut self.squads[place];
        if let Some(rank) = squad.members.iter().position(|member| member.id == agent) {
            let body = &mut world.columns.bodies[index];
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
            self.squads.remove(place);
        }
        world.controls.entry(agent.slot).and_modify(|control| control.slot_facing = None);
        world.assign(agent.slot, index, Goal::stand());
        Ok(())
    }

    pub fn disband(&mut self, world: &mut World, id: GroupId) -> Result<(), CrowdError> {
        for member in self.squads.remove(self.find(id)?).members {
            let index = world.roster.find(member.id)?;
            let body = &mut world.columns.bodies[index];
            (body.group, body.fence, body.boldness) = (0, Fence::default(), member.own_boldness);
            world.controls.entry(member.id.slot).and_modify(|control| control.slot_facing = None);
            world.assign(member.id.slot, index, Goal::stand());
        }
        Ok(())
    }

    pub fn send(
        &mut self,
        world: &World,
        id: GroupId,
        goal: Goal,
        facing: Option<glam::DVec2>,
    ) -> Result<(), CrowdError> {
        let squad = self.get(id)?;
        let mut group = Group { goal, facing, ..squad.group.clone() };
        check_group(world, &group, &squad.members)?;
        let squad = self.get_mut(id)?;
        squad.itinerary.begin(std::mem::take(&mut group.goal));
        (squad.group, squad.destination, squad.phase, squad.has_arrived) = (group, None, Phase::Planning, false);
        Ok(())
    }

    /// Checks that an agent's group, if it has one, can take it with a new radius, and lets that plan again.
    pub fn resize(&mut self, world: &World, agent: AgentId, radius: f32) -> Result<(), CrowdError> {
        let body = &world.columns.bodies[world.roster.find(agent)?];
        let Some(id) = body.group().filter(|_| body.radius != radius) else { return Ok(()) };
        let squad = self.get_mut(id)?;
        let radius_of = |member: &Member| match member.id == agent {
            true => Ok(radius.into()),
            false => world.roster.find(member.id).map(|index| world.columns.bodies[index].radius.into()),
        };
        squad.group.check(&squad.members.iter().map(radius_of).collect::<Result<Vec<f64>, _>>()?)?;
        squad.drill.slots.clear();
        self.replan_for(world, agent);
        Ok(())
    }

    pub fn set_role(&mut self, world: &World, agent: AgentId, role: u32) -> Result<(), CrowdError> {
        let id = world.columns.bodies[world.roster.find(agent)?]
            .group()
            .ok_or(CrowdError::BadGroup("only a member has a role"))?;
        let squad = self.get_mut(id)?;
        squad.members.iter_mut().filter(|member| member.id == agent).for_each(|member| member.role = role);
        squad.drill.slots.clear();
        Ok(())
    }

    pub fn state(&self, id: GroupId) -> Result<GroupState, CrowdError> {
        let squad = self.get(id)?;
        let state_of = |member: &Member| {
            let facing = squad.slot_facing(member).unwrap_or(member.heading);
            let slot = squad.drill.slots.get(member.slot as usize).map(|_| (member.slot as usize, *member.target));
            MemberState { id: member.id, slot, facing: facing.into(), is_cut_off: member.tie == Tie::Rejoining }
        };
        let path = squad
            .track
            .as_ref()
            .filter(|_| squad.destination.is_some())
            .map_or(Vec::new(), |track| track.points.clone());
        Ok(GroupState { id, members: squad.members.iter().map(state_of).collect(), path })
    }

    pub fn ids(&self) -> impl Iterator<Item = GroupId> + '_ {
        self.squads.iter().map(|squad| squad.id)
    }
}

fn recruit(world: &World, id: AgentId) -> Result<Member, CrowdError> {
    let index = world.roster.find(id)?;
    if world.columns.bodies[index].group().is_some() {
        Err(CrowdError::InAGroup(id))
    } else {
        Ok(Member::new(id, &world.map, &world.columns, index))
    }
}

fn enlist(world: &mut World, member: &Member, id: GroupId, boldness: f64) {
    let body = &mut world.columns.bodies[member.now.index];
    (body.group, body.boldness) = (id.0 + 1, body.boldness.max(boldness as f32));
    world.assign(member.id.slot, member.now.index, Goal::stand());
    world.take_charge(member.id.slot);
}

fn check_group(world: &World, group: &Group, members: &[Member]) -> Result<(), CrowdError> {
    let indices: Vec<usize> = members.iter().map(|member| world.roster.find(member.id)).collect::<Result<_, _>>()?;
    let radii = Vec::from_iter(indices.iter().map(|&index| f64::from(world.columns.bodies[index].radius)));
    if members.is_empty() {
        return Err(CrowdError::BadGroup("it has no member"));
    } else if group.goal.stages.iter().any(|stage| matches!(stage, Stage::Wander | Stage::Drive(_))) {
        return Err(CrowdError::BadGroup(
            "a group cannot wander or be driven; let it roam, or follow an agent that does",
        ));
    }
    group.check(&radii)?;
    indices.into_iter().zip(radii).try_for_each(|(index, radius)| {
        let here = world.map.locate_near(world.columns.walls[index].half, world.columns.positions[index]);
        world.check_goal(&group.goal, &here.ok_or(QueryError::Unreachable)?, radius)
    })
}
