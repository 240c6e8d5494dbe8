//! The way along the axis from one point to another: up a twig, across the core, down a twig.

mod search;
mod seat;
mod signposts;

use cmm_map::internal::{Axis, HalfId, NodeRole};
use cmm_map::{CorridorMap, Location, Position};
use serde::{Deserialize, Serialize};

use crate::ends::check_way;
use crate::error::QueryError;
use search::Search;
use seat::Seat;
pub use signposts::Signposts;

/// Halves of consecutive cells, in rising or falling order.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub first: HalfId,
    pub last: HalfId,
}

impl Run {
    /// The half that follows `half` in this run.
    #[inline]
    pub fn after(self, half: HalfId) -> Option<HalfId> {
        (half != self.last).then(|| HalfId(if half.0 < self.last.0 { half.0 + 2 } else { half.0 - 2 }))
    }

    fn reversed(self) -> Self {
        Self { first: self.last.twin(), last: self.first.twin() }
    }
}

/// The halves to travel, in order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Route {
    pub runs: Vec<Run>,
    /// Where the route enters its first half.
    pub start_t: f64,
    /// Where it leaves its last.
    pub end_t: f64,
}

/// The part of a way between two points at which its cost changes, or a link starts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Leg {
    pub route: Route,
    pub goal: Position,
    /// The link that is taken from the goal, and where it leads.
    pub link: Option<(u32, Position)>,
}

impl Route {
    /// The half must follow the last, and not turn back.
    pub fn push(&mut self, half: HalfId) {
        let is_new = self
            .runs
            .last()
            .is_none_or(|run| run.first == run.last || (run.first.0 < run.last.0) == (run.last.0 < half.0));
        if is_new { append(&mut self.runs, half) } else { self.runs.push(Run { first: half, last: half }) }
    }

    pub fn halves(&self) -> impl Iterator<Item = HalfId> + '_ {
        self.runs.iter().flat_map(|&run| std::iter::successors(Some(run.first), move |&half| run.after(half)))
    }
}

/// A route never visits a cell twice, so a half next to a run's last can only prolong it.
fn append(runs: &mut Vec<Run>, half: HalfId) {
    match runs.last_mut() {
        Some(run) if run.last.0.abs_diff(half.0) == 2 => run.last = half,
        _ => runs.push(Run { first: half, last: half }),
    }
}

/// A point's image on the axis: a cell, and how far along its stored direction.
#[derive(Clone, Copy)]
struct Anchor {
    cell: u32,
    t: f64,
}

impl Anchor {
    fn of(axis: &Axis, location: &Location) -> Self {
        let half = location.half();
        let t = axis.cell(half).retract(location.point());
        Self { cell: half.cell(), t: if half.is_along() { t } else { 1.0 - t } }
    }

    fn t_on(self, half: HalfId) -> f64 {
        if half.is_along() { self.t } else { 1.0 - self.t }
    }
}

/// A climb from an anchor towards the core.
struct Climb {
    /// The twig cell to travel next, until the core is reached.
    next: Option<u32>,
    /// The last node reached.
    node: Option<u32>,
}

impl Climb {
    fn from(map: &CorridorMap, anchor: Anchor) -> Self {
        Self { next: Some(anchor.cell).filter(|&cell| cell as usize >= map.skeleton().core.len()), node: None }
    }

    fn travel(&mut self, map: &CorridorMap, cell: u32, runs: &mut Vec<Run>) {
        append(runs, HalfId::along(cell));
        let node = map.axis().half(HalfId::along(cell).twin()).origin;
        self.node = Some(node);
        self.next = match map.skeleton().roles[node as usize] {
            NodeRole::Twig { cell } => Some(cell),
            _ => None,
        };
    }

    fn seat(&self, map: &CorridorMap, anchor: Anchor) -> Seat {
        self.node.map_or_else(|| Seat::in_cell(map, anchor), |node| Seat::at_node(map, node))
    }
}

/// What a crowd adds to a search.
#[derive(Clone, Copy, Default)]
pub struct Traffic<'a> {
    /// Costs, as their sum before each cell of the core.
    pub delays: &'a [f32],
    /// With these, the route to a far goal is only the first part of the way.
    pub signposts: Option<&'a Signposts>,
}

pub struct Found {
    /// The junctions that were searched: a measure of work that does not depend on the machine.
    pub work: u32,
    /// About what the way costs.
    pub cost: f64,
    /// The route ends at a junction on the way.
    pub stops_short: bool,
}

/// Finds routes on one map, reusing its memory.
pub struct Router {
    map: CorridorMap,
    search: Search,
    from_goal: Vec<Run>,
}

impl Router {
    /// `shyness` is the detour worth taking to avoid a link with one unit of clearance to spare.
    /// It falls with the square of what is to spare. 0 gives the shortest way along the axis.
    pub fn new(map: &CorridorMap, shyness: f64) -> Self {
        Self { map: map.clone(), search: Search::new(map.skeleton(), shyness), from_goal: Vec::new() }
    }

    /// Fills `route` for a disc that fits at both ends.
    pub fn route(
        &mut self,
        start: &Location,
        goal: &Location,
        radius: f64,
        route: &mut Route,
    ) -> Result<(), QueryError> {
        self.route_through(start, goal, radius, Traffic::default(), route).map(drop)
    }

    /// [`route`](Self::route), for an agent in a crowd.
    pub fn route_through(
        &mut self,
        start: &Location,
        goal: &Location,
        radius: f64,
        traffic: Traffic,
        route: &mut Route,
    ) -> Result<Found, QueryError> {
        let straight = start.point().distance(goal.point());
        let map = &self.map;
        let needed = map.clearance_needed(radius);
        check_way(map, start, goal, radius)?;

        // There is a way, and a twig offers no choice, so only the core needs clearance checks.
        let (start, goal) = (Anchor::of(map.axis(), start), Anchor::of(map.axis(), goal));
        let (mut up, mut down) = (Climb::from(map, start), Climb::from(map, goal));
        route.runs.clear();
        self.from_goal.clear();
        // A twig's cells come after those they lead into, so the later one is never the meeting place.
        while up.next != down.next {
            let (climb, runs) =
                if up.next > down.next { (&mut up, &mut route.runs) } else { (&mut down, &mut self.from_goal) };
            if let Some(cell) = climb.next {
                climb.travel(map, cell, runs);
            }
        }

        let (mut work, mut detour, mut stops_short) = (0, 0.0, false);
        let along = HalfId::along;
        match (up.next, up.node, down.node) {
            _ if start.cell == goal.cell => {
                append(&mut route.runs, if start.t <= goal.t { along(start.cell) } else { along(start.cell).twin() })
            }
            (Some(own), None, _) => append(&mut route.runs, along(own).twin()),
            (Some(goals), _, None) => append(&mut route.runs, along(goals)),
            (_, Some(a), Some(b)) if a == b => {}
            _ => {
                let mut seats = [up.seat(map, start), down.seat(map, goal)];
                if let Some(junction) =
                    traffic.signposts.and_then(|posts| posts.waypoint(&seats[0], seats[1].point, radius))
                {
                    (seats[1], stops_short) = (Seat::at_junction(map, junction), true);
                    self.from_goal.clear();
                }
                let on_core;
                (work, on_core) =
                    self.search.connect(map, &seats[0], &seats[1], needed, traffic.delays, &mut route.runs)?;
                detour = on_core - seats[0].point.distance(seats[1].point);
            }
        }
        route.runs.extend(self.from_goal.iter().rev().map(|run| run.reversed()));
        route.start_t = start.t_on(route.runs[0].first);
        route.end_t = if stops_short { 1.0 } else { goal.t_on(route.runs[route.runs.len() - 1].last) };
        Ok(Found { work, cost: straight + detour, stops_short })
    }
}
