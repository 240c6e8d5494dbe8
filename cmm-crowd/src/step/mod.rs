//! One substep, stage by stage.

mod avoidance;
mod contact;
mod inspection;
mod motion;
mod overrides;
mod schedule;
mod steer;
mod survey;

use glam::DVec2;

use crate::api::ids::AgentId;
use crate::flight::Flights;
use crate::groups::Groups;
use crate::workers::Team;
use crate::world::World;
pub use inspection::SortedCopy;
pub use motion::Stepper;

/// The host's force on an agent, given its position and velocity.
pub type Force<'a> = &'a (dyn Fn(AgentId, DVec2, DVec2) -> DVec2 + Sync);

pub fn substep(
    world: &mut World,
    groups: &mut Groups,
    flights: &mut Flights,
    stepper: &mut Stepper,
    dt: f64,
    force: Option<Force>,
    team: Team,
) {
    let first_event = world.events.len();
    if world.is_blockade_stale {
        groups.note_changes(&world.renew_blockade());
    }
    world.watch();
    overrides::note_moves(world);
    if world.grid.needs_sorting() {
        stepper.sort(world, team);
    }
    world.plan(dt, team);
    groups.hear_members(world, first_event);
    groups.command(world, dt, team);
    flights.fly(world, groups, dt, team);

    let first_event = world.events.len();
    stepper.begin(world, dt, team);
    stepper.steer(world, dt, team);
    stepper.choose_moves(world, force, team);
    stepper.keep_apart(world, team);
    stepper.travel(world, team);
    world.clock += dt;
    stepper.signals(|slot, signal| world.heed(slot, signal));
    groups.hear_members(world, first_event);
}
