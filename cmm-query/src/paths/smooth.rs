//! The Corridor Map Method's smooth path.
//!
//! A character moves at constant speed, and forces turn its heading, so the curve is C1. Each step
//! starts and ends in the attraction point's disc, which is convex and free, so no step can touch a
//! wall. The forces grow without bound towards the disc's edge.

use glam::DVec2;

use super::Path;
use super::attraction::{Attraction, Disc};
use crate::corridor::Corridor;
use crate::variation::{Variation, bias, scramble};

/// The outer share of the disc, which is kept free for turning.
const TURNING_MARGIN: f64 = 0.2;
/// The longest step, as a share of the disc's radius.
const STRIDE: f64 = 0.3;
/// The greatest turn in one step, in radians.
const MAX_TURN: f64 = 0.1;
/// The greatest sideways force. It turns the pull by 61°, so each step still gains ground.
const MAX_ASIDE: f64 = 1.8;
/// The bias changes sides about once in this many clearances.
const WAVELENGTH: f64 = 14.0;
/// Steps without progress, after which the attraction point drags the character along.
const PATIENCE: u32 = 1000;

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

pub fn smooth(corridor: &Corridor, variation: &Variation, mut force: impl FnMut(&PathStep) -> DVec2) -> Path {
    let (start, goal) = (corridor.start.point(), corridor.goal.point());
    let spare_at_start = (corridor.start.clearance() - corridor.radius).max(0.0);
    // A chord of twice this, between two points that are clear, dips no more than the sag.
    let creep = (2.0 * corridor.radius * corridor.sag()).sqrt().max(corridor.sag());
    let key = scramble(variation.seed);

    let mut attraction = Attraction::new(corridor);
    let mut character = Character { position: start, heading: None, travelled: 0.0, phase: 0.0 };
    let mut path = Path::starting_at(start);
    let mut idle_steps = 0;
    loop {
        let position = character.position;
        let sees_goal = |attraction: &Attraction| attraction.has_ended() || attraction.disc.depth(goal) >= 0.0;
        // A character that starts by a wall earns its margin as it walks.
        let earned = (spare_at_start + character.travelled) / 2.0;
        let holds = |disc: Disc| disc.depth(position) >= (TURNING_MARGIN * disc.room).min(earned);
        let advanced = !sees_goal(&attraction) && attraction.advance_while(holds);
        idle_steps = if advanced { 0 } else { idle_steps + 1 };

        let (disc, homing) = (attraction.disc, sees_goal(&attraction));
        let target = if homing { goal } else { disc.centre };
        let (pull, distance) = (target - position).normalize_and_length();
        if distance == 0.0 || disc.room < creep || idle_steps > PATIENCE {
            if homing {
                break;
            }
            attraction.advance_by(creep);
            character.drag(disc, attraction.disc);
        } else {
            let heading = character.heading.unwrap_or(pull);
            if homing
                && (distance < creep / 8.0
                    || heading.dot(pull) > 1.0 - MAX_TURN * MAX_TURN / 8.0 && distance < STRIDE * disc.room)
            {
                break;
            }
            let step = PathStep { position, heading, attraction: target, travelled: character.travelled };
            let noise =
                if variation.amount > 0.0 { variation.amount * MAX_ASIDE * bias(key, character.phase) } else { 0.0 };
            let pushed = Some(pull.perp_dot(force(&step))).filter(|aside| !aside.is_nan()).unwrap_or(0.0);
            let near_goal = if homing { (distance / disc.room - STRIDE).clamp(0.0, 1.0) } else { 1.0 };
            character.step(disc, pull, distance, (noise + pushed).clamp(-MAX_ASIDE, MAX_ASIDE) * near_goal);
            character.phase += character.position.distance(position) / (WAVELENGTH * (disc.room + corridor.radius));
        }
        character.travelled += character.position.distance(position);
        path.push(character.position);
    }
    path.ending_at(goal)
}

impl Character {
    /// One step under a unit `pull` towards a point at `distance`, and a force `aside` to its left.
    fn step(&mut self, disc: Disc, pull: DVec2, distance: f64, aside: f64) {
        let depth = disc.depth(self.position).max(disc.room * 1e-3);
        let wanted = (pull + pull.perp() * (aside * (depth / (TURNING_MARGIN * disc.room)).min(1.0))).normalize();
        let heading = self.heading.unwrap_or(wanted);
        let error =
            if heading.dot(wanted) >= 0.0 { heading.perp_dot(wanted) } else { heading.perp_dot(wanted).signum() };
        // The heading settles over this distance.
        let inertia = (1.5 * depth).min(distance / 3.0);
        let length = (STRIDE * disc.room).min(inertia).min(MAX_TURN * inertia / error.abs());
        let heading = (heading + heading.perp() * (error * length / inertia)).normalize();
        let offset = self.position + heading * length - disc.centre;
        self.position = disc.centre + offset.clamp_length_max(disc.room);
        self.heading = Some(heading);
    }

    /// Moves with the disc, where there is no room to steer.
    fn drag(&mut self, from: Disc, to: Disc) {
        let position = to.centre + (self.position - from.centre).clamp_length_max(to.room * (1.0 - TURNING_MARGIN));
        self.heading = (position - self.position).try_normalize().or(self.heading);
        self.position = position;
    }
}
