//! Joins the edges of some fragments into rings.

use geo::{LineString, Simplify};
use glam::{DVec2, I64Vec2};
use rustc_hash::FxHashMap;

use super::portals::{Edge, TOUCHING};

/// In metres. Corners this near to each other are one, and a wall may be straightened by as much.
const SAME: f64 = 2.0 * TOUCHING;

/// Gives points that are nearly the same one number.
#[derive(Default)]
pub struct Welder {
    squares: FxHashMap<I64Vec2, u32>,
    points: Vec<DVec2>,
}

/// An edge whose ends have been welded.
#[derive(Clone, Copy)]
pub struct Link {
    ends: [u32; 2],
    edge: Edge,
}

impl Welder {
    fn number_of(&mut self, point: DVec2) -> u32 {
        let square = (point / SAME).floor().as_i64vec2();
        let around = [[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [-1, 1], [1, -1], [-1, -1]];
        let mut known =
            around.into_iter().filter_map(|offset| self.squares.get(&(square + I64Vec2::from(offset))).copied());
        known.find(|&number| self.points[number as usize].distance(point) <= 1.5 * SAME).unwrap_or_else(|| {
            self.points.push(point);
            self.squares.insert(square, self.points.len() as u32 - 1);
            self.points.len() as u32 - 1
        })
    }

    pub fn weld(&mut self, edges: Vec<Edge>) -> Vec<Link> {
        let links = edges.into_iter().map(|edge| Link { ends: edge.ends.map(|end| self.number_of(end)), edge });
        links.filter(|link| link.ends[0] != link.ends[1]).collect()
    }

    /// Rings that enclose what the edges do, an odd number of times. Their walls are straightened, and their portals kept.
    pub fn rings(&self, mut links: Vec<Link>) -> Vec<Vec<Edge>> {
        self.close_gaps(&mut links);
        links.sort_by_key(|link| link.ends[0]);
        let from = |corner: u32| {
            links.partition_point(|link| link.ends[0] < corner)..links.partition_point(|link| link.ends[0] <= corner)
        };
        let (mut is_used, mut rings) = (vec![false; links.len()], Vec::new());
        for first in 0..links.len() {
            let (mut next, mut ring) = (Some(first).filter(|&first| !is_used[first]), Vec::new());
            while let Some(index) = next {
                is_used[index] = true;
                let Link { ends, edge } = links[index];
                // Another wall may end at a corner, and must not be left with a gap.
                ring.push((Edge { ends: ends.map(|end| self.points[end as usize]), ..edge }, from(ends[0]).len() > 1));
                next = from(ends[1]).find(|&other| !is_used[other]).filter(|_| ends[1] != links[first].ends[0]);
            }
            rings.extend((!ring.is_empty()).then(|| straightened(ring)));
        }
        rings
    }

    /// Among slivers, a portal may be found from one side alone. Each loose end then goes on to the nearest loose start.
    fn close_gaps(&self, links: &mut Vec<Link>) {
        let mut surplus = FxHashMap::<u32, i32>::default();
        for link in &*links {
            *surplus.entry(link.ends[0]).or_default() += 1;
            *surplus.entry(link.ends[1]).or_default() -= 1;
        }
        let mut loose = |end: usize, sign: i32| {
            let is_loose = |link: &&Link| {
                surplus
                    .get_mut(&link.ends[end])
                    .filter(|count| **count * sign > 0)
                    .map(|count| *count -= sign)
                    .is_some()
            };
            Vec::from_iter(links.iter().filter(is_loose).copied())
        };
        let (mut starts, ends) = (loose(0, 1), loose(1, -1));
        for end in ends {
            let distance = |index: &usize| {
                self.points[starts[*index].ends[0] as usize].distance(self.points[end.ends[1] as usize])
            };
            let nearest = (0..starts.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
            let start = starts.swap_remove(nearest.expect("there are as many starts as ends"));
            let beyond = start.edge.beyond.and(end.edge.beyond);
            links.push(Link { ends: [end.ends[1], start.ends[0]], edge: Edge { beyond, ..end.edge } });
        }
    }
}

/// Each edge comes with whether its start must stay.
fn straightened(mut ring: Vec<(Edge, bool)>) -> Vec<Edge> {
    // The corner that is furthest in an odd direction is no straight one.
    let reach = |index: &usize| ring[*index].0.ends[0].dot(DVec2::new(0.83, 0.557));
    let first = (0..ring.len()).max_by(|a, b| reach(a).total_cmp(&reach(b))).unwrap_or(0);
    ring.rotate_left(first);
    let mut edges = Vec::new();
    for run in ring.chunk_by(|one, next| one.0.beyond.is_none() && next.0.beyond.is_none() && !next.1) {
        let points =
            Vec::from_iter(run.iter().map(|entry| entry.0.ends[0]).chain(run.last().map(|entry| entry.0.ends[1])));
        let kept = LineString::from_iter(points.iter().map(DVec2::to_array)).simplify_idx(1.5 * SAME);
        edges.extend(kept.windows(2).map(|pair| Edge { ends: [points[pair[0]], points[pair[1]]], ..run[pair[0]].0 }));
    }
    edges
}
