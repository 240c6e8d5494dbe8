//! The way to each district of a large map, from every junction.
//!
//! Agents with far goals share these, and each searches only the next few junctions for itself. So
//! a route costs the same on a map of any size.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::OnceLock;

use cmm_map::CorridorMap;
use glam::{DVec2, UVec2};

use super::search::aversion;
use super::seat::Seat;

/// Districts are squares: at most this many along the map, and of about this many junctions at least.
const MOST_ACROSS: f64 = 16.0;
const LEAST_JUNCTIONS: f64 = 12.0;
/// A goal is far if it is more than this many districts away.
const FAR: f64 = 2.0;
/// A waypoint lies this many junctions on.
const STRIDE: usize = 7;
/// Radii share the tables of the next size up: `SMALLEST`, times a power of √2.
const SMALLEST: f64 = 0.125;
const SIZES: usize = 16;
const NO_WAY: u8 = u8::MAX;

pub struct Signposts {
    map: CorridorMap,
    shyness: f64,
    side: f64,
    counts: UVec2,
    /// The roomiest junction of each district.
    hubs: Vec<Option<u32>>,
    /// For each size and district, made when first needed: which branch to take at each junction.
    tables: Vec<OnceLock<Box<[u8]>>>,
}

impl Signposts {
    pub fn new(map: &CorridorMap, shyness: f64) -> Self {
        let (skeleton, size) = (map.skeleton(), map.bounds()[1] - map.bounds()[0]);
        let roomy = (size.element_product() * LEAST_JUNCTIONS / skeleton.junctions.len() as f64).sqrt();
        let side = roomy.max(size.max_element() / MOST_ACROSS);
        let counts = (size / side).ceil().as_uvec2().max(UVec2::ONE);
        let (hubs, districts) = (Vec::new(), counts.element_product() as usize);
        let tables = std::iter::repeat_with(OnceLock::new).take(SIZES * districts).collect();
        let mut posts = Self { map: map.clone(), shyness, side, counts, hubs, tables };
        let mut best = vec![(0.0, None); districts];
        for (junction, &point) in (0..).zip(&skeleton.junctions) {
            let room: f64 = skeleton.branches[skeleton.branches_of(junction)].iter().map(|way| way.narrowest).sum();
            let best = &mut best[posts.district(point)];
            *best = if room > best.0 { (room, Some(junction)) } else { *best };
        }
        posts.hubs = best.into_iter().map(|entry| entry.1).collect();
        posts
    }

    fn district(&self, point: DVec2) -> usize {
        let at = ((point - self.map.bounds()[0]) / self.side).as_uvec2().min(self.counts - 1);
        (at.y * self.counts.x + at.x) as usize
    }

    /// A junction on the way to a far goal, if the signposts lead there.
    pub(super) fn waypoint(&self, start: &Seat, goal: DVec2, radius: f64) -> Option<u32> {
        let (skeleton, district) = (self.map.skeleton(), self.district(goal));
        let hub = self.hubs[district].filter(|_| start.point.distance(goal) > FAR * self.side)?;
        let sizes =
            (0..SIZES).map(|size| SMALLEST * f64::from(1 << (size / 2)) * [1.0, std::f64::consts::SQRT_2][size % 2]);
        let (size, widest) = sizes.enumerate().find(|entry| entry.1 >= radius)?;
        let table = self.tables[size * self.hubs.len() + district].get_or_init(|| self.table(hub, widest));
        let exits = start.exits.iter().filter(|exit| exit.narrowest >= self.map.clearance_needed(radius));
        let first = exits.min_by(|a, b| a.length.total_cmp(&b.length))?.junction;
        (0..STRIDE).try_fold(first, |junction, _| {
            let way = Some(table[junction as usize]).filter(|&way| way != NO_WAY)?;
            Some(skeleton.branches[skeleton.branches_of(junction).start + usize::from(way)].to)
        })
    }

    fn table(&self, hub: u32, radius: f64) -> Box<[u8]> {
        let (skeleton, needed) = (self.map.skeleton(), self.map.clearance_needed(radius));
        let (mut ways, mut costs) = (vec![NO_WAY; skeleton.junctions.len()], vec![f32::MAX; skeleton.junctions.len()]);
        costs[hub as usize] = 0.0;
        let mut open = BinaryHeap::from([Reverse((0, hub))]);
        while let Some(Reverse((bits, junction))) = open.pop() {
            let so_far = f32::from_bits(bits);
            let branches = skeleton.branches[skeleton.branches_of(junction)].iter();
            for branch in branches.filter(|branch| branch.narrowest >= needed) {
                let cost = so_far + (branch.length + aversion(self.shyness, branch.narrowest - needed)) as f32;
                if cost < costs[branch.to as usize] {
                    let mut back = skeleton.branches[skeleton.branches_of(branch.to)].iter();
                    let way = back.position(|back| back.first == branch.last.twin());
                    ways[branch.to as usize] = way.and_then(|way| way.try_into().ok()).unwrap_or(NO_WAY);
                    costs[branch.to as usize] = cost;
                    open.push(Reverse((cost.to_bits(), branch.to)));
                }
            }
        }
        ways.into()
    }
}
