//! How noded edges join up into faces.

use std::cmp::Ordering;

use cmm_map::internal::{Bounds, GridPoint};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::noding::Noded;
use crate::exact::{turn, vector};

/// The sides of the edges. Side `2e` runs along edge `e` and side `2e + 1` back; each has its
/// face on its left.
pub struct Arrangement {
    /// Where each side starts.
    pub origins: Vec<GridPoint>,
    /// The next side clockwise that starts at the same point.
    pub clockwise: Vec<u32>,
    /// For each connected set of edges, a side that faces out of it, and a side of another set
    /// that bounds the same face; none in the outermost face. Sorted by that other side.
    pub islands: Vec<(Option<u32>, u32)>,
}

impl Arrangement {
    pub fn new(noded: &Noded) -> Self {
        let origins: Vec<GridPoint> = noded.edges().flat_map(|edge| noded.ends(edge)).collect();
        let mut sides: Vec<(GridPoint, u32)> = origins.iter().copied().zip(0..).collect();
        sides.par_sort_unstable_by(|&(at, a), &(other_at, b)| {
            // Counter-clockwise from just past straight down.
            at.cmp(&other_at).then_with(|| {
                (a & 1).cmp(&(b & 1)).then_with(|| 0.cmp(&turn(at, origins[a as usize ^ 1], origins[b as usize ^ 1])))
            })
        });

        let mut clockwise = vec![0; origins.len()];
        let mut sets = UnionFind::<u32>::new(noded.edges().len());
        let fans = || sides.chunk_by(|a, b| a.0 == b.0);
        for fan in fans() {
            let mut previous = fan[fan.len() - 1].1;
            for &(_, side) in fan {
                clockwise[side as usize] = previous;
                sets.union(side / 2, previous / 2);
                previous = side;
            }
        }

        // A set is first met at its leftmost point, where its last side faces outwards.
        let mut met = vec![false; noded.edges().len()];
        let last_sides = fans().map(|fan| fan[fan.len() - 1].1);
        let outward: Vec<u32> =
            last_sides.filter(|side| !std::mem::replace(&mut met[sets.find_mut(side / 2) as usize], true)).collect();
        let mut islands: Vec<_> = outward
            .into_par_iter()
            .with_min_len(64)
            .map(|side| (side_to_the_left(noded, origins[side as usize]), side))
            .collect();
        islands.sort_unstable();
        Self { origins, clockwise, islands }
    }

    /// The side that continues `side` round its face.
    pub fn next(&self, side: u32) -> u32 {
        self.clockwise[side as usize ^ 1]
    }

    /// The outward sides of the sets that lie in the face of `host`, and were found from it.
    pub fn islands_of(&self, host: Option<u32>) -> impl Iterator<Item = u32> + '_ {
        let first = self.islands.partition_point(|island| island.0 < host);
        self.islands[first..].iter().take_while(move |island| island.0 == host).map(|island| island.1)
    }
}

/// The first side met by a ray that runs left from just above `from`.
fn side_to_the_left(noded: &Noded, from: GridPoint) -> Option<u32> {
    let [x, y] = from.map(f64::from);
    let mut reach = 4096.0;
    loop {
        let (ray, mut hit) = (Bounds { min: [x - reach, y].into(), max: [x, y].into() }, None);
        let keep_nearest =
            |edge| hit = hit.take().into_iter().chain(Hit::new(noded, edge, from)).max_by(Hit::left_to_right);
        noded.tree.for_each(|bounds| bounds.meets(&ray), keep_nearest);
        // A slanted edge can be listed although it is met beyond the reach, behind an unlisted one.
        if reach > x || hit.as_ref().is_some_and(|hit: &Hit| hit.x as f64 > (x - reach + 1.0) * hit.rise as f64) {
            return hit.map(|hit| hit.side);
        }
        reach *= 4.0;
    }
}

/// Where a ray meets an edge: at `x / rise`, with a slope of `run / rise`.
struct Hit {
    side: u32,
    x: i128,
    run: i128,
    rise: i128,
}

impl Hit {
    fn new(noded: &Noded, edge: u32, from: GridPoint) -> Option<Self> {
        let [a, b] = noded.ends(edge);
        let (side, low, high) = if a[1] < b[1] { (2 * edge + 1, a, b) } else { (2 * edge, b, a) };
        let [run, rise] = vector(low, high).to_array().map(i128::from);
        let x = i128::from(low[0]) * rise + run * i128::from(from[1] - low[1]);
        ((low[1]..high[1]).contains(&from[1]) && turn(low, high, from) < 0).then_some(Self { side, x, run, rise })
    }

    fn left_to_right(&self, other: &Self) -> Ordering {
        (self.x * other.rise, self.run * other.rise).cmp(&(other.x * self.rise, other.run * self.rise))
    }
}
