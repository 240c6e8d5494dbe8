//! Joins the walls into rings.

use cmm_map::internal::GridPoint;

use super::Findings;
use super::arrangement::Arrangement;
use crate::exact::turn;
use crate::repair::RepairKind;

/// Of a ring that has the walkable area on its left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corner {
    pub at: GridPoint,
    /// The edge that starts here is no wall if another layer goes on from it.
    pub is_open: bool,
}

pub type Ring = Vec<Corner>;

pub fn edges_of(ring: &Ring) -> impl Iterator<Item = [GridPoint; 2]> {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(start, end)| [start.at, end.at])
}

/// Follows the walls with the walkable side on the left. Where several meet at a point, a ring
/// stays in its own wedge, which closes the gap of zero width between them.
pub fn trace(
    arrangement: &Arrangement,
    is_wall: Vec<bool>,
    (is_open, has_seams): (&[bool], bool),
    findings: &mut Findings,
) -> Vec<Ring> {
    let origin = |side: u32| arrangement.origins[side as usize];
    let clockwise = |&side: &u32| Some(arrangement.clockwise[side as usize]);
    let is_thin = |side: u32| is_wall[side as usize] && is_wall[side as usize ^ 1];
    let mut rings = Vec::new();
    let mut untraced = is_wall.clone();
    for first in 0..is_wall.len() as u32 {
        if !untraced[first as usize] {
            continue;
        }
        let (mut side, mut ring) = (first, Vec::new());
        while std::mem::take(&mut untraced[side as usize]) {
            let mut next = arrangement.next(side);
            while !is_wall[next as usize] {
                next = arrangement.clockwise[next as usize];
            }
            let mut behind = std::iter::successors(clockwise(&next), clockwise).take_while(|&other| other != side ^ 1);
            let third_wall = if next == side ^ 1 {
                None
            } else {
                behind.find(|&other| is_wall[other as usize] || is_wall[other as usize ^ 1])
            };
            if third_wall.is_some_and(|third| ![side, next, third].into_iter().any(is_thin)) {
                findings.push((RepairKind::PointContact, origin(next)));
            }
            // A straight corner stays only where another wall ends on it, a join starts or ends, or a seam has it too.
            let [was_open, is_open] = [side, next].map(|side| is_open[side as usize / 2]);
            let is_needed = third_wall.is_some() || next == side ^ 1 || was_open != is_open || has_seams && is_open;
            if is_needed || turn(origin(side), origin(next), origin(next ^ 1)) != 0 {
                ring.push(Corner { at: origin(next), is_open });
            }
            side = next;
        }
        rings.push(ring);
    }
    rings
}
