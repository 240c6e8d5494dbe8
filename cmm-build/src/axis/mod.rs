//! The exact medial axis of the walkable area, in grid steps.
//!
//! The axis at a point depends only on the walls within its clearance. So the plane is cut into
//! windows, each window finds and verifies the nodes inside it, and the nodes are then joined by
//! the sites that their cells lie between.

mod patch;
mod stitch;
mod trace;
mod verify;
mod voronoi;
mod wall_index;
mod window;

use std::sync::atomic::{AtomicUsize, Ordering};

use cmm_map::internal::Site;
use glam::DVec2;
use rayon::prelude::*;

pub use patch::{Patcher, Ring, walls_of};
pub use wall_index::WallIndex;
use window::Window;

/// A way out of a node, between two sites.
#[derive(Clone, Copy, Debug)]
pub struct Port {
    pub node: u32,
    pub right: Site,
    pub left: Site,
}

/// Nodes with their ports. A node's ports lie together, in counter-clockwise order.
#[derive(Clone, Default)]
pub struct Nodes {
    pub points: Vec<DVec2>,
    pub ports: Vec<Port>,
}

impl Nodes {
    /// Adds a node with a port for each `[right, left]`.
    fn push(&mut self, point: DVec2, ports: impl IntoIterator<Item = [Site; 2]>) {
        let node = self.points.len() as u32;
        self.points.push(point);
        self.ports.extend(ports.into_iter().map(|[right, left]| Port { node, right, left }));
    }

    /// For each port, the next one counter-clockwise round its node. Leaving by it keeps the same wall on the right.
    pub fn following_ports(&self) -> impl Iterator<Item = usize> {
        let mut end = 0;
        self.ports.chunk_by(|a, b| a.node == b.node).flat_map(move |ports| {
            let first = end;
            end += ports.len();
            (first + 1..end).chain([first])
        })
    }

    fn append(&mut self, other: Self) {
        let offset = self.points.len() as u32;
        self.points.extend(other.points);
        self.ports.extend(other.ports.into_iter().map(|port| Port { node: port.node + offset, ..port }));
    }
}

/// Nodes, and the cells between them.
pub struct MedialAxis {
    pub nodes: Nodes,
    /// Each cell joins two ports.
    pub cells: Vec<[u32; 2]>,
}

/// How a window's nodes are found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    /// By the tracer, and from a Voronoi diagram wherever the tracer gives up.
    Trace,
    /// From a Voronoi diagram alone.
    Voronoi,
}

impl MedialAxis {
    /// Each `attempt` cuts the level into other windows, and turns them differently.
    pub fn new(
        walls: &WallIndex,
        method: Method,
        attempt: u32,
        progress: &(impl Fn(f64) + Sync),
    ) -> Result<Self, String> {
        let windows = Window::tile(walls, attempt);
        let done = AtomicUsize::new(0);
        let solve = |window: &Window| {
            let nodes = Solver { walls, method, attempt }.nodes_in(window, MAX_HALVINGS);
            progress((done.fetch_add(1, Ordering::Relaxed) + 1) as f64 / windows.len() as f64);
            nodes
        };
        let mut nodes = Nodes::default();
        for found in windows.par_iter().with_max_len(1).map(solve).collect::<Vec<_>>() {
            nodes.append(found?);
        }
        stitch::stitch(nodes, walls)
    }
}

const MAX_HALVINGS: u32 = 10;

struct Solver<'a> {
    walls: &'a WallIndex<'a>,
    method: Method,
    attempt: u32,
}

impl Solver<'_> {
    /// The Voronoi library is sometimes wrong without saying so, in a way that depends on the
    /// direction of its sweep and on which walls it sees. So turn the walls, and then see fewer.
    fn nodes_in(&self, window: &Window, halvings: u32) -> Result<Nodes, String> {
        let (walls, near) = (self.walls, window.walls(self.walls));
        // A Voronoi diagram needs walls that do not cross, so on floors each attempt traces with other tolerances.
        let (is_flat, scale) = (walls.sheets.is_none(), [1.0, 6.0, 0.15, 2.5, 0.4][self.attempt as usize % 5]);
        let tolerances = trace::TOLERANCES.into_iter().filter(|_| self.method == Method::Trace || !is_flat);
        let traced = tolerances
            .filter_map(|merge| trace::nodes(walls, &near, window, if is_flat { merge } else { merge * scale }))
            .map(Ok);
        let symmetries = (0..voronoi::SYMMETRIES).filter(|_| is_flat).map(|k| (k + self.attempt) % voronoi::SYMMETRIES);
        let swept = symmetries.map(|symmetry| voronoi::nodes(walls, &near, window, symmetry));
        let mut fault = String::from("the axis could not be traced");
        for found in traced.chain(swept) {
            match found.and_then(|nodes| verify::verify(&nodes, walls).map(|()| nodes)) {
                Ok(mut nodes) => {
                    window.add_convex_corners(walls, &near, &mut nodes);
                    return Ok(nodes);
                }
                Err(cause) => fault = cause,
            }
        }
        let fewer = halvings.checked_sub(1).filter(|_| is_flat).ok_or(fault)?;
        let [one, other] = window.halves();
        let mut nodes = self.nodes_in(&one, fewer)?;
        nodes.append(self.nodes_in(&other, fewer)?);
        Ok(nodes)
    }
}
