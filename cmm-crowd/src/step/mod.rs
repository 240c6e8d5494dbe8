//! One substep, stage by stage.

mod avoidance;
mod contact;
mod motion;
mod steer;

use glam::{DVec2, Vec2};

use crate::api::ids::AgentId;
use crate::flight::Flights;
use crate::groups::Groups;
use crate::workers::Team;
use crate::world::World;
use motion::{HostForce, Setting};
pub use motion::{SortedCopy, Stepper};
use steer::Steering;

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
    world.plan(dt, team);
    groups.hear_members(world, first_event);

    stepper.sort(&world.map, &world.options, &mut world.columns, dt as f32, team);
    world.columns.bodies.iter().enumerate().for_each(|(index, body)| world.roster.set_index(body.slot, index));
    groups.command(world, &stepper.grid, team);
    flights.fly(world, groups, dt, team);

    let first_event = world.events.len();
    move_agents(world, stepper, dt as f32, force, team);
    world.clock += dt;
    let mut signals = std::mem::take(&mut world.signals);
    signals.drain(..).for_each(|(slot, signal)| world.heed(slot, signal));
    world.signals = signals;
    groups.hear_members(world, first_event);
}

fn move_agents(world: &mut World, stepper: &mut Stepper, dt: f32, force: Option<Force>, team: Team) {
    const STRONGEST: f64 = 1e6;
    let World { map, prepared, options, roster, columns, doors, signals, clock, .. } = world;
    let steering = Steering { map, backbone: prepared.backbone(), slots: &roster.slots, clock: *clock, dt };
    let by_slot = force.map(|force| {
        let roster = &*roster;
        move |slot, position, velocity: Vec2| {
            let push = force(roster.id(slot), position, velocity.into());
            if push.is_nan() {
                Vec2::ZERO
            } else {
                push.clamp(DVec2::splat(-STRONGEST), DVec2::splat(STRONGEST)).as_vec2()
            }
        }
    });
    let force = by_slot.as_ref().map(|force| force as HostForce);
    signals.extend(stepper.advance(&Setting { steering, options, doors, force }, columns, team));
}
