//! Queues at gates, counters and lifts: first come, first served, in single file. Those for whom the file has no room
//! stand behind its tail.

use cmm_crowd::internal::{Glance, are_level};
use cmm_crowd::{AgentId, Crowd, Goal, Position, Status};
use cmm_query::Query;
use glam::DVec2;
use rustc_hash::FxHashMap;

use super::Journeys;
use super::facilities::Facilities;
use super::journey::Stage;
use super::meters::{Threshold, length_of};
use super::queue_line::{QueueLine, middle_of, threshold_of};
use super::state::{Activity, Member};

/// In metres, between two bodies in a queue.
const GAP: f64 = 0.25;
/// In metres. People join a queue this far before its last member.
const NOTICE: f64 = 4.0;
/// In seconds. A file cannot move up more often, so a quicker gate has none.
const QUICKEST_SERVICE: f64 = 1.2;
/// In seconds. The head sets off this long before it may cross.
const HEAD_START: f64 = 0.7;
/// In m/s, for telling which queue is quickest.
const USUAL_SPEED: f64 = 1.34;

#[derive(Clone, Copy, PartialEq)]
pub enum Server {
    /// A gate has two queues, and that on its left comes first.
    Gate {
        index: usize,
        is_left: bool,
    },
    Counter(usize),
    Lift {
        index: usize,
        stop: u32,
    },
}

pub struct Queue {
    pub server: Server,
    pub line: QueueLine,
    /// At a gate: a unit vector towards the queue's side.
    back: DVec2,
    /// In seconds: the mean for each person.
    service: f64,
    /// The queues that will do as well, and itself.
    alternatives: Vec<usize>,
}

/// Those of the gates, of the counters, and of the lifts' stops, in that order.
pub fn of(facilities: &Facilities, stops: &[Vec<Position>], crowd: &mut Crowd) -> Vec<Queue> {
    let (map, mut queues) = (&crowd.map().clone(), Vec::new());
    let thresholds = Vec::from_iter(facilities.gates.iter().map(|gate| threshold_of(gate, map)));
    let mut add = |server, head, back, given: &[DVec2], service| {
        let line = QueueLine::new(map, head, back, given, &thresholds);
        queues.push(Queue { server, line, back, service, alternatives: vec![queues.len()] });
    };
    for (index, gate) in facilities.gates.iter().enumerate() {
        let middle = middle_of(gate, map).unwrap_or(Position::new(gate.line[0].midpoint(gate.line[1]), gate.height));
        let left = (gate.line[1] - gate.line[0]).perp().normalize();
        for (is_left, back) in [(true, left), (false, -left)] {
            let side = gate.queue.iter().map(|&point| (point - *middle).dot(back)).find(|side| side.abs() > 1e-6);
            let given = if side.is_some_and(|side| side > 0.0) { &gate.queue[..] } else { &[] };
            add(Server::Gate { index, is_left }, middle, back, given, gate.service.rough_mean());
        }
    }
    for (index, counter) in facilities.counters.iter().enumerate() {
        let head = map.locate(counter.place).map_or(counter.place, |place| map.position_of(&place));
        let back = QueueLine::way_back(map, head, &thresholds);
        add(Server::Counter(index), head, back, &counter.queue, counter.service.rough_mean());
    }
    for (index, stops) in stops.iter().enumerate() {
        for (&landing, stop) in stops.iter().zip(0..) {
            add(Server::Lift { index, stop }, landing, QueueLine::way_back(map, landing, &thresholds), &[], 0.0);
        }
    }
    for one in 0..queues.len() {
        for other in 0..one {
            if are_alike([&queues[one], &queues[other]], facilities, &thresholds, crowd) {
                queues[one].alternatives.push(other);
                queues[other].alternatives.push(one);
            }
        }
    }
    queues
}

/// Counters are alike by their names. Gates are if a short walk joins their fronts, and another their backs.
fn are_alike(pair: [&Queue; 2], facilities: &Facilities, thresholds: &[Threshold], crowd: &mut Crowd) -> bool {
    /// In metres.
    const LONGEST_WALK: f64 = 40.0;
    match pair.map(|queue| queue.server) {
        [Server::Counter(one), Server::Counter(other)] => {
            facilities.counters[one].name == facilities.counters[other].name
        }
        [Server::Gate { index: one, .. }, Server::Gate { index: other, .. }] if one != other => {
            [0.3, -0.3].into_iter().all(|side| {
                let [from, to] = pair.map(|queue| queue.before_the_gate(side));
                let is_direct = |way: Vec<Position>| {
                    length_of(&way) < LONGEST_WALK && thresholds.iter().all(|line| line.along(&way).is_none())
                };
                from.distance(*to) < LONGEST_WALK
                    && (crowd.planner().rough_path(from, to, Query::new(0.1).snap(0.3)))
                        .is_ok_and(|path| is_direct(path.positions().collect()))
            })
        }
        _ => false,
    }
}

impl Queue {
    fn before_the_gate(&self, distance: f64) -> Position {
        Position::new(*self.line.head() + self.back * distance, self.line.head().height())
    }

    /// How far along the line the first stands.
    fn front(&self, radius: f64) -> f64 {
        match self.server {
            Server::Gate { .. } => radius + 0.1,
            Server::Counter(_) => 0.0,
            // Those who step out need room.
            Server::Lift { .. } => 2.0 * radius + 1.0,
        }
    }
}

impl Journeys {
    pub(super) fn run_queues(&mut self, crowd: &mut Crowd, dt: f64) {
        /// In seconds.
        const LOOKS_EVERY: f64 = 0.3;
        if !self.queues.is_empty() && self.has_ticked(LOOKS_EVERY, dt) {
            self.let_people_join(crowd);
        }
        for index in 0..self.queues.len() {
            let state = &mut self.state.queues[index];
            state.members.retain(|member| crowd.glance(member.id).is_some());
            state.called.retain(|&id| crowd.glance(id).is_some());
            self.promote_the_nearest(crowd, index);
            match self.queues[index].server {
                Server::Gate { index: gate, .. } => self.serve_at_gate(crowd, index, gate, dt),
                Server::Counter(counter) => self.serve_at_counter(crowd, index, counter),
                Server::Lift { .. } => {}
            }
            self.move_up(crowd, index);
        }
    }

    fn let_people_join(&mut self, crowd: &mut Crowd) {
        let reaches = Vec::from_iter(self.state.queues.iter().map(|state| state.extent + NOTICE));
        let heads = Vec::from_iter(self.queues.iter().map(|queue| queue.line.head()));
        let mut bounds = [DVec2::MAX, DVec2::MIN];
        // A wide gate is met far from its head.
        let widest = self.facilities.gates.iter().map(|gate| gate.line[0].distance(gate.line[1])).fold(0.0, f64::max);
        for (head, reach) in heads.iter().zip(&reaches) {
            bounds = [bounds[0].min(**head - reach - widest), bounds[1].max(**head + reach + widest)];
        }
        let (mut newcomers, mut way) = (Vec::new(), Vec::new());
        for agent in crowd.glances().filter(|agent| agent.position().clamp(bounds[0], bounds[1]) == agent.position()) {
            let is_free = matches!(self.activity_at(agent.index()), Activity::Walking | Activity::Blocked);
            if is_free && agent.group().is_none() {
                let next = self.queue_ahead(agent, &mut way).filter(|&(distance, queue)| distance <= reaches[queue]);
                newcomers.extend(next.map(|(distance, queue)| (distance, agent.id(), queue)));
            }
        }
        newcomers.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        for (distance, id, nearest) in newcomers {
            let Some(place) = crowd.glance(id).map(|agent| agent.position()) else { continue };
            let distance_to = |queue: usize| distance + heads[queue].distance(place) - heads[nearest].distance(place);
            let time_by = |&queue: &usize| {
                let (state, walk) = (&self.state.queues[queue], distance_to(queue) / USUAL_SPEED);
                let wait = (state.members.len() + state.called.len()) as f64 * self.queues[queue].service;
                // Of two equal waits, the shorter walk wins.
                wait.max(walk) + 0.2 * walk
            };
            let alternatives = self.queues[nearest].alternatives.iter().copied();
            let queue = alternatives.min_by(|a, b| time_by(a).total_cmp(&time_by(b))).unwrap_or(nearest);
            // A line that was laid out by hand may wind, and people walk to its tail wherever that is.
            let distance_at_joining = self.queues[queue].line.is_straight().then(|| distance_to(queue));
            let joined_at = self.state.time;
            let member = Member { id, joined_at, distance_at_joining, sent_to: None, is_paused: false };
            self.state.queues[queue].members.push_back(member);
            self.set_activity(id, Activity::Joining(queue as u32));
            self.keep_exit(crowd, id);
        }
    }

    /// The first queue on an agent's way, and how far that is.
    fn queue_ahead(&self, agent: Glance, way: &mut Vec<Position>) -> Option<(f64, usize)> {
        let (traveller, link) = (self.traveller(agent.id())?, agent.way_ahead(way));
        let (end, stage) = (way[way.len() - 1], self.stage_of(traveller));
        let distances = self.queues.iter().enumerate().filter_map(|(index, queue)| {
            let ends_there = || are_level(end, queue.line.head()) && end.distance(*queue.line.head()) < NOTICE;
            let is_its_own = match queue.server {
                Server::Gate { index: gate, is_left } => {
                    let (distance, is_from_left) = self.meters[gate].threshold()?.along(way)?;
                    return (is_from_left == is_left).then_some((distance, index));
                }
                Server::Counter(counter) => {
                    matches!(stage, Some(Stage::Counter(name)) if *name == self.facilities.counters[counter].name)
                }
                Server::Lift { index, .. } => self.map.links()[link?].tag == self.facilities.lifts[index].name,
            };
            (is_its_own && ends_there()).then(|| (length_of(way) + end.distance(*queue.line.head()), index))
        });
        let has_a_file =
            |queue: &Queue| !matches!(queue.server, Server::Gate { .. }) || queue.service >= QUICKEST_SERVICE;
        distances.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|first| has_a_file(&self.queues[first.1]))
    }

    /// Says whether it was in one.
    pub(super) fn leave_queue(&mut self, crowd: &mut Crowd, id: AgentId) -> bool {
        let (Activity::Joining(queue) | Activity::Queuing(queue) | Activity::Called(queue)) = self.activity(id) else {
            return false;
        };
        let state = &mut self.state.queues[queue as usize];
        state.called.retain(|&other| other != id);
        if let Some(rank) = state.members.iter().position(|member| member.id == id) {
            state.served_at = state.served_at.filter(|_| rank > 0);
            if state.members.remove(rank).is_some_and(|member| member.is_paused) {
                drop(crowd.pause(id, false));
            }
        }
        self.set_activity(id, Activity::Walking);
        true
    }

    /// Takes the first out of a queue, to walk on to its gate or its lift.
    pub(super) fn call(&mut self, crowd: &mut Crowd, queue: usize) -> Option<AgentId> {
        let id = self.state.queues[queue].members.front()?.id;
        self.leave_queue(crowd, id);
        self.state.queues[queue].called.push(id);
        self.set_activity(id, Activity::Called(queue as u32));
        Some(id)
    }

    /// The gap between the first in a queue and its head.
    fn gap_of_the_first(&self, crowd: &Crowd, queue: usize) -> Option<f64> {
        let first = crowd.glance(self.state.queues[queue].members.front()?.id)?;
        Some(first.position().distance(*self.queues[queue].line.head()) - first.radius())
    }

    /// While the first is not at the front, one who is well ahead of it goes first. It might never get past that one.
    fn promote_the_nearest(&mut self, crowd: &mut Crowd, queue: usize) {
        const WELL_AHEAD: f64 = 0.4;
        let (head, state) = (self.queues[queue].line.head(), &self.state.queues[queue]);
        let Some(gap) = self.gap_of_the_first(crowd, queue).filter(|&gap| gap > WELL_AHEAD) else { return };
        if state.served_at.is_some() || matches!(self.queues[queue].server, Server::Lift { .. }) {
            return;
        }
        let gaps = state.members.iter().enumerate().filter_map(|(rank, member)| {
            let agent = crowd.glance(member.id)?;
            Some((agent.position().distance(*head) - agent.radius(), rank, agent.place()))
        });
        let nearest = gaps.filter(|entry| entry.0 < gap - WELL_AHEAD).min_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((_, rank, place)) = nearest
            && crowd.planner().cast(place, head, 0.0).is_ok_and(|hit| hit.is_none())
        {
            self.state.queues[queue].members.make_contiguous()[..=rank].rotate_right(1);
        }
    }

    /// If the first in a gate's queue has got ahead of the one who was called, they change turns. In a narrow gate the
    /// first would block the other for good.
    fn recall_the_overtaken(&mut self, crowd: &mut Crowd, queue: usize) {
        let (state, head) = (&self.state.queues[queue], *self.queues[queue].line.head());
        let Some((&Member { id: first, joined_at, .. }, &id)) = state.members.front().zip(state.called.first()) else {
            return;
        };
        let Some((first, called)) = crowd.glance(first).zip(crowd.glance(id)) else { return };
        if first.position().distance(head) + first.radius() < called.position().distance(head) {
            self.leave_queue(crowd, id);
            let member = Member { id, joined_at, distance_at_joining: None, sent_to: None, is_paused: false };
            self.state.queues[queue].members.insert(1, member);
            self.set_activity(id, Activity::Queuing(queue as u32));
        }
    }

    fn serve_at_gate(&mut self, crowd: &mut Crowd, queue: usize, gate: usize, dt: f64) {
        /// In metres past the line.
        const BEYOND: f64 = 1.2;
        self.recall_the_overtaken(crowd, queue);
        let Some(gap) = self.gap_of_the_first(crowd, queue) else { return };
        let [own, opposite] = [queue, queue ^ 1].map(|side| &self.state.queues[side]);
        let came_later = opposite.members.front().zip(own.members.front()).is_some_and(|(other, first)| {
            other.joined_at < first.joined_at && self.activity(other.id) == Activity::Queuing(queue as u32 ^ 1)
        });
        if came_later || !own.called.is_empty() || !opposite.called.is_empty() {
            return;
        }
        self.offer_service(gate, gap, dt);
        if self.state.meters[gate].due.is_some_and(|due| due - HEAD_START - dt <= self.state.time)
            && let Some(id) = self.call(crowd, queue)
        {
            drop(crowd.go_to(id, Goal::near(self.queues[queue].before_the_gate(-BEYOND))));
        }
    }

    fn serve_at_counter(&mut self, crowd: &mut Crowd, queue: usize, counter: usize) {
        /// In metres, from the counter's point to a body.
        const AT_THE_COUNTER: f64 = 0.3;
        let Some(gap) = self.gap_of_the_first(crowd, queue) else { return };
        let (time, state) = (self.state.time, &mut self.state.queues[queue]);
        if state.served_at.is_none() && gap <= AT_THE_COUNTER {
            let service = self.facilities.counters[counter].service.draw(state.served, &mut self.random);
            state.served_at = Some(time + service);
        }
        if state.served_at.is_some_and(|served| served <= time + 1e-9) {
            let id = state.members[0].id;
            state.served += 1;
            self.leave_queue(crowd, id);
            self.next_stage(crowd, id);
        }
    }

    /// Sends each member to its place. Nobody walks away from the head to get there: it stands until its place comes by.
    fn move_up(&mut self, crowd: &mut Crowd, index: usize) {
        /// In metres: how far back one will still step, and how near to its place it counts as queuing.
        const SLACK: f64 = 1.0;
        let (queue, mut members) = (&self.queues[index], std::mem::take(&mut self.state.queues[index].members));
        let (mut behind, mut last_along, mut extent) = (None, 0.0, 0.0_f64);
        let mut bodies = Vec::with_capacity(members.len());
        for member in &mut members {
            let Some(agent) = crowd.glance(member.id) else { continue };
            let (position, radius) = (agent.position(), agent.radius());
            let along = behind.map_or(queue.front(radius), |behind: f64| behind + GAP + radius);
            let is_in_file = behind.is_none() || along <= queue.line.length;
            behind = Some(along + radius);
            last_along = if is_in_file { along } else { queue.line.length.max(last_along) };
            member.distance_at_joining = member.distance_at_joining.filter(|&distance| last_along > distance + SLACK);
            let (place, now) = (queue.line.at(last_along), crowd.navigation(member.id).ok());
            let has_stopped_short = now.is_some_and(|now| now.status == Status::Arrived)
                && !member.is_paused
                && position.distance(*place) > 2.0 * radius + GAP;
            let is_sent = member.sent_to.is_some_and(|sent| (sent - last_along).abs() < 0.05);
            if member.distance_at_joining.is_none() && (!is_sent || has_stopped_short) {
                member.sent_to = Some(last_along);
                drop(crowd.go_to(member.id, Goal::near(place)));
            }
            let to_place =
                now.filter(|_| is_sent).map_or(0.0, |now| now.remaining_distance).max(position.distance(*place));
            let distance = member.distance_at_joining.unwrap_or(last_along + to_place);
            bodies.push(Body { position, radius, distance, is_in_file, is_there: to_place < SLACK });
        }
        let neighbours = Neighbours::of(&bodies);
        for (member, body) in members.iter_mut().zip(&bodies) {
            let must_stand = member.distance_at_joining.is_some() || !body.is_in_file && neighbours.bar(body, &bodies);
            if std::mem::replace(&mut member.is_paused, must_stand) != must_stand {
                drop(crowd.pause(member.id, must_stand));
            }
            if must_stand || body.is_there {
                self.state.activities[member.id.index()] = Activity::Queuing(index as u32);
                extent = extent.max(body.distance);
            }
        }
        (self.state.queues[index].members, self.state.queues[index].extent) = (members, extent);
    }

    /// For each gate, counter and lift: how many it has served, and how many wait.
    pub(crate) fn queue_figures(&self) -> Vec<(u64, usize)> {
        let Facilities { gates, counters, .. } = &self.facilities;
        let mut figures = Vec::from_iter(self.state.meters[..gates.len()].iter().map(|meter| (meter.count, 0)));
        figures.resize(gates.len() + counters.len(), (0, 0));
        figures.extend(self.state.cars.iter().map(|car| (car.carried, car.entering.len())));
        for (queue, state) in self.queues.iter().zip(&self.state.queues) {
            let (served, waiting) = &mut figures[match queue.server {
                Server::Gate { index, .. } => index,
                Server::Counter(index) => gates.len() + index,
                Server::Lift { index, .. } => gates.len() + counters.len() + index,
            }];
            *served += state.served;
            *waiting +=
                state.members.iter().filter(|own| matches!(self.activity(own.id), Activity::Queuing(_))).count();
        }
        figures
    }
}

/// A member, as the others in its queue see it.
struct Body {
    position: DVec2,
    radius: f64,
    /// On foot to the head.
    distance: f64,
    is_in_file: bool,
    is_there: bool,
}

/// The members of a queue, by square.
struct Neighbours {
    side: f64,
    squares: FxHashMap<[i64; 2], Vec<usize>>,
}

impl Neighbours {
    fn of(bodies: &[Body]) -> Self {
        let side = 2.0 * bodies.iter().map(|body| body.radius).fold(0.0, f64::max) + 2.0 * GAP;
        let mut neighbours = Self { side, squares: FxHashMap::default() };
        if bodies.last().is_some_and(|last| !last.is_in_file) {
            for (index, body) in bodies.iter().enumerate() {
                neighbours.squares.entry(neighbours.square(body.position)).or_default().push(index);
            }
        }
        neighbours
    }

    fn square(&self, point: DVec2) -> [i64; 2] {
        (point / self.side).floor().as_i64vec2().to_array()
    }

    /// Whether another who is nearer to the head stands close to a body.
    fn bar(&self, body: &Body, bodies: &[Body]) -> bool {
        let [x, y] = self.square(body.position);
        let squares = (x - 1..=x + 1).flat_map(|x| (y - 1..=y + 1).map(move |y| [x, y]));
        squares.filter_map(|square| self.squares.get(&square)).flatten().map(|&index| &bodies[index]).any(|other| {
            other.distance < body.distance
                && other.position.distance(body.position) < other.radius + body.radius + 1.5 * GAP
        })
    }
}
