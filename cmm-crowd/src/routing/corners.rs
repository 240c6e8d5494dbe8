//! From the bends of a taut path to the corners that an agent keeps.

use cmm_map::CorridorMap;
use cmm_map::internal::HalfId;
use cmm_query::internal::Bend;

use crate::store::route::{Corner, origin};

/// Of the bend at an index, which is not the first unless it is a point.
pub fn corner(map: &CorridorMap, bends: &[Bend], index: usize, radius: f32) -> Corner {
    let pulley = bends[index].pulley;
    let point = (pulley.centre - origin(map)).as_vec2();
    let around = bends.get(index.wrapping_sub(1)..index + 2);
    if let Some(lengths) = around.and_then(|own| round_dear_ground(map, own, radius)) {
        return Corner::new(point, lengths, radius);
    }
    let width = around.filter(|_| pulley.radius != 0.0).and_then(|own| width_at(map, own));
    let room = width.map_or(0.0, |width| width as f32 - 2.0 * radius);
    Corner::new(point, [pulley.radius as f32, room], radius)
}

/// The radius and the room of the second of three bends, if that turns in the open. The dear ground is on its inside,
/// and a crowd that made for the point itself would spill into that.
fn round_dear_ground(map: &CorridorMap, bends: &[Bend], radius: f32) -> Option<[f32; 2]> {
    /// The sine of a turn that is too slight to have an inside.
    const STRAIGHT: f64 = 0.02;
    let pulley = bends[1].pulley;
    (pulley.radius == 0.0 && bends[1].link.is_none() && bends[2].link.is_none()).then_some(())?;
    let turn = bends[0].pulley.tangent_to(pulley)?.0.perp_dot(pulley.tangent_to(bends[2].pulley)?.0);
    let room = map.locate_near(bends[1].half, pulley.centre)?.clearance() as f32 - 2.0 * radius;
    (turn.abs() > STRAIGHT && room > radius).then_some([radius.copysign(turn as f32), room])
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
            let offset: glam::DVec2 = entry.1;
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
