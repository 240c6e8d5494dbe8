//! The nearest place at which a disc fits.

use cmm_map::internal::HalfId;
use cmm_map::{CorridorMap, Location, Position};
use glam::DVec2;

use crate::atlas::{Basis, Girth};

/// Two halves have the same number if a disc can get from one to the other.
pub fn region_of(map: &CorridorMap, half: HalfId, radius: f64) -> u32 {
    map.regions().region(map.axis().cell(half).wider_node(), map.clearance_needed(radius))
}

/// The point of a half, at `radius` from its site, that is nearest to `point`.
fn nearest_on_border(map: &CorridorMap, id: HalfId, point: DVec2, radius: f64) -> DVec2 {
    let cell = map.axis().cell(id);
    let ends = [(cell.from, 0.0), (cell.to, 1.0)]
        .map(|(node, t)| cell.sample(if node.clearance >= radius { t } else { cell.where_clearance_is(radius) }));
    let [first, last] = ends.map(|at| cell.right.distance_and_normal(at.point).1);
    let [a, b] = [ends[0].right + first * radius, ends[1].right + last * radius];
    if !cell.right.site.is_corner() {
        return a + (b - a) * ((point - a).dot(b - a) / a.distance_squared(b).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    }
    let spoke = (point - cell.right.foot).normalize_or(first);
    if spoke.perp_dot(first) >= 0.0 && last.perp_dot(spoke) >= 0.0 && spoke.dot(first + last) > 0.0 {
        cell.right.foot + spoke * radius
    } else if a.distance_squared(point) <= b.distance_squared(point) {
        a
    } else {
        b
    }
}

/// The nearest point within `limit` at which a disc fits, and which it can walk to from `origin`.
/// On a map with floors, a difference in height beyond the tolerance counts as distance.
pub fn nearest_fit(
    map: &CorridorMap,
    position: impl Into<Position>,
    radius: f64,
    limit: f64,
    origin: Option<&Location>,
) -> Option<Location> {
    let region = origin.map(|origin| region_of(map, origin.half(), radius));
    let admits = |half, _| region.is_none_or(|region| region_of(map, half, radius) == region);
    nearest_admitted(map, position.into(), radius, limit, admits)
}

/// The same, but never through a wall: it is in sight of the point or, if that is inside an
/// obstacle, of the nearest ground.
pub fn nearest_fit_in_sight(basis: &Basis, position: Position, radius: f64, limit: f64) -> Option<Location> {
    let (map, ray) = (&basis.map, Girth::new(&basis.map, 0.0));
    let eye = nearest_fit(map, position, radius.min(ray.needed), limit + ray.needed, None)?;
    let is_in_sight =
        |half, point| radius <= ray.needed || basis.is_clear([(eye.point(), eye.half()), (point, half)], ray.solid);
    nearest_admitted(map, position, radius, limit, is_in_sight)
}

/// `admits` is given each candidate, and a half that it is in.
pub fn nearest_admitted(
    map: &CorridorMap,
    position: Position,
    radius: f64,
    limit: f64,
    admits: impl Fn(HalfId, DVec2) -> bool,
) -> Option<Location> {
    let (axis, needed, buckets, point) = (map.axis(), map.clearance_needed(radius), map.buckets(), *position);
    if let Some(here) = map.locate(position).filter(|here| here.clearance() >= needed && admits(here.half(), point)) {
        return Some(here);
    }
    let [min, max] = map.bounds();
    // Squares of greater distances would overflow, and the answer hardly changes.
    let point = min + (point - min).clamp(DVec2::splat(-1e15), DVec2::splat(1e15));
    let whole_map = (point - min).abs().max((point - max).abs()).length();
    let mut reach = point.distance(point.clamp(min, max)) + radius + buckets.layout.side();
    // From a point in the air, the nearest place may be straight below or above it, and on no border.
    let floors = map.floors().filter(|_| position.height().is_some() && limit > CorridorMap::HEIGHT_TOLERANCE);
    let plumb = (floors.into_iter().flat_map(|_| map.locate_on_each_floor(point)))
        .map(|place| (position.rise_to(map.position_of(&place)), place))
        .filter(|(rise, place)| *rise > CorridorMap::HEIGHT_TOLERANCE && place.clearance() >= needed)
        .filter(|(_, place)| admits(place.half(), point))
        .map(|(rise, place)| (rise, place.half(), point))
        .min_by(|a, b| a.0.total_cmp(&b.0));
    loop {
        let mut best = plumb;
        for id in buckets.cells_within(point, reach.min(limit)).map(HalfId::along) {
            let cell = axis.cell(id);
            if cell.from.clearance.max(cell.to.clearance) < needed {
                continue;
            }
            for half in [id, id.twin()] {
                let at_least = axis.half(half).nearest(point).distance(point) - radius;
                if at_least <= best.map_or(reach, |best| best.0).min(limit) {
                    let at = nearest_on_border(map, half, point, radius);
                    let rise = position.rise_to(map.position_at(half, at));
                    let distance = at.distance(point) + if rise > CorridorMap::HEIGHT_TOLERANCE { rise } else { 0.0 };
                    if best.is_none_or(|best| distance < best.0) && admits(half, at) {
                        best = Some((distance, half, at));
                    }
                }
            }
        }
        match best.filter(|best| best.0 <= limit && (best.0 <= reach || reach >= whole_map)) {
            Some((_, half, at)) => return map.locate_near(half, at),
            None if reach >= limit.min(whole_map) => return None,
            None => reach *= 2.0,
        }
    }
}
