//! Turns an axis into what a map stores.

use cmm_map::internal::{Annotations, Grid, HalfRecord, MapParts, Walls, order_cells};

use crate::axis::MedialAxis;

pub fn lay_out(axis: MedialAxis, grid: Grid, walls: Walls, annotations: Annotations) -> MapParts {
    let MedialAxis { nodes, cells } = axis;
    let node_of = |port: u32| nodes.ports[port as usize].node;
    let (order, link_ends) = order_cells(nodes.points.len(), cells.iter().map(|ports| ports.map(node_of)));
    let halves_in_order = order.into_iter().flat_map(|half| [half, half.twin()]);
    let ports_in_order = Vec::from_iter(halves_in_order.map(|half| cells.as_flattened()[half.0 as usize]));
    let mut half_of = vec![0; nodes.ports.len()];
    for (half, &port) in ports_in_order.iter().enumerate() {
        half_of[port as usize] = half as u32;
    }
    let turn_right = Vec::from_iter(nodes.following_ports().map(|port| half_of[port]));
    let record = |(half, &port): (usize, &u32)| HalfRecord {
        site: nodes.ports[port as usize].right,
        origin: node_of(port),
        next: turn_right[ports_in_order[half ^ 1] as usize],
    };
    let halves = ports_in_order.iter().enumerate().map(record).collect();
    MapParts {
        grid,
        annotations,
        walls,
        nodes: nodes.points.iter().map(|&point| grid.to_level(point)).collect(),
        halves,
        link_ends,
    }
}
