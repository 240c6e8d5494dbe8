//! Shares the fragments out among layers that neither overlap themselves, nor touch themselves at two heights.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cmm_map::internal::Bounds;
use glam::DVec2;
use rayon::prelude::*;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use rustc_hash::FxHashSet;

use super::carve::Fragment;
use super::islands::{Fate, Island, Islands};
use super::portals::Portals;
use super::walker::{SLACK, Walker};
use crate::convex::{HalfPlane, intersection, sides};

/// In metres. A point on a wall is nearer than this to its own ground, and so takes that ground's height.
const NEAR: f64 = 1e-3;

fn reach_of(fragment: &Fragment) -> Bounds {
    Bounds::around(fragment.corners.iter().copied()).grown(NEAR)
}

/// Whether two are more than a step apart in height where they overlap or touch.
fn clash(one: &Fragment, other: &Fragment, walker: &Walker) -> bool {
    let rise = one.plane.over(&other.plane);
    let is_ledge = |corners: &[DVec2]| corners.iter().any(|&corner| rise.at(corner).abs() > walker.step + 10.0 * SLACK);
    if !is_ledge(&one.corners) {
        return false;
    }
    let Bounds { min, max } = reach_of(other);
    let frame = [min, min.with_x(max.x), max, max.with_x(min.x)];
    let edges = sides(&other.corners).filter(|[a, b]| a != b).map(|side| HalfPlane::left_of(side).grown(NEAR));
    intersection(&one.corners, edges.chain(sides(&frame).map(HalfPlane::left_of))).is_some_and(|near| is_ledge(&near))
}

/// The fragments of each layer. Those of one island come together, from the lowest up.
pub fn layers(islands: &Islands, portals: &Portals, walker: &Walker) -> Vec<Vec<u32>> {
    let may_clash = |index: u32| {
        let (own, clashes) = (&islands.fragments[index as usize], Cell::new(false));
        let reach = reach_of(own);
        let try_other = |other: u32| {
            let is_rival = other != index && islands.numbers[other as usize] == islands.numbers[index as usize];
            let theirs = &islands.fragments[other as usize];
            clashes.set(clashes.get() || is_rival && reach_of(theirs).meets(&reach) && clash(own, theirs, walker));
        };
        islands.tree.for_each(|block| !clashes.get() && block.plan().meets(&reach), try_other);
        clashes.get()
    };
    let split = |island: &Island| {
        let rivals: FxHashSet<u32> = island.fragments.par_iter().copied().filter(|&index| may_clash(index)).collect();
        if rivals.is_empty() {
            vec![island.fragments.clone()]
        } else {
            grow_layers(island, &rivals, islands.fragments, portals, walker)
        }
    };
    islands.list.par_iter().filter(|island| island.fate == Fate::Kept).flat_map_iter(split).collect()
}

/// Each spreads from the lowest fragment that is left, over the lowest first. So a floor is whole before its stairs are tried.
fn grow_layers(
    island: &Island,
    rivals: &FxHashSet<u32>,
    fragments: &[Fragment],
    portals: &Portals,
    walker: &Walker,
) -> Vec<Vec<u32>> {
    let rank = |index: u32| Reverse(((fragments[index as usize].centre().z * 100.0).round() as i64, index));
    let place_of = |index: u32| island.fragments.binary_search(&index).expect("an island has all of its neighbours");
    let mut seeds = Vec::from_iter(island.fragments.iter().map(|&index| rank(index)));
    seeds.par_sort_unstable();
    // For each fragment: the last layer that has tried it, counted from 1, or the greatest number if it is taken.
    let (mut tried_by, mut layers) = (vec![0; seeds.len()], Vec::new());
    for seed @ Reverse((_, first)) in seeds.into_iter().rev() {
        if tried_by[place_of(first)] == usize::MAX {
            continue;
        }
        let (mut queue, mut own, mut own_rivals) = (BinaryHeap::from([seed]), Vec::new(), RTree::new());
        while let Some(Reverse((_, index))) = queue.pop() {
            if rivals.contains(&index) {
                let fragment = &fragments[index as usize];
                let Bounds { min, max } = reach_of(fragment);
                let envelope = AABB::from_corners(min.to_array(), max.to_array());
                let clashes = |entry: &GeomWithData<_, u32>| clash(fragment, &fragments[entry.data as usize], walker);
                if own_rivals.locate_in_envelope_intersecting(envelope).any(clashes) {
                    continue;
                }
                own_rivals.insert(GeomWithData::new(Rectangle::from_aabb(envelope), index));
            }
            own.push(index);
            tried_by[place_of(index)] = usize::MAX;
            for other in portals.neighbours(index) {
                let tried_by = &mut tried_by[place_of(other)];
                if *tried_by <= layers.len() {
                    *tried_by = layers.len() + 1;
                    queue.push(rank(other));
                }
            }
        }
        own.sort_unstable();
        layers.push(own);
    }
    layers
}
