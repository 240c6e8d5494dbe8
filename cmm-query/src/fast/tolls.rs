//! What one search adds to the lengths of the graph.

use glam::DVec2;

use crate::atlas::{Atlas, Girth};
use crate::gates::{GateGraph, Passage};
use crate::rules::Rules;
use crate::terrain::Terrain;

/// What a crowd adds to the cost of a route, in units of length.
#[derive(Clone, Copy, Default)]
pub struct Delays<'a> {
    /// For each gate, by half the number of its edges. Any beyond the end have none.
    pub at_gates: &'a [f32],
    /// Where the agent is. Near a gate, most of its queue is behind the agent.
    pub origin: Option<DVec2>,
    /// Whether stairs and ramps count by the time that they take.
    pub is_paced: bool,
}

impl Delays<'_> {
    /// How many of a queue can be ahead of one who is this far from its exit: those in a half disc.
    pub fn most_ahead(distance: f64) -> f64 {
        const PEOPLE_PER_SQUARE_METRE: f64 = 3.0;
        PEOPLE_PER_SQUARE_METRE * std::f64::consts::FRAC_PI_2 * distance * distance
    }

    pub fn are_any(&self) -> bool {
        !self.at_gates.is_empty() || self.is_paced
    }
}

#[derive(Clone, Copy)]
pub struct Tolls<'a> {
    pub radius: f32,
    pub needed: f64,
    atlas: &'a Atlas,
    rules: Option<&'a Rules>,
    delays: Delays<'a>,
    /// Doors that are taken to be open, because an end may be on either side of them.
    doors_by_ends: &'a [u32],
    is_free: bool,
}

impl<'a> Tolls<'a> {
    pub fn new(atlas: &'a Atlas, girth: Girth, rules: Option<&'a Rules>, delays: Delays<'a>) -> Self {
        let is_free = rules.is_none() && !delays.are_any();
        Self { radius: girth.bend as f32, needed: girth.needed, atlas, rules, delays, doors_by_ends: &[], is_free }
    }

    pub fn terrain(&self) -> Option<Terrain<'a>> {
        self.rules.map(|rules| Terrain::new(self.atlas, rules))
    }

    /// The same, with some doors taken to be open.
    pub fn opening<'b>(&self, doors_by_ends: &'b [u32]) -> Tolls<'b>
    where
        'a: 'b,
    {
        Tolls { doors_by_ends, ..*self }
    }

    #[inline]
    pub fn is_closed(&self, door: u32) -> bool {
        self.rules.is_some_and(|rules| !rules.is_open(self.atlas, door as usize)) && !self.doors_by_ends.contains(&door)
    }

    /// Visits the closed doors whose boxes meet one.
    pub fn closed_doors_in(&self, bounds: impl FnOnce() -> [DVec2; 2], mut visit: impl FnMut(u32)) {
        if self.rules.is_some() && !self.atlas.map.doors().is_empty() {
            self.atlas.features.doors.near(bounds(), |door| {
                if self.is_closed(door as u32) {
                    visit(door as u32);
                }
            });
        }
    }

    #[inline]
    pub fn is_shut_after(&self, graph: &GateGraph, edge: u32) -> bool {
        self.rules.is_some()
            && graph.edge(edge).is_shut(graph.edge(edge).gate_portal..u32::MAX, |door| self.is_closed(door))
    }

    #[inline]
    pub fn of_passage(&self, graph: &GateGraph, passage: &Passage) -> f32 {
        if self.is_free {
            return 0.0;
        }
        let edge = graph.edge(passage.to);
        if self.rules.is_some() && edge.is_shut(0..edge.gate_portal, |door| self.is_closed(door)) {
            return f32::INFINITY;
        }
        self.of(graph, passage.to) + if self.delays.is_paced { passage.slowness } else { 0.0 }
    }

    /// Of crossing a gate, or taking a link.
    #[inline]
    pub fn of(&self, graph: &GateGraph, edge: u32) -> f32 {
        if graph.is_link(edge) { self.of_link(graph, edge) } else { self.of_queue(graph, edge) }
    }

    #[inline]
    fn of_queue(&self, graph: &GateGraph, edge: u32) -> f32 {
        /// A shorter delay is not worth looking the gate up for.
        const SHORT: f32 = 2.0;
        let delay = self.delays.at_gates.get(edge as usize / 2).copied().unwrap_or(0.0);
        let Some(origin) = self.delays.origin.filter(|_| delay > SHORT) else { return delay };
        let gate = &graph.edge(edge).gate;
        // Each who is ahead delays by one length over the gate's width.
        delay.min((Delays::most_ahead(origin.distance(gate.ends[0].midpoint(gate.ends[1]))) / gate.width()) as f32)
    }

    fn of_link(&self, graph: &GateGraph, edge: u32) -> f32 {
        let is_allowed = !self.atlas.map.links()[edge as usize / 2].is_one_way || edge & 1 == 0;
        let (Some(rules), true) = (self.rules, is_allowed) else { return f32::INFINITY };
        // A wide disc takes a link from further out, which may shorten its walk by as much.
        let ends = [edge, edge ^ 1].map(|end| graph.link_starts[end as usize]);
        let saved: f64 = ends.iter().flatten().map(|(place, _)| (self.needed - place.clearance()).max(0.0)).sum();
        (rules.cost_of_link(self.atlas, edge / 2) - saved).max(0.0) as f32
    }
}
