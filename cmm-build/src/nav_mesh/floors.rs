//! The mesh of a map with floors: each layer's, laid on its ground.

use cmm_map::CorridorMap;
use cmm_map::internal::{Bounds, Floors, Surface};
use glam::{DVec2, DVec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use super::NavMesh;
use super::contours::contours;
use crate::convex::{HalfPlane, area, intersection, sides};

/// In steps. A contour that ran along a wall would meet each join at its very end.
const LEAST_RADIUS: f64 = 5.0;
/// In metres. Vertices that round alike are one.
const WELD: f64 = 1e-5;

pub fn mesh(map: &CorridorMap, floors: &Floors, radius: f64) -> NavMesh {
    let (radius, layers) = (radius.max(LEAST_RADIUS * map.grid().step()), 0..floors.sheets.layer_count() as u32);
    let joins_of = |layer| floors.sheets.joins_of(layer).iter().map(|join| join.ends.map(|end| map.grid().corner(end)));
    let mut borders = Vec::from_iter(layers.clone().map(|layer| Vec::from_iter(joins_of(layer))));
    for ring in contours(map, radius) {
        for [(from, first), (to, _)] in sides(&ring) {
            // Each piece goes a little beyond its join, so that the two are sure to cross.
            let (beyond, mut start, mut layer) = ((to - from).normalize_or_zero() * map.grid().step(), from, first);
            floors.follow(first, from, to, |share, next| {
                borders[layer as usize].push([start, from.lerp(to, share) + beyond]);
                (start, layer) = (from.lerp(to, share) - beyond, next);
            });
            borders[layer as usize].push([start, to]);
        }
    }
    let of_layer = |(border, layer): (Vec<[DVec2; 2]>, u32)| {
        let is_inside = |corners: &[DVec2; 3]| {
            let mut places = map.locate_on_each_floor(corners.iter().sum::<DVec2>() / 3.0);
            // Between contours that are in line lie slivers, whose middles say nothing.
            sides(corners).all(|[a, b]| area(corners) > WELD * a.distance(b))
                && places.any(|place| map.layer_of(&place) == layer as usize && place.clearance() >= radius)
        };
        Vec::from_iter(
            triangulate(&border)
                .into_iter()
                .filter(is_inside)
                .flat_map(|corners| laid_on(floors.surface(layer), corners)),
        )
    };
    let triangles: Vec<[DVec3; 3]> = borders.into_par_iter().zip(layers).flat_map_iter(of_layer).collect();

    let (mut mesh, mut numbers) = (NavMesh::default(), FxHashMap::default());
    for corners in triangles {
        let triangle @ [a, b, c] = corners.map(|at| {
            *numbers.entry((at / WELD).round().as_i64vec3()).or_insert_with(|| {
                mesh.vertices.push(at.truncate());
                mesh.heights.push(at.z);
                mesh.heights.len() as u32 - 1
            })
        });
        mesh.triangles.extend((a != b && b != c && c != a).then_some(triangle));
    }
    mesh
}

fn triangulate(border: &[[DVec2; 2]]) -> Vec<[DVec2; 3]> {
    let mut triangulation = ConstrainedDelaunayTriangulation::<Point2<f64>>::new();
    let mut insert = |at: DVec2| triangulation.insert(spade::mitigate_underflow(Point2::new(at.x, at.y))).ok();
    for (from, to) in Vec::from_iter(border.iter().filter_map(|&[from, to]| insert(from).zip(insert(to)))) {
        triangulation.add_constraint_and_split(from, to, |point| point);
    }
    triangulation.inner_faces().map(|face| face.positions().map(|at| DVec2::new(at.x, at.y))).collect()
}

fn laid_on(surface: &Surface, corners: [DVec2; 3]) -> Vec<[DVec3; 3]> {
    let ([low, high], bounds, mut triangles) = (surface.heights(), Bounds::around(corners), Vec::new());
    if low == high {
        return vec![corners.map(|at| at.extend(low))];
    }
    let edges = Vec::from_iter(sides(&corners).map(HalfPlane::left_of));
    let add_part = |facet: cmm_map::internal::Facet| {
        if let Some(part) = intersection(&facet.corners().map(DVec3::truncate), edges.iter().copied()) {
            triangles.extend(
                part[1..].windows(2).map(|pair| [part[0], pair[0], pair[1]].map(|at| at.extend(facet.height_at(at)))),
            );
        }
    };
    let is_near = |other: &Bounds| {
        let Bounds { min, max } = *other;
        other.meets(&bounds) && !edges.iter().any(|edge| edge.misses(&[min, min.with_x(max.x), max, max.with_x(min.x)]))
    };
    surface.for_each_facet(is_near, add_part);
    triangles
}
