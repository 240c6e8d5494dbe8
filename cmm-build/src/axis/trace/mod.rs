//! Finds a window's nodes by rolling a disc along the axis from each node to the next.
//!
//! It works in floating point, and treats events within a tolerance as one node. Where that
//! tolerance cuts through a cluster of nodes, two ways into the cluster disagree. It then gives
//! up, and the caller tries another tolerance or the exact Voronoi diagram.

mod contact;
mod course;
mod roll;

use cmm_map::internal::Site;
use glam::DVec2;
use rustc_hash::FxHashMap;

use super::{Nodes, Port, WallIndex};
use contact::Contact;
use course::Course;
use roll::roll;

/// In steps: far above rounding errors, and far below what rounding to the grid makes.
pub const TOLERANCES: [f64; 2] = [2e-5, 1e-3];
/// In steps. Walls are 0.7 steps apart at the least, so a disc this small is in a convex corner.
const IN_CORNER: f64 = 0.1;
/// In steps. Two ways into a node agree on its place within this.
const SAME_NODE: f64 = 0.02;
/// Walls to try for each of the window's own. Many walls round one centre take quadratic time.
const WORK_PER_WALL: usize = 5000;

struct Tracer<'a> {
    walls: &'a WallIndex<'a>,
    merge: f64,
    /// The walls whose regions are to be traced all round, and whether that has begun.
    wanted: FxHashMap<u32, bool>,
    nodes: Nodes,
    /// For each port: whether its cell is traced, and an earlier port between the same sites.
    states: Vec<(bool, Option<u32>)>,
    latest_between: FxHashMap<[Site; 2], u32>,
    pending: Vec<u32>,
    met: Vec<(f64, Site)>,
    contacts: Vec<Contact>,
    work: usize,
}

/// The nodes round the regions of the walls `near` that are off the walls, and that `is_wanted` picks by their points and
/// ports. They are not yet verified.
pub fn nodes(walls: &WallIndex, near: &[u32], is_wanted: impl Fn(DVec2, &[Port]) -> bool, merge: f64) -> Option<Nodes> {
    let mut tracer = Tracer::new(walls, near, merge);
    tracer.trace_round(near)?;
    let mut wanted = Nodes::default();
    for ports in tracer.nodes.ports.chunk_by(|a, b| a.node == b.node) {
        let point = tracer.nodes.points[ports[0].node as usize];
        if is_wanted(point, ports) {
            wanted.push(point, ports.iter().map(|port| [port.right, port.left]));
        }
    }
    Some(wanted)
}

/// The nodes of `rim`, and then all that lie beyond their ports, and in the regions of `seeds` if those
/// are not reached that way. `near` lists every wall that is nearest to some point there.
pub fn nodes_beyond(walls: &WallIndex, near: &[u32], rim: &Nodes, seeds: &[u32], merge: f64) -> Option<Nodes> {
    let mut tracer = Tracer::new(walls, near, merge);
    tracer.nodes.append(rim.clone());
    tracer.open_ports(0);
    tracer.trace_pending()?;
    tracer.trace_round(seeds)?;
    Some(tracer.nodes)
}

impl<'a> Tracer<'a> {
    fn new(walls: &'a WallIndex<'a>, near: &[u32], merge: f64) -> Self {
        Self {
            walls,
            merge,
            wanted: near.iter().map(|&wall| (wall, false)).collect(),
            nodes: Nodes { points: Vec::with_capacity(2 * near.len()), ports: Vec::with_capacity(4 * near.len()) },
            states: Vec::with_capacity(4 * near.len()),
            latest_between: FxHashMap::with_capacity_and_hasher(4 * near.len(), Default::default()),
            pending: Vec::new(),
            met: Vec::new(),
            contacts: Vec::new(),
            work: WORK_PER_WALL * near.len().max(1000),
        }
    }

    fn trace_round(&mut self, walls: &[u32]) -> Option<()> {
        for wall in walls {
            if !self.wanted[wall] {
                self.start_at(Site::wall(*wall as usize))?;
                self.trace_pending()?;
            }
        }
        Some(())
    }

    /// Grows a disc out of the wall until it is on the axis, and rolls it to a first node.
    fn start_at(&mut self, wall: Site) -> Option<()> {
        let line = self.walls.line(wall);
        // No symmetry puts a node over this point.
        let foot = line.start + line.along * (line.length * std::f64::consts::LOG10_E);
        let centre = roll(self.walls, &Course::out_of(line, foot), [wall; 2], self.merge, 0.0, &mut self.met)?.centre;
        let other = self.met.iter().min_by(|a, b| a.0.total_cmp(&b.0))?.1;
        for sites in [[wall, other], [other, wall]] {
            if let Some(node) = self.next_node(sites, centre)? {
                self.add_node(node);
                break;
            }
        }
        Some(())
    }

    fn trace_pending(&mut self) -> Option<()> {
        while let Some(index) = self.pending.pop() {
            if std::mem::replace(&mut self.states[index as usize].0, true) {
                continue;
            }
            let port = self.nodes.ports[index as usize];
            let Some(point) = self.next_node([port.right, port.left], self.nodes.points[port.node as usize])? else {
                continue;
            };
            let latest = self.latest_between.get(&[port.left, port.right]).copied();
            let known = std::iter::successors(latest, |&port| self.states[port as usize].1).find(|&port| {
                self.nodes.points[self.nodes.ports[port as usize].node as usize].distance(point) < SAME_NODE
            });
            let arrival = known.unwrap_or_else(|| self.add_node(point));
            if std::mem::replace(&mut self.states[arrival as usize].0, true) {
                return None;
            }
        }
        Some(())
    }

    /// Rolls to the end of the cell, and lists the contacts there. A convex corner is no node.
    fn next_node(&mut self, sites: [Site; 2], from: DVec2) -> Option<Option<DVec2>> {
        let course = Course::between(self.walls, sites, from);
        let stop = roll(self.walls, &course, sites, self.merge, -self.merge / course.speed(0.0), &mut self.met)?;
        self.work = self.work.checked_sub(stop.work)?;
        if stop.radius < IN_CORNER {
            return Some(None);
        }
        contact::list(self.walls, sites, &self.met, stop.centre, self.merge, &mut self.contacts);
        let (right, left) = (self.contacts[0], self.contacts[self.contacts.len() - 1]);
        let is_new = self.contacts.len() > 2 || [right.last, left.first] != sites;
        (is_new && [right.first, left.last] == sites).then_some(Some(stop.centre))
    }

    /// Adds the node whose contacts were just listed, and returns the port that leads back.
    fn add_node(&mut self, point: DVec2) -> u32 {
        let (first, contacts) = (self.nodes.ports.len(), &self.contacts);
        let following = contacts[1..].iter().chain(&contacts[..1]);
        self.nodes.push(point, contacts.iter().zip(following).map(|(right, left)| [right.last, left.first]));
        self.open_ports(first);
        self.nodes.ports.len() as u32 - 1
    }

    fn open_ports(&mut self, first: usize) {
        for (port, index) in self.nodes.ports[first..].iter().zip(first as u32..) {
            self.states.push((false, self.latest_between.insert([port.right, port.left], index)));
            let mut is_wanted = |site: Site| match self.wanted.get_mut(&(site.index() as u32)) {
                Some(begun) => {
                    *begun = true;
                    true
                }
                None => false,
            };
            if is_wanted(port.right) | is_wanted(port.left) {
                self.pending.push(index);
            }
        }
    }
}
