//! The corners that a path can bend round.

use cmm_map::CorridorMap;
use cmm_map::internal::HalfId;
use glam::DVec2;

use super::NONE;

#[derive(Clone, Copy)]
pub struct Corner {
    pub point: DVec2,
    /// The middle of the directions in which it is the nearest part of its walls.
    pub normal: DVec2,
    /// The cosine of the greatest angle from `normal` that those directions make.
    pub least_cosine: f64,
    pub half: HalfId,
    /// The twig tree that holds all of its cells, if one does.
    pub tree: u32,
    first_gap: u32,
    gap_count: u32,
    /// Of its gaps.
    narrowest: f64,
}

/// Where the room round a corner is least. A disc too wide for it cannot go round that far.
#[derive(Clone, Copy)]
struct Gap {
    angle: f32,
    clearance: f64,
}

pub struct Corners {
    pub list: Vec<Corner>,
    /// For each corner of the walls, its place in `list`, if it has one.
    pub index_of: Vec<u32>,
    gaps: Vec<Gap>,
}

/// The angle of a unit vector, within 1e-5, if that is at most a quarter turn.
#[inline]
pub fn angle_of(cosine: f64, sine: f64) -> f32 {
    let half = (sine / (1.0 + cosine)) as f32;
    let square = half * half;
    let series = [0.052_653_32, -0.116_432_87, 0.193_543_46, -0.332_623_47, 0.999_977_26];
    2.0 * half * series.into_iter().fold(-0.011_721_2, |sum, term| sum * square + term)
}

impl Corners {
    pub fn new(map: &CorridorMap, trees: &[u32]) -> Self {
        /// A line along a wall touches the next corner exactly where its arc starts.
        const MARGIN: f64 = 1e-4;
        let axis = map.axis();
        let mut corners =
            Self { list: Vec::new(), index_of: vec![NONE; map.parts().walls.corners.len()], gaps: Vec::new() };
        for (half, id) in axis.halves.iter().zip(0..) {
            if !half.site.is_corner() || axis.half(half.previous).site == half.site {
                continue;
            }
            let round = std::iter::successors(Some(HalfId(id)), |&id| Some(axis.half(id).next));
            let round = round.take_while(|&id| axis.half(id).site == half.site);
            let last = axis.half(round.clone().last().unwrap_or(HalfId(id)));
            // The walls' own normals are exact, where the cells' spokes are rounded.
            let [first, last] = [axis.half(half.previous).spoke, axis.half(last.next).spoke];
            let normal = (first + last + (last - first).perp()).normalize_or(first);
            let first_gap = corners.gaps.len() as u32;
            for id in round.clone().skip(1) {
                let (before, after) = (axis.cell(axis.half(id).previous), axis.cell(id));
                if after.from.clearance <= before.from.clearance.min(after.to.clearance) {
                    let spoke = after.right.spoke;
                    let angle = angle_of(normal.dot(spoke), normal.perp_dot(spoke));
                    corners.gaps.push(Gap { angle, clearance: after.from.clearance });
                }
            }
            let tree = trees[HalfId(id).cell() as usize];
            corners.index_of[half.site.index()] = corners.list.len() as u32;
            corners.list.push(Corner {
                point: half.foot,
                normal,
                least_cosine: normal.dot(first) - MARGIN * normal.perp_dot(first).abs() - MARGIN * MARGIN,
                half: HalfId(id),
                tree: if round.into_iter().all(|id| trees[id.cell() as usize] == tree) { tree } else { NONE },
                first_gap,
                narrowest: corners.gaps[first_gap as usize..]
                    .iter()
                    .map(|gap| gap.clearance)
                    .fold(f64::INFINITY, f64::min),
                gap_count: corners.gaps.len() as u32 - first_gap,
            });
        }
        corners
    }

    pub fn arc_count(&self) -> usize {
        self.list.len() + self.gaps.len()
    }

    /// An *arc* is a stretch round a corner that no gap interrupts. This is the one at an angle
    /// from the normal, for a disc that needs this clearance.
    #[inline]
    pub fn arc(&self, index: u32, angle: f32, needed: f64) -> u32 {
        let corner = &self.list[index as usize];
        let gaps = &self.gaps[corner.first_gap as usize..][..corner.gap_count as usize];
        if corner.narrowest >= needed {
            return index + corner.first_gap;
        }
        let passed = gaps.iter().rposition(|gap| gap.clearance < needed && gap.angle > angle);
        index + corner.first_gap + passed.map_or(0, |gap| gap as u32 + 1)
    }
}
