//! Where one who gives way goes: out of the other's line if there is room, and otherwise back along the passage.

use cmm_map::CorridorMap;
use glam::Vec2;
use smallvec::SmallVec;

use super::branches::{Branch, Standoff};
use super::right_of_way::is_in_lane;
use crate::simd::{LANES, Real};
use crate::store::chunk::{Chunk, Encounter};
use crate::store::intent::{Effort, Mode, Plight};

/// In metres. An agent who stands goes no further than this from its place...
pub const COURTESY: f32 = 0.4;
/// ...unless there is no room to pass, or the other has been held up for so long that its claim reaches this far.
pub const INSISTENCE: u8 = 12;
/// The share of its usual speed of retreat at which it does that.
const GENTLY: f32 = 0.5;
const DIAGONAL: f32 = std::f32::consts::FRAC_1_SQRT_2;
/// From the direction in which the other is going.
const TURNS: [[f32; 2]; 7] = [
    [0.0, 1.0],
    [0.0, -1.0],
    [DIAGONAL, DIAGONAL],
    [DIAGONAL, -DIAGONAL],
    [1.0, 0.0],
    [-DIAGONAL, DIAGONAL],
    [-DIAGONAL, -DIAGONAL],
];

/// A direction, with the share of its speed of retreat for a length. It is zero if it had best only wait.
#[inline(never)]
pub fn choose(
    chunk: &Chunk,
    map: &CorridorMap,
    meetings: &[Encounter],
    lane: usize,
    other: usize,
    effort: &Effort,
) -> Vec2 {
    let [own, theirs] = [chunk.agents.start + lane, other].map(|agent| chunk.view.seen(agent));
    let (offset, radii) = (own.position - theirs.position, own.radius + theirs.radius);
    let way = theirs.heading.normalize_or(offset.normalize_or(Vec2::X));
    let is_standing = chunk.presses[chunk.agents.start + lane].mode == Mode::Standing;
    let home = Some(chunk.aims[lane]).filter(|aim| is_standing && aim.is_for_a_place()).map(|aim| aim.offset);
    if is_standing && chunk.presses[other].reach < INSISTENCE && !chunk.walls[lane].is_single_file(own.radius) {
        let aside = way.perp() * way.perp_dot(offset).signum();
        let most = COURTESY.max(radii);
        return match home {
            Some(home) if home.length() > 1.2 * most => home.normalize() * GENTLY,
            Some(home) if (home - aside * 0.1).length() > most.max(home.length()) => Vec2::ZERO,
            _ => aside * GENTLY,
        };
    }

    let stride = 2.0 * own.radius;
    // For each who is near: the offset to it, the two radii, and how far a move at it gets.
    let mut others = SmallVec::<[(Vec2, f32, f32); 32]>::new();
    // The meetings of a vector's lanes lie together.
    let block_of = |encounter: &Encounter| encounter.lane as usize / LANES;
    let of_block = meetings[meetings.partition_point(|own| block_of(own) < lane / LANES)..].iter();
    for encounter in of_block.take_while(|own| block_of(own) == lane / LANES).filter(|own| own.lane as usize == lane) {
        let (third, press) = (chunk.view.seen(encounter.other as usize), &chunk.presses[encounter.other as usize]);
        let (toward, radii) = (third.position - own.position, third.radius + own.radius);
        // One with a weaker claim will make room, in time.
        let is_firm = press.is_pressing() && press.claim >= chunk.presses[other].claim;
        others.push((toward, radii, (toward.length() - radii).max(if is_firm { 0.0 } else { 0.4 * stride })));
    }
    let rightwards = -chunk.aims[lane].heading().perp();
    let free_way = |direction: Vec2| {
        let in_lane = others.iter().filter(|&&(toward, radii, _)| is_in_lane(direction, toward, radii));
        in_lane.fold(f32::MAX, |least, entry| least.least(entry.2))
    };
    let aside = |offset: Vec2| way.perp_dot(offset).abs().min(1.1 * radii);
    let worth = |step: Vec2| {
        let gain = 1.5 * (aside(offset + step) - aside(offset)) + 0.5 * ((offset + step).length() - offset.length());
        let habit = 0.2 * step.dot(effort.retreat) * f32::from(effort.is_giving_way()) + 0.3 * rightwards.dot(step);
        gain + habit - home.map_or(0.0, |home| 0.3 * ((home - step).length() - home.length()))
    };
    let (position, walls) = (chunk.positions[lane], chunk.walls[lane]);
    let is_followed = chunk.presses[other].plight == Plight::GivingWay;
    let try_branch = |Branch { aim, end }| {
        let (direction, step) = ((aim - position).as_vec2().normalize_or(way), (end - position).as_vec2());
        // In a bend the two may be wedged side by side, and the wall then leads it into the other.
        let slide = walls.hold(own.radius, direction * own.radius).normalize_or_zero();
        let is_wedged = is_in_lane(slide, -offset, radii) && offset.length() < 1.1 * radii && !is_followed;
        (!is_wedged).then(|| (direction, worth(step) * (free_way(direction) / stride).clamp(0.4, 1.0)))
    };
    let try_turn = |turn: [f32; 2]| {
        let (mut walls, mut position) = (walls, position);
        let wanted = way.rotate(turn.into()) * stride;
        let step = match walls.may_stop(own.radius, wanted) {
            true => walls.travel(map, &mut position, own.radius, wanted),
            false => wanted,
        };
        let (direction, length) = step.normalize_and_length();
        // Nothing is won by a sidestep that a wall ends before it is clear.
        let is_cut_short = length < 0.7 * stride && aside(offset + step) < 0.8 * radii;
        let step = direction * length.least(free_way(direction));
        (direction, if is_cut_short { 0.0 } else { worth(step) })
    };
    let (radius, other) = (own.radius.into(), position - offset.as_dvec2());
    let standoff = Standoff { position, half: walls.half, radius, other, radii: radii.into() };
    let branches = if walls.clearance < radii { standoff.branches(map) } else { SmallVec::new() };
    let by_worth = |a: &(Vec2, f32), b: &(Vec2, f32)| a.1.total_cmp(&b.1);
    let best = branches.into_iter().filter_map(try_branch).max_by(by_worth);
    let best = best.or_else(|| TURNS.into_iter().map(try_turn).max_by(by_worth).filter(|best| best.1 > 0.0));
    // With nowhere to go, it still tries, which is how it finds out that it is cornered.
    best.map_or(offset.normalize_or(way), |best| best.0)
}
