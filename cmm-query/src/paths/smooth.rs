//! The Corridor Map Method's smooth path.
//!
//! A character moves at constant speed, and forces turn its heading, so the curve is C1. Each step
//! starts and ends in the attraction point's disc, which is convex and free, so no step can touch a
//! wall. The forces grow without bound towards the disc's edge.

use glam::DVec2;

use super::attraction::{Attraction, Disc};
use super::{Path, Scratch, Walk};
use crate::variation::{Variation, bias, scramble};

/// The outer share of the disc, which is kept free for turning.
const TURNING_MARGIN: f64 = 0.2;
/// A preferred clearance or a turning limit widens that share, up to this.
const WIDEST_MARGIN: f64 = 0.7;
/// The usual step, as a share of the disc's radius.
const STRIDE: f64 = 0.3;
/// The greatest turn in one step, in radians.
const MAX_TURN: f64 = 0.1;
/// The greatest sideways force. It turns the course by 61°.
const MAX_ASIDE: f64 = 1.8;
/// A path leaves and arrives along the shortest, and is drawn to the axis only this many clearances from its ends.
const DIRECT_RUN: f64 = 2.5;
/// Its variation grows over this many.
const VARIATION_RUN: f64 = 4.0;
/// A trip that is short for its room varies as if it were this many clearances long.
const SHORTEST_TRIP: f64 = 5.0;
/// A character gains this much margin for each unit that it is from an end.
const MARGIN_SLOPE: f64 = 0.1;
/// A point that pulls a character along the shortest path lies inside the margin, so that the disc can always move on.
/// It does so by this share of the room, or of the way that it has come if that is less.
const INSET: f64 = 0.1;
/// The bias changes sides about once in this many clearances.
const WAVELENGTH: f64 = 14.0;
/// Steps without progress, after which the attraction point drags the character along.
const PATIENCE: u32 = 1000;

const STEPS_PER_LAP: u32 = 70;

/// The state of a smooth path, as a caller's force sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathStep {
    /// Where the character is.
    pub position: DVec2,
    /// Its direction of travel, a unit vector.
    pub heading: DVec2,
    /// The point that pulls it.
    pub attraction: DVec2,
    /// The length of the path so far.
    pub travelled: f64,
}

struct Character {
    position: DVec2,
    /// None until the first step, which goes straight the way that the forces point.
    heading: Option<DVec2>,
    travelled: f64,
    phase: f64,
}

/// The shortest path, as a line to steer by.
struct Guide<'a> {
    ahead: &'a [DVec2],
    at: DVec2,
}

impl Guide<'_> {
    /// The last point of the guide before it leaves a circle. It never goes back.
    fn lead(&mut self, centre: DVec2, reach: f64) -> DVec2 {
        while let Some(&next) = self.ahead.first() {
            let (heading, length) = (next - self.at).normalize_and_length();
            let offset = centre - self.at;
            let far_side = offset.dot(heading)
                + (reach * reach - heading.perp_dot(offset) * heading.perp_dot(offset)).max(0.0).sqrt();
            if far_side < length {
                self.at += heading * far_side.max(0.0);
                break;
            }
            (self.at, self.ahead) = (next, &self.ahead[1..]);
        }
        self.at
    }
}

pub fn append_smooth(
    walk: Walk,
    clearance: f64,
    variation: &Variation,
    force: &mut impl FnMut(&PathStep) -> DVec2,
    scratch: &mut Scratch,
    path: &mut Path,
) {
    if !walk.find_legs(scratch) {
        return walk.append_taut(path);
    }
    let (start, goal) = (walk.start(), walk.goal());
    // A chord of twice this, between two points that are clear, dips no more than the sag.
    let creep = (2.0 * walk.radius * walk.sag()).sqrt().max(walk.sag());
    let key = scramble(variation.seed);
    let lane = variation.lane * if walk.basis.map.y_down() { -MAX_ASIDE } else { MAX_ASIDE };
    let least_margin = clearance.max(2.0 * variation.turn_radius);

    let mut attraction = Attraction::new(&walk, scratch);
    let spare_at_start = attraction.disc.depth(start).max(0.0);
    let spare_at_goal = attraction.last_disc().depth(goal).max(0.0);
    let trip: f64 = scratch.guide.windows(2).map(|line| line[0].distance(line[1])).sum();
    let mut guide = Guide { ahead: &scratch.guide, at: start };
    let mut far_guide = Guide { ahead: &scratch.guide, at: start };
    let mut character = Character { position: start, heading: variation.heading, travelled: 0.0, phase: 0.0 };
    let mut idle_steps = 0;
    loop {
        let position = character.position;
        let sees_goal = |attraction: &Attraction| attraction.has_ended() || attraction.holds_goal();
        // A character that starts by a wall earns its margin as it walks, and gives it up again near a goal by a wall.
        let earned_at = |spare: f64, distance: f64| 0.75 * spare + distance * MARGIN_SLOPE;
        let earned =
            earned_at(spare_at_start, character.travelled).min(earned_at(spare_at_goal, goal.distance(position)));
        let margin = |room: f64| (TURNING_MARGIN * room).max(least_margin.min(WIDEST_MARGIN * room)).min(earned);
        let advanced = !sees_goal(&attraction) && attraction.advance(position, margin);
        idle_steps = if advanced { 0 } else { idle_steps + 1 };

        let (disc, homing) = (attraction.disc, sees_goal(&attraction));
        let (clearance, to_goal) = (disc.room + walk.radius, goal.distance(position));
        // The disc may take in the goal from two clearances away, and the last turn must be made by then.
        let from_ends = |unit: f64| ((character.travelled + creep) / unit).min(to_goal / unit - 2.0).max(0.0);
        let inner = disc.room - margin(disc.room);
        let direct = (far_guide.lead(disc.centre, disc.room) - disc.centre)
            .clamp_length_max(inner - INSET * inner.min(character.travelled + creep));
        let target =
            if homing { goal } else { disc.centre + direct * (1.0 - smoothstep(from_ends(clearance) / DIRECT_RUN)) };
        let (pull, distance) = (target - position).normalize_and_length();
        let mut stride = 0.0;
        if distance == 0.0 || disc.room < creep || idle_steps > PATIENCE {
            if homing {
                break;
            }
            attraction.advance_by(creep);
            character.drag(disc, attraction.disc);
        } else {
            let heading = character.heading.unwrap_or(pull);
            let is_aimed = heading.dot(pull) > 1.0 - MAX_TURN * MAX_TURN / 8.0;
            if homing && (distance < creep / 8.0 || is_aimed && distance < STRIDE * disc.room) {
                break;
            }
            let step = PathStep { position, heading, attraction: target, travelled: character.travelled };
            let pushed = Some(pull.perp_dot(force(&step))).filter(|aside| !aside.is_nan()).unwrap_or(0.0);
            let noise =
                if variation.amount > 0.0 { variation.amount * MAX_ASIDE * bias(key, character.phase) } else { 0.0 };
            let freedom = (from_ends(clearance.min(trip / SHORTEST_TRIP)) / VARIATION_RUN).min(1.0);
            let mut aside = pushed + (lane + noise) * freedom;
            let urgency = 1.0 + 2.0 * pushed.abs().min(MAX_ASIDE);

            if variation.shortcut > 0.0 {
                let lead = guide.lead(position, (disc.room / 2.0).min(distance)) - position;
                let ahead = pull.dot(lead).max(lead.length() / 4.0 + creep / 8.0);
                aside += variation.shortcut * pull.perp_dot(lead) / ahead;
            }
            let near_goal = if homing { (distance / (STRIDE * disc.room) - 1.0).clamp(0.0, 1.0) } else { 1.0 };
            let depth = disc.depth(position).max(disc.room * 1e-3);
            let steering =
                Steering { pull, distance, depth, urgency, aside: aside.clamp(-MAX_ASIDE, MAX_ASIDE) * near_goal };
            stride = character.step(disc, steering, variation.turn_radius, homing || idle_steps > STEPS_PER_LAP);
            character.phase += stride / (WAVELENGTH * (disc.room + walk.radius));
        }
        character.travelled += if stride > 0.0 { stride } else { character.position.distance(position) };
        path.push(character.position);
    }
}

fn smoothstep(share: f64) -> f64 {
    let share = share.min(1.0);
    share * share * (3.0 - 2.0 * share)
}

#[derive(Clone, Copy)]
struct Steering {
    /// A unit vector, towards a point at `distance`.
    pull: DVec2,
    distance: f64,
    /// How far inside its disc the character is.
    depth: f64,
    /// A force to the left of the pull.
    aside: f64,
    /// How many times faster than usual the heading settles.
    urgency: f64,
}

impl Character {
    /// Takes one step, and returns its length.
    #[inline]
    fn step(
        &mut self,
        disc: Disc,
        Steering { pull, distance, depth, urgency, aside }: Steering,
        turn_radius: f64,
        must_hit: bool,
    ) -> f64 {
        let fade = (depth / (TURNING_MARGIN * disc.room)).min(1.0);
        let wanted = if aside == 0.0 { pull } else { (pull + pull.perp() * (aside * fade)).normalize() };
        let heading = self.heading.unwrap_or(wanted);
        let mut error =
            if heading.dot(wanted) >= 0.0 { heading.perp_dot(wanted) } else { heading.perp_dot(wanted).signum() };
        // The heading settles over this distance.
        let inertia = (1.5 * depth).min(distance / 3.0) / urgency;
        let (ahead, across) = (heading.dot(pull), heading.perp_dot(pull).abs());
        if turn_radius > 0.0 {
            // The limit gives way to what it takes to stay in the disc, and to reach the target.
            let offset = self.position - disc.centre;
            let inwards = -offset.dot(heading.perp()) * error.signum();
            let to_stay = 2.2 * (disc.room - inwards) / (depth * (2.0 * disc.room - depth));
            let to_stay = if offset.dot(heading) > 0.0 { to_stay } else { 0.0 };
            let curvature = (1.0 / turn_radius).max(to_stay).max(if must_hit { 2.5 * across / distance } else { 0.0 });
            error = error.clamp(-curvature * inertia, curvature * inertia);
        }
        // On a straight, steps can be longer than the heading takes to settle.
        let longest = (STRIDE * disc.room).min(inertia).max(if wanted == pull { 0.6 * distance * ahead } else { 0.0 });
        let longest = if heading.dot(self.position - disc.centre) > 0.0 { longest.min(0.7 * depth) } else { longest };
        let length = longest.min(MAX_TURN * inertia / error.abs());
        let heading = (heading + heading.perp() * (error * (length / inertia).min(1.0))).normalize();
        self.position = disc.centre + (self.position + heading * length - disc.centre).clamp_length_max(disc.room);
        self.heading = Some(heading);
        length
    }

    /// Moves with the disc, where there is no room to steer.
    fn drag(&mut self, from: Disc, to: Disc) {
        let position = to.centre + (self.position - from.centre).clamp_length_max(to.room * (1.0 - TURNING_MARGIN));
        self.heading = (position - self.position).try_normalize().or(self.heading);
        self.position = position;
    }
}
