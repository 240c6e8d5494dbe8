//! Splits a navigation mesh into layers that do not overlap themselves.

use std::collections::{BTreeMap, VecDeque};

use cmm_map::internal::Facet;
use glam::{DVec2, DVec3};

use super::headroom::overlap;
use super::layer::LevelLayer;
use crate::box_tree::{Bounds, BoxTree};
use crate::level::{Level, Role};

/// Corners nearer to each other than about this are one.
const WELD: f64 = 1e-3;

type Corner = [i64; 3];

fn welded(at: DVec3) -> Corner {
    (at / WELD).round().as_i64vec3().to_array()
}

impl Level {
    /// A level with floors from triangles that can all be walked on, such as a navigation mesh. z is
    /// the height. They are connected where they share an edge, and may face either way.
    pub fn from_mesh(triangles: impl IntoIterator<Item = [DVec3; 3]>) -> Self {
        let snapped = |corners: [DVec3; 3]| {
            if corners.iter().all(|at| at.abs().max_element() < 1e12) {
                corners.map(|at| glam::I64Vec3::from(welded(at)).as_dvec3() / WELD.recip())
            } else {
                corners
            }
        };
        let mut faces = Vec::from_iter(
            triangles.into_iter().filter_map(|corners| Facet::new(snapped(corners))).map(|facet| facet.corners()),
        );
        let key = |corners: &[DVec3; 3]| {
            let mut key = corners.map(welded);
            key.sort_unstable();
            key
        };
        faces.sort_by_cached_key(key);
        faces.dedup_by_key(|corners| key(corners));

        let mut level = Self::new();
        (level.step, level.headroom) = (2.0 * WELD, 0.0);
        for (index, faces) in layers_of(&faces).into_iter().enumerate() {
            let mut layer = LevelLayer::new(index.to_string());
            faces.iter().for_each(|corners| layer.plan.add_ring(Role::Walkable, corners.map(|at| [at.x, at.y])));
            level.add_layer(LevelLayer { surface: faces, ..layer });
        }
        level
    }
}

/// Each layer spreads from its lowest triangle over shared edges, and skips whatever would touch it
/// at another height.
fn layers_of(faces: &[[DVec3; 3]]) -> Vec<Vec<[DVec3; 3]>> {
    let plans = Vec::from_iter(faces.iter().map(|corners| corners.map(DVec3::truncate)));
    let bounds_of = |face: usize| Bounds::around(plans[face]);
    let tree = BoxTree::new(faces.len(), |face| [bounds_of(face as usize).min, bounds_of(face as usize).max]);
    let edges = |face: usize| [0, 1, 2].map(|k| [faces[face][k], faces[face][(k + 1) % 3]].map(welded));
    let by_edge = BTreeMap::from_iter((0..faces.len()).flat_map(|face| edges(face).map(|edge| (edge, face))));
    let clash = |one: usize, other: usize| {
        let is_beside = |own: usize, theirs: usize| {
            let Some(facet) = Facet::new(faces[theirs]) else { return true };
            let touches = |at: &&DVec3| facet.nearest(at.truncate()).distance(DVec2::new(at.x, at.y)) < WELD / 2.0;
            faces[own].iter().filter(touches).all(|at| (facet.height_at(at.truncate()) - at.z).abs() < 10.0 * WELD)
        };
        overlap(&plans[one], &plans[other], WELD) || !(is_beside(one, other) && is_beside(other, one))
    };

    let mut seeds = Vec::from_iter(0..faces.len());
    seeds.sort_by(|&a, &b| faces[a][0].z.total_cmp(&faces[b][0].z));
    let (mut layer_of, mut layers) = (vec![usize::MAX; faces.len()], Vec::new());
    for seed in seeds {
        let (mut queue, mut own) = (VecDeque::from([seed]), Vec::new());
        while let Some(face) = queue.pop_front() {
            let mut fits = layer_of[face] == usize::MAX;
            if fits {
                let bounds = bounds_of(face).grown(WELD);
                tree.for_each(
                    |other| other.meets(&bounds),
                    |other| fits &= layer_of[other as usize] != layers.len() || !clash(face, other as usize),
                );
            }
            if fits {
                layer_of[face] = layers.len();
                own.push(faces[face]);
                queue.extend(edges(face).iter().filter_map(|&[a, b]| by_edge.get(&[b, a])));
            }
        }
        layers.extend((!own.is_empty()).then_some(own));
    }
    layers
}
