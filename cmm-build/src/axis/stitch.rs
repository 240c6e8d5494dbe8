//! Joins nodes into cells, and cuts each cell at its narrowest.

use cmm_map::internal::Site;
use glam::DVec2;

use super::wall_index::Line;
use super::{MedialAxis, Nodes, Port, WallIndex};
use crate::exact::real;

/// In steps. A narrowest point this near to a node is as wide as the node, within the tolerance.
const AT_NODE: f64 = 0.01;

/// The line or parabola between two sites, travelled with the first on the right.
struct Bisector {
    /// A direction in which it only ever advances.
    forward: DVec2,
    narrowest: Option<DVec2>,
}

impl Bisector {
    fn new([right, left]: [Site; 2], walls: &WallIndex) -> Self {
        let corner = |site: Site| real(walls.corners[site.index()]);
        let parabola = |wall: Site, focus: DVec2, sign: f64| {
            let Line { start, along, .. } = *walls.line(wall);
            Self { forward: along * sign, narrowest: Some(focus - along.perp() * along.perp_dot(focus - start) / 2.0) }
        };
        match (right.is_corner(), left.is_corner()) {
            (true, true) => Self {
                forward: (corner(right) - corner(left)).perp().normalize(),
                narrowest: Some(corner(right).midpoint(corner(left))),
            },
            (true, false) => parabola(left, corner(right), -1.0),
            (false, true) => parabola(right, corner(left), 1.0),
            (false, false) => Self { forward: walls.line(right).along - walls.line(left).along, narrowest: None },
        }
    }
}

/// Each port's two sites with the lesser first, whether that one is on its left, and its index; sorted.
fn ports_by_sites(nodes: &Nodes, site_count: usize) -> Vec<([Site; 2], bool, u32)> {
    let entries = nodes.ports.iter().zip(0..);
    let entries =
        entries.map(|(&Port { right, left, .. }, index)| ([right.min(left), right.max(left)], right > left, index));
    let rank = |&([_, other], is_left, index): &([Site; 2], bool, u32)| {
        u64::from(other.0) << 33 | u64::from(is_left) << 32 | u64::from(index)
    };
    // After an edit, few of the sites have any.
    if nodes.ports.len() < site_count / 2 {
        let mut ports = Vec::from_iter(entries);
        ports.sort_unstable_by_key(|port| u128::from(port.0[0].0) << 64 | u128::from(rank(port)));
        return ports;
    }
    let mut ends = vec![0_u32; site_count + 1];
    nodes.ports.iter().for_each(|port| ends[port.right.min(port.left).0 as usize + 1] += 1);
    (0..site_count).for_each(|site| ends[site + 1] += ends[site]);
    let mut ports = vec![([Site(0); 2], false, 0); nodes.ports.len()];
    for entry in entries {
        let end = &mut ends[entry.0[0].0 as usize];
        ports[*end as usize] = entry;
        *end += 1;
    }
    ports.chunk_by_mut(|a, b| a.0[0] == b.0[0]).for_each(|own| own.sort_unstable_by_key(rank));
    ports
}

/// A cell leaves one node with two sites on its right and left, and is the only way into another
/// between them. Where two sites share several cells, the ends pair up in order along the bisector.
pub fn stitch(mut nodes: Nodes, walls: &WallIndex) -> Result<MedialAxis, String> {
    let mut ports = ports_by_sites(&nodes, 2 * walls.lines.len());
    let mut cells = Vec::with_capacity(ports.len() * 2 / 3);
    for group in ports.chunk_by_mut(|a, b| a.0 == b.0) {
        let [right, left] = group[0].0;
        let point_of = |nodes: &Nodes, port: u32| nodes.points[nodes.ports[port as usize].node as usize];
        let count = group.len() / 2;
        if group.len() != 2 * count || group[count - 1].1 || !group[count].1 {
            return Err(walls.fault_at(point_of(&nodes, group[0].2), "a cell has only one end"));
        }
        let Bisector { forward, narrowest } = Bisector::new([right, left], walls);
        let (starts, ends) = group.split_at_mut(count);
        for side in [&mut *starts, &mut *ends] {
            side.sort_by(|a, b| point_of(&nodes, a.2).dot(forward).total_cmp(&point_of(&nodes, b.2).dot(forward)));
        }
        for (&(.., start), &(.., end)) in starts.iter().zip(&*ends) {
            let (from, to) = (point_of(&nodes, start), point_of(&nodes, end));
            match narrowest.filter(|&at| (at - from).dot(forward).min((to - at).dot(forward)) > AT_NODE) {
                Some(at) => {
                    let first = nodes.ports.len() as u32;
                    nodes.push(at, [[left, right], [right, left]]);
                    cells.extend([[start, first], [first + 1, end]]);
                }
                None => cells.push([start, end]),
            }
        }
    }
    Ok(MedialAxis { nodes, cells })
}
