//! A lower bound on the cost that is still to come, and the region that this leaves for a path.

use cmm_map::internal::HalfId;
use glam::{DVec2, Vec4};

use super::landmarks::Bearings;
use super::tangents::{Tangents, Touch};
use super::{Context, Task};
use crate::atlas::NONE;
use crate::ends::link_end;
use crate::gates::{GoalBounds, Network, RoomId};

/// With more goals or ends of links than this, looking at each would cost more than it saves.
const MOST_TARGETS: usize = 32;

#[derive(Default)]
pub struct Estimate {
    /// Points that every way must pass one of, each with the least cost from there on.
    targets: Vec<(DVec2, f64)>,
    /// The least cost of a unit of distance to them.
    rate: f64,
    bearings: Option<Bearings>,
    /// With the rooms round the goal, in which they do not hold, and what they are multiplied by.
    gate_bounds: Option<(GoalBounds, f32)>,
    goal_rooms: Vec<RoomId>,
    links: Vec<(DVec2, f64)>,
}

impl Estimate {
    pub fn reset(&mut self, cx: Context, task: &Task) {
        self.bearings = cx.terrain.is_none().then_some(Bearings::NONE);
        self.gate_bounds = task.gate_bounds.map(|(bounds, weight, _)| (*bounds, weight as f32));
        self.goal_rooms.clear();
        self.goal_rooms.extend(task.gate_bounds.iter().flat_map(|bounds| bounds.2));
        self.targets.clear();
        self.targets
            .extend(task.goals.iter().filter(|_| task.goals.len() <= MOST_TARGETS).map(|goal| (goal.point(), 0.0)));
        self.rate = task.least_rate;
        let Some(terrain) = cx.terrain.filter(|_| cx.net.graph.link_edges > 0 && !self.targets.is_empty()) else {
            return;
        };
        if task.goals.len() + cx.net.graph.link_edges as usize > MOST_TARGETS {
            self.rate = task.least_rate_with_links;
            return;
        }
        self.links.clear();
        for edge in 0..cx.net.graph.link_edges {
            if let [Some(from), Some(to)] = [edge, edge ^ 1].map(|end| link_end(&cx.net.atlas.map, end, cx.net.girth)) {
                self.targets.push((from.point(), f64::INFINITY));
                self.links.push((to.point(), terrain.rules.cost_of_link(cx.net.atlas, edge / 2)));
            }
        }
        // Each round allows for one more link in a row.
        let mut has_fallen = true;
        while std::mem::take(&mut has_fallen) {
            for (link, target) in (0..self.links.len()).zip(task.goals.len()..) {
                let onward = self.links[link].1 + self.as_the_crow_flies(self.links[link].0, 0.0);
                has_fallen |= onward < self.targets[target].1;
                self.targets[target].1 = onward.min(self.targets[target].1);
            }
        }
    }

    #[inline]
    pub fn add_exit(&mut self, tangents: Option<&Tangents>, touch: Touch, length: f64) {
        if let Some((landmarks, bearings)) =
            tangents.and_then(|table| table.landmarks.as_ref()).zip(self.bearings.as_mut())
        {
            landmarks.add_exit(bearings, touch, length);
        }
    }

    #[inline]
    pub fn as_the_crow_flies(&self, centre: DVec2, radius: f64) -> f64 {
        let through =
            |&(target, onward): &(DVec2, f64)| (target.distance(centre) - radius).max(0.0) * self.rate + onward;
        self.targets.iter().map(through).reduce(f64::min).unwrap_or(0.0)
    }

    /// By the table's landmarks.
    #[inline]
    pub fn by_table(&self, tangents: Option<&Tangents>, at: Touch) -> f64 {
        match tangents.and_then(|table| table.landmarks.as_ref()).zip(self.bearings.as_ref()) {
            Some((landmarks, bearings)) if at.corner != NONE => f64::from(landmarks.bound(bearings, at)),
            _ => 0.0,
        }
    }

    #[inline]
    pub fn has_gate_bounds(&self) -> bool {
        self.gate_bounds.is_some()
    }

    /// By the gates' landmarks: a way from a point leaves its room by a gate or a link.
    pub fn by_gates(&self, Network { atlas, graph, girth }: Network, point: DVec2, half: HalfId) -> f32 {
        let (Some((bounds, weight)), room) = (&self.gate_bounds, graph.room_of(atlas, half)) else { return 0.0 };
        let links = graph.links_from.get(&room).map_or(&[][..], Vec::as_slice);
        let gates_of = |room| if let RoomId::Room(room) = room { graph.rooms[room as usize].gates() } else { &[] };
        // A corner at the end of a gate is in the rooms on both sides, however narrow the gate is.
        let ends_here =
            |&gate: &u32| graph.edge(gate).gate.ends.iter().any(|end| end.abs_diff_eq(point, atlas.map.grid().step()));
        let is_by_goal = || self.goal_rooms.iter().flat_map(|&room| gates_of(room)).any(ends_here);
        let gates = gates_of(room);
        if self.goal_rooms.contains(&room) || links.len() > MOST_TARGETS || gates.iter().any(ends_here) && is_by_goal()
        {
            return 0.0;
        }
        let by_gate = |&gate: &u32| {
            let [first, last] = graph.edge(gate).gate.ends.map(|end| (end - point).as_vec2());
            let shares = Vec4::new(0.0, 1.0, 2.0, 3.0) / 3.0;
            let (x, y) = (shares * (last.x - first.x) + first.x, shares * (last.y - first.y) + first.y);
            ((x * x + y * y).map(f32::sqrt) + bounds.at(graph, gate, 0.0)).min_element()
        };
        let by_link = |&link: &u32| {
            let distance = graph.link_starts[link as usize].map_or(0.0, |(place, _)| place.point().distance(point));
            distance as f32 + bounds.at(graph, link ^ 1, 0.0).x
        };
        let passable = gates.iter().filter(|gate| graph.edge(**gate).narrowest >= girth.needed || ends_here(gate));
        let least = passable.map(by_gate).chain(links.iter().map(by_link)).reduce(f32::min).unwrap_or(0.0);
        (least - girth.bend as f32).max(0.0) * weight
    }
}

/// The points by way of which a path from one focus to the other is no longer than `length`.
#[derive(Clone, Copy)]
pub struct Ellipse {
    pub foci: [DVec2; 2],
    pub length: f64,
}

impl Ellipse {
    #[inline]
    pub fn meets(&self, [a, b]: [DVec2; 2]) -> bool {
        if self.length == f64::INFINITY {
            return true;
        }
        // In the chord's frame, the best point is where the line to one focus from the other's mirror image crosses it.
        let (along, width) = (b - a).normalize_and_length();
        let [one, other] = self.foci.map(|focus| DVec2::new(along.dot(focus - a), along.perp_dot(focus - a).abs()));
        let share = one.y / (one.y + other.y).max(f64::MIN_POSITIVE);
        let best = a + along * (one.x + (other.x - one.x) * share).clamp(0.0, width);
        best.distance(self.foci[0]) + best.distance(self.foci[1]) <= self.length
    }
}
