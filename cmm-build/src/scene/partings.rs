//! Finds the steep and the low ground that keeps islands apart.

use cmm_map::internal::BoxTree;
use glam::DVec3;
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::carve::Fragment;
use super::enclosure::is_enclosed;
use super::facing::{STEEPEST, lies_within};
use super::islands::{Fate, Islands};
use super::soup::Soup;
use super::topology::Topology;
use super::walker::{SLACK, Walker};

pub struct Parting {
    pub at: DVec3,
    /// Of the second largest island that it touches.
    pub area: f64,
}

/// The members of each set, from pairs of a set and a member.
fn grouped(mut pairs: Vec<(u32, u32)>) -> Vec<Vec<u32>> {
    pairs.sort_unstable();
    pairs.chunk_by(|one, other| one.0 == other.0).map(|set| set.iter().map(|pair| pair.1).collect()).collect()
}

/// If some points touch two islands: where they touch the second largest.
fn parting_of(points: impl Iterator<Item = DVec3>, islands: &Islands, walker: &Walker) -> Option<Parting> {
    let island_at = |at| islands.near(at, [walker.gap + SLACK, walker.step], |island| island.fate == Fate::Kept);
    let mut touched = Vec::from_iter(points.filter_map(|at| Some((island_at(at)?, at))));
    let area_of = |number: u32| islands.list[number as usize].area;
    touched.sort_by(|a, b| area_of(b.0).total_cmp(&area_of(a.0)).then(a.0.cmp(&b.0)));
    touched.dedup_by_key(|entry| entry.0);
    touched.get(1).map(|&(number, at)| Parting { at, area: area_of(number) })
}

pub fn steep(soup: &Soup, topology: &Topology, islands: &Islands, walker: &Walker) -> Vec<Parting> {
    let (mut patches, mut steep) = (UnionFind::new(topology.corner_count), Vec::new());
    for ((face, &[a, b, c]), index) in soup.faces.iter().zip(&topology.corners).zip(0..) {
        if !face.is_ground() && face.normal().z > 0.0 && lies_within(face, STEEPEST / 2.0) {
            patches.union(a, b);
            patches.union(a, c);
            steep.push((a, index));
        }
    }
    let patches = grouped(steep.into_iter().map(|(corner, face)| (patches.find_mut(corner), face)).collect());
    let corners = |patch: Vec<u32>| patch.into_iter().flat_map(|face| soup.faces[face as usize].corners);
    patches.into_par_iter().filter_map(|patch| parting_of(corners(patch), islands, walker)).collect()
}

pub fn low(soup: &Soup, low: &[Fragment], islands: &Islands, walker: &Walker) -> Vec<Parting> {
    // The top of a low wall is a ceiling too, of the ground inside the wall.
    let is_open = |piece: &&Fragment| {
        piece.area() > 0.01 && !is_enclosed(soup, piece.centre() + DVec3::Z * walker.headroom / 4.0, 0)
    };
    let pieces: Vec<&Fragment> = low.par_iter().filter(is_open).collect();
    let (all, mut patches) = (0..pieces.len() as u32, UnionFind::new(pieces.len()));
    let blocks = Vec::from_iter(pieces.iter().map(|piece| piece.block()));
    let tree = BoxTree::in_metres(all.clone(), |piece| blocks[piece as usize]);
    for piece in all.clone() {
        let reach = blocks[piece as usize].grown(SLACK, [walker.step; 2]);
        let join = |other: u32| _ = blocks[other as usize].meets(&reach) && patches.union(piece, other);
        tree.for_each(|block| block.meets(&reach), join);
    }
    let corners = |patch: Vec<u32>| {
        let pieces = patch.into_iter().map(|piece| pieces[piece as usize]);
        pieces.flat_map(|piece| piece.corners.iter().map(|&corner| piece.plane.lift(corner)))
    };
    let patches = grouped(all.map(|piece| (patches.find_mut(piece), piece)).collect());
    patches.into_par_iter().filter_map(|patch| parting_of(corners(patch), islands, walker)).collect()
}
