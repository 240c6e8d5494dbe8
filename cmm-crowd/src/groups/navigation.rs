//! How a member of a group is getting on.

use cmm_map::Position;

use super::Groups;
use super::member::{Member, Tie};
use super::squad::{Phase, Squad};
use crate::api::navigation::{Navigation, Status};
use crate::world::World;

impl Groups {
    fn member_at(&self, world: &World, index: usize) -> Option<(&Squad, &Member)> {
        let body = &world.columns.bodies[index];
        let squad = self.get(body.group()?).ok()?;
        Some((squad, squad.members.iter().find(|member| member.id.slot == body.slot)?))
    }

    /// Adds its group's part to what an agent knows itself.
    pub fn navigation(&self, world: &World, index: usize, mut own: Navigation) -> Navigation {
        let Some((squad, member)) = self.member_at(world, index) else { return own };
        if !world.controls.contains_key(&member.id.slot) && world.columns.velocities[index].length() < 0.15 {
            own.facing = squad.slot_facing(member).map_or(own.facing, Into::into);
        }
        let has_own_way = own.next_corner.is_some();
        let mut from = match has_own_way {
            true => world.roster.slots[member.id.index()].goal_point,
            false => world.columns.positions[index],
        };
        for to in squad.way_on(world, member, has_own_way) {
            own.next_corner.get_or_insert(to);
            own.remaining_distance += std::mem::replace(&mut from, *to).distance(*to);
        }
        own.status = match (own.status, squad.phase) {
            (Status::OnLink { .. } | Status::Blocked, _) => own.status,
            (_, Phase::Planning) if squad.stage().is_some() => Status::Planning,
            (_, Phase::Resting) if squad.has_arrived => Status::Arrived,
            _ if squad.stage().is_none() => Status::Idle,
            (_, Phase::Resting) => Status::Blocked,
            _ if member.tie == Tie::Arrived && squad.beyond_link.is_none() => Status::Arrived,
            _ if squad.is_cut_short => Status::Partial,
            _ => Status::Walking,
        };
        own
    }

    /// Adds its group's part to an agent's own route.
    pub fn route(&self, world: &World, index: usize, mut own: Vec<Position>) -> Vec<Position> {
        let Some((squad, member)) = self.member_at(world, index) else { return own };
        let rest = squad.way_on(world, member, !own.is_empty());
        own.extend((own.is_empty() && !rest.is_empty()).then(|| world.columns.position(&world.map, index)));
        [own, rest].concat()
    }
}

impl Squad {
    /// What is left of the track for a member, from the end of its own route if it has one.
    fn way_on(&self, world: &World, member: &Member, has_own_way: bool) -> Vec<Position> {
        let Some(track) = self.track.as_ref().filter(|_| self.phase == Phase::Walking && member.is_on_the_way()) else {
            return Vec::new();
        };
        if self.drill.post.is_some() {
            return vec![member.target];
        }
        let along = if has_own_way { self.drill.anchor.max(member.along) } else { member.along };
        let mut half = world.columns.walls[world.roster.indices[member.id.index()] as usize].half;
        let lift = |&point: &glam::DVec2| {
            if world.map.floors().is_some() {
                half = world.map.locate_near(half, point).map_or(half, |place| place.half());
            }
            world.map.position_at(half, point)
        };
        track.points_after(along).iter().map(lift).chain(self.beyond_link).collect()
    }
}
