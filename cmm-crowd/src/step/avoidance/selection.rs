//! Keeps only the neighbours that matter most.

use super::TINY;
use super::walker::{Pair, Walker, time_to_collision};
use crate::api::options::{Metric, Selection};
use crate::simd::{Planar, Real};

/// Within this share of the radii two bodies touch, and always count.
const TOUCHING: f32 = 1.2;
/// Ranks after everything that has a reason to matter.
const LATER: f32 = 1000.0;
/// In seconds: the length of a swept segment.
const SWEEP_TIME: f32 = 3.0;
/// Neighbours this close in place (m) and in velocity (m/s) are one cluster.
const CLUSTER: [f32; 2] = [2.0, 0.7];

#[inline(always)]
pub fn narrow<R: Real>(selection: Selection, walker: &Walker<R>, pairs: &mut [Pair<R>]) {
    let never = walker.zero.like(f32::MAX);
    // The least ranks so far, in order.
    let mut least = [never; Selection::MAX_COUNT];
    for index in 0..pairs.len() {
        let mut rank = never.like(0.0).below(pairs[index].weight, rank(selection.metric, walker, pairs, index), never);
        pairs[index].notes[0] = rank;
        for kept in &mut least[..selection.count] {
            (*kept, rank) = (kept.least(rank), kept.most(rank));
        }
    }
    for pair in pairs {
        let kept = least[selection.count - 1].below(pair.notes[0], never.like(0.0), pair.weight);
        pair.weight = pair.distance.below(pair.radii * TOUCHING, pair.weight, kept);
    }
}

#[inline(always)]
fn rank<R: Real>(metric: Metric, walker: &Walker<R>, pairs: &[Pair<R>], index: usize) -> R {
    let (pair, zero) = (&pairs[index], walker.zero);
    let closing = walker.velocity() - pair.velocity;
    match metric {
        Metric::Distance => pair.distance,
        Metric::TimeToCollision => {
            // With a margin, one who is passing close by stays in mind.
            let (time, squareness) = time_to_collision(pair, closing, (pair.radii * 2.0).least(pair.distance));
            zero.below(squareness, time.at_most(LATER) + pair.distance * 0.01, pair.distance + LATER)
        }
        Metric::SweptSegment => {
            let (own, other) = (walker.velocity() * zero.like(SWEEP_TIME), pair.velocity * zero.like(SWEEP_TIME));
            let back = Planar::zero(zero) - pair.toward;
            let ends = to_segment(pair.toward, own)
                .least(to_segment(pair.toward + other, own))
                .least(to_segment(back, other))
                .least(to_segment(back + own, other));
            let straddles = (own.cross(pair.toward) * own.cross(pair.toward + other))
                .most(other.cross(back) * other.cross(back + own));
            straddles.below(zero, zero, ends.root()) + pair.distance * 0.01
        }
        Metric::RelativeVelocity => pair.distance / (closing.square().root() + 0.2),
        Metric::Clusters => {
            // Each cluster's nearest member ranks before any cluster's others.
            let mut rank = pair.distance;
            for other in pairs {
                let apart = ((other.toward - pair.toward).square() * (1.0 / (CLUSTER[0] * CLUSTER[0])))
                    .most((other.velocity - pair.velocity).square() * (1.0 / (CLUSTER[1] * CLUSTER[1])));
                rank = zero.below(
                    apart.short_of(1.0).least(pair.distance - other.distance) * other.weight,
                    pair.distance + LATER,
                    rank,
                );
            }
            rank
        }
    }
}

/// The square of the distance from a point to the segment from the origin to `end`.
#[inline(always)]
fn to_segment<R: Real>(point: Planar<R>, end: Planar<R>) -> R {
    (point - end * (point.dot(end) / (end.square() + TINY)).at_least(0.0).at_most(1.0)).square()
}
