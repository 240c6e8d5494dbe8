//! What a group reads of the crowd.

use cmm_map::{CorridorMap, Position};

use super::member::Member;
use crate::routing::barriers::{Barriers, Ground};
use crate::routing::blockade::{Blockade, Passer};
use crate::store::columns::Columns;
use crate::store::control::Controls;
use crate::store::neighbours::NeighbourGrid;
use crate::store::roster::{Activity, Roster};
use crate::store::storeys::are_level;

pub struct Surround<'a> {
    pub map: &'a CorridorMap,
    pub ground: Ground<'a>,
    pub blockade: &'a Blockade,
    pub controls: &'a Controls,
    pub columns: &'a Columns,
    pub roster: &'a Roster,
    pub grid: &'a NeighbourGrid,
    pub clock: f64,
}

impl<'a> Surround<'a> {
    pub fn barriers_of(&self, member: &Member) -> Barriers<'a> {
        self.ground.barriers_of(
            self.roster.slots[member.id.index()].profile,
            (member.now.position, self.columns.walls[member.now.index].half),
        )
    }

    fn passer(&self, member: &Member) -> Passer {
        Passer::new(self.controls, member.id.slot, member.now.radius.into())
    }

    /// Whether a wall of held agents leaves a member no room at a point.
    pub fn is_held_at(&self, member: &Member, point: Position) -> bool {
        !self.blockade.is_empty() && self.blockade.clear_of(point, self.passer(member)) != *point
    }

    /// Whether a member's excluded ground, or a wall of held agents, lies across a line.
    pub fn bars(&self, member: &Member, line: [Position; 2]) -> bool {
        let place = self.map.floors().filter(|_| !self.map.areas().is_empty()).and_then(|_| self.map.locate(line[0]));
        let barriers =
            place.into_iter().fold(self.barriers_of(member), |own, place| own.near((place.point(), place.half())));
        barriers.is_trespass(line.map(Position::xy))
            || !self.blockade.is_empty() && self.blockade.first_on(line, self.passer(member)).is_some()
    }

    /// Whether a member can walk straight to a place, with a share of its radius.
    pub fn admits(&self, member: &Member, to: Position, share: f32) -> bool {
        let (now, radius) = (&member.now, f64::from(member.now.radius * share));
        let (from, is_in_the_open) = (
            (now.position, self.columns.walls[now.index].half),
            now.position.distance(*to) + radius < now.clearance.into(),
        );
        let has_barriers = self.ground.has_barriers() || !self.map.links().is_empty();
        let is_barred = || {
            self.roster.slots[member.id.index()].activity == Activity::AtLink
                || self.barriers_of(member).bar([from.0, *to])
        };
        are_level(now.place(), to)
            && (is_in_the_open || self.ground.planner.is_free(from, *to, radius))
            && !(has_barriers && is_barred())
            && (self.blockade.is_empty() || self.blockade.first_on([now.place(), to], self.passer(member)).is_none())
    }
}
