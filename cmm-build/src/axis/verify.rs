//! Holds a window's nodes against the walls themselves.

use super::{Nodes, WallIndex};

/// In steps. The library places a vertex within a few hundred ulps, which is far less.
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
        let free = clearance - 2.0 * SLACK;
        if walls.tree.locate_within_distance(point.into(), free * free).next().is_some() {
            return Err(walls.fault_at(point, "a wall is inside a node's disc"));
        }
        checked += 1;
    }
    if checked == nodes.points.len() { Ok(()) } else { Err("a node has no cell".into()) }
}
