//! Lifts, escalators, and the map's other links.

use cmm_crowd::{AgentId, Crowd, Position, Status};
use cmm_map::CorridorMap;

use super::Journeys;
use super::meters::Kind;
use super::queues::Server;
use super::state::{Activity, Car, Passenger};

/// In seconds, between two people who step out of a lift.
pub const STEPPING_OUT: f64 = 0.8;

/// In space.
pub fn gap([one, other]: [Position; 2]) -> f64 {
    (*one - *other).extend(one.rise_to(other)).length()
}

/// The ends of the links with a tag, from the lowest up.
pub fn stops_of(map: &CorridorMap, tag: &str) -> Vec<Position> {
    let mut stops: Vec<Position> = Vec::new();
    for end in map.links().iter().filter(|link| link.tag == tag).flat_map(|link| link.positions()) {
        if !stops.contains(&end) {
            stops.push(end);
        }
    }
    stops.sort_by(|a, b| a.height().unwrap_or(0.0).total_cmp(&b.height().unwrap_or(0.0)));
    stops
}

impl Car {
    /// The stop with the least of this is served next: the one that it left longest ago, or else the nearest.
    pub(super) fn turn_of(&self, stop: u32) -> (Option<u64>, u32) {
        (self.served_at.get(&stop).map(|time| time.to_bits()), stop.abs_diff(self.stop))
    }
}

impl Journeys {
    pub(super) fn board(&mut self, crowd: &mut Crowd, id: AgentId, link: usize, dt: f64) {
        let Ok(Status::OnLink { is_reversed, .. }) = crowd.navigation(id).map(|now| now.status) else { return };
        if self.facilities.lifts.is_empty() && self.facilities.escalators.is_empty() {
            return;
        }
        let speed = crowd.glance(id).map_or(1.0, |agent| self.own_speed(agent));
        let was_queuing = matches!(self.activity(id), Activity::Joining(_) | Activity::Queuing(_));
        if self.leave_queue(crowd, id) && was_queuing {
            self.resume(crowd, id);
        }
        self.state.activities_after_rides.insert(id, self.activity(id));
        self.set_activity(id, Activity::Riding);
        let link = self.map.links()[link].clone();
        let [near_end, far_end] = [is_reversed, !is_reversed].map(|end| link.positions()[usize::from(end)]);
        if let Some(lift) = self.facilities.lifts.iter().position(|lift| lift.name == link.tag) {
            let [from, to] = [near_end, far_end].map(|end| self.stops[lift].iter().position(|&stop| stop == end));
            if let Some((from, to)) = from.zip(to) {
                return self.state.cars[lift].entering.push(Passenger { id, from: from as u32, to: to as u32 });
            }
        }
        let is_its_foot =
            |kind: &Kind| matches!(kind, Kind::Escalator(tag, foot) if *tag == link.tag && *foot == near_end);
        let escalator = self.facilities.escalators.iter().find(|escalator| escalator.name == link.tag);
        let Some((meter, escalator)) = self.meters.iter().position(|meter| is_its_foot(&meter.kind)).zip(escalator)
        else {
            return self.set_timer(id, self.state.time + link.cost / speed);
        };
        let state = &self.state.meters[meter];
        let start = state.due.unwrap_or(0.0).max(self.state.time);
        let speed = escalator.speed + speed * escalator.walking.draw(state.count, &mut self.random);
        self.pass(meter, start, dt);
        self.set_timer(id, start + gap([near_end, far_end]) / speed);
    }

    pub(super) fn alight(&mut self, crowd: &mut Crowd, id: AgentId) {
        let before = self.state.activities_after_rides.remove(&id).unwrap_or_default();
        if crowd.glance(id).is_some() {
            // An edit may have put it off the link already.
            drop(crowd.finish_link(id));
            self.set_activity(id, before);
            self.ride_profiles.reset(crowd, id);
        }
    }

    pub(super) fn run_lifts(&mut self, crowd: &mut Crowd) {
        for lift in 0..self.state.cars.len() {
            let (time, car) = (self.state.time, &mut self.state.cars[lift]);
            if car.busy_until > time + 1e-9 {
                continue;
            }
            if let Some(rider) = car.riders.iter().position(|rider| rider.to == car.stop) {
                let id = car.riders.remove(rider).id;
                (car.busy_until, car.carried) = (time + STEPPING_OUT, car.carried + 1);
                self.alight(crowd, id);
            } else if let Some(stop) = self.overdue_stop(lift) {
                self.send_car(lift, stop);
            } else if self.load(crowd, lift) {
                self.depart(lift);
            }
        }
    }

    /// An empty car serves the stops in turn: this is the one with people that it has left alone for longest, unless
    /// that is where it is.
    fn overdue_stop(&self, lift: usize) -> Option<u32> {
        let car = &self.state.cars[lift];
        let queue_at = |stop| &self.state.queues[self.queue_at_stop(lift, stop)];
        if !car.riders.is_empty() || !queue_at(car.stop).called.is_empty() {
            return None;
        }
        let has_people =
            |&stop: &u32| !queue_at(stop).members.is_empty() || car.entering.iter().any(|own| own.from == stop);
        (0..self.stops[lift].len() as u32)
            .filter(has_people)
            .min_by_key(|&stop| car.turn_of(stop))
            .filter(|&stop| stop != car.stop)
    }

    /// Whether it has stepped on to a lift's link, and the car has yet to take it.
    pub(crate) fn is_waiting_for_a_car(&self, id: AgentId) -> bool {
        self.state.cars.iter().flat_map(|car| &car.entering).any(|passenger| passenger.id == id)
    }

    fn queue_at_stop(&self, index: usize, stop: u32) -> usize {
        self.queues.iter().position(|queue| queue.server == Server::Lift { index, stop }).unwrap_or(0)
    }

    /// Takes people in, and says whether that is done.
    fn load(&mut self, crowd: &mut Crowd, lift: usize) -> bool {
        let (capacity, car) = (self.facilities.lifts[lift].capacity as usize, &mut self.state.cars[lift]);
        while car.riders.len() < capacity
            && let Some(next) = car.entering.iter().position(|passenger| passenger.from == car.stop)
        {
            car.riders.push(car.entering.remove(next));
        }
        let (room, stop) = (capacity.saturating_sub(car.riders.len()), car.stop);
        let (queue, mut way) = (self.queue_at_stop(lift, stop), Vec::new());
        for id in self.state.queues[queue].called.clone() {
            let link = crowd.glance(id).and_then(|agent| agent.way_ahead(&mut way));
            let takes_it = link.is_some_and(|link| self.map.links()[link].tag == self.facilities.lifts[lift].name);
            let status = crowd.navigation(id).map(|now| now.status);
            if !(status == Ok(Status::Planning) || takes_it && status != Ok(Status::Blocked)) {
                self.leave_queue(crowd, id);
            }
        }
        while self.state.queues[queue].called.len() < room
            && let Some(id) = self.call(crowd, queue)
        {
            self.resume(crowd, id);
            if self.activity(id) == Activity::Walking {
                self.set_activity(id, Activity::Called(queue as u32));
            } else {
                self.state.queues[queue].called.pop();
            }
        }
        room == 0 || self.state.queues[queue].called.is_empty()
    }

    /// Towards where its first rider is going. It lets others out on the way.
    fn depart(&mut self, lift: usize) {
        let car = &mut self.state.cars[lift];
        let Some(mut next) = car.riders.first().map(|rider| rider.to) else { return };
        for rider in &car.riders {
            if (car.stop.min(next)..=car.stop.max(next)).contains(&rider.to) {
                next = rider.to;
            }
        }
        if car.riders.iter().any(|rider| rider.from == car.stop) {
            car.served_at.insert(car.stop, self.state.time);
        }
        self.send_car(lift, next);
    }

    fn send_car(&mut self, lift: usize, stop: u32) {
        let (own, car) = (&self.facilities.lifts[lift], &mut self.state.cars[lift]);
        let seconds = own.dwell + own.travel * f64::from(stop.abs_diff(car.stop));
        (car.stop, car.busy_until) = (stop, self.state.time + seconds);
    }
}
