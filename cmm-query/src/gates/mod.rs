//! The graph that everyday routes are searched on. None of it depends on a radius.
//!
//! The core of the axis is a graph of *edges* between junctions. An edge's *gate* is its narrowest
//! chord, and has four points on it. A *room* is the ground round a few junctions, up to its gates.
//! A *passage* holds the 4 × 4 shortest distances between two gates of a room.

mod chains;
mod doors;
mod edge;
mod funnel;
mod graph;
mod landmarks;
mod links;
mod portal;
mod reach;
mod rooms;
mod sight;

use cmm_map::internal::{HalfId, NONE, lengthen};

use crate::atlas::Atlas;
use edge::Edge;
pub use edge::{SideCorner, add_corner, add_corners};
pub use funnel::{BorderPoint, LEFT, PathTree, RIGHT, sign_of};
use graph::CorePlace;
pub use graph::{GateGraph, Network, Passage, RoomId};
pub use landmarks::GoalBounds;
pub use portal::Portal;
pub use reach::{GateWay, Reach};
pub use sight::RoomsInSight;

impl GateGraph {
    pub fn new(atlas: &Atlas, keeps_bottlenecks: bool) -> Self {
        let (map, link_edges) = (&atlas.map, 2 * atlas.map.links().len());
        let mut graph = Self {
            edges: vec![Edge::default(); link_edges],
            link_edges: link_edges as u32,
            keeps_bottlenecks,
            passages: vec![Vec::new(); link_edges],
            link_starts: vec![None; link_edges],
            least_link_clearance: f64::INFINITY,
            door_edges: vec![Vec::new(); map.doors().len()],
            ..Self::default()
        };
        lengthen(&mut graph.places, map.axis().cell_count() as usize, CorePlace::OFF_CORE);
        let edges = chains::add_edges(&mut graph, atlas, map.axis().cell_ids());
        (0..map.doors().len() as u32).for_each(|door| doors::place_door(&mut graph, atlas, door));
        let rooms = rooms::add_rooms(&mut graph, &atlas.map, &edges);
        rooms::add_passages(&mut graph, map, &rooms);
        let mut reach = Reach::default();
        (0..link_edges as u32).for_each(|link| links::join_link(&mut graph, atlas, link, &mut reach));
        landmarks::add_landmarks(&mut graph, map);
        graph
    }

    /// `cells` are those of the atlas that are new, gone, or in another tree of twigs, sorted.
    /// Returns the rooms that are new, or have new passages.
    pub fn repair(&mut self, atlas: &Atlas, cells: &[u32]) -> Vec<u32> {
        lengthen(&mut self.places, atlas.map.axis().cell_count() as usize, CorePlace::OFF_CORE);
        let stale_edges = self.edges_touching(atlas, cells);
        let mut stale_rooms =
            Vec::from_iter(stale_edges.iter().flat_map(|&id| [id, id ^ 1]).map(|id| self.edge(id).room));
        stale_rooms.sort_unstable();
        stale_rooms.dedup();
        let stale_links = self.links_touching(cells, &stale_rooms);
        stale_links.iter().for_each(|&link| links::unjoin_link(self, link));

        let (mut edges, mut loose_cells) = (Vec::new(), cells.to_vec());
        stale_rooms.iter().for_each(|&room| rooms::remove_room(self, room, &mut edges));
        stale_edges.iter().for_each(|&id| chains::remove_edge(self, id, &mut loose_cells));
        edges.retain(|id| stale_edges.binary_search(&(id & !1)).is_err());
        let old_gates = Vec::from_iter(edges.iter().copied().filter(|&id| self.edge(id).is_gate));
        edges.extend(chains::add_edges(self, atlas, loose_cells.iter().copied()));
        for door in doors_near(atlas, &loose_cells) {
            doors::place_door(self, atlas, door);
        }
        let mut rooms = rooms::add_rooms(self, &atlas.map, &edges);
        rooms::add_passages(self, &atlas.map, &rooms);
        let mut reach = Reach::default();
        stale_links.iter().for_each(|&link| links::join_link(self, atlas, link, &mut reach));

        edges.retain(|&id| self.edge(id).is_gate);
        let mut fresh = Vec::from_iter(edges.iter().copied().filter(|id| !old_gates.contains(id)));
        for &link in &stale_links {
            fresh.push(link ^ 1);
            edges.extend(self.passages[link as usize ^ 1].iter().map(|passage| passage.to).chain([link]));
            edges.extend(self.links_after(link ^ 1).map(|(other, _)| other ^ 1));
        }
        landmarks::repair_landmarks(self, &atlas.map, &fresh, &edges);
        rooms.extend(edges.iter().map(|&id| self.edge(id).room));
        rooms
    }

    /// The even edges that have one of some cells, or meet one of them that is now on the core or was. Sorted.
    fn edges_touching(&self, atlas: &Atlas, cells: &[u32]) -> Vec<u32> {
        let (axis, mut edges) = (atlas.map.axis(), Vec::new());
        let edge_of = |cell: u32| Some(self.places[cell as usize].edge).filter(|&edge| edge != NONE);
        for &cell in cells.iter().filter(|&&cell| (cell as usize) < self.places.len()) {
            edges.extend(edge_of(cell));
            if axis.is_live(cell) {
                let neighbours = HalfId::both(cell).into_iter().flat_map(|half| axis.ways_on(half));
                edges.extend(neighbours.filter_map(|half| edge_of(half.cell())));
            }
        }
        edges.iter_mut().for_each(|edge| *edge &= !1);
        edges.sort_unstable();
        edges.dedup();
        edges
    }

    /// The edges that stand for links, and start in or lead to one of some cells or rooms.
    fn links_touching(&self, cells: &[u32], rooms: &[u32]) -> Vec<u32> {
        let is_stale = |room: u32| rooms.binary_search(&room).is_ok();
        let is_touched = |&link: &u32| {
            let mut gates = self.passages[link as usize ^ 1].iter().map(|passage| passage.to);
            self.link_starts[link as usize].is_none_or(|(place, room)| {
                cells.binary_search(&place.half().cell()).is_ok()
                    || matches!(room, RoomId::Room(room) if is_stale(room))
                    || gates.any(|gate| is_stale(self.edge(gate).room) || is_stale(self.edge(gate ^ 1).room))
            })
        };
        (0..self.link_edges).filter(is_touched).collect()
    }
}

fn doors_near(atlas: &Atlas, cells: &[u32]) -> Vec<u32> {
    let (axis, mut doors) = (atlas.map.axis(), Vec::new());
    for &cell in cells.iter().filter(|&&cell| !atlas.map.doors().is_empty() && axis.is_live(cell)) {
        let corners = axis.cell(HalfId::along(cell)).quads().concat();
        let bounds = corners.iter().fold([corners[0]; 2], |[min, max], &at| [min.min(at), max.max(at)]);
        atlas.features.doors.near(bounds, |door| doors.push(door as u32));
    }
    doors.sort_unstable();
    doors.dedup();
    doors
}
