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

pub use patch::{LiveWalls, Patcher, Rebuilding};
pub use wall_index::WallIndex;
use window::{WALLS_PER_WINDOW, Window};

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
        let solver = Solver { walls, method, attempt };
        let found = if walls.sheets.is_some() {
            // The walls of several floors lie in one window, so they are shared out by their numbers.
            let order = Vec::from_iter(walls.layer_trees.iter().flat_map(|tree| tree.order()).copied());
            let shares = Vec::from_iter(order.chunks(WALLS_PER_WINDOW / (attempt as usize + 1)));
            solve_all(&shares, |share| solver.nodes_of(share, MAX_HALVINGS), progress)
        } else {
            solve_all(&Window::tile(walls, attempt), |window| solver.nodes_in(window, MAX_HALVINGS), progress)
        };
        let mut nodes = Nodes::default();
        for found in found {
            nodes.append(found?);
        }
        stitch::stitch(nodes, walls)
    }
}

fn solve_all<P: Sync, R: Send>(
    parts: &[P],
    solve: impl Fn(&P) -> R + Sync,
    progress: &(impl Fn(f64) + Sync),
) -> Vec<R> {
    let done = AtomicUsize::new(0);
    let report = |_: &R| progress((done.fetch_add(1, Ordering::Relaxed) + 1) as f64 / parts.len() as f64);
    parts.par_iter().with_max_len(1).map(&solve).inspect(report).collect()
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
        let tolerances = trace::TOLERANCES.into_iter().filter(|_| self.method == Method::Trace);
        let is_inside = |point, _: &[Port]| window.contains(point);
        let traced = tolerances.filter_map(|merge| trace::nodes(walls, &near, is_inside, merge)).map(Ok);
        let symmetries = (0..voronoi::SYMMETRIES).map(|k| (k + self.attempt) % voronoi::SYMMETRIES);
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
        let fewer = halvings.checked_sub(1).ok_or(fault)?;
        let [one, other] = window.halves();
        let mut nodes = self.nodes_in(&one, fewer)?;
        nodes.append(self.nodes_in(&other, fewer)?);
        Ok(nodes)
    }

    /// On floors, the nodes whose least site is of some walls. A Voronoi diagram needs walls that do not cross, so the tracer
    /// tries other tolerances, and then fewer walls.
    fn nodes_of(&self, share: &[u32], halvings: u32) -> Result<Nodes, String> {
        const SCALES: [f64; 5] = [1.0, 6.0, 0.15, 2.5, 0.4];
        let (walls, mut own) = (self.walls, share.to_vec());
        own.sort_unstable();
        let is_own = |_, ports: &[Port]| {
            let least = ports.iter().flat_map(|port| [port.right, port.left]).min();
            least.is_some_and(|site| own.binary_search(&(site.index() as u32)).is_ok())
        };
        let mut fault = walls.fault_at(walls.lines[share[0] as usize].start, "the axis could not be traced");
        let scales = SCALES.into_iter().cycle().skip(self.attempt as usize).take(2);
        for merge in scales.flat_map(|scale| trace::TOLERANCES.map(|merge| merge * scale)) {
            let Some(mut nodes) = trace::nodes(walls, &own, is_own, merge) else { continue };
            match verify::verify(&nodes, walls) {
                Ok(()) => {
                    Window::EVERYWHERE.add_convex_corners(walls, &own, &mut nodes);
                    return Ok(nodes);
                }
                Err(cause) => fault = cause,
            }
        }
        let fewer = halvings.checked_sub(1).filter(|_| share.len() > 1).ok_or(fault)?;
        let (one, other) = share.split_at(share.len() / 2);
        let mut nodes = self.nodes_of(one, fewer)?;
        nodes.append(self.nodes_of(other, fewer)?);
        Ok(nodes)
    }
}
