//! Decides which faces are ground.

use glam::DVec3;
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::soup::{Face, Kind, Soup};
use super::topology::Topology;
use super::walker::{SLACK, Walker};
use crate::convex::ON_LINE;

/// The rise for each metre of the steepest face that can be part of a step. A steeper one is a gap between two treads.
pub const STEEPEST: f64 = 6.0;
/// So many faces of a patch tell what all of it is.
const SAMPLES: usize = 16;

/// Whether a face has some width, and rises by no more than so much for each metre. It may look up or down.
pub fn lies_within(face: &Face, slope: f64) -> bool {
    let normal = face.normal();
    normal.truncate().length() <= slope * normal.z.abs() && face.width() > ON_LINE
}

fn flip(face: &mut Face, corners: &mut [u32; 3]) {
    face.corners.swap(1, 2);
    corners.swap(1, 2);
    face.kind = Kind::Flipped;
}

/// In a ready-made mesh, every face that has a width.
pub fn take_all(soup: &mut Soup, topology: &mut Topology, walker: &Walker) {
    for (face, corners) in
        soup.faces.iter_mut().zip(&mut topology.corners).filter(|entry| lies_within(entry.0, walker.slope))
    {
        if face.normal().z < 0.0 {
            flip(face, corners);
        }
        face.kind = Kind::Ground;
    }
}

pub fn find_ground(soup: &mut Soup, topology: &mut Topology, walker: &Walker) {
    let is_up = |face: &&mut Face| face.normal().z > 0.0 && lies_within(face, walker.slope);
    soup.faces.par_iter_mut().filter(is_up).for_each(|face| face.kind = Kind::Ground);
    for face in flipped_faces(soup, topology, walker) {
        flip(&mut soup.faces[face as usize], &mut topology.corners[face as usize]);
    }

    // A steep face with ground at each corner is a kerb or a bevel, if it is no higher than a step.
    let mut is_grounded = vec![false; topology.corner_count];
    for (_, corners) in soup.faces.iter().zip(&topology.corners).filter(|entry| entry.0.is_ground()) {
        corners.iter().for_each(|&corner| is_grounded[corner as usize] = true);
    }
    for (face, corners) in soup.faces.iter_mut().zip(&topology.corners).filter(|entry| !entry.0.is_ground()) {
        let is_low = face.block().max.z - face.block().min.z <= walker.step;
        let is_between_ground = corners.iter().all(|&corner| is_grounded[corner as usize]);
        if is_low && is_between_ground && face.normal().z > 0.0 && lies_within(face, STEEPEST) {
            face.kind = Kind::Ground;
        }
    }
}

/// Faces that look down are ground if they go on from faces that look up, or are neither a ceiling nor an underside.
fn flipped_faces(soup: &Soup, topology: &Topology, walker: &Walker) -> Vec<u32> {
    let faces = &soup.faces;
    let is_down: Vec<bool> =
        faces.par_iter().map(|face| face.normal().z < 0.0 && lies_within(face, walker.slope)).collect();
    let (mut patches, mut goes_on) = (UnionFind::<u32>::new(faces.len()), vec![false; faces.len()]);
    for fan in topology.fans() {
        // Two that are wound alike run along their edge in opposite ways.
        let has_ground = |way: bool| fan.clone().any(|other| other.2 == way && faces[other.0 as usize].is_ground());
        let mut down = fan.clone().filter(|entry| is_down[entry.0 as usize]).peekable();
        let Some(&(first, ..)) = down.peek() else { continue };
        let ground_runs = [false, true].map(has_ground);
        for (face, _, way) in down {
            patches.union(first, face);
            goes_on[face as usize] |= ground_runs[usize::from(way)] && !ground_runs[usize::from(!way)];
        }
    }
    let mut down = Vec::from_iter(
        (0..faces.len() as u32).filter(|&face| is_down[face as usize]).map(|face| (patches.find_mut(face), face)),
    );
    down.sort_unstable();

    let looks_up = |face: &Face| face.normal().z > 0.0;
    let vote = |&(_, face): &(u32, u32)| {
        let (centre, area) = (faces[face as usize].centre(), faces[face as usize].normal().length());
        let is_underside = || soup.first_hit(centre, DVec3::Z, [-SLACK, walker.headroom], looks_up).is_some();
        let below = soup.first_hit(centre, DVec3::NEG_Z, [-SLACK, f64::INFINITY], looks_up);
        if below.is_some_and(|depth| depth >= walker.headroom) || is_underside() { -area } else { area }
    };
    let is_ground = |patch: &&[(u32, u32)]| {
        patch.iter().any(|entry| goes_on[entry.1 as usize])
            || patch.iter().step_by(patch.len().div_ceil(SAMPLES)).map(vote).sum::<f64>() > 0.0
    };
    down.par_chunk_by(|one, other| one.0 == other.0).filter(is_ground).flatten_iter().map(|entry| entry.1).collect()
}
