//! Sends strangers round a group, where there is room for that.

use cmm_map::Position;
use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::member::{Member, Stance};
use super::surroundings::Surround;
use crate::store::control::layers_of;
use crate::store::intent::{Aim, Mode};
use crate::store::storeys::are_level;

/// In metres, from the group's edge.
const NOTICE: f32 = 4.5;
/// In metres. A group that reaches further from its centre is walked through.
const WIDEST: f32 = 8.0;
/// In metres, between a stranger and the nearest member.
const BERTH: f32 = 0.35;
/// Among more strangers for each square metre, there is no room to go round.
const THRONG: f32 = 0.4;
/// In seconds.
const LONGEST_DETOUR: f32 = 3.0;

/// Where a group is, as others see it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Footprint {
    centre: DVec2,
    height: Option<f64>,
    velocity: Vec2,
    radius: f32,
}

/// What a group does to those round it.
#[derive(Default)]
pub struct Effects {
    /// By index.
    pub detours: Vec<(usize, Aim)>,
    /// A group that is less bold, and what it is to walk round.
    pub yielders: Vec<(u32, Footprint)>,
}

impl Footprint {
    pub fn of(members: &[Member]) -> Self {
        let (share, first) = (1.0 / members.len() as f32, members[0].now.position);
        let mean = |of: &dyn Fn(&Stance) -> Vec2| members.iter().map(|member| of(&member.now)).sum::<Vec2>() * share;
        let centre = first + mean(&|now| (now.position - first).as_vec2()).as_dvec2();
        let radius = members.iter().map(|member| (member.now.position - centre).as_vec2().length() + member.now.radius);
        Self {
            centre,
            height: members[0].now.height,
            velocity: mean(&|now| now.velocity),
            radius: radius.fold(0.0, f32::max),
        }
    }

    pub fn after(self, seconds: f32) -> Self {
        Self { centre: self.centre + (self.velocity * seconds).as_dvec2(), ..self }
    }

    /// A point beside the group for a walker who would run into it, and the time to get there.
    /// `span` gives how far the group reaches from its centre against a direction, and along it.
    pub fn way_round(
        &self,
        around: &Surround,
        walker: &Stance,
        wish: Vec2,
        span: impl Fn(Vec2) -> [f32; 2],
    ) -> Option<(Vec2, f32)> {
        let (toward, closing) = ((self.centre - walker.position).as_vec2(), wish - self.velocity);
        let (course, speed) = closing.normalize_and_length();
        let (ahead, miss, berth) = (course.dot(toward), course.perp_dot(toward), walker.radius + BERTH);
        if speed < 0.2
            || ahead < 0.5
            || miss.abs() > self.radius + walker.radius
            || ahead > speed * 2.0 * LONGEST_DETOUR
        {
            return None;
        }
        let [right, left] = span(course.perp()).map(|reach| miss + reach);
        if right > walker.radius || left < -walker.radius {
            return None;
        }
        let time = (ahead - self.radius / 2.0).max(ahead / 2.0) / speed;
        let shifts = if left < -right { [left + berth, right - berth] } else { [right - berth, left + berth] };
        let is_free = |offset: &Vec2| {
            let cast =
                around.ground.planner.cast(walker.place(), walker.position + offset.as_dvec2(), walker.radius.into());
            cast.is_ok_and(|hit| hit.is_none())
        };
        shifts
            .map(|shift| wish * time + course.perp() * shift)
            .into_iter()
            .find(is_free)
            .map(|offset| (offset, time.min(LONGEST_DETOUR)))
    }

    pub fn as_body(&self) -> Stance {
        Stance { position: self.centre, height: self.height, radius: self.radius, ..Stance::default() }
    }

    pub fn as_disc(&self) -> impl Fn(Vec2) -> [f32; 2] {
        |_| [-self.radius, self.radius]
    }

    /// Turns aside those who are about to walk into the group. Returns the strangers round it for
    /// each square metre.
    pub fn look_round(&self, around: &Surround, members: &[Member], boldness: f32, effects: &mut Effects) -> f32 {
        if self.radius > WIDEST {
            return 0.0;
        }
        let (columns, reach, mut count) = (around.columns, self.radius + NOTICE, 0);
        let own = columns.bodies[members[0].now.index].group;
        let span = |across: Vec2| {
            members.iter().fold([0.0_f32; 2], |[least, most], Member { now, .. }| {
                let at = across.dot((now.position - self.centre).as_vec2());
                [least.min(at - now.radius), most.max(at + now.radius)]
            })
        };
        let first_detour = effects.detours.len();
        for index in around.grid.within(self.centre, reach).flatten() {
            let (body, aim) = (&columns.bodies[index], columns.aims[index]);
            if body.group == own || (columns.positions[index] - self.centre).as_vec2().length_squared() > reach * reach
            {
                continue;
            }
            if self.height.is_some() && !are_level(self.as_body().place(), columns.position(around.map, index)) {
                continue;
            }
            count += 1;
            if let Some(group) = body.group() {
                effects.yielders.extend((body.boldness < boldness).then_some((group.0, *self)));
            } else if body.boldness <= boldness
                && columns.presses[index].mode == Mode::Walking
                && aim.valid_for.is_finite()
                && layers_of(around.controls, body.slot).minds(layers_of(around.controls, members[0].id.slot))
            {
                let wish = aim.offset.normalize_or_zero() * aim.speed;
                let Some((offset, valid_for)) =
                    self.way_round(around, &Stance::of(around.map, columns, index), wish, span)
                else {
                    continue;
                };
                let is_bound_here = |goal: Position| goal.distance(self.centre) < f64::from(reach);
                if !around.roster.slots[body.slot as usize].destination().is_some_and(is_bound_here) {
                    effects.detours.push((index, Aim { offset, valid_for, ..aim }));
                }
            }
        }
        let density = count as f32 / (std::f32::consts::PI * reach * reach);
        if density > THRONG {
            effects.detours.truncate(first_detour);
        }
        density
    }
}
