//! Straightens staircases by Douglas and Peucker's method, without changing what is connected.

use std::collections::HashSet;

use glam::I64Vec2;
use rstar::{AABB, RTree};

type Corner = [i32; 2];

fn wide(corner: Corner) -> I64Vec2 {
    corner.map(i64::from).into()
}

struct Straightener {
    corners: RTree<[f64; 2]>,
    /// Two edges between the same corners would leave nothing between them.
    edges: HashSet<[Corner; 2]>,
    tolerance: f64,
}

/// No edge strays more than `tolerance` from the stretch that it replaces, or sweeps over a corner.
pub fn straighten(rings: &[Vec<Corner>], tolerance: f64) -> Vec<Vec<Corner>> {
    let mut corners: Vec<Corner> = rings.concat();
    corners.sort_unstable();
    let contacts: Vec<Corner> = corners.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0]).collect();
    let edges = rings.iter().flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1)));
    let mut straightener = Straightener {
        corners: RTree::bulk_load(corners.iter().map(|at| at.map(f64::from)).collect()),
        edges: edges.map(|(&a, &b)| [a.min(b), a.max(b)]).collect(),
        tolerance,
    };
    let straighten_ring = |ring: &Vec<Corner>| {
        let least = (0..ring.len()).min_by_key(|&index| ring[index]).unwrap_or(0);
        let tour = [&ring[least..], &ring[..=least]].concat();
        let (mut kept, mut start) = (Vec::new(), 0);
        for end in 1..tour.len() {
            if end == ring.len() || contacts.binary_search(&tour[end]).is_ok() {
                straightener.simplify(&tour[start..=end], &mut kept);
                start = end;
            }
        }
        kept
    };
    rings.iter().map(straighten_ring).collect()
}

impl Straightener {
    /// Appends the corners to keep, except the last.
    fn simplify(&mut self, stretch: &[Corner], kept: &mut Vec<Corner>) {
        let mut pending = vec![stretch];
        while let Some(stretch) = pending.pop() {
            let (first, last) = (stretch[0], stretch[stretch.len() - 1]);
            let (start, chord) = (wide(first).as_dvec2(), (wide(last) - wide(first)).as_dvec2());
            let stray = |index: usize| {
                let offset = wide(stretch[index]).as_dvec2() - start;
                offset.distance(chord * (offset.dot(chord) / chord.length_squared().max(1.0)).clamp(0.0, 1.0))
            };
            // Of equally far corners take the middle one, or a long staircase would be peeled step by step.
            let rank = |index: usize| ((stray(index) * 1e6) as u64, index.min(stretch.len() - index));
            let furthest = (1..stretch.len() - 1).max_by_key(|&index| rank(index)).filter(|&index| {
                first == last
                    || stray(index) > self.tolerance
                    || self.sweeps_a_corner(stretch)
                    || !self.edges.insert([first.min(last), first.max(last)])
            });
            match furthest {
                Some(index) => pending.extend([&stretch[index..], &stretch[..=index]]),
                None => kept.push(first),
            }
        }
    }

    /// Whether another corner is on the stretch's chord, or between the two.
    fn sweeps_a_corner(&self, stretch: &[Corner]) -> bool {
        let (a, b) = (wide(stretch[0]), wide(stretch[stretch.len() - 1]));
        let own: HashSet<Corner> = stretch.iter().copied().collect();
        let reach = self.tolerance * (b - a).as_dvec2().length();
        let points: Vec<[f64; 2]> = stretch.iter().map(|at| at.map(f64::from)).collect();
        let near = self.corners.locate_in_envelope(AABB::from_points(&points)).map(|at| at.map(|value| value as i32));
        near.filter(|&at| (b - a).perp_dot(wide(at) - a).abs() as f64 <= reach && !own.contains(&at)).map(wide).any(
            |at| {
                let edges =
                    stretch.iter().zip(stretch.iter().cycle().skip(1)).map(|(&p, &q)| (wide(p) - at, wide(q) - at));
                let crossings = edges.filter(|(p, q)| (p.y > 0) != (q.y > 0) && (p.perp_dot(*q) > 0) == (q.y > 0));
                ((b - a).perp_dot(at - a) == 0 && (at - a).dot(at - b) < 0) || crossings.count() % 2 == 1
            },
        )
    }
}
