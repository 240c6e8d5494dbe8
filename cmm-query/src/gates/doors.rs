//! Which edges a door bars.
//!
//! A stretch of a door that runs from wall to wall and crosses the core once bars that edge. The
//! graph takes no account of any other, which leaves its distances as lower bounds.

use cmm_map::internal::HalfId;
use glam::DVec2;

use super::graph::GateGraph;
use crate::atlas::{Atlas, crosses};

/// Where a door crosses the core.
struct Crossing {
    half: HalfId,
    point: DVec2,
    layer: u32,
}

fn crossings(graph: &GateGraph, atlas: &Atlas, door: [DVec2; 2]) -> Vec<Crossing> {
    let (map, buckets) = (&atlas.map, atlas.map.buckets());
    let near = buckets.layout.rows_along(door[0], door[1]).flat_map(|row| buckets.cells_in(row));
    let mut halves =
        Vec::from_iter(near.map(|&cell| HalfId::along(cell)).filter(|&half| graph.place_of(half).is_some()));
    halves.sort_unstable();
    halves.dedup();
    let crossing = |half: HalfId| {
        let cell = map.axis().cell(half);
        let point = cell.from.point.lerp(cell.to.point, crosses([cell.from.point, cell.to.point], door)?);
        Some(Crossing { half, point, layer: map.layer_at(half, point) })
    };
    halves.into_iter().filter_map(crossing).collect()
}

/// Lists a door on the edges that it bars, and on no others.
pub fn place_door(graph: &mut GateGraph, atlas: &Atlas, door: u32) {
    for id in std::mem::take(&mut graph.door_edges[door as usize]) {
        graph.edges[id as usize].doors.retain(|entry| entry.0 != door);
    }
    let (ends, ray) = (atlas.map.doors()[door as usize].ends, 2.0 * atlas.map.tolerance());
    let mut crossings = crossings(graph, atlas, ends);
    crossings.retain(|crossing| atlas.features.is_door_on(door as usize, || Some(crossing.layer)));
    let meets_wall = |from: &Crossing, to: DVec2| match atlas.map.floors() {
        None => atlas.walls.first_hit(from.point, to, ray).is_some(),
        Some(floors) => atlas.walls.first_hit_on(floors, from.layer, from.point, to, ray).is_some(),
    };
    let shares_stretch = |own: &Crossing, other: &Crossing| {
        let layer = atlas.map.floors().map_or(0, |floors| floors.layer_after(own.layer, own.point, other.point));
        own.half != other.half && layer == other.layer && !meets_wall(own, other.point)
    };
    for crossing in &crossings {
        let beyond = |end: DVec2| end + (end - crossing.point).normalize_or_zero() * ray;
        if !ends.iter().all(|&end| meets_wall(crossing, beyond(end)))
            || crossings.iter().any(|other| shares_stretch(crossing, other))
        {
            continue;
        }
        for place in [crossing.half, crossing.half.twin()].map(|half| graph.place_of(half)).into_iter().flatten() {
            graph.edges[place.edge as usize].doors.push((door, 2 * place.index));
            graph.door_edges[door as usize].push(place.edge);
        }
    }
}
