//! Holds a window's nodes against the walls themselves.

use cmm_map::internal::Site;

use super::{Nodes, WallIndex};

/// In steps. Both methods place a node far better than this.
const SLACK: f64 = 0.005;

/// Each node is equally far from all of its sites, and no wall is nearer. Whether any node is
/// missing shows later, when the cells must pair up and tile the walkable area.
pub fn verify(nodes: &Nodes, walls: &WallIndex) -> Result<(), String> {
    let mut checked = 0;
    for ports in nodes.ports.chunk_by(|a, b| a.node == b.node) {
        let point = nodes.points[ports[0].node as usize];
        let distance = |site| walls.nearest(site, point).distance(point);
        let clearance = distance(ports[0].right);
        if !ports
            .iter()
            .flat_map(|port| [port.right, port.left])
            .all(|site| (distance(site) - clearance).abs() <= SLACK)
        {
            return Err(walls.fault_at(point, "a node is not equally far from its walls"));
        }
        let mut is_free = true;
        walls.within(ports[0].right, point, clearance - 2.0 * SLACK, |wall| {
            is_free &= !walls.share_floor(ports[0].right, point, Site::wall(wall as usize))
        });
        if !is_free {
            return Err(walls.fault_at(point, "a wall is inside a node's disc"));
        }
        checked += 1;
    }
    if checked == nodes.points.len() { Ok(()) } else { Err("a node has no cell".into()) }
}
