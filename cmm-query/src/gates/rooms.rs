//! Joins junctions into rooms, and measures the passages through each.

use cmm_map::CorridorMap;
use cmm_map::internal::NONE;
use glam::Vec4;
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::funnel::{BorderPoint, Funnel, PathTree};
use super::graph::{GateGraph, Passage, Room, roughness};

/// Up to so many gates, a room costs a search no more than its junctions would apart.
const USUAL_GATES: u32 = 5;
/// A path that is made to cross two close gates at their points zigzags. So such gates are taken
/// into one room, until it has this many others.
const MOST_GATES: u32 = 32;
/// Two gates are close if the middle of one is within this share of its width of the other.
const CLOSE: f64 = 0.15;

fn has_close_neighbour(graph: &GateGraph, id: u32) -> bool {
    let gate = graph.edge(id).gate;
    let (middle, reach) = (gate.ends[0].midpoint(gate.ends[1]), CLOSE * gate.width());
    graph.edges_on(id).chain(graph.edges_on(id ^ 1)).any(|other| graph.edge(other).gate.distance_to(middle) < reach)
}

/// Whether the ground on one side of a gate is over twice as wide.
fn is_bottleneck(graph: &GateGraph, map: &CorridorMap, id: u32) -> bool {
    [id, id ^ 1].iter().any(|&end| graph.edge(end).portal(0).node(map.axis()).clearance > graph.edge(id).gate.width())
}

/// `edges` are all that start at the junctions which have no room. Returns the new rooms.
pub fn add_rooms(graph: &mut GateGraph, map: &CorridorMap, edges: &[u32]) -> Vec<u32> {
    // Until it has a room, an edge holds its place in `edges` there.
    let mut is_open = vec![false; edges.len()];
    for (&id, place) in edges.iter().zip(0..) {
        graph.edges[id as usize].room = place;
    }
    let place_of =
        |graph: &GateGraph, id: u32| Some(graph.edge(id).room).filter(|&place| edges.get(place as usize) == Some(&id));
    let mut sets = UnionFind::<u32>::new(edges.len());
    for (&id, place) in edges.iter().zip(0..) {
        sets.union(place, graph.edge(graph.edge(id).sibling).room);
    }
    let mut gate_counts = vec![0; edges.len()];
    (0..edges.len() as u32).for_each(|place| gate_counts[sets.find_mut(place) as usize] += 1);

    let is_candidate = |&id: &u32| {
        id & 1 == 0
            && place_of(graph, id ^ 1).is_some()
            && graph.edge(id).doors.is_empty()
            && !(graph.keeps_bottlenecks && is_bottleneck(graph, map, id))
    };
    let mut widest_first =
        Vec::from_iter(edges.iter().copied().filter(is_candidate).map(|id| (graph.edge(id).gate.width(), id)));
    widest_first.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, id) in widest_first {
        let places = [id, id ^ 1].map(|id| graph.edge(id).room);
        let [one, other] = places.map(|place| sets.find_mut(place));
        let count = gate_counts[one as usize] + gate_counts[other as usize] - 2;
        if one != other && (count <= USUAL_GATES || count <= MOST_GATES && has_close_neighbour(graph, id)) {
            sets.union(one, other);
            gate_counts[sets.find_mut(one) as usize] = count;
            places.into_iter().for_each(|place| is_open[place as usize] = true);
        }
    }

    let mut sorted =
        Vec::from_iter(edges.iter().zip(0..).map(|(&id, place)| (sets.find_mut(place), is_open[place as usize], id)));
    sorted.sort_unstable();
    let store = |members: &[(u32, bool, u32)]| {
        let room = graph.free_rooms.pop().unwrap_or(graph.rooms.len() as u32);
        graph.rooms.resize_with(graph.rooms.len().max(room as usize + 1), Room::default);
        for &(_, is_open, id) in members {
            (graph.edges[id as usize].room, graph.edges[id as usize].is_gate) = (room, !is_open);
        }
        let gate_count = members.iter().filter(|member| !member.1).count() as u32;
        graph.rooms[room as usize] = Room { edges: members.iter().map(|member| member.2).collect(), gate_count };
        room
    };
    sorted.chunk_by(|a, b| a.0 == b.0).map(store).collect()
}

/// Takes a room out of use, and appends its edges.
pub fn remove_room(graph: &mut GateGraph, room: u32, edges: &mut Vec<u32>) {
    for id in std::mem::take(&mut graph.rooms[room as usize]).edges {
        graph.edges[id as usize].room = NONE;
        graph.passages[id as usize ^ 1] = Vec::new();
        edges.push(id);
    }
    graph.free_rooms.push(room);
}

pub fn add_passages(graph: &mut GateGraph, map: &CorridorMap, rooms: &[u32]) {
    /// Fewer rooms are not worth another thread, and more would hold their passages twice.
    const BATCH: [usize; 2] = [64, 4096];
    for rooms in rooms.chunks(BATCH[1]) {
        let measure = |tree: &mut PathTree<true>, &room: &u32| passages_of(graph, map, room, tree);
        let lists: Vec<_> = rooms.par_iter().with_min_len(BATCH[0]).map_init(PathTree::default, measure).collect();
        for (&room, lists) in rooms.iter().zip(lists) {
            for (&gate, list) in graph.rooms[room as usize].gates().iter().zip(lists) {
                graph.passages[gate as usize ^ 1] = list;
            }
        }
    }
}

/// For each gate of a room, the passages from it.
fn passages_of(graph: &GateGraph, map: &CorridorMap, room: u32, tree: &mut PathTree<true>) -> Vec<Vec<Passage>> {
    let gates = graph.rooms[room as usize].gates();
    let mut lists = Vec::from_iter(gates.iter().map(|_| Vec::with_capacity(gates.len() - 1)));
    for (index, &gate) in gates.iter().enumerate().take(gates.len().saturating_sub(1)) {
        let (entry, earlier) = (graph.edge(gate ^ 1), lists[index].len());
        let feet = BorderPoint::of_portal(map.axis(), entry.portal(entry.gate_portal), 0);
        for (row, (point, drift)) in entry.gate.points().into_iter().enumerate() {
            let funnel = tree.restart_on(feet, point, drift, map.tolerance());
            let mut sweep = Sweep { graph, tree, after: gate, row, passages: &mut lists[index], count: earlier };
            sweep.go_on(gate ^ 1, funnel, entry.narrowest);
        }
        for place in earlier..lists[index].len() {
            let passage: &mut Passage = &mut lists[index][place];
            let width = entry.gate.width().max(graph.edge(passage.to).gate.width());
            passage.roughness = roughness(passage.lengths[1].min(passage.lengths[2]).min_element(), width);
            let passage = *passage;
            lists[gates.partition_point(|&other| other < passage.to)].push(passage.reversed(gate));
        }
    }
    for (list, &gate) in lists.iter_mut().zip(gates) {
        for passage in list.iter_mut().filter(|_| map.floors().is_some()) {
            let mut edges = vec![passage.to];
            graph.append_edges_between(gate ^ 1, passage.to, &mut edges);
            passage.slowness = edges.into_iter().map(|id| graph.edge(id).slowness).sum();
        }
        list.sort_by(|a, b| b.narrowest.total_cmp(&a.narrowest));
    }
    lists
}

/// Follows the funnel from one point of a gate to the room's later gates. The earlier ones have their passages to it.
struct Sweep<'a> {
    graph: &'a GateGraph,
    tree: &'a mut PathTree<true>,
    after: u32,
    row: usize,
    passages: &'a mut Vec<Passage>,
    /// Each point's sweep meets the gates in the same order.
    count: usize,
}

impl Sweep<'_> {
    /// The funnel is at the gate of `id`.
    fn go_on(&mut self, id: u32, mut funnel: Funnel, narrowest: f64) {
        let graph = self.graph;
        graph.edge(id).border().1.iter().for_each(|&point| self.tree.push(&mut funnel, point));
        for next in graph.edges_on(id) {
            let (edge, mut funnel) = (graph.edge(next), funnel);
            if edge.is_gate && next <= self.after {
                continue;
            }
            edge.border().0.iter().for_each(|&point| self.tree.push(&mut funnel, point));
            let narrowest = narrowest.min(edge.narrowest);
            if !edge.is_gate {
                self.go_on(next, funnel, narrowest);
                continue;
            }
            if self.row == 0 {
                let rows = [Vec4::ZERO; 4];
                self.passages.push(Passage {
                    lengths: rows,
                    growths: rows,
                    to: next,
                    slowness: 0.0,
                    roughness: 0.0,
                    narrowest,
                });
            }
            let passage = &mut self.passages[self.count];
            [passage.lengths[self.row], passage.growths[self.row]] = edge.gate.measure(self.tree, funnel);
            self.count += 1;
        }
    }
}
