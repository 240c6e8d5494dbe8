//! The axis after an edit. Only the regions of the walls that it affects are traced again.

use std::cell::OnceCell;

use cmm_map::CorridorMap;
use cmm_map::internal::{GridPoint, HalfId, MapParts, Site};
use glam::IVec2;
use rustc_hash::FxHashMap;

use super::window::Window;
use super::{MedialAxis, Nodes, Port, WallIndex, stitch, trace, verify};
use crate::box_tree::Bounds;
use crate::exact::real;

/// In steps. A new wall this near to a node's disc may change the node.
const GRAZING: f64 = 1.0;
/// An old wall is looked for among so many new ones, before all are searched. After so many searches, an index pays.
const NEARBY: usize = 32;

impl Nodes {
    pub fn of(map: &CorridorMap) -> Self {
        let (axis, mut nodes) = (map.axis(), Self::default());
        let mut first_half = vec![None; axis.nodes.len()];
        (0..axis.halves.len() as u32)
            .map(HalfId)
            .for_each(|half| first_half[axis.half(half).origin as usize] = Some(half));
        for (node, first) in axis.nodes.iter().zip(first_half) {
            let round = std::iter::successors(first, |&half| {
                Some(axis.half(half.twin()).next).filter(|&next| Some(next) != first)
            });
            nodes.push(
                map.parts().grid.to_steps(node.point),
                round.map(|half| [half, half.twin()].map(|half| axis.half(half).site)),
            );
        }
        nodes
    }
}

/// For each old site, the same one among the new walls.
fn surviving_sites(old: &MapParts, walls: &WallIndex, shift: IVec2) -> Vec<Option<Site>> {
    let moved = |corner: usize| -> GridPoint { (IVec2::from(old.walls.corners[corner]) + shift).into() };
    let (successors, count, by_ends) = (old.walls.successors(), walls.lines.len(), OnceCell::new());
    let (mut next, mut misses) = (0, 0);
    // Both are in the same order, so nearly every wall follows the one before it.
    let same = Vec::from_iter(successors.iter().enumerate().map(|(wall, &end)| {
        let ends = [moved(wall), moved(end as usize)];
        let among = |mut range: std::ops::Range<usize>| {
            range.find(|&new| walls.corners[new] == ends[0] && walls.wall_ends(new) == ends)
        };
        let found = among(next..count.min(next + NEARBY)).or_else(|| {
            misses += 1;
            let index = || FxHashMap::from_iter((0..count).map(|new| (walls.wall_ends(new), new)));
            if misses < NEARBY { among(0..count) } else { by_ends.get_or_init(index).get(&ends).copied() }
        });
        found.inspect(|new| next = new + 1)
    }));
    let mut sites = vec![None; 2 * same.len()];
    for (wall, &next) in successors.iter().enumerate() {
        sites[Site::wall(wall).0 as usize] = same[wall].map(Site::wall);
        let corner =
            same[wall].zip(same[next as usize]).filter(|&(before, own)| walls.lines[before].next as usize == own);
        sites[Site::corner(next as usize).0 as usize] = corner.map(|(_, own)| Site::corner(own));
    }
    sites
}

impl MedialAxis {
    /// There is none if the tracer gives up.
    pub fn patched(old_nodes: &Nodes, old: &MapParts, walls: &WallIndex) -> Option<Self> {
        let shift = IVec2::from([0, 1].map(|axis| (old.grid.origin[axis] - walls.grid.origin[axis]) as i32));
        let sites = surviving_sites(old, walls, shift);
        let renamed = |site: Site| sites[site.0 as usize];
        let mut survives = vec![0_u8; walls.lines.len()];
        sites.iter().flatten().for_each(|site| survives[site.index()] += 1);
        // A wall is wanted if it or its corner is new, or if one of its nodes is gone.
        let mut is_wanted = Vec::from_iter(survives.iter().map(|&count| count < 2));
        let fresh = Vec::from_iter((0..is_wanted.len()).filter(|&wall| is_wanted[wall]));
        let reach = fresh
            .iter()
            .map(|&wall| Bounds::around(walls.wall_ends(wall).map(real)))
            .reduce(|a, b| Bounds::around([a.min, a.max, b.min, b.max]));

        let each_node = || {
            old_nodes
                .ports
                .chunk_by(|a, b| a.node == b.node)
                .map(|ports| (old_nodes.points[ports[0].node as usize] + shift.as_dvec2(), ports))
        };
        for (point, ports) in each_node() {
            let is_crowded = |site: Site| {
                let radius = walls.nearest(site, point).distance(point) + GRAZING;
                reach.is_some_and(|reach| reach.distance_squared(point) < radius * radius)
                    && fresh.iter().any(|&wall| walls.lines[wall].nearest(point).distance(point) < radius)
            };
            if ports.iter().any(|port| renamed(port.right).is_none() | renamed(port.left).is_none())
                || renamed(ports[0].right).is_some_and(is_crowded)
            {
                ports
                    .iter()
                    .flat_map(|port| [port.right, port.left])
                    .filter_map(renamed)
                    .for_each(|site| is_wanted[site.index()] = true);
            }
        }

        let wanted = Vec::from_iter((0..is_wanted.len() as u32).filter(|&wall| is_wanted[wall as usize]));
        let undisturbed = Vec::from_iter(sites.iter().map(|site| site.filter(|site| !is_wanted[site.index()])));
        let sides = |port: &Port| Some([undisturbed[port.right.0 as usize]?, undisturbed[port.left.0 as usize]?]);
        let mut kept = Nodes {
            points: Vec::with_capacity(old_nodes.points.len()),
            ports: Vec::with_capacity(old_nodes.ports.len()),
        };
        for (point, ports) in each_node().filter(|node| node.1.iter().all(|port| sides(port).is_some())) {
            kept.push(point, ports.iter().filter_map(sides));
        }
        for (wall, line) in walls.lines.iter().enumerate() {
            if is_wanted[wall] || is_wanted[line.previous as usize] {
                Window::EVERYWHERE.add_convex_corners(walls, &[wall as u32], &mut kept);
            }
        }
        trace::TOLERANCES.into_iter().find_map(|merge| {
            let mut nodes = trace::nodes(walls, &wanted, &Window::EVERYWHERE, merge)
                .filter(|nodes| verify::verify(nodes, walls).is_ok())?;
            nodes.append(kept.clone());
            stitch::stitch(nodes, walls).ok()
        })
    }
}
