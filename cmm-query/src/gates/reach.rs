//! The ways from a point to the gates round it.

use cmm_map::Location;
use cmm_map::internal::{HalfId, NONE};
use glam::{DVec2, Vec2, Vec4};

use super::funnel::{Funnel, PathTree};
use super::graph::{CorePlace, GateGraph, RoomId};
use super::portal::Portal;
use crate::atlas::Atlas;

/// An edge that a way from the point takes.
#[derive(Clone, Copy)]
pub struct Visit {
    pub edge: u32,
    /// Where it joins the edge.
    pub first_portal: u32,
    /// The visit before it.
    pub parent: u32,
    funnel: Funnel,
    /// Every free disc so far holds the point, so the funnel has not begun.
    is_in_sight: bool,
    narrowest: f64,
}

#[derive(Clone, Copy)]
pub struct GateWay {
    /// To each point of the gate, at radius 0, and how fast those grow with the radius.
    pub lengths: Vec4,
    pub growths: Vec4,
    pub edge: u32,
    pub visit: u32,
}

/// A point belongs to the room of its cell, but a free disc can reach far beyond its gate. So the
/// ways go on through each gate whose disc holds the point, to gates that are truly ahead of it.
#[derive(Default)]
pub struct Reach {
    /// From the point to the core, if it is on a twig.
    pub climb: Vec<Portal>,
    /// Those that join the core come first, and have no parent.
    pub visits: Vec<Visit>,
    pub gates: Vec<GateWay>,
    /// Its own comes first.
    pub rooms: Vec<RoomId>,
    tree: PathTree<true>,
}

/// The half of a cell that leads towards the core, if the cell is on a twig.
#[inline]
fn upward(atlas: &Atlas, half: HalfId) -> Option<HalfId> {
    [half, half.twin()].into_iter().find(|way| atlas.trees.entered_by(way.twin()) != NONE)
}

/// The halves from a twig's cell to the core.
#[inline]
fn climb_from(atlas: &Atlas, half: HalfId) -> impl Iterator<Item = HalfId> {
    let axis = atlas.map.axis();
    std::iter::successors(upward(atlas, half), |half| atlas.trees.way_up(axis.half(half.twin()).origin))
}

impl GateGraph {
    /// The room that has a portal of an edge ahead of it.
    #[inline]
    fn room_before(&self, edge: u32, portal: u32) -> RoomId {
        RoomId::Room(self.edge(if portal <= self.edge(edge).gate_portal { edge } else { edge ^ 1 }).room)
    }

    pub fn room_of(&self, atlas: &Atlas, half: HalfId) -> RoomId {
        if let Some(CorePlace { edge, index }) = self.place_of(half) {
            return self.room_before(edge, 2 * index + 1);
        }
        let last = climb_from(atlas, half).last().unwrap_or(half);
        match atlas.map.axis().ways_on(last).find_map(|way| self.place_of(way)) {
            Some(CorePlace { edge, index }) => self.room_before(edge, 2 * index),
            None => RoomId::Tree(atlas.trees.of_cell(half.cell())),
        }
    }
}

impl Reach {
    /// For a disc that needs a clearance. `is_closed` tells of each door.
    pub fn explore(
        &mut self,
        graph: &GateGraph,
        atlas: &Atlas,
        from: &Location,
        needed: f64,
        is_closed: impl Fn(u32) -> bool,
    ) {
        self.begin(graph, atlas, from);
        let mut next = 0;
        while let Some(&visit) = self.visits.get(next) {
            self.follow(graph, atlas, visit, next as u32, needed, &is_closed);
            next += 1;
        }
    }

    /// Finds where the point joins the core, and no gates.
    pub fn begin(&mut self, graph: &GateGraph, atlas: &Atlas, from: &Location) {
        self.climb.clear();
        self.visits.clear();
        self.gates.clear();
        self.rooms.clear();
        let funnel = self.tree.restart(from.point(), Vec2::ZERO, atlas.map.tolerance());
        let mut visit =
            Visit { edge: NONE, first_portal: 0, parent: NONE, funnel, is_in_sight: true, narrowest: f64::INFINITY };
        for half in climb_from(atlas, from.half()) {
            self.climb.extend((!self.climb.is_empty()).then_some(Portal::new(half, false)));
            self.climb.push(Portal::new(half, true));
        }
        let mut join = |way: HalfId, past: u32| {
            let place = graph.place_of(way);
            self.visits.extend(place.map(|place| Visit {
                edge: place.edge,
                first_portal: 2 * place.index + past,
                ..visit
            }));
        };
        match self.climb.last() {
            Some(last) => atlas.map.axis().ways_on(last.half()).for_each(|way| join(way, 0)),
            None => [from.half(), from.half().twin()].into_iter().for_each(|way| join(way, 1)),
        }
        let Some(first) = self.visits.first() else {
            return self.rooms.push(RoomId::Tree(atlas.trees.of_cell(from.half().cell())));
        };
        self.rooms.push(graph.room_before(first.edge, first.first_portal));
        for index in 0..self.climb.len() {
            self.pass(atlas, &mut visit, self.climb[index]);
        }
        for joined in &mut self.visits {
            *joined = Visit { edge: joined.edge, first_portal: joined.first_portal, ..visit };
        }
    }

    /// The box round a way from the point to the core.
    pub fn bounds(&self, atlas: &Atlas, from: &Location) -> [DVec2; 2] {
        let (axis, cell) = (atlas.map.axis(), atlas.map.axis().cell(from.half()));
        let on_chord = cell.from.point.lerp(cell.to.point, cell.retract(from.point()));
        let points = self.climb.iter().map(|portal| portal.node(axis).point).chain([on_chord]);
        points.fold([from.point(); 2], |[min, max], at| [min.min(at), max.max(at)])
    }

    #[inline]
    fn pass(&mut self, atlas: &Atlas, visit: &mut Visit, portal: Portal) {
        let axis = atlas.map.axis();
        visit.narrowest = visit.narrowest.min(portal.node(axis).clearance);
        if visit.is_in_sight {
            let source = self.tree.vertices[0].point;
            if portal.disc_holds(axis, source, atlas.map.tolerance()) {
                return;
            } else if let Some(approach) = portal.approach_from(axis, source) {
                self.tree.push_portal(&mut visit.funnel, axis, approach, 0);
            }
            visit.is_in_sight = false;
        }
        self.tree.push_portal(&mut visit.funnel, axis, portal, 0);
    }

    fn follow(
        &mut self,
        graph: &GateGraph,
        atlas: &Atlas,
        mut visit: Visit,
        index: u32,
        needed: f64,
        is_closed: &impl Fn(u32) -> bool,
    ) {
        let edge = graph.edge(visit.edge);
        let (before_gate, after_gate) = edge.border();
        let mut next = visit.first_portal;
        if next <= edge.gate_portal {
            visit.narrowest = visit.narrowest.min(edge.narrowest);
            if visit.narrowest < needed || edge.is_shut(next..edge.gate_portal, is_closed) {
                return;
            } else if next == 0 && !visit.is_in_sight {
                before_gate.iter().for_each(|&point| self.tree.push(&mut visit.funnel, point));
            } else {
                (next..=edge.gate_portal).for_each(|portal| self.pass(atlas, &mut visit, edge.portal(portal)));
            }
            if edge.is_gate {
                let [lengths, growths] = edge.gate.measure(&self.tree, visit.funnel);
                self.gates.push(GateWay { lengths, growths, edge: visit.edge, visit: index });
                if !visit.is_in_sight {
                    return;
                }
                self.rooms.push(RoomId::Room(graph.edge(visit.edge ^ 1).room));
            }
            next = edge.gate_portal;
        }
        if next == edge.gate_portal && !visit.is_in_sight {
            after_gate.iter().for_each(|&point| self.tree.push(&mut visit.funnel, point));
        } else {
            (next..edge.portal_count()).for_each(|portal| self.pass(atlas, &mut visit, edge.portal(portal)));
        }
        if visit.narrowest >= needed && !edge.is_shut(next..edge.portal_count(), is_closed) {
            self.visits.extend(graph.edges_on(visit.edge).map(|edge| Visit {
                edge,
                first_portal: 0,
                parent: index,
                ..visit
            }));
        }
    }

    /// The visits by which it joins the core.
    pub fn joints(&self) -> impl Iterator<Item = &Visit> {
        self.visits.iter().take_while(|visit| visit.parent == NONE)
    }

    /// From a visit back to the one that joins the core.
    pub fn visits_to(&self, visit: u32) -> impl Iterator<Item = &Visit> {
        std::iter::successors(self.visits.get(visit as usize), |visit| self.visits.get(visit.parent as usize))
    }

    /// A measure of the work that it took.
    pub fn work(&self) -> usize {
        self.climb.len() + self.tree.vertices.len() + 4 * self.gates.len()
    }
}
