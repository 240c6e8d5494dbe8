//! Joins the ends of off-map links to the gates round them.

use glam::Vec4;

use super::graph::{GateGraph, Passage, roughness};
use super::reach::Reach;
use crate::atlas::Atlas;
use crate::fit::nearest_fit;

fn insert(passages: &mut Vec<Passage>, passage: Passage) {
    passages.insert(passages.partition_point(|other| other.narrowest >= passage.narrowest), passage);
}

/// Joins the point at which an edge that stands for a link starts, and its reverse ends.
pub fn join_link(graph: &mut GateGraph, atlas: &Atlas, id: u32, reach: &mut Reach) {
    let end = atlas.map.links()[id as usize / 2].positions()[id as usize & 1];
    let Some(place) = nearest_fit(&atlas.map, end, 10.0 * atlas.map.tolerance(), f64::INFINITY, None) else { return };
    reach.explore(graph, atlas, &place, 0.0, |_| false);
    graph.link_starts[id as usize] = Some((place, reach.rooms[0]));
    graph.least_link_clearance = graph.least_link_clearance.min(place.clearance());
    graph.links_from.entry(reach.rooms[0]).or_default().push(id);
    for way in &reach.gates {
        // A wide disc takes the link from further out, so only the edges can tell whether it gets there.
        let whole_edges =
            reach.visits_to(way.visit).filter(|visit| visit.first_portal <= graph.edge(visit.edge).gate_portal);
        let narrowest = whole_edges.map(|visit| graph.edge(visit.edge).narrowest).fold(f64::INFINITY, f64::min);
        let [lengths, growths]: [[Vec4; 4]; 2] = [[way.lengths; 4], [way.growths; 4]];
        let outwards = Passage {
            lengths,
            growths,
            to: way.edge,
            slowness: 0.0,
            roughness: roughness(way.lengths.min_element(), graph.edge(way.edge).gate.width()),
            narrowest,
        };
        insert(&mut graph.passages[id as usize ^ 1], outwards);
        insert(&mut graph.passages[way.edge as usize ^ 1], outwards.reversed(id));
    }
}

pub fn unjoin_link(graph: &mut GateGraph, id: u32) {
    for passage in std::mem::take(&mut graph.passages[id as usize ^ 1]) {
        graph.passages[passage.to as usize ^ 1].retain(|back| back.to != id);
    }
    if let Some((_, room)) = graph.link_starts[id as usize].take() {
        let links = graph.links_from.entry(room).or_default();
        links.retain(|&other| other != id);
        if links.is_empty() {
            graph.links_from.remove(&room);
        }
    }
}

impl GateGraph {
    /// The links that can follow one without a gate between, each with the straight distance to it.
    /// A room may have thousands, so their passages are not stored.
    #[inline]
    pub fn links_after(&self, link: u32) -> impl Iterator<Item = (u32, f32)> {
        self.link_starts[link as usize ^ 1].iter().flat_map(move |(place, room)| {
            let others = self.links_from.get(room).into_iter().flatten().filter(move |&&other| other != link ^ 1);
            others.filter_map(|&other| {
                Some((other, self.link_starts[other as usize]?.0.point().distance(place.point()) as f32))
            })
        })
    }
}
