//! Which faces share corners and edges.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::soup::Face;

pub struct Topology {
    /// For each face, the numbers of its corners. Equal points have one number.
    pub corners: Vec<[u32; 3]>,
    pub corner_count: usize,
    /// The ends of each edge that is not upright, the lesser first, and its face. Sorted.
    edges: Vec<([u32; 2], u32)>,
}

impl Topology {
    /// Only the faces that `is_lying` picks have their edges listed.
    pub fn new(faces: &[Face], is_lying: impl Fn(&Face) -> bool) -> Self {
        let mut numbers = FxHashMap::with_capacity_and_hasher(faces.len() / 2, Default::default());
        let (mut corners, mut edges) = (Vec::with_capacity(faces.len()), Vec::new());
        for (face, index) in faces.iter().zip(0..) {
            let own @ [a, b, c] = face.corners.map(|at| {
                let count = numbers.len() as u32;
                // Adding 0 makes −0 into 0, and round numbers differ only in their high bits.
                *numbers.entry((at + 0.0).to_array().map(|part| part.to_bits().swap_bytes())).or_insert(count)
            });
            corners.push(own);
            if is_lying(face) {
                edges.extend([[a, b], [b, c], [c, a]].map(|[from, to]| ([from.min(to), from.max(to)], index)));
            }
        }
        edges.par_sort_unstable_by_key(|&([from, to], face)| (u64::from(from) << 32 | u64::from(to), face));
        Self { corners, corner_count: numbers.len(), edges }
    }

    /// The faces at each edge: each with the number of its side there, and whether that runs from the lesser end.
    pub fn fans(&self) -> impl Iterator<Item = impl Iterator<Item = (u32, usize, bool)> + Clone> {
        self.edges.chunk_by(|one, other| one.0 == other.0).map(|fan| {
            fan.iter().map(|&(ends, face)| {
                let corners = self.corners[face as usize];
                let opposite = corners.iter().position(|corner| !ends.contains(corner)).unwrap_or(0);
                (face, (opposite + 1) % 3, corners[(opposite + 1) % 3] == ends[0])
            })
        })
    }

    /// For each side of each face of the ground, one that goes on from it.
    pub fn neighbours(&self, faces: &[Face]) -> Vec<[Option<u32>; 3]> {
        let mut neighbours = vec![[None; 3]; faces.len()];
        for fan in self.fans() {
            let ground = fan.filter(|entry| faces[entry.0 as usize].is_ground());
            let firsts = [false, true].map(|way| ground.clone().find(|entry| entry.2 == way).map(|entry| entry.0));
            for (face, side, is_forward) in ground {
                neighbours[face as usize][side] = firsts[usize::from(!is_forward)];
            }
        }
        neighbours
    }
}
