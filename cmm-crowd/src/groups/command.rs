//! The groups' part of a substep: plan, take turns, and hand the orders to the members.

use super::member::{Member, Order, Tie};
use super::squad::{Phase, Squad, Surround};
use super::strangers::Effects;
use crate::api::agent::Event;
use crate::api::goal::Goal;
use crate::crowd::Crowd;
use crate::goals::halt;
use crate::passages::right_of_way::{Effort, Mode, Press};
use crate::step::steer::{Aim, Progress};
use crate::store::columns::Fence;
use crate::store::roster::Status;
use crate::urges::Flocking;
use crate::workers::Team;

/// So many groups get a track in a substep, and one more for each so many groups.
const PLANS: [usize; 2] = [8, 32];
/// Groups that one thread takes at a time.
const SHARE: usize = 64;
/// In seconds. A group walks round a bolder one for so long after it was last told to.
const YIELDING: f32 = 0.9;
/// In m/s.
const SLOW: f32 = 0.1;

/// What the turns of some groups work in, and leave behind.
#[derive(Default)]
pub struct Desk {
    flocking: Flocking,
    effects: Effects,
}

impl Crowd {
    /// The columns must be sorted.
    pub(crate) fn command_groups(&mut self, team: Team) {
        if self.groups.squads.is_empty() {
            return;
        }
        let mut planner = self.groups.planner.take().unwrap_or_else(|| Box::new(self.prepared.planner().clone()));
        for index in 0..self.groups.squads.len() {
            if self.groups.squads[index].next_turn <= self.clock
                && !self.groups.squads[index].group.urges.list.is_empty()
            {
                let mut enemies = std::mem::take(&mut self.groups.squads[index].enemies);
                self.find_enemies(&self.groups.squads[index].group.urges, &mut enemies);
                self.groups.squads[index].enemies = enemies;
            }
        }
        let (mut squads, mut desks) = (std::mem::take(&mut self.groups.squads), std::mem::take(&mut self.groups.desks));
        let budget = PLANS[0] + squads.len() / PLANS[1];
        squads
            .iter_mut()
            .filter(|squad| squad.phase == Phase::Planning)
            .take(budget)
            .for_each(|squad| self.plan_group(squad, &mut planner));

        let Self { map, columns, roster, stepper, planning, clock, .. } = &*self;
        let around = Surround {
            map,
            planner: &planner,
            columns,
            roster,
            grid: &stepper.grid,
            profiles: &planning.profiles,
            clock: *clock,
        };
        desks.resize_with(squads.len().div_ceil(SHARE), Desk::default);
        team.for_each(squads.chunks_mut(SHARE).zip(&mut desks), |(squads, Desk { flocking, effects })| {
            squads
                .iter_mut()
                .filter(|squad| squad.next_turn <= *clock)
                .for_each(|squad| squad.take_turn(&around, flocking, effects));
        });

        for squad in &mut squads {
            if squad.last_turn == self.clock {
                self.hand_out_orders(squad);
            }
        }
        for Desk { effects, .. } in &mut desks {
            effects.detours.drain(..).for_each(|(index, aim)| self.columns.aims[index] = aim);
            for (meeker, bolder) in effects.yielders.drain(..) {
                if let Ok(index) = squads.binary_search_by_key(&meeker, |squad| squad.id.0) {
                    squads[index].yields_to = Some((bolder, YIELDING));
                }
            }
        }
        (self.groups.squads, self.groups.desks, self.groups.planner) = (squads, desks, Some(planner));
    }

    fn hand_out_orders(&mut self, squad: &mut Squad) {
        for index in 0..squad.members.len() {
            let member = &mut squad.members[index];
            let fence = std::mem::take(&mut member.fence);
            self.columns.bodies[member.now.index].fence =
                if member.order == Order::Release { Fence::default() } else { fence };
            if squad.members[index].order == Order::Release {
                let (goal, member) = (Self::last_leg(squad), &mut squad.members[index]);
                member.tie = Tie::Released;
                self.assign(member.id.slot, member.now.index, goal);
            } else {
                self.obey(&mut squad.members[index]);
            }
        }
        if squad.phase == Phase::Through {
            self.finish_track(squad);
        } else if self.has_lost_its_quarry(squad) {
            squad.phase = Phase::Planning;
        }
    }

    #[inline]
    fn obey(&mut self, member: &mut Member) {
        let (slot, index) = (member.id.slot, member.now.index);
        let (mode, order) = (self.columns.presses[index].mode, std::mem::take(&mut member.order));
        if member.has_own_route && matches!(order, Order::Walk(..) | Order::Wait | Order::Drive(_)) {
            (member.tie, member.has_own_route) = (Tie::Led, false);
            self.take_charge(slot);
        }
        match order {
            Order::Walk(offset, speed) => {
                self.columns.aims[index] = Aim { offset, speed, valid_for: f32::INFINITY };
                if mode != Mode::Walking {
                    self.columns.presses[index] = Press::begin(Mode::Walking, 0);
                    self.roster.slots[slot as usize].guide_mut().progress = Progress::FRESH;
                }
                let is_slow = member.now.velocity.length_squared() < SLOW * SLOW;
                if is_slow || member.is_slow {
                    let progress = &mut self.roster.slots[slot as usize].guide_mut().progress;
                    self.events.extend(
                        progress.note(&self.map, member.now.position, self.clock).then_some(Event::Stuck(member.id)),
                    );
                    member.is_slow = is_slow || progress.is_stuck();
                }
            }
            Order::Wait if mode != Mode::Standing => halt(&mut self.columns, index, 0),
            Order::Drive(velocity) => {
                (self.columns.aims[index], self.columns.efforts[index]) = (Aim::driven(velocity), Effort::default());
                self.columns.presses[index] = Press::begin(Mode::Driven, 0);
            }
            Order::Rejoin(point) => {
                (member.tie, member.has_own_route) = (Tie::Rejoining, true);
                self.assign(slot, index, Goal::point(point));
            }
            Order::Wait | Order::CarryOn | Order::Release => {}
        }
    }

    /// Drops a member's own route, and leaves it walking.
    pub(super) fn take_charge(&mut self, slot: u32) {
        let (index, state) = (self.roster.indices[slot as usize] as usize, &mut self.roster.slots[slot as usize]);
        (state.goal, state.has_destination, state.onward, state.status) = (Goal::stand(), false, None, Status::Active);
        let aim = &mut self.columns.aims[index];
        aim.valid_for = if aim.is_for_a_place() { f32::INFINITY } else { aim.valid_for };
    }

    /// Notes how the routes of members ended, from event `first` on, and drops what is only the group's business.
    pub(crate) fn hear_members(&mut self, first: usize) {
        let Self { events, groups, roster, columns, .. } = self;
        if groups.squads.is_empty() || events.len() == first {
            return;
        }
        let (mut number, mut through) = (0, Vec::new());
        events.retain(|event| {
            number += 1;
            let (&Event::Arrived(id) | &Event::NoRoute(id)) = event else { return true };
            let group = roster.find(id).ok().filter(|_| number > first).and_then(|index| columns.bodies[index].group());
            let Some(squad) = group.and_then(|group| groups.get_mut(group).ok()) else { return true };
            let is_goal = squad.beyond_link.is_none();
            let Some(member) = squad.members.iter_mut().find(|member| member.id == id) else { return true };
            match (member.tie, event) {
                (Tie::Released, _) => {
                    member.tie = Tie::Arrived;
                    through.extend(squad.members.iter().all(|member| member.tie == Tie::Arrived).then_some(squad.id));
                    is_goal
                }
                (Tie::Rejoining, Event::Arrived(_)) => {
                    (member.tie, member.unseen_for) = (Tie::Led, 0.0);
                    false
                }
                _ => true,
            }
        });
        let mut squads = std::mem::take(&mut self.groups.squads);
        squads
            .iter_mut()
            .filter(|squad| through.contains(&squad.id) && squad.phase == Phase::Walking)
            .for_each(|squad| self.finish_track(squad));
        self.groups.squads = squads;
    }
}
