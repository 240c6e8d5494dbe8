//! The axis after an edit. The cells that the changed walls touch are taken out, and the tracer goes
//! on from the nodes round the gap. Only the sites of those cells, and the new ones, can be nearest there.

mod gap;
mod live_walls;

use cmm_map::CorridorMap;
use cmm_map::internal::{Axis, HalfId, HalfRecord, Patch, Pool};

use super::wall_index::Bend;
use super::window::Window;
use super::{MedialAxis, Nodes, stitch, trace, verify};
use gap::Gap;
pub use live_walls::{LiveWalls, Rebuilding};

/// Follows one line of maps from patch to patch.
#[derive(Clone)]
pub struct Patcher {
    pub walls: LiveWalls,
    nodes: Pool,
    cells: Pool,
}

fn sorted(numbers: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut numbers = Vec::from_iter(numbers);
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}

impl Patcher {
    pub fn new(map: &CorridorMap) -> Self {
        let (axis, mut is_used) = (map.axis(), vec![false; map.axis().nodes.len()]);
        axis.cell_ids().flat_map(HalfId::both).for_each(|half| is_used[axis.half(half).origin as usize] = true);
        let cells = Pool::of((0..axis.cell_count()).map(|cell| axis.is_live(cell)));
        Self { walls: LiveWalls::of(map), nodes: Pool::of(is_used.into_iter()), cells }
    }

    /// What turns `map` into that of the rebuilt walls. There is none if the tracer gives up, and then
    /// the patcher is of no more use.
    pub fn patch(&mut self, map: &CorridorMap, rebuilding: Rebuilding) -> Option<Patch> {
        let gap = Gap::find(map, &self.walls, &rebuilding);
        let filling = self.fill(map, &gap, &rebuilding)?;
        Some(self.splice(map, gap, &filling, rebuilding.patch))
    }

    /// The first ports are those of the rim, in its order.
    fn fill(&self, map: &CorridorMap, gap: &Gap, rebuilding: &Rebuilding) -> Option<MedialAxis> {
        let (axis, walls) = (map.axis(), &self.walls);
        let wall_of = |half: HalfId| axis.half(half).site.index() as u32;
        let lost = || gap.cells.iter().flat_map(|&cell| HalfId::both(cell));
        let new_corners = || rebuilding.added.iter().chain(&rebuilding.turned).copied();
        let old_tips = lost().filter(|&half| axis.half(half.twin()).next == half).map(wall_of);
        let is_convex = |&wall: &u32| walls.stands(wall) && walls.line(wall).bend == Bend::Convex;
        let tips = sorted(old_tips.chain(new_corners()).filter(is_convex));
        let round_gap = lost().chain(gap.rim.iter().flat_map(|&half| axis.ways_out(half))).map(wall_of);
        let round_corners = new_corners().flat_map(|wall| [wall, walls.line(wall).previous]);
        let near = sorted(round_gap.filter(|&wall| walls.stands(wall)).chain(round_corners));

        let (index, mut rim) = (walls.index(&near), Nodes::default());
        for halves in by_node(axis, &gap.rim) {
            let ports = halves.iter().map(|&half| [half, half.twin()].map(|half| axis.half(half).site));
            rim.push(map.grid().to_steps(axis.origin(halves[0]).point), ports);
        }
        trace::TOLERANCES.into_iter().find_map(|merge| {
            // A piece of the map with no node on the rim has all of its convex corners among the tips.
            let mut nodes = trace::nodes_beyond(&index, &near, &rim, &tips, merge)?;
            verify::verify(&nodes, &index).ok()?;
            Window::EVERYWHERE.add_convex_corners(&index, &tips, &mut nodes);
            stitch::stitch(nodes, &index).ok()
        })
    }

    /// Numbers the new nodes and cells, and joins them to those that stay.
    fn splice(&mut self, map: &CorridorMap, gap: Gap, MedialAxis { nodes, cells }: &MedialAxis, walls: Patch) -> Patch {
        let axis = map.axis();
        gap.nodes.iter().for_each(|&node| self.nodes.release_one(node));
        gap.cells.iter().rev().for_each(|&cell| self.cells.release_one(cell));
        let mut node_ids = Vec::from_iter(by_node(axis, &gap.rim).map(|halves| axis.half(halves[0]).origin));
        let fresh = nodes.points[node_ids.len()..].iter();
        let fresh = Vec::from_iter(fresh.map(|&point| (self.nodes.take(1), map.grid().to_level(point))));
        node_ids.extend(fresh.iter().map(|entry| entry.0));

        let mut half_of = vec![HalfId::default(); nodes.ports.len()];
        for &[from, to] in cells {
            [half_of[from as usize], half_of[to as usize]] = HalfId::both(self.cells.take(1));
        }
        let mut turn_right = Vec::from_iter(nodes.following_ports().map(|port| half_of[port]));
        let (mut seams, mut first) = (Vec::new(), 0);
        for halves in by_node(axis, &gap.rim) {
            let port_of = |old: HalfId| halves.iter().position(|&half| half == old).map(|place| first + place);
            for (&old, port) in halves.iter().zip(first..) {
                let (following, arriving) = (axis.half(old.twin()).next, axis.half(old).previous);
                turn_right[port] = port_of(following).map_or(following, |port| half_of[port]);
                seams.extend(port_of(arriving.twin()).is_none().then_some([arriving, half_of[port]]));
            }
            first += halves.len();
        }

        let record = |own: u32, other: u32| {
            let port = nodes.ports[own as usize];
            HalfRecord { site: port.right, origin: node_ids[port.node as usize], next: turn_right[other as usize].0 }
        };
        let cells =
            cells.iter().map(|&[from, to]| (half_of[from as usize].cell(), [record(from, to), record(to, from)]));
        Patch { nodes: fresh, gone_cells: gap.cells, cells: cells.collect(), seams, ..walls }
    }
}

fn by_node<'a>(axis: &'a Axis, halves: &'a [HalfId]) -> impl Iterator<Item = &'a [HalfId]> {
    halves.chunk_by(|&a, &b| axis.half(a).origin == axis.half(b).origin)
}
