//! What the host's control, and links, change about a substep.
//!
//! An agent that is held, paused, knocked back or on a link is *suspended*: the step sees one who stands in its place,
//! and its own aim is put back afterwards. So goals and groups need not know of any of that.

use glam::Vec2;

use crate::simd::LANES;
use crate::store::control::{Control, Layers};
use crate::store::intent::{Aim, Mode, Press};
use crate::world::World;

/// In seconds. An impulse fades by a factor of e in this, and so carries an agent as far as its velocity would in this.
const KNOCK_TIME: f32 = 0.25;
/// In m/s. Below this it has its feet again.
const FADED: f32 = 0.2;
/// In m/s. A slower agent does not turn to face the way that it moves.
const TURNING_SPEED: f32 = 0.15;

#[derive(Clone, Copy, PartialEq)]
enum Cause {
    /// It is held, or on a link.
    Fixed,
    Paused,
    Knocked,
}

#[derive(Clone, Copy)]
struct Suspended {
    index: usize,
    cause: Cause,
    aim: Aim,
    press: Press,
}

#[derive(Default)]
pub struct Overrides {
    suspended: Vec<Suspended>,
    /// The index of each agent whose position the host owns, and the velocity that it would have had.
    manual: Vec<(usize, Vec2)>,
}

/// Tells the grid how far the host has moved agents.
pub fn note_moves(World { controls, grid, .. }: &mut World) {
    let furthest = controls.values_mut().map(|control| std::mem::take(&mut control.moved)).fold(0.0, f32::max);
    grid.add_drift([furthest; 2]);
}

impl Overrides {
    pub fn suspend(&mut self, world: &mut World, layers: &mut Vec<Layers>) {
        layers.clear();
        let mut set_layers = |count: usize, index: usize, own: Layers| {
            layers.resize(count.next_multiple_of(LANES), Layers::USUAL);
            layers[index] = own;
        };
        let fixed =
            |index| Suspended { index, cause: Cause::Fixed, aim: Aim::STAND, press: Press::begin(Mode::Driven, 0) };
        let (count, index_of) = (world.columns.len(), |slot: u32| world.roster.indices[slot as usize] as usize);
        for (&slot, control) in world.controls.iter().filter(|entry| world.crossing_of(*entry.0).is_none()) {
            let index = index_of(slot);
            if control.layers != Layers::USUAL {
                set_layers(count, index, control.layers);
            }
            self.manual.extend(control.is_manual.then_some((index, Vec2::ZERO)));
            if control.is_held {
                self.suspended.push(fixed(index));
            } else if control.knock != Vec2::ZERO {
                self.suspended.push(Suspended { cause: Cause::Knocked, press: Press::default(), ..fixed(index) });
            } else if let Some((aim, press)) = control.pause {
                self.suspended.push(Suspended { index, cause: Cause::Paused, aim, press });
            }
        }
        for index in world.watched.iter().filter(|&&slot| world.crossing_of(slot).is_some()).map(|&slot| index_of(slot))
        {
            set_layers(count, index, Layers::NONE);
            self.suspended.push(fixed(index));
        }
        self.swap(world);
        for &Suspended { index, cause, .. } in self.suspended.iter().filter(|own| own.cause != Cause::Paused) {
            let knock = || world.controls[&world.columns.bodies[index].slot].knock;
            world.columns.velocities[index] = if cause == Cause::Knocked { knock() } else { Vec2::ZERO };
        }
        self.manual.iter().for_each(|&(index, _)| world.columns.presses[index].stands_firm = true);
    }

    fn swap(&mut self, world: &mut World) {
        for Suspended { index, aim, press, .. } in &mut self.suspended {
            std::mem::swap(aim, &mut world.columns.aims[*index]);
            std::mem::swap(press, &mut world.columns.presses[*index]);
        }
    }

    /// Before bodies are kept apart. `dt_of` gives the seconds by which an agent moves on.
    pub fn choose_moves(&self, world: &World, moves: &mut [Vec2], dt_of: impl Fn(usize) -> f32) {
        for &Suspended { index, cause, .. } in self.suspended.iter().filter(|own| own.cause != Cause::Paused) {
            let time = if cause == Cause::Knocked { carrying_time(dt_of(index)) } else { 0.0 };
            moves[index] = world.columns.velocities[index] * time;
        }
    }

    /// After bodies have been kept apart.
    pub fn cancel_moves(&mut self, world: &World, moves: &mut [Vec2], dt_of: impl Fn(usize) -> f32) {
        self.suspended.iter().filter(|own| own.cause == Cause::Fixed).for_each(|own| moves[own.index] = Vec2::ZERO);
        for (index, velocity) in &mut self.manual {
            let (body, dt) = (&world.columns.bodies[*index], dt_of(*index));
            let mut step = std::mem::take(&mut moves[*index]);
            world.barriers_of(body.slot).hold(world.columns.positions[*index], body.radius, &mut step);
            let (mut walls, mut position) = (world.columns.walls[*index], world.columns.positions[*index]);
            if walls.may_stop(body.radius, step) {
                step = walls.travel(&world.map, &mut position, body.radius, step);
            }
            *velocity = if dt > 0.0 { step / dt } else { world.columns.velocities[*index] };
        }
    }

    /// After everyone has moved.
    pub fn resume(&mut self, world: &mut World, dt: f32, dt_of: impl Fn(usize) -> f32) {
        self.swap(world);
        self.manual.drain(..).for_each(|(index, velocity)| world.columns.velocities[index] = velocity);
        for Suspended { index, cause, aim, press } in self.suspended.drain(..) {
            let Some(control) = world.controls.get_mut(&world.columns.bodies[index].slot) else { continue };
            if cause == Cause::Paused {
                control.pause = Some((aim, press));
            } else if cause == Cause::Knocked && dt_of(index) > 0.0 {
                // Walls and bodies have taken their part of it, and only they can turn it.
                let (time, most) = (dt_of(index), control.knock.length());
                let left = (world.columns.velocities[index] * time / carrying_time(time)).clamp_length_max(most);
                control.knock = left * libm::expf(-time / KNOCK_TIME);
                if control.knock.length() < FADED {
                    control.knock = Vec2::ZERO;
                    world.forget_place(index);
                }
            }
        }
        for (&slot, control) in &mut world.controls {
            let index = world.roster.indices[slot as usize] as usize;
            let is_walking = world.columns.presses[index].mode != Mode::Standing && control.knock == Vec2::ZERO;
            turn(control, world.columns.velocities[index] * f32::from(is_walking), dt);
        }
    }
}

/// The time in which a knock's present velocity would go as far as the fading one does in `dt`.
fn carrying_time(dt: f32) -> f32 {
    -KNOCK_TIME * libm::expm1f(-dt / KNOCK_TIME)
}

fn turn(control: &mut Control, velocity: Vec2, dt: f32) {
    let onward = (velocity.length() > TURNING_SPEED).then(|| velocity.normalize());
    let Some(wanted) = control.wanted_facing.or(onward).or(control.slot_facing) else { return };
    let (facing, most) = (control.facing, control.turn_rate * dt);
    if most >= std::f32::consts::PI || facing == wanted {
        control.facing = wanted;
        return;
    }
    let angle = libm::atan2f(facing.perp_dot(wanted), facing.dot(wanted));
    control.facing = if angle.abs() <= most {
        wanted
    } else {
        let (sine, cosine) = libm::sincosf(most.copysign(angle));
        Vec2::new(cosine, sine).rotate(facing).normalize()
    };
}
