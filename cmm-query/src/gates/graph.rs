//! The data of the graph. The other files of this folder build it, repair it and read it.

use cmm_map::Location;
use cmm_map::internal::{HalfId, NONE};
use glam::Vec4;
use rustc_hash::FxHashMap;

use super::edge::Edge;
use crate::atlas::{Atlas, Girth};

pub const LANDMARKS: usize = 16;

/// The shortest ways through one room, from each point of one gate to each point of another.
#[derive(Clone, Copy)]
pub struct Passage {
    /// At radius 0. Row `i` is from point `i`.
    pub lengths: [Vec4; 4],
    /// How fast they grow with the radius. A length is convex in the radius, so this never overstates it.
    pub growths: [Vec4; 4],
    /// The edge by which it leaves the room.
    pub to: u32,
    pub slowness: f32,
    /// The share by which it may overstate a way that passes between the points.
    pub roughness: f32,
    pub narrowest: f64,
}

/// A line of some length gains this share if both of its ends move by half the spacing of a gate's points.
pub fn roughness(length: f32, gate_width: f64) -> f32 {
    let slope = gate_width as f32 / 3.0 / length.max(f32::MIN_POSITIVE);
    slope * slope / 2.0
}

impl Passage {
    /// The cost to each far point, from the cost at each near one.
    #[inline]
    pub fn carry(&self, costs: Vec4, radius: f32) -> Vec4 {
        let from = |point: usize| Vec4::splat(costs[point]) + self.row(point, radius);
        from(0).min(from(1)).min(from(2).min(from(3)))
    }

    #[inline]
    pub fn row(&self, point: usize, radius: f32) -> Vec4 {
        (self.lengths[point] + self.growths[point] * radius).max(Vec4::ZERO)
    }

    /// The same ways backwards, to the edge `to`.
    pub fn reversed(&self, to: u32) -> Self {
        let transposed = |[a, b, c, d]: &[Vec4; 4]| [0, 1, 2, 3].map(|k| Vec4::new(a[k], b[k], c[k], d[k]));
        Self { lengths: transposed(&self.lengths), growths: transposed(&self.growths), to, ..*self }
    }
}

/// The ground round some junctions, up to its gates. It has no obstacle inside, so its edges form a tree.
#[derive(Clone, Default)]
pub struct Room {
    /// All that start in it. The gates come first. Empty if the number is not in use.
    pub edges: Box<[u32]>,
    pub gate_count: u32,
}

impl Room {
    #[inline]
    pub fn gates(&self) -> &[u32] {
        &self.edges[..self.gate_count as usize]
    }
}

/// A room, or a whole piece of the map that has no obstacle to walk round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RoomId {
    Room(u32),
    /// By the number of its one tree of twigs.
    Tree(u32),
}

/// Where a cell of the core is.
#[derive(Clone, Copy)]
pub struct CorePlace {
    /// The one that travels the cell in its stored direction.
    pub edge: u32,
    pub index: u32,
}

impl CorePlace {
    pub const OFF_CORE: Self = Self { edge: NONE, index: 0 };
}

#[derive(Clone, Default)]
pub struct GateGraph {
    /// The first `2n` stand for the map's `n` off-map links, each from its start and then from its end.
    pub edges: Vec<Edge>,
    pub link_edges: u32,
    /// Whether each bottleneck is a gate, so that a queue at it can have a cost.
    pub keeps_bottlenecks: bool,
    /// For each edge that is a gate or a link, the passages that follow it, widest first.
    pub passages: Vec<Vec<Passage>>,
    pub rooms: Vec<Room>,
    /// For each cell.
    pub places: Vec<CorePlace>,
    /// Where each edge that stands for a link starts, for a point.
    pub link_starts: Vec<Option<(Location, RoomId)>>,
    pub links_from: FxHashMap<RoomId, Vec<u32>>,
    /// No link starts nearer to a wall.
    pub least_link_clearance: f64,
    /// For each door, the edges that list it.
    pub door_edges: Vec<Vec<u32>>,
    /// The distance from each landmark to each point, by [`point_set`](Self::point_set).
    pub landmark_distances: Vec<[Vec4; LANDMARKS]>,
    pub free_edges: Vec<u32>,
    pub free_rooms: Vec<u32>,
}

/// A map with its graph, for a disc of one size.
#[derive(Clone, Copy)]
pub struct Network<'a> {
    pub atlas: &'a Atlas,
    pub graph: &'a GateGraph,
    pub girth: Girth,
}

impl GateGraph {
    #[inline]
    pub fn edge(&self, id: u32) -> &Edge {
        &self.edges[id as usize]
    }

    #[inline]
    pub fn is_link(&self, edge: u32) -> bool {
        edge < self.link_edges
    }

    /// Names the four points at which one is after taking an edge's gate or link.
    #[inline]
    pub fn point_set(&self, edge: u32) -> usize {
        if self.is_link(edge) { edge as usize } else { (edge + self.link_edges) as usize / 2 }
    }

    /// The edge that travels a half of the core, and the place of the half's cell along it.
    #[inline]
    pub fn place_of(&self, half: HalfId) -> Option<CorePlace> {
        let place = self.places[half.cell() as usize];
        match place.edge {
            NONE => None,
            _ if half.is_along() => Some(place),
            edge => Some(CorePlace { edge: edge ^ 1, index: self.edge(edge).halves.len() as u32 - 1 - place.index }),
        }
    }

    /// The edges that start where one ends, but for its reverse.
    #[inline]
    pub fn edges_on(&self, edge: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(self.edge(edge ^ 1).sibling), |&next| Some(self.edge(next).sibling))
            .take_while(move |&next| next != edge ^ 1)
    }

    /// Appends the edges inside a room between the one that enters it and the one that leaves.
    pub fn append_edges_between(&self, entry: u32, exit: u32, edges: &mut Vec<u32>) -> bool {
        for next in self.edges_on(entry) {
            if next == exit {
                return true;
            } else if !self.edge(next).is_gate {
                edges.push(next);
                if self.append_edges_between(next, exit, edges) {
                    return true;
                }
                edges.pop();
            }
        }
        false
    }

    pub fn bytes(&self) -> usize {
        let edges = size_of_val(&*self.edges) + self.edges.iter().map(Edge::heap_bytes).sum::<usize>();
        let passages =
            size_of_val(&*self.passages) + self.passages.iter().map(|list| size_of_val(&**list)).sum::<usize>();
        let rooms = size_of_val(&*self.rooms) + size_of::<u32>() * self.edges.len();
        edges + passages + rooms + size_of_val(&*self.places) + size_of_val(&*self.landmark_distances)
    }
}
