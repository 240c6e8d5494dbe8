//! The groups' part of a substep: plan, take turns, and hand the orders to the members.

use cmm_query::internal::nearest_fit;

use super::Groups;
use super::member::{Member, Order, Tie};
use super::squad::{Phase, Squad};
use super::strangers::Effects;
use super::surroundings::Surround;
use crate::api::agent::Event;
use crate::api::goal::Goal;
use crate::goals::halt;
use crate::store::columns::Fence;
use crate::store::guide::Progress;
use crate::store::intent::{Aim, Effort, Mode, Press};
use crate::store::route::origin;
use crate::urges::Flocking;
use crate::workers::Team;
use crate::world::World;

/// So many groups get a track in a substep, and one more for each so many groups.
const PLANS: [usize; 2] = [8, 32];
/// In seconds. Searches under a profile are dear, so those of all groups are spread over this.
const PLANNING_TIME: f64 = 0.8;
/// Groups that one thread takes at a time.
const SHARE: usize = 64;
/// In seconds. A group walks round a bolder one for so long after it was last told to.
const YIELDING: f32 = 0.9;
/// In m/s.
const SLOW: f32 = 0.1;

/// What the turns of some groups work in, and leave behind.
#[derive(Default)]
pub struct TurnOutput {
    flocking: Flocking,
    effects: Effects,
}

impl Groups {
    /// The columns must be sorted.
    pub(crate) fn command(&mut self, world: &mut World, dt: f64, team: Team) {
        if self.squads.is_empty() {
            return;
        }
        for index in 0..self.squads.len() {
            if self.squads[index].next_turn <= world.clock && !self.squads[index].group.urges.list.is_empty() {
                let mut enemies = std::mem::take(&mut self.squads[index].enemies);
                self.squads[index].group.urges.find_enemies(world, |group| self.members(group), &mut enemies);
                self.squads[index].enemies = enemies;
            }
        }
        let Self { squads, outputs, .. } = self;
        let budget = PLANS[0] + squads.len() / PLANS[1];
        let mut dear_budget = (squads.len() as f64 * dt / PLANNING_TIME).ceil() as usize;
        for squad in squads.iter_mut().filter(|squad| squad.phase == Phase::Planning).take(budget) {
            let is_dear =
                squad.members.first().is_some_and(|first| world.roster.slots[first.id.index()].profile.is_some());
            if !is_dear || dear_budget > 0 {
                dear_budget -= usize::from(is_dear);
                squad.plan(world);
            }
        }

        let World { map, columns, roster, planning, grid, clock, controls, .. } = &*world;
        let (ground, blockade) = (world.ground(), &planning.blockade);
        let around = Surround { map, ground, blockade, controls, columns, roster, grid, clock: *clock };
        outputs.resize_with(squads.len().div_ceil(SHARE), TurnOutput::default);
        team.for_each(squads.chunks_mut(SHARE).zip(&mut *outputs), |(squads, TurnOutput { flocking, effects })| {
            // In a pass of their own, the reads of one group do not wait for those of the last.
            let is_due = |squad: &&mut Squad| squad.next_turn <= *clock;
            squads.iter_mut().filter(is_due).for_each(|squad| squad.see_members(map, roster, columns));
            squads.iter_mut().filter(is_due).for_each(|squad| squad.prefetch_track());
            squads.iter_mut().filter(is_due).for_each(|squad| squad.take_turn(&around, flocking, effects));
        });

        for squad in &mut *squads {
            if squad.last_turn == world.clock {
                hand_out_orders(world, squad);
            }
        }
        for TurnOutput { effects, .. } in outputs {
            effects.detours.drain(..).for_each(|(index, aim)| world.columns.aims[index] = aim);
            for (meeker, bolder) in effects.yielders.drain(..) {
                if let Ok(index) = squads.binary_search_by_key(&meeker, |squad| squad.id.0) {
                    squads[index].yields_to = Some((bolder, YIELDING));
                }
            }
        }
    }

    /// Notes how the routes of members ended, from event `first` on, and drops what is only the group's business.
    pub(crate) fn hear_members(&mut self, world: &mut World, first: usize) {
        let World { events, roster, columns, .. } = world;
        if self.squads.is_empty() || events.len() == first {
            return;
        }
        let (mut number, mut through) = (0, Vec::new());
        events.retain(|event| {
            number += 1;
            let (&Event::Arrived(id) | &Event::NoRoute(id)) = event else { return true };
            let group = roster.find(id).ok().filter(|_| number > first).and_then(|index| columns.bodies[index].group());
            let Some(squad) = group.and_then(|group| self.get_mut(group).ok()) else { return true };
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
        self.squads
            .iter_mut()
            .filter(|squad| through.contains(&squad.id) && squad.phase == Phase::Walking)
            .for_each(|squad| squad.finish_track(world));
    }
}

fn hand_out_orders(world: &mut World, squad: &mut Squad) {
    for index in 0..squad.members.len() {
        let member = &mut squad.members[index];
        let fence = std::mem::take(&mut member.fence);
        world.columns.bodies[member.now.index].fence =
            if member.order == Order::Release { Fence::default() } else { fence };
        if squad.members[index].order == Order::Release {
            let (goal, member) = (squad.last_leg(), &mut squad.members[index]);
            member.tie = Tie::Released;
            world.assign(member.id.slot, member.now.index, goal);
        } else {
            obey(world, &mut squad.members[index], !squad.drill.slots.is_empty());
        }
        if let Some(control) = world.controls.get_mut(&squad.members[index].id.slot) {
            control.slot_facing = squad.slot_facing(&squad.members[index]);
        }
    }
    if squad.phase == Phase::Through {
        squad.finish_track(world);
    } else if squad.has_lost_its_quarry(world) {
        squad.phase = Phase::Planning;
    }
}

#[inline]
fn obey(world: &mut World, member: &mut Member, has_slot: bool) {
    let (slot, index) = (member.id.slot, member.now.index);
    let (mode, order) = (world.columns.presses[index].mode, std::mem::take(&mut member.order));
    if member.has_own_route && matches!(order, Order::Walk(..) | Order::Wait | Order::Stand(_) | Order::Drive(_)) {
        (member.tie, member.has_own_route) = (Tie::Led, false);
        world.take_charge(slot);
    }
    match order {
        Order::Walk(offset, speed) => {
            world.columns.aims[index] = Aim { offset, speed, valid_for: f32::INFINITY };
            if mode != Mode::Walking {
                world.columns.presses[index] = Press::begin(Mode::Walking, 0);
                world.roster.slots[slot as usize].guide_mut().progress = Progress::FRESH;
            }
            world.columns.presses[index].keeps_close = has_slot;
            let is_slow =
                member.now.velocity.length_squared() < SLOW * SLOW || world.columns.efforts[index].waited > 0.0;
            if is_slow || member.is_slow {
                let progress = &mut world.roster.slots[slot as usize].guide_mut().progress;
                world.events.extend(
                    progress
                        .note((member.now.position - origin(&world.map)).as_vec2(), member.now.radius, world.clock)
                        .then_some(Event::Stuck(member.id)),
                );
                member.is_slow = is_slow || progress.is_stuck();
            }
        }
        Order::Wait if mode != Mode::Standing => halt(&mut world.columns, index, 0),
        Order::Stand(offset) => {
            halt(&mut world.columns, index, 0);
            world.columns.aims[index] = Aim { offset, ..Aim::STAY };
        }
        Order::Drive(velocity) => {
            (world.columns.aims[index], world.columns.efforts[index]) = (Aim::driven(velocity), Effort::default());
            world.columns.presses[index] = Press::begin(Mode::Driven, 0);
        }
        Order::Rejoin(point) => {
            (member.tie, member.has_own_route) = (Tie::Rejoining, true);
            // A track is taut round corners, so its chords pass a little too near to them.
            let place = nearest_fit(&world.map, point, member.now.radius.into(), member.now.radius.into(), None);
            world.assign(slot, index, Goal::point(place.map_or(point, |place| world.map.position_of(&place))));
        }
        Order::Wait | Order::CarryOn | Order::Release => {}
    }
}
