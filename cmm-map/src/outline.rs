//! The walkable area as ordinary polygons.

use std::collections::{HashMap, HashSet};

use glam::{DVec2, IVec2};

use crate::grid::GridPoint;
use crate::map::CorridorMap;
use crate::parts::double_area;

/// One component of the walkable area, or of a layer. Its rings are simple, and do not repeat their first point.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WalkablePolygon {
    /// Counter-clockwise.
    pub exterior: Vec<DVec2>,
    /// Clockwise. A hole may touch the exterior or another hole at a point.
    pub holes: Vec<Vec<DVec2>>,
    /// The index of its layer, and 0 on a flat map.
    pub layer: usize,
}

/// The walls of a map, after the builder has cleaned and snapped them.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Outline {
    /// The walkable area.
    pub polygons: Vec<WalkablePolygon>,
    /// Walls of zero width, with walkable area on both sides.
    pub thin_walls: Vec<[DVec2; 2]>,
}

impl CorridorMap {
    /// The walkable area that the map was baked from.
    pub fn outline(&self) -> Outline {
        if self.is_patched() {
            return self.in_order().outline();
        }
        let (walls, to_level) = (&self.parts().walls, |at| self.grid().corner(at));
        let mut node_near = vec![0; walls.corners.len()];
        for half in &self.axis().halves {
            node_near[half.site.index()] = half.origin;
        }

        // In the order of the walls, which does not depend on how the axis was found.
        let (mut polygons, mut index_of) = (Vec::new(), HashMap::new());
        for ring in walls.rings().filter(|_| self.floors().is_none()) {
            let index = *index_of.entry(self.regions().region(node_near[ring.start], 0.0)).or_insert(polygons.len());
            polygons.resize_with(index_of.len(), WalkablePolygon::default);
            let polygon = &mut polygons[index];
            for simple in split_at_repeats(&walls.corners[ring]) {
                let area = double_area(&simple);
                let points = simple.into_iter().map(to_level).collect();
                if area > 0 {
                    polygon.exterior = points;
                } else if area < 0 {
                    polygon.holes.push(points);
                }
            }
        }

        for (layer, index) in self.layers().iter().zip(0..) {
            let on_grid = |at: &DVec2| self.grid().to_steps(*at).round().as_ivec2().to_array();
            let rings = layer.rings.iter().flat_map(|ring| split_at_repeats(&Vec::from_iter(ring.iter().map(on_grid))));
            polygons.extend(nest(rings.collect()).into_iter().map(|rings| {
                let mut rings = rings.into_iter().map(|ring| ring.into_iter().map(to_level).collect());
                WalkablePolygon { exterior: rings.next().unwrap_or_default(), holes: rings.collect(), layer: index }
            }));
        }

        let layer_of = |wall: usize| self.annotations().floors.as_ref().map(|plan| plan.wall_layers[wall]);
        let mut seen = HashSet::new();
        let mut thin_walls = Vec::new();
        for (wall, (&a, successor)) in walls.corners.iter().zip(walls.successors()).enumerate() {
            let b = walls.corners[successor as usize];
            if !seen.insert((a.min(b), a.max(b), layer_of(wall))) {
                thin_walls.push([a, b].map(to_level));
            }
        }
        Outline { polygons, thin_walls }
    }
}

/// Each anticlockwise ring, followed by the clockwise ones for which it is the least that encloses them.
fn nest(mut rings: Vec<Vec<GridPoint>>) -> Vec<Vec<Vec<GridPoint>>> {
    rings.sort_by_key(|ring| double_area(ring));
    let (exteriors, holes): (Vec<_>, Vec<_>) =
        rings.into_iter().filter(|ring| double_area(ring) != 0).partition(|ring| double_area(ring) > 0);
    let mut polygons = Vec::from_iter(exteriors.into_iter().map(|exterior| vec![exterior]));
    let real = |at: &GridPoint| DVec2::from(IVec2::from(*at));
    for hole in holes {
        let point = real(&hole[0]).midpoint(real(&hole[1]));
        let encloses = |ring: &[GridPoint]| {
            let edges = ring.iter().map(real).zip(ring.iter().map(real).cycle().skip(1));
            edges
                .filter(|&(a, b)| {
                    (a.y > point.y) != (b.y > point.y) && ((b - a).perp_dot(point - a) > 0.0) == (b.y > a.y)
                })
                .count()
                % 2
                == 1
        };
        if let Some(polygon) = polygons.iter_mut().find(|polygon| encloses(&polygon[0])) {
            polygon.push(hole);
        }
    }
    polygons
}

/// Cuts a ring that touches itself into loops that do not.
fn split_at_repeats(ring: &[GridPoint]) -> Vec<Vec<GridPoint>> {
    let (mut loops, mut open) = (Vec::new(), Vec::new());
    let mut place_in_open = HashMap::new();
    for &corner in ring {
        if let Some(&place) = place_in_open.get(&corner) {
            let closed = open.split_off(place);
            for passed in &closed {
                place_in_open.remove(passed);
            }
            loops.push(closed);
        }
        place_in_open.insert(corner, open.len());
        open.push(corner);
    }
    loops.push(open);
    loops
}
