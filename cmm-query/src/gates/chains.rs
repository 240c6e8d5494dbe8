//! Finds the edges of the core.

use cmm_map::internal::{HalfId, NONE};

use super::edge::{Edge, EdgeScratch};
use super::graph::{CorePlace, GateGraph};
use crate::atlas::Atlas;

fn is_core(atlas: &Atlas, half: HalfId) -> bool {
    atlas.trees.of_cell(half.cell()) == NONE
}

/// The half that follows one in its chain, unless it ends at a junction. Where each bottleneck is to have a gate, the
/// widest place between two counts as one.
fn next_in_chain(graph: &GateGraph, atlas: &Atlas, half: HalfId) -> Option<HalfId> {
    let mut ways = atlas.map.axis().ways_on(half).filter(|&way| is_core(atlas, way));
    let is_widest = |next: HalfId| {
        let (axis, slack) = (atlas.map.axis(), atlas.map.tolerance());
        let falls = [half, next.twin()].map(|end| axis.origin(next).clearance - axis.origin(end).clearance);
        falls[0].min(falls[1]) >= -slack && falls[0].max(falls[1]) > slack
    };
    ways.next().filter(|&next| ways.next().is_none() && !(graph.keeps_bottlenecks && is_widest(next)))
}

/// Makes the edges through those of some cells that are on the core and have none. Returns them, in both directions.
pub fn add_edges(graph: &mut GateGraph, atlas: &Atlas, cells: impl Iterator<Item = u32>) -> Vec<u32> {
    let (axis, mut added, mut halves, mut scratch) = (atlas.map.axis(), Vec::new(), Vec::new(), EdgeScratch::default());
    for half in cells.filter(|&cell| axis.is_live(cell)).map(HalfId::along).filter(|&half| is_core(atlas, half)) {
        if graph.place_of(half).is_some() {
            continue;
        }
        // A ring round one obstacle has no junction, and is cut where it was first met.
        let back = std::iter::successors(Some(half.twin()), |&at| {
            next_in_chain(graph, atlas, at).filter(|&it| it != half.twin())
        });
        let first = back.last().unwrap_or(half.twin()).twin();
        halves.clear();
        halves.extend(std::iter::successors(Some(first), |&at| {
            next_in_chain(graph, atlas, at).filter(|&it| it != first)
        }));
        let id = store(graph, Edge::pair(&atlas.map, &halves, &mut scratch));
        added.extend([id, id ^ 1]);
    }
    for &id in &added {
        let ways = axis.ways_out(graph.edge(id).halves[0]);
        let around = Vec::from_iter(ways.filter_map(|way| Some(graph.place_of(way)?.edge)));
        for (&edge, &sibling) in around.iter().zip(around.iter().cycle().skip(1)) {
            graph.edges[edge as usize].sibling = sibling;
        }
    }
    added
}

fn store(graph: &mut GateGraph, pair: [Edge; 2]) -> u32 {
    let first = graph.free_edges.pop().unwrap_or(graph.edges.len() as u32);
    let count = graph.edges.len().max(first as usize + 2);
    graph.edges.resize_with(count, Edge::default);
    graph.passages.resize_with(count, Vec::new);
    for (edge, id) in pair.into_iter().zip(first..) {
        for (half, index) in edge.halves.iter().zip(0..).filter(|(half, _)| half.is_along()) {
            graph.places[half.cell() as usize] = CorePlace { edge: id, index };
        }
        graph.edges[id as usize] = edge;
    }
    first
}

/// Takes an edge and its reverse out of use, and appends their cells.
pub fn remove_edge(graph: &mut GateGraph, id: u32, cells: &mut Vec<u32>) {
    for half in std::mem::take(&mut graph.edges[id as usize]).halves {
        graph.places[half.cell() as usize] = CorePlace::OFF_CORE;
        cells.push(half.cell());
    }
    graph.edges[id as usize ^ 1] = Edge::default();
    graph.free_edges.push(id & !1);
}
