//! Limits on how often people pass a gate, a door, an exit or the foot of an escalator. Each who comes near is slowed so
//! as to get there in its turn, and one who is pushed over a line too soon is put back.

use std::collections::BTreeMap;

use cmm_crowd::internal::{Glance, are_level};
use cmm_crowd::{AgentId, Crowd, Position};
use cmm_map::CorridorMap;
use cmm_query::internal::crosses;
use glam::DVec2;

use super::facilities::Facilities;
use super::queues::Server;
use super::stages::is_in_group;
use super::state::Activity;
use super::{JourneyEvent, Journeys};
use crate::shape::{Shape, bounds_of, height_of, nearest_on};
use crate::squares::BoxGrid;

/// In metres: from how far away people are slowed.
const REACH: f64 = 3.0;
/// People in a crowd fall short of the speed that they wish for, so they are allowed this many times what they need.
const HASTE: f64 = 2.0;
/// In metres. An agent has arrived this far from a point.
const ARRIVAL: f64 = 0.3;
/// In metres. An idle gate starts to serve one whose body is this near to it.
const AT_THE_GATE: f64 = 0.35;
/// In metres. The next in a queue is this near, and moves up while it is served.
pub const NEXT_IN_LINE: f64 = 1.6;

/// A line on one floor, or on all of them.
#[derive(Clone, Copy)]
pub struct Threshold {
    pub ends: [DVec2; 2],
    pub height: Option<f64>,
}

pub enum Kind {
    /// With its index. The gates' meters come first, in their order.
    Gate(usize, Threshold),
    Door(Threshold),
    Exit(u32, Shape),
    /// With its tag.
    Escalator(String, Position),
}

pub struct Meter {
    pub kind: Kind,
    /// In seconds, between two people. For a gate it is the mean.
    pub interval: f64,
}

impl Threshold {
    pub fn is_level_with(&self, place: Position) -> bool {
        are_level(place, Position::new(*place, self.height))
    }

    /// How far along a way it is crossed, and whether from the left.
    pub fn along(&self, way: &[Position]) -> Option<(f64, bool)> {
        let mut walked = 0.0;
        for leg in way.windows(2) {
            let length = leg[0].distance(*leg[1]);
            if let Some(share) = crosses([*leg[0], *leg[1]], self.ends) {
                let height = leg[0].height().zip(leg[1].height()).map(|(from, to)| from + (to - from) * share);
                if self.is_level_with(Position::new(*leg[0], height)) {
                    return Some((walked + share * length, self.has_on_its_left(*leg[0])));
                }
            }
            walked += length;
        }
        None
    }

    /// A place, moved off the line if it is so near that rounding could put it on the other side.
    fn just_clear(&self, place: Position) -> Position {
        const HAIR: f64 = 0.005;
        let left = (self.ends[1] - self.ends[0]).perp().normalize();
        let away = if self.has_on_its_left(*place) { left } else { -left };
        Position::new(*place + away * (HAIR - away.dot(*place - self.ends[0])).max(0.0), place.height())
    }

    fn has_on_its_left(&self, point: DVec2) -> bool {
        (self.ends[1] - self.ends[0]).perp_dot(point - self.ends[0]) >= 0.0
    }
}

pub fn length_of(way: &[Position]) -> f64 {
    way.windows(2).map(|leg| leg[0].distance(*leg[1])).sum()
}

pub fn of(facilities: &Facilities, map: &CorridorMap) -> Vec<Meter> {
    let mut meters = Vec::new();
    for (index, gate) in facilities.gates.iter().enumerate() {
        let threshold = super::queue_line::threshold_of(gate, map);
        meters.push(Meter { kind: Kind::Gate(index, threshold), interval: gate.service.rough_mean() });
    }
    for (name, flow) in &facilities.door_flows {
        for door in map.doors().iter().filter(|door| door.name == *name) {
            let height = height_of(map, &door.floor);
            meters.push(Meter { kind: Kind::Door(Threshold { ends: door.ends, height }), interval: 1.0 / flow });
        }
    }
    for (exit, index) in facilities.exits.iter().zip(0..) {
        meters
            .extend(exit.flow.map(|flow| Meter { kind: Kind::Exit(index, exit.place.clone()), interval: 1.0 / flow }));
    }
    for escalator in &facilities.escalators {
        for link in map.links().iter().filter(|link| link.tag == escalator.name) {
            for foot in link.positions().into_iter().take(if link.is_one_way { 1 } else { 2 }) {
                meters.push(Meter { kind: Kind::Escalator(link.tag.clone(), foot), interval: 1.0 / escalator.flow });
            }
        }
    }
    meters
}

pub fn grid_of(meters: &[Meter]) -> BoxGrid {
    let bounds = meters.iter().map(|meter| match &meter.kind {
        Kind::Gate(_, threshold) | Kind::Door(threshold) => bounds_of(&threshold.ends),
        Kind::Exit(_, place) => bounds_of(place.points()),
        Kind::Escalator(_, foot) => [**foot; 2],
    });
    BoxGrid::new(bounds, REACH)
}

impl Meter {
    pub fn threshold(&self) -> Option<&Threshold> {
        match &self.kind {
            Kind::Gate(_, threshold) | Kind::Door(threshold) => Some(threshold),
            _ => None,
        }
    }

    /// In seconds: how early people may get there. They can wait in an exit, but not on a line.
    fn lead(&self) -> f64 {
        if self.threshold().is_some() { 0.0 } else { 1.0 }
    }

    /// In a straight line.
    fn distance_from(&self, place: Position) -> f64 {
        match &self.kind {
            Kind::Gate(_, line) | Kind::Door(line) if !line.is_level_with(place) => f64::INFINITY,
            Kind::Gate(_, line) | Kind::Door(line) => nearest_on(line.ends, *place).distance(*place),
            Kind::Exit(_, shape @ Shape::Area(_)) => shape.distance_from(place),
            Kind::Exit(_, shape) => (shape.distance_from(place) - ARRIVAL).max(0.0),
            Kind::Escalator(_, foot) => (Shape::Point(*foot).distance_from(place) - ARRIVAL).max(0.0),
        }
    }

    /// How far an agent has to walk to it, if it is on its way there.
    fn distance_ahead(&self, crowd: &Crowd, agent: Glance, way: &mut Vec<Position>) -> Option<f64> {
        let link = agent.way_ahead(way);
        let is_bound_for_it = match &self.kind {
            Kind::Gate(_, line) | Kind::Door(line) => return line.along(way).map(|crossing| crossing.0),
            Kind::Exit(..) => self.distance_from(crowd.agent(agent.id()).ok()?.goal?) == 0.0,
            Kind::Escalator(tag, _) => crowd.map().links()[link?].tag == *tag,
        };
        is_bound_for_it.then(|| self.distance_from(agent.place()))
    }
}

impl Journeys {
    /// Notes that someone passed at a time. One who is a little late costs the next nothing.
    pub(super) fn pass(&mut self, meter: usize, time: f64, dt: f64) {
        /// In seconds. A crowd comes in small bursts, and a limit on its flow is one on the mean.
        const CATCHING_UP: f64 = 1.0;
        let (state, is_gate) = (&mut self.state.meters[meter], matches!(self.meters[meter].kind, Kind::Gate(..)));
        let slack = 2.0 * dt + if is_gate { 0.0 } else { CATCHING_UP };
        let last = state.due.filter(|due| time - due <= slack && state.count > 0).unwrap_or(time);
        state.due = (!is_gate).then_some(last + self.meters[meter].interval);
        (state.last, state.count) = (Some(last), state.count + 1);
    }

    /// The gate whose queue someone is in, or has been called from.
    fn gate_of(&self, activity: Activity) -> Option<usize> {
        let (Activity::Joining(queue) | Activity::Queuing(queue) | Activity::Called(queue)) = activity else {
            return None;
        };
        if let Server::Gate { index, .. } = self.queues[queue as usize].server { Some(index) } else { None }
    }

    fn is_called_by(&self, activity: Activity, meter: usize) -> bool {
        matches!(activity, Activity::Called(_)) && self.gate_of(activity) == Some(meter)
    }

    fn is_open_at(&self, meter: usize, time: f64) -> bool {
        let is_gate = matches!(self.meters[meter].kind, Kind::Gate(..));
        self.state.meters[meter].due.map_or(!is_gate, |due| due <= time + 1e-9)
    }

    /// Starts to serve someone so far from a gate, if that is free and the person near enough.
    pub(super) fn offer_service(&mut self, gate: usize, gap: f64, dt: f64) {
        let (time, state) = (self.state.time, &mut self.state.meters[gate]);
        let just_freed = state.last.filter(|last| time - last <= 3.5 * dt && gap <= NEXT_IN_LINE);
        if state.due.is_none() && (gap <= AT_THE_GATE || just_freed.is_some()) {
            let service = self.facilities.gates[gate].service.draw(state.count, &mut self.random);
            state.due = Some(just_freed.unwrap_or(time) + service);
        }
    }

    /// Returns those whom it has sent on or put back. What the crowd says of their arrival no longer holds.
    pub(super) fn count_crossings(&mut self, crowd: &mut Crowd, dt: f64) -> Vec<AgentId> {
        let mut moved = Vec::new();
        for meter in 0..self.meters.len() {
            let Some(&line) = self.meters[meter].threshold() else { continue };
            let before = std::mem::take(&mut self.state.meters[meter].near);
            let mut crossings = Vec::from_iter(before.into_iter().filter_map(|(id, (from, is_meant))| {
                let to = crowd.glance(id)?.place();
                let share = crosses([*from, *to], line.ends).filter(|_| line.is_level_with(to))?;
                Some((self.state.time - dt * (1.0 - share), id, from, is_meant))
            }));
            crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
            for (time, id, from, is_meant) in crossings {
                if !(is_meant && self.is_open_at(meter, time)) {
                    drop(crowd.move_to(id, line.just_clear(from)));
                    moved.push(id);
                    continue;
                }
                self.pass(meter, time, dt);
                if self.is_called_by(self.activity(id), meter) {
                    self.leave_queue(crowd, id);
                    self.resume(crowd, id);
                    moved.push(id);
                }
            }
        }
        moved
    }

    pub(super) fn slow_for_meters(&mut self, crowd: &mut Crowd, dt: f64) {
        if self.meters.is_empty() {
            return;
        }
        let mut limits = BTreeMap::<AgentId, f64>::new();
        for (meter, mut coming) in self.people_coming(crowd).into_iter().enumerate() {
            coming.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            let (time, interval) = (self.state.time, self.meters[meter].interval);
            let mut due = self.state.meters[meter].due.unwrap_or(time);
            if let (Kind::Gate(gate, _), Some(&(distance, id))) = (&self.meters[meter].kind, coming.first()) {
                let radius = crowd.glance(id).map_or(0.0, |agent| agent.radius());
                self.offer_service(*gate, distance - radius, dt);
                // Until it is served it walks up at its own pace.
                let Some(served) = self.state.meters[meter].due else {
                    limits.insert(id, (distance - radius).max(0.3) / dt.max(0.4));
                    continue;
                };
                due = served;
            }
            due = due.max(time) + interval * self.state.meters[meter].early.len() as f64;
            for (distance, id) in coming {
                let time_left = due - time - self.meters[meter].lead();
                if time_left > 0.0 {
                    let limit = limits.entry(id).or_insert(f64::INFINITY);
                    *limit = limit.min(HASTE * distance / (time_left + dt / 2.0).max(HASTE * dt));
                }
                due += interval;
            }
        }
        for (id, own) in std::mem::take(&mut self.state.slowed) {
            drop(crowd.set_speed(id, own));
        }
        for (id, limit) in limits {
            if let Some(own) = crowd.glance(id).map(|agent| agent.speed()).filter(|&own| limit < own) {
                self.state.slowed.insert(id, own);
                drop(crowd.set_speed(id, limit.max(0.01)));
            }
        }
    }

    /// For each meter, those who are on their way to it, with their distances. It also notes who is near each line.
    fn people_coming(&mut self, crowd: &Crowd) -> Vec<Vec<(f64, AgentId)>> {
        let (mut coming, mut way) = (vec![Vec::new(); self.meters.len()], Vec::new());
        for agent in crowd.glances() {
            for &index in self.meter_grid.near(agent.position()) {
                let (meter, activity) = (&self.meters[index as usize], self.activity_at(agent.index()));
                if matches!(activity, Activity::Riding | Activity::Leaving)
                    || meter.distance_from(agent.place()) > REACH
                {
                    continue;
                }
                let awaits_its_call =
                    self.gate_of(activity) == Some(index as usize) && !matches!(activity, Activity::Called(_));
                let distance =
                    meter.distance_ahead(crowd, agent, &mut way).filter(|&own| own <= REACH && !awaits_its_call);
                coming[index as usize].extend(distance.map(|distance| (distance, agent.id())));
                if meter.threshold().is_some() {
                    self.state.meters[index as usize].near.insert(agent.id(), (agent.place(), distance.is_some()));
                }
            }
        }
        coming
    }

    pub(super) fn reach_exit(&mut self, crowd: &mut Crowd, id: AgentId, exit: u32, dt: f64) {
        if !self.is_exit_open(exit as usize) {
            return self.set_activity(id, Activity::Blocked);
        }
        let Some(meter) = self.meters.iter().position(|meter| matches!(meter.kind, Kind::Exit(own, _) if own == exit))
        else {
            return self.events.push(JourneyEvent::Left(id, exit as usize));
        };
        let distance = crowd.glance(id).map_or(0.0, |agent| self.meters[meter].distance_from(agent.place()));
        if distance > ARRIVAL && !is_in_group(crowd, id) {
            // It stopped behind those who wait there.
            return self.resume(crowd, id);
        }
        self.set_activity(id, Activity::Leaving);
        self.state.meters[meter].early.push_back(id);
        self.let_out(crowd, dt);
    }

    pub(super) fn let_out(&mut self, crowd: &Crowd, dt: f64) {
        for meter in 0..self.meters.len() {
            let Kind::Exit(exit, _) = self.meters[meter].kind else { continue };
            while self.is_open_at(meter, self.state.time)
                && self.is_exit_open(exit as usize)
                && let Some(id) = self.state.meters[meter].early.pop_front()
            {
                if crowd.glance(id).is_some() && self.activity(id) == Activity::Leaving {
                    self.pass(meter, self.state.time, dt);
                    self.events.push(JourneyEvent::Left(id, exit as usize));
                }
            }
        }
    }
}
