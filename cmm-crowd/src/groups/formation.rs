//! Moves a formation's slots along its track, and its members to them.
//!
//! Slots are only ever where the formation has room. Before a stretch that has none, they move on at once to a *rally
//! point* beyond it, and the members get there by routes of their own, as loose agents would. So nobody waits in a
//! narrow place, and a formation gets through wherever its members can.

use cmm_map::Position;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::assignment::cost;
use super::extent::Extent;
use super::layout::{Formation, FormationSlot, Pattern, Shape};
use super::member::{Approach, Member, Order, Tie};
use super::post;
use super::surroundings::Surround;
use super::track::{SPACING, Track};
use crate::store::intent::Mode;

/// It moves at this share of the slowest member's speed, so that all can catch up.
const MARCH: f32 = 0.9;
/// In seconds. A member aims at where its slot will be by then.
const LEAD: f32 = 0.7;
/// It stops for a mean lag of this many spacings, or for one member's.
const LAGS: [f32; 2] = [1.5, 4.0];
/// In metres: near enough to a slot to count as on it, and far enough to set off for it again.
const ON_SLOT: f32 = 0.12;
const OFF_SLOT: f32 = 0.3;
/// In seconds, between assignments while it is broken.
const RESHUFFLE: f32 = 1.0;
/// In seconds. One who is among the others, and has come no nearer to its slot for so long, takes the place that it has.
/// Strangers may have as good a right to the slot's.
const SETTLING: f32 = 8.0;
/// In radii for each member: the roomy stretch that is worth gathering for. They will queue again at its end.
const WORTHWHILE: f32 = 4.0;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Drill {
    /// Empty when they are to be laid out and assigned anew.
    pub slots: Vec<FormationSlot>,
    extent: Extent,
    /// How far along the track its origin is, and how fast that moves.
    pub anchor: f32,
    speed: f32,
    /// The track is known to have room up to here.
    roomy_until: f32,
    pattern: Pattern,
    since_assignment: f32,
    pub post: Option<Post>,
}

/// Where a formation stands at the end of its track.
#[derive(Clone, Serialize, Deserialize)]
pub struct Post {
    pub facing: Vec2,
    /// Of each slot.
    pub places: Vec<Position>,
}

/// What a formation's step reads.
pub struct FormationContext<'a> {
    pub formation: &'a Formation,
    pub around: &'a Surround<'a>,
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

/// Turns a vector of the map into one with x along `way`.
fn in_frame(way: Vec2, vector: glam::DVec2) -> Vec2 {
    Vec2::new(way.x, -way.y).rotate(vector.as_vec2())
}

impl Drill {
    /// Says whether it has got to the end of its track, and formed up there if it is to stop.
    pub fn steer(&mut self, members: &mut [Member], track: &mut Track, context: &FormationContext) -> bool {
        self.since_assignment += context.elapsed;
        if context.formation.shape == Shape::Friends && self.post.is_none() {
            self.choose_pattern(members, track, context);
        }
        let is_new = self.slots.len() != members.len();
        if is_new {
            self.lay_out(members, track, context.formation);
        }
        let has_jumped = self.post.is_none() && self.advance(members, track, context);
        let is_at_end = self.anchor + self.extent.front >= track.length();
        match context.facing {
            Some(facing) if is_at_end || self.post.is_some() => self.stand(members, track, context, facing, is_new),
            _ => {
                self.march(members, track, context, is_new || has_jumped);
                let distances = members.iter().map(|member| member.now.position.distance(track.end()) as f32);
                is_at_end && distances.sum::<f32>() / (members.len() as f32) < self.extent.near()
            }
        }
    }

    fn lay_out(&mut self, members: &[Member], track: &Track, formation: &Formation) {
        let origin = track.sample(track.number_at(self.anchor));
        let places =
            Vec::from_iter(members.iter().map(|member| in_frame(origin.way, member.now.position - origin.point)));
        let spacing = spacing(formation, members);
        self.slots = formation.slots(&places, spacing, self.pattern);
        self.extent = Extent::of(&self.slots, largest_radius(members), spacing);
        // It forms up ahead of its start, so that nobody has to walk back.
        self.anchor = self.anchor.max(self.extent.back).min(track.length());
        self.roomy_until = (self.anchor - self.extent.back).max(self.extent.back.min(self.extent.half_width));
    }

    fn choose_pattern(&mut self, members: &[Member], track: &Track, context: &FormationContext) {
        let (spacing, span) = (spacing(context.formation, members), (members.len() - 1) as f32 / 2.0);
        let room = track.least_room([self.anchor - 1.0, self.anchor + 4.0]) - largest_radius(members);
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

    /// Moves the anchor on, and says whether that was to a rally point.
    fn advance(&mut self, members: &[Member], track: &mut Track, context: &FormationContext) -> bool {
        let (extent, map, length) = (self.extent, context.around.map, track.length());
        self.anchor = (self.anchor + self.speed * context.elapsed).min(length);
        let is_barred = |line| context.around.bars(&members[0], line);
        let mut first_cramped = |[from, to]: [f32; 2]| {
            track.cover(map, [0.0, to]);
            let mut numbers = track.number_at(from)..=track.number_at(to);
            numbers
                .find(|&number| from < length && !extent.fits(track.sample(number), is_barred))
                .map(|number| number as f32 * SPACING)
        };
        let ahead = self.anchor + extent.front + extent.spacing;
        let (mut cramped, before) =
            ((self.roomy_until < ahead).then(|| first_cramped([self.roomy_until, ahead])).flatten(), self.anchor);
        self.roomy_until = self.roomy_until.max(ahead);
        while let Some(last) = cramped {
            // Those who wait must leave the way out of the narrows free.
            let anchor = last + extent.spacing + extent.back;
            self.anchor = anchor.max(self.anchor).min(length);
            self.roomy_until = anchor + extent.front + WORTHWHILE * extent.radius * members.len() as f32;
            cramped = first_cramped([last + SPACING, self.roomy_until]);
            if context.facing.is_some() && self.roomy_until > length + extent.front {
                // They gather where they are to stand, as that is hardly further.
                self.anchor = length;
            }
        }
        track.cover(
            map,
            [self.anchor - extent.back - 2.0 * extent.spacing, self.anchor + extent.near() + 2.0 * extent.spacing],
        );
        self.anchor > before
    }

    /// The members and the `places` of the slots are in the formation's frame.
    fn assign(
        &mut self,
        members: &mut [Member],
        formation: &Formation,
        is_new: bool,
        position_of: impl Fn(&Member) -> Vec2,
        places: impl Iterator<Item = Vec2>,
    ) {
        let posts = Vec::from_iter(members.iter().map(|member| (position_of(member), member.role)));
        let slots = Vec::from_iter(places.zip(&self.slots).map(|(place, slot)| (place, slot.role)));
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

    fn needs_assigning(&self, members: &[Member], is_off_slot: impl Fn(&Member) -> bool) -> bool {
        self.since_assignment > RESHUFFLE && members.iter().any(|member| member.tie == Tie::Led && is_off_slot(member))
    }

    fn march(&mut self, members: &mut [Member], track: &Track, context: &FormationContext, is_new: bool) {
        let (&FormationContext { formation, elapsed, .. }, anchor, extent) = (context, self.anchor, self.extent);
        let origin = *track.sample(track.number_at(anchor));
        if is_new || self.needs_assigning(members, |member| member.gap() > extent.spacing) {
            let offsets = Vec::from_iter(self.slots.iter().map(|slot| slot.offset));
            let position_of = |member: &Member| match offsets.get(member.slot as usize) {
                // Round a bend, the slots follow the track.
                Some(&offset) if !is_new && member.tie == Tie::Led => {
                    let way = track.sample(track.number_at(anchor + offset.x)).way;
                    offset + in_frame(way, member.now.position - *member.target)
                }
                _ => in_frame(origin.way, member.now.position - origin.point),
            };
            self.assign(members, formation, is_new, position_of, offsets.iter().copied());
        }

        let span = [anchor - extent.back - extent.spacing, anchor + extent.front + 2.0 * extent.spacing];
        let is_wide = extent.squeeze(track.least_room(span)) == 1.0;
        let place = |offset: Vec2, along: f32| {
            let squeeze =
                if is_wide { 1.0 } else { extent.squeeze(track.least_room([along, along + 1.5 * extent.spacing])) };
            track.place(along, offset.y * squeeze, extent.radius + 0.02)
        };
        let slowest = members.iter().map(|member| member.now.speed).fold(f32::MAX, f32::min);
        let (mut sum, mut most) = (0.0, 0.0_f32);
        for member in members.iter_mut().filter(|member| member.is_on_the_way()) {
            let offset = self.slots[member.slot as usize].offset;
            let (along, sample) = (anchor + offset.x, track.sample(track.number_at(anchor + offset.x)));
            member.target = Position::new(place(offset, along), sample.place().height());
            member.along = along - member.gap();
            let error = (*member.target - member.now.position).as_vec2();
            let has_slot = anchor < track.length()
                && member.makes_for_slot(context.around, origin.place(), [extent.near(), extent.spacing]);
            let lag = if has_slot { sample.way.dot(error) } else { error.length() };
            let lag = (lag / extent.spacing.max(1.0) - 0.2).max(0.0);
            (sum, most) = (sum + lag, most.max(lag));
            if anchor >= track.length() {
                member.send_to(origin.place(), extent.spacing);
            } else if has_slot && !(self.speed == 0.0 && member.stands_on_slot(context.around)) {
                let soon = place(offset, along + self.speed * LEAD);
                let way = (soon - member.now.position).as_vec2();
                member.order = if formation.is_rigid && error.length() < OFF_SLOT {
                    Order::Drive((soon - *member.target).as_vec2() / LEAD + error / elapsed.max(0.1))
                } else if way.length() < ON_SLOT
                    || way.dot(sample.way) < -way.length() / 2.0 && self.speed > 0.3 * slowest
                {
                    Order::Wait
                } else {
                    Order::Walk(way, way.length() / LEAD)
                };
            }
        }
        let hindrance = (sum / members.len() as f32 / LAGS[0]).max(most / LAGS[1]);
        self.speed = slowest * MARCH * (1.0 - hindrance).max(0.0);
    }

    /// Says whether it has formed up.
    fn stand(
        &mut self,
        members: &mut [Member],
        track: &mut Track,
        context: &FormationContext,
        facing: Vec2,
        is_new: bool,
    ) -> bool {
        let (extent, is_new) = (self.extent, is_new || self.post.is_none());
        track.cover(context.around.map, [track.length(); 2]);
        let centre = Position::new(track.end(), track.sample(track.last()).place().height());
        let mut post = self.post.take().filter(|_| !is_new).unwrap_or_else(|| {
            let places = post::places(context.around, &members[0], (centre, facing), &self.slots, extent);
            members.iter_mut().for_each(|member| member.approach = Approach::default());
            Post { facing, places }
        });
        self.anchor = track.length();
        if is_new || self.needs_assigning(members, |member| member.approach.least_gap < f32::MAX) {
            let position_of = |member: &Member| in_frame(post.facing, member.now.position - *centre);
            let places = post.places.iter().map(|place| in_frame(post.facing, **place - *centre));
            self.assign(members, context.formation, is_new, position_of, places);
        }
        // In an alley the slots are strung out.
        let furthest = post.places.iter().map(|place| place.distance(*centre) as f32).fold(0.0, f32::max);
        let (near, mut has_arrived) = (extent.near().max(furthest + 3.0 * extent.spacing), true);
        for member in members.iter_mut().filter(|member| member.is_on_the_way()) {
            let is_among_others = member.now.position.distance(*centre) as f32 <= near
                && (member.gap() < OFF_SLOT || member.sees_post(context.around, &post, extent.spacing));
            let place = &mut post.places[member.slot as usize];
            if member.approach.waited > SETTLING && is_among_others {
                *place = member.now.place();
            }
            member.target = *place;
            let gap = member.gap();
            member.along = track.length() - gap;
            if member.stands_on_slot(context.around) {
                member.approach = Approach::default();
                if context.formation.is_rigid && gap < OFF_SLOT {
                    member.order = Order::Drive(Vec2::ZERO);
                }
                continue;
            }
            has_arrived = false;
            if is_among_others {
                member.approach.note(gap, context.elapsed);
            } else {
                member.approach = Approach { least_gap: gap, ..Approach::default() };
            }
            if member.makes_for_slot(context.around, centre, [near, extent.spacing]) {
                member.order =
                    Order::Walk((*member.target - member.now.position).as_vec2(), member.speed_to_slot(context.around));
            }
        }
        self.post = Some(post);
        has_arrived
    }
}

impl Member {
    /// To its slot.
    fn gap(&self) -> f32 {
        (self.target.distance(self.now.position) + self.target.rise_to(self.now.place())) as f32
    }

    /// Whether its own slot is in sight, or another close by. If not, it may be near and still have a long way round.
    fn sees_post(&self, around: &Surround, post: &Post, spacing: f32) -> bool {
        let close_by = post.places.iter().filter(|place| place.distance(self.now.position) < 2.0 * f64::from(spacing));
        [&post.places[self.slot as usize]].into_iter().chain(close_by).any(|&place| around.admits(self, place, 0.1))
    }

    fn speed_to_slot(&self, around: &Surround) -> f32 {
        let acceleration = around.columns.bodies[self.now.index].acceleration;
        (self.gap() / LEAD + 0.1).min((2.0 * acceleration * self.gap()).sqrt())
    }

    /// Makes a slot that does not move its place, once it is there. It then steps aside and returns like anyone who
    /// stands. Says whether that is so.
    fn stands_on_slot(&mut self, around: &Surround) -> bool {
        let (aim, to_slot) = (&around.columns.aims[self.now.index], (*self.target - self.now.position).as_vec2());
        let is_standing = around.columns.presses[self.now.index].mode == Mode::Standing;
        let is_its_place = is_standing && aim.is_for_a_place() && aim.offset.distance(to_slot) < ON_SLOT;
        if !is_its_place && self.gap() < OFF_SLOT {
            self.order = Order::Stand(to_slot);
        }
        is_its_place && self.tie == Tie::Led || self.gap() < OFF_SLOT
    }

    /// Says whether it is to walk straight at its slot. If not, it is given a route: to the formation's `origin` from afar.
    fn makes_for_slot(&mut self, around: &Surround, origin: Position, [near, spacing]: [f32; 2]) -> bool {
        let is_led = self.tie == Tie::Led && !self.has_own_route;
        let is_near = self.now.position.distance(*origin) as f32 <= near * if is_led { 1.5 } else { 1.0 };
        let is_direct = is_near && around.admits(self, self.target, if is_led { 0.5 } else { 0.95 });
        if !is_direct {
            // One who has a route to its slot keeps to that, even if it leads a long way round.
            let is_sent_to_slot = self.tie == Tie::Rejoining && self.sent_to.distance(*origin) > f64::from(spacing);
            self.send_to(
                if is_near || is_sent_to_slot && self.sent_to == *self.target { self.target } else { origin },
                spacing,
            );
        }
        is_direct
    }

    /// Unless it is on its way to about there.
    fn send_to(&mut self, place: Position, spacing: f32) {
        let leeway = f64::from(spacing).max(0.2 * place.distance(self.now.position));
        if self.tie != Tie::Rejoining || self.sent_to.distance(*place) > leeway {
            (self.order, self.sent_to) = (Order::Rejoin(place), *place);
        }
    }
}
