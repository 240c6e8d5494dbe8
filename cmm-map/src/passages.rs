//! Where a map is narrow, and which pieces it falls into for a radius.

use std::collections::BTreeMap;

use glam::DVec2;
use petgraph::unionfind::UnionFind;

use crate::location::Position;
use crate::map::CorridorMap;

/// A place where a way is at its narrowest.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ChokePoint {
    /// The middle of the gap.
    pub point: Position,
    /// The radius of the widest disc that gets through.
    pub clearance: f64,
    /// The most clearance that lies beyond it on its tighter side, before a narrower gap.
    pub opens_to: f64,
    /// The two wall points that make the gap.
    pub sides: [DVec2; 2],
    /// There is a way round it that is at least as wide.
    pub has_bypass: bool,
}

/// A piece of the map that a disc can move about in and cannot leave.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Island {
    /// Its most open point.
    pub point: Position,
    /// The clearance there.
    pub clearance: f64,
    /// About how much walkable area it has.
    pub area: f64,
}

impl CorridorMap {
    /// Every gap that opens by a tenth or more on both sides, narrowest first.
    pub fn choke_points(&self) -> Vec<ChokePoint> {
        const OPENING: f64 = 1.1;
        let axis = self.in_order().axis();
        let mut cells: Vec<_> = axis.cells().collect();
        cells.sort_by(|a, b| b.narrowest().total_cmp(&a.narrowest()));
        // As the disc shrinks, pools of room grow from the widest places and meet in the gaps.
        let mut pools = UnionFind::<u32>::new(axis.nodes.len());
        let mut widest: Vec<f64> = axis.nodes.iter().map(|node| node.clearance).collect();
        let mut found = Vec::new();
        for cell in cells {
            let [a, b] = [cell.right.origin, cell.left.origin].map(|node| pools.find_mut(node));
            let peaks = [a, b].map(|pool| widest[pool as usize]);
            if peaks[0].min(peaks[1]) > cell.narrowest() * OPENING + self.tolerance() {
                let at = cell.sample(if cell.from.clearance <= cell.to.clearance { 0.0 } else { 1.0 });
                let (point, clearance) = (self.position_by(&cell, at.point), at.clearance);
                found.push(ChokePoint {
                    point,
                    clearance,
                    opens_to: peaks[0].min(peaks[1]),
                    sides: [at.left, at.right],
                    has_bypass: a == b,
                });
            }
            pools.union(a, b);
            widest[pools.find_mut(a) as usize] = peaks[0].max(peaks[1]);
        }
        found.reverse();
        found
    }

    /// The pieces that the map falls into for a disc, largest first.
    pub fn islands(&self, radius: f64) -> Vec<Island> {
        let map = self.in_order();
        let (axis, needed) = (map.axis(), self.clearance_needed(radius.max(0.0)));
        let mut islands: BTreeMap<u32, Island> = BTreeMap::new();
        for cell in axis.cells() {
            let node = axis.nodes[cell.wider_node() as usize];
            if node.clearance >= needed {
                let here = Island { point: self.position_by(&cell, node.point), clearance: node.clearance, area: 0.0 };
                let island = islands.entry(map.regions().region(cell.wider_node(), needed)).or_insert(here);
                let area = island.area + cell.area();
                *island = Island { area, ..if here.clearance > island.clearance { here } else { *island } };
            }
        }
        let mut islands: Vec<Island> = islands.into_values().collect();
        islands.sort_by(|a, b| b.area.total_cmp(&a.area));
        islands
    }
}
