//! From the bends of a taut path to the corners that an agent keeps.

use cmm_map::CorridorMap;
use cmm_map::internal::HalfId;
use cmm_query::internal::Bend;
use cmm_query::{Planner, Query};
use glam::DVec2;

use crate::store::route::{Corner, origin};

/// Of the bend at an index, which is not the first unless it is a point.
pub fn corner(planner: &Planner, query: &Query, bends: &[Bend], index: usize, radius: f32) -> Corner {
    let (map, pulley) = (planner.map(), bends[index].pulley);
    let point = (pulley.centre - origin(map)).as_vec2();
    let around = bends.get(index.wrapping_sub(1)..index + 2);
    let in_the_open = around.and_then(|own| round_dear_ground(planner, query, own, radius));
    let [kept, room] = in_the_open.unwrap_or_else(|| {
        let width = around.filter(|_| pulley.radius != 0.0).and_then(|own| width_at(map, own));
        [pulley.radius as f32, width.map_or(0.0, |width| width as f32 - 2.0 * radius)]
    });
    let allowed = around
        .filter(|_| room > 0.0 && query.excludes_any())
        .and_then(|own| allowed_width(planner, query, own, f64::from(room + 2.0 * radius).copysign(kept.into())));
    Corner::new(point, [kept, allowed.map_or(room, |width| (width as f32 - 2.0 * radius).max(0.0))], radius)
}

/// How far excluded ground is from the outside of the second of three bends, if it is within `width`. That is positive
/// for a turn to the left.
fn allowed_width(planner: &Planner, query: &Query, bends: &[Bend], width: f64) -> Option<f64> {
    let pulley = bends[1].pulley;
    let (inward, onward) = (bends[0].pulley.tangent_to(pulley)?.0, pulley.tangent_to(bends[2].pulley)?.0);
    let [before, after] = [inward, onward].map(|way| -way.perp() * width.signum());
    let rays = [before - inward, before, before + after, after, after + onward * 0.4, after + onward];
    let distances = rays.into_iter().filter_map(|ray| {
        let ray = ray.try_normalize()? * width.abs();
        // The bend itself may lie on a border.
        let (share, _) = planner.first_exclusion(
            (pulley.centre + ray * 0.01, bends[1].half),
            [pulley.centre + ray * 0.01, pulley.centre + ray],
            query,
        )?;
        Some(share * width.abs())
    });
    distances.min_by(f64::total_cmp)
}

/// The radius and the room of the second of three bends, if that turns in the open with dearer ground on its inside.
/// A crowd that made for the point itself would spill into that.
fn round_dear_ground(planner: &Planner, query: &Query, bends: &[Bend], radius: f32) -> Option<[f32; 2]> {
    /// The sine of a turn that is too slight to have an inside.
    const STRAIGHT: f64 = 0.02;
    let Bend { pulley, half, .. } = bends[1];
    (pulley.radius == 0.0 && bends[1].link.is_none() && bends[2].link.is_none()).then_some(())?;
    let (inward, onward) = (bends[0].pulley.tangent_to(pulley)?.0, pulley.tangent_to(bends[2].pulley)?.0);
    let turn = inward.perp_dot(onward);
    let room = planner.map().locate_near(half, pulley.centre)?.clearance() as f32 - 2.0 * radius;
    (turn.abs() > STRAIGHT && room > radius).then_some(())?;
    // A path that is not proved the cheapest may touch dear ground with the outside of a bend.
    let outward = (inward - onward).normalize() * f64::from(radius);
    let rate_beside = |side: DVec2| {
        let middle = pulley.centre + side;
        planner.rate_along((middle - side.perp(), half), middle + side.perp(), query.clone())
    };
    (rate_beside(outward) <= rate_beside(-outward)).then_some([radius.copysign(turn as f32), room])
}

/// The least width of the ground round the outside of the second of three bends, if that is at a wall's corner.
fn width_at(map: &CorridorMap, bends: &[Bend]) -> Option<f64> {
    /// The cosine of the angle from the middle of the bend, beyond which a gap is none that the path goes through.
    const BESIDE: f64 = 0.35;
    const MOST_CELLS: usize = 12;
    let (axis, pulley) = (map.axis(), bends[1].pulley);
    let (inward, onward) = (bends[0].pulley.tangent_to(pulley)?.0, pulley.tangent_to(bends[2].pulley)?.0);
    let outward = (inward - onward - (inward + onward).perp() * pulley.radius.signum()).try_normalize()?;
    let beside = map.locate_near(bends[1].half, pulley.centre + outward * pulley.radius.abs())?;
    (beside.clearance() < 1.01 * pulley.radius.abs()).then_some(())?;
    // The nodes round the corner, in both directions.
    let widths = |first: HalfId, step: fn(&CorridorMap, HalfId) -> HalfId| {
        let nodes =
            std::iter::successors(Some(first), move |&half| Some(step(map, half))).map(|half| axis.origin(half));
        let is_outside = |entry: &(usize, _)| {
            let offset: DVec2 = entry.1;
            entry.0 == 0 || offset.dot(outward) > BESIDE * offset.length()
        };
        let offsets = nodes.map(|node| node.point - pulley.centre).enumerate().take(MOST_CELLS).take_while(is_outside);
        offsets.map(|entry| entry.1.length_squared()).fold(f64::INFINITY, f64::min)
    };
    let before = widths(beside.half(), |map, half| map.axis().half(half).previous);
    let after = widths(axis.half(beside.half()).next, |map, half| map.axis().half(half).next);
    Some(2.0 * before.min(after).sqrt())
}

/// Of the straight parts of a taut path.
pub fn length_of(bends: &[Bend]) -> f64 {
    bends.windows(2).filter_map(|pair| pair[0].pulley.tangent_to(pair[1].pulley)).map(|tangent| tangent.1).sum()
}
