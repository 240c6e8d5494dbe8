//! Moves a formation's slots along its track, and its members to them.

use cmm_map::Position;
use cmm_query::Planner;
use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::assignment::cost;
use super::layout::{Formation, FormationSlot, Pattern, Shape};
use super::member::{Member, Order, Tie};
use super::track::Track;
use crate::store::storeys::are_level;

/// It moves at this share of the slowest member's speed, so that all can catch up.
const MARCH: f32 = 0.85;
/// In seconds. A member aims at where its slot will be by then.
const LEAD: f32 = 0.7;
/// In metres. A slot narrows for what lies so far ahead of it.
const WARNING: f32 = 1.5;
/// It stops for a mean lag of this many metres, or for one member's.
const LAGS: [f32; 2] = [1.2, 3.0];
/// In metres: near enough to a slot to count as on it, and far enough to set off for it again.
const ON_SLOT: f32 = 0.12;
const OFF_SLOT: f32 = 0.3;
/// In seconds, between assignments while it is broken.
const RESHUFFLE: f32 = 1.0;
/// In seconds. Members who cannot get to their slots by then count as having arrived.
const SETTLING: f32 = 15.0;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Drill {
    /// Empty when they are to be laid out and assigned anew.
    pub slots: Vec<FormationSlot>,
    /// How far along the track its origin is, and how fast that moves.
    anchor: f32,
    speed: f32,
    pattern: Pattern,
    since_assignment: f32,
    /// The way that it faces, once it is at the end of its track, and how long it has been.
    pub post: Option<(Vec2, f32)>,
}

/// What a formation's step reads.
pub struct FormationContext<'a> {
    pub formation: &'a Formation,
    pub track: &'a Track,
    pub planner: &'a Planner,
    /// The way to face at the end of the track, if it is to stop there.
    pub facing: Option<Vec2>,
    /// The share of its width that strangers leave it.
    pub openness: f32,
    pub elapsed: f32,
}

fn largest_radius(members: &[Member]) -> f32 {
    members.iter().map(|member| member.now.radius).fold(0.0, f32::max)
}

fn spacing(formation: &Formation, members: &[Member]) -> f32 {
    (formation.spacing as f32).max(3.0 * largest_radius(members))
}

/// The width that it wants of its corridor.
pub fn width(formation: &Formation, members: &[Member]) -> f32 {
    let places = Vec::from_iter(members.iter().map(|member| (member.now.position - members[0].now.position).as_vec2()));
    let slots = formation.slots(&places, spacing(formation, members), Pattern::Abreast);
    let extent = |slot: &FormationSlot| {
        if matches!(formation.shape, Shape::Attached(_)) { slot.offset.length() } else { slot.offset.y.abs() }
    };
    2.0 * (slots.iter().map(extent).fold(0.0, f32::max) + largest_radius(members) + 0.4)
}

impl Drill {
    /// How far its slots reach forwards or backwards.
    pub fn depth(&self) -> f32 {
        self.slots.iter().map(|slot| slot.offset.x.abs()).fold(0.0, f32::max)
    }

    fn assign(&mut self, formation: &Formation, members: &mut [Member], place_of: impl Fn(&Member) -> Vec2) {
        let places = Vec::from_iter(members.iter().map(place_of));
        let is_new = self.slots.len() != members.len();
        if is_new {
            self.slots = formation.slots(&places, spacing(formation, members), self.pattern);
        }
        let posts = Vec::from_iter(places.into_iter().zip(members.iter().map(|member| member.role)));
        let slots = Vec::from_iter(self.slots.iter().map(|slot| (slot.offset, slot.role)));
        let chosen = formation.assignment.assign(&posts, &slots);
        let total = |chosen: &mut dyn Iterator<Item = usize>| {
            posts.iter().zip(chosen).map(|(&post, slot)| cost(post, slots[slot])).sum::<i64>()
        };
        // A method that is not optimal would otherwise send members to and fro.
        if is_new || total(&mut chosen.iter().copied()) < total(&mut members.iter().map(|member| member.slot as usize))
        {
            members.iter_mut().zip(chosen).for_each(|(member, slot)| member.slot = slot as u32);
        }
        self.since_assignment = 0.0;
    }

    /// Says whether it stands formed at the end of its track.
    pub fn steer(&mut self, members: &mut [Member], context: &FormationContext) -> bool {
        let (track, is_new) = (context.track, self.slots.len() != members.len());
        self.since_assignment += context.elapsed;
        if is_new && self.post.is_none() {
            self.anchor = members.iter().map(|member| member.along).sum::<f32>() / members.len() as f32;
        }
        match context.facing {
            Some(facing) if self.post.is_some() || self.anchor + self.depth() >= track.length() => {
                if is_new || self.post.is_none() {
                    self.take_post(members, context, facing);
                }
                self.hold_post(members, context)
            }
            _ => {
                self.march(members, context);
                false
            }
        }
    }

    fn choose_pattern(&mut self, members: &[Member], context: &FormationContext) {
        let (spacing, span) = (spacing(context.formation, members), (members.len() - 1) as f32 / 2.0);
        let room = context.track.least_room([self.anchor - 1.0, self.anchor + 3.0]) - largest_radius(members);
        // A wider pattern needs some room to spare, so that they do not dither.
        let fits = |pattern: Pattern, share: f32| {
            room * context.openness
                >= span * spacing * share + if (pattern as u8) < self.pattern as u8 { 0.15 } else { 0.0 }
        };
        let widest =
            [(Pattern::Abreast, 1.0), (Pattern::V, 0.6)].into_iter().find(|&(pattern, share)| fits(pattern, share));
        let pattern = widest.map_or(Pattern::River, |choice| choice.0);
        if std::mem::replace(&mut self.pattern, pattern) != pattern {
            self.slots.clear();
        }
    }

    fn march(&mut self, members: &mut [Member], context: &FormationContext) {
        let FormationContext { formation, track, elapsed, .. } = *context;
        self.anchor = (self.anchor + self.speed * elapsed).min(track.length());
        if formation.shape == Shape::Friends {
            self.choose_pattern(members, context);
        }
        let anchor = self.anchor;
        let lag_of =
            |slots: &[FormationSlot], member: &Member| anchor + slots[member.slot as usize].offset.x - member.along;
        let is_stale = |drill: &Self| {
            drill.since_assignment > RESHUFFLE
                && members.iter().any(|member| member.target.distance(member.now.position) > formation.spacing)
        };
        if self.slots.len() != members.len() || is_stale(self) {
            self.assign(formation, members, |member| Vec2::new(member.along - anchor, member.aside));
        }

        let (radius, spacing) = (largest_radius(members), spacing(formation, members));
        let half_width = self.slots.iter().map(|slot| slot.offset.y.abs()).fold(1e-3, f32::max);
        let squeeze_at =
            |along: f32| ((track.least_room([along, along + WARNING]) - radius - 0.1) / half_width).clamp(0.0, 1.0);
        let is_roomy = track.least_room([anchor - self.depth() - 2.0, anchor + self.depth() + 2.0 + WARNING])
            >= half_width + radius + 0.1;
        let squeeze_at = |along: f32| if is_roomy { 1.0 } else { squeeze_at(along) };
        let is_broken = self
            .slots
            .iter()
            .any(|slot| slot.offset.y != 0.0 && squeeze_at(anchor + slot.offset.x) * spacing < 2.4 * radius);
        let lags = members
            .iter()
            .filter(|member| member.is_on_the_way())
            .map(|member| (lag_of(&self.slots, member) - 0.2).max(0.0));
        let (sum, most) = lags.fold((0.0, 0.0_f32), |(sum, most), lag| (sum + lag, most.max(lag)));
        let pace = 1.0 - (sum / members.len() as f32 / LAGS[0]).max(most / LAGS[1]);
        // Slots that stayed in a gap would block it, so they move on to where there is room to wait.
        let is_queue = is_broken && most < 2.0 * LAGS[1] + members.len() as f32 * spacing;
        let slowest = members.iter().map(|member| member.now.speed).fold(f32::MAX, f32::min);
        self.speed = slowest * MARCH * pace.max(if is_queue { 0.8 } else { 0.0 });

        for member in members {
            let offset = self.slots[member.slot as usize].offset;
            let place = |along: f32| track.place(along, offset.y * squeeze_at(along), radius);
            member.target = place(anchor + offset.x);
            if member.tie != Tie::Led || member.order != Order::CarryOn {
                continue;
            }
            let (soon, sight) = (anchor + offset.x + self.speed * LEAD, member.look_ahead(track).0);
            let way = (place(soon.min(sight).max(member.along - 1.0)) - member.now.position).as_vec2();
            let error = (member.target - member.now.position).as_vec2();
            member.order = if formation.is_rigid && !is_broken && error.length() < OFF_SLOT {
                let velocity = (place(anchor + offset.x + self.speed * LEAD) - member.target).as_vec2() / LEAD;
                Order::Drive(velocity + error / elapsed.max(0.1))
            } else if way.length() < ON_SLOT || member.along > soon && self.speed > 0.3 * slowest {
                Order::Wait
            } else {
                Order::Walk(way, way.length().max(soon - member.along) / LEAD)
            };
        }
    }

    /// Lays the slots out round the end of the track, no further than a wall lets each.
    fn take_post(&mut self, members: &mut [Member], context: &FormationContext, facing: Vec2) {
        let (centre, back) = (context.track.end(), facing * Vec2::new(1.0, -1.0));
        self.assign(context.formation, members, |member| back.rotate((member.now.position - centre).as_vec2()));
        for member in members {
            let wanted = centre + facing.rotate(self.slots[member.slot as usize].offset).as_dvec2();
            member.target = context
                .planner
                .slide(
                    Position::new(centre, context.track.sample(context.track.last()).place().height()),
                    wanted,
                    member.now.radius.into(),
                )
                .map_or(centre, Position::xy);
        }
        self.post = Some((facing, 0.0));
    }

    fn hold_post(&mut self, members: &mut [Member], context: &FormationContext) -> bool {
        let Some((facing, waited)) = self.post else { return false };
        let gap = |member: &Member| member.target.distance(member.now.position) as f32;
        let is_formed = members.iter().all(|member| gap(member) < OFF_SLOT);
        if !is_formed && self.since_assignment > RESHUFFLE && waited < SETTLING {
            self.take_post(members, context, facing);
        }
        let near = 2.0 * context.track.half_width.max(self.depth()) + 2.0;
        let are_near = members.iter().all(|member| gap(member) < near);
        self.post = Some((facing, waited + context.elapsed * f32::from(are_near)));
        for member in members.iter_mut().filter(|member| member.is_on_the_way()) {
            let is_resting = member.now.velocity.length() < 0.05;
            let is_in_sight = |to: DVec2| {
                gap(member) < near
                    && are_level(member.now.place(), context.track.sample(context.track.last()).place())
                    && context
                        .planner
                        .cast(member.now.place(), to, f64::from(member.now.radius) / 2.0)
                        .is_ok_and(|hit| hit.is_none())
            };
            if gap(member) < if is_resting { OFF_SLOT * 0.9 } else { ON_SLOT } {
                member.order = if context.formation.is_rigid { Order::Drive(Vec2::ZERO) } else { Order::Wait };
            } else if is_in_sight(member.target) {
                member.order = Order::Walk((member.target - member.now.position).as_vec2(), gap(member) / LEAD + 0.1);
            } else if member.tie == Tie::Led && member.order == Order::CarryOn {
                let along = member.look_ahead(context.track).0.min(context.track.length());
                member.order = Order::Walk(member.way_to(context.track, along, 0.0), member.now.speed);
            }
        }
        is_formed || waited > SETTLING
    }
}
