//! Uniformly random points at which a disc fits.

use cmm_map::internal::{HalfId, Regions};
use cmm_map::{CorridorMap, Location};

/// The cells, ordered so that each region is one stretch of them, whatever the radius.
pub struct PointSampler {
    map: CorridorMap,
    cells: Vec<u32>,
    /// The area of all cells before each one, and then the total.
    area_before: Vec<f64>,
    /// For each node, where the stretch of any region that it stands for starts.
    starts: Vec<u32>,
}

/// `node`, its parent, and so on to the root.
fn ancestry(regions: &Regions, node: u32) -> impl Iterator<Item = u32> + '_ {
    std::iter::successors(Some(node), |&node| regions.parent(node).map(|(parent, _)| parent))
}

impl PointSampler {
    pub fn new(map: &CorridorMap) -> Self {
        let (axis, regions) = (map.axis(), map.regions());
        let nodes = || 0..axis.nodes.len() as u32;
        let (mut owned, mut below) = (vec![0_u32; axis.nodes.len()], vec![0_u32; axis.nodes.len()]);
        for cell in axis.cells() {
            owned[cell.wider_node() as usize] += 1;
            ancestry(regions, cell.wider_node()).for_each(|node| below[node as usize] += 1);
        }

        // A node's own cells come first, then its children's in the order in which they joined.
        let mut joins: Vec<_> = nodes().map(|node| (node, regions.parent(node))).collect();
        joins.sort_by(|a, b| b.1.map_or(0.0, |join| join.1).total_cmp(&a.1.map_or(0.0, |join| join.1)));
        let (mut offsets, mut filled, mut roots_filled) = (vec![0; axis.nodes.len()], owned, 0);
        for (node, join) in joins {
            let filled = join.map_or(&mut roots_filled, |(parent, _)| &mut filled[parent as usize]);
            offsets[node as usize] = *filled;
            *filled += below[node as usize];
        }
        let starts: Vec<u32> =
            nodes().map(|node| ancestry(regions, node).map(|above| offsets[above as usize]).sum()).collect();

        let mut cells: Vec<u32> = axis.cell_ids().collect();
        cells.sort_by_cached_key(|&cell| starts[axis.cell(HalfId::along(cell)).wider_node() as usize]);
        let mut area_before = vec![0.0];
        for (index, &cell) in cells.iter().enumerate() {
            area_before.push(area_before[index] + axis.cell(HalfId::along(cell)).area().max(0.0));
        }
        Self { map: map.clone(), cells, area_before, starts }
    }

    /// The walkable area.
    pub fn area(&self) -> f64 {
        self.area_before[self.cells.len()]
    }

    /// A point anywhere on the map, or none if the one point tried is too near a wall.
    /// `random` gives numbers from 0 up to 1.
    pub fn try_anywhere(&self, radius: f64, random: &mut impl FnMut() -> f64) -> Option<Location> {
        self.try_in(0..self.cells.len(), radius, random)
    }

    /// A point that a disc of `radius` can reach from `from`, where it fits. If the disc has next
    /// to no room, this is a node of the axis.
    pub fn reachable_from(&self, from: &Location, radius: f64, random: &mut impl FnMut() -> f64) -> Location {
        const TRIES: u32 = 64;
        let (axis, needed) = (self.map.axis(), self.map.clearance_needed(radius));
        let wider_node = |cell: u32| axis.cell(HalfId::along(cell)).wider_node();
        let region_of = |cell: u32| self.map.regions().region(wider_node(cell), needed);
        let region = region_of(from.half().cell());
        let first = self.starts[region as usize] as usize;
        let stretch = first..first + self.cells[first..].partition_point(|&cell| region_of(cell) == region);

        let in_region =
            |location: &Location| location.clearance() >= needed && region_of(location.half().cell()) == region;
        let inside = (0..TRIES).find_map(|_| self.try_in(stretch.clone(), radius, random).filter(in_region));
        let on_axis = || {
            let cell = self.cells[self.pick(stretch, random())];
            self.map.locate_near(HalfId::along(cell), axis.nodes[wider_node(cell) as usize].point).filter(in_region)
        };
        inside.or_else(on_axis).unwrap_or(*from)
    }

    /// An index in `stretch`, with a chance in proportion to the cell's area.
    fn pick(&self, stretch: std::ops::Range<usize>, share: f64) -> usize {
        let (low, high) = (self.area_before[stretch.start], self.area_before[stretch.end]);
        stretch.start
            + self.area_before[stretch.start + 1..stretch.end]
                .partition_point(|&area| area <= low + (high - low) * share)
    }

    fn try_in(
        &self,
        stretch: std::ops::Range<usize>,
        radius: f64,
        random: &mut impl FnMut() -> f64,
    ) -> Option<Location> {
        let half = HalfId::along(self.cells[self.pick(stretch, random())]);
        let cell = self.map.axis().cell(half);
        let mut triangles = cell.quads().into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
        let mut left = cell.area() * random();
        let [a, b, c] = triangles.find(|&[a, b, c]| {
            left -= (b - a).perp_dot(c - a) / 2.0;
            left < 0.0
        })?;
        let (u, v) = (random(), random());
        let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
        self.map.locate_near(half, a + (b - a) * u + (c - a) * v).filter(|location| location.clearance() >= radius)
    }
}
