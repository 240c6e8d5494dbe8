//! Stages at which people wait, and their spots in a waiting area.

use cmm_crowd::internal::distance_outside;
use cmm_crowd::{AgentId, Crowd, Goal, Position};
use cmm_query::internal::check_way;

use super::Journeys;
use super::journey::{Stage, Wait};
use super::state::{Activity, Traveller};
use crate::shape::{Region, Shape, area_of, bounds_of, ring_of};

impl Journeys {
    /// One who need not wait only passes through an area.
    pub(super) fn goal_for_wait(&mut self, crowd: &mut Crowd, id: AgentId, place: &Shape, wait: &Wait) -> Goal {
        let is_over = match wait {
            Wait::For(_) => false,
            Wait::Until(time) => *time <= self.state.time + 1e-9,
            Wait::Signal(name) => self.state.signals.contains(name),
        };
        let (Shape::Area(region), false) = (place, is_over) else { return place.goal() };
        let spot = self.traveller(id).and_then(|own| own.spot).or_else(|| self.take_spot(crowd, id, region));
        spot.map_or_else(|| place.goal(), Goal::point)
    }

    /// People spread over a waiting area. Otherwise the first would stop at its edge, and bar it. Those for whom it has
    /// no room stand round it.
    fn take_spot(&mut self, crowd: &mut Crowd, id: AgentId, region: &Region) -> Option<Position> {
        /// The ground that each needs inside the area and outside it, in squares of its radius.
        const ROOM: [f64; 2] = [10.0, 16.0];
        const TRIES: usize = 2000;
        let (map, agent, area) = (&self.map, crowd.glance(id)?, self.areas.iter().position(|own| own == region)?);
        let (here, radius) = (map.locate(agent.place())?, agent.radius());
        let ([min, max], [given, held]) = (bounds_of(&region.ring), &mut self.state.spots[area]);
        let surplus = (*held as f64 - area_of(&region.ring) / (ROOM[0] * radius * radius)).max(0.0);
        // The width of a band round its box that holds the surplus.
        let half_perimeter = (max - min).element_sum();
        let band = ((half_perimeter * half_perimeter + 4.0 * surplus * ROOM[1] * radius * radius).sqrt()
            - half_perimeter)
            / 4.0;
        let band = if surplus > 0.0 { band + 2.0 * radius } else { 0.0 };
        let wider = Region { ring: ring_of([min - band, max + band]), height: region.height };
        let inside = map.position_of(&Shape::Area(region.clone()).samples(map, radius).next()?);
        let spot = (0..TRIES).find_map(|_| {
            *given += 1;
            let spot = wider.fit(map, wider.spread_point(*given), 1.01 * radius)?;
            let (outside, place) = (distance_outside(&region.ring, spot.point()), map.position_of(&spot));
            let mut is_beside = || {
                outside > band - 3.0 * radius && crowd.planner().cast(inside, place, 0.0).is_ok_and(|hit| hit.is_none())
            };
            let may_reach = !map.links().is_empty() || check_way(map, &here, &spot, radius).is_ok();
            (may_reach && if surplus > 0.0 { outside > 0.0 && is_beside() } else { outside == 0.0 }).then_some(place)
        })?;
        *held += super::party(crowd, id).len() as u64;
        for member in super::party(crowd, id) {
            self.traveller_mut(member).into_iter().for_each(|traveller| traveller.spot = Some(spot));
        }
        Some(spot)
    }

    /// Gives up its spot and its time at a stage.
    pub(super) fn stop_waiting(&mut self, id: AgentId) {
        let Some(traveller) = self.traveller(id) else { return };
        if let (Some(Stage::Wait(Some(Shape::Area(region)), _)), Some(_)) = (self.stage_of(traveller), traveller.spot)
            && let Some(area) = self.areas.iter().position(|own| own == region)
        {
            self.state.spots[area][1] = self.state.spots[area][1].saturating_sub(1);
        }
        let Some(traveller) = self.traveller_mut(id) else { return };
        traveller.spot = None;
        if let Some(end) = traveller.wait_ends.take() {
            self.state.timers.remove(&(super::microseconds(end), id));
        }
    }

    pub(super) fn begin_wait(&mut self, crowd: &mut Crowd, id: AgentId) {
        let Some(Stage::Wait(_, wait)) = self.traveller(id).and_then(|own| self.stage_of(own)).cloned() else { return };
        let end = match wait {
            Wait::For(seconds) => Some(self.state.time + seconds.draw(self.count_wait(id), &mut self.random)),
            Wait::Until(time) => Some(time),
            Wait::Signal(name) => self.state.signals.contains(&name).then_some(0.0),
        };
        if end.is_some_and(|end| end <= self.state.time) {
            return self.next_stage(crowd, id);
        }
        if crowd.agent(id).is_ok_and(|agent| agent.goal.is_some()) {
            drop(self.send(crowd, id, Goal::stand()));
        }
        self.set_party_activity(crowd, id, Activity::Waiting);
        end.into_iter().for_each(|end| self.set_timer(id, end));
        self.traveller_mut(id).into_iter().for_each(|traveller| traveller.wait_ends = end);
    }

    /// How many have begun this wait before.
    fn count_wait(&mut self, id: AgentId) -> u64 {
        let Some(&Traveller { journey, stage, .. }) = self.traveller(id) else { return 0 };
        let begun = &mut self.state.waits_begun[journey as usize][stage as usize];
        std::mem::replace(begun, *begun + 1)
    }

    pub(super) fn end_waits_that_are_due(&mut self, crowd: &mut Crowd, dt: f64) {
        let now = self.state.time + 1e-9;
        let is_due = move |wait: &Wait| matches!(*wait, Wait::Until(time) if now - dt < time && time <= now);
        let mut stages = self.itineraries.iter().flat_map(|itinerary| &itinerary.journey.stages);
        if stages.any(|stage| matches!(stage, Stage::Wait(_, wait) if is_due(wait))) {
            self.review_waits(crowd, is_due, true);
        }
    }

    /// For those at a stage whose wait has just ended, or has begun again. Who is not there yet is sent anew.
    pub(super) fn review_waits(&mut self, crowd: &mut Crowd, has_changed: impl Fn(&Wait) -> bool, is_over: bool) {
        for id in self.travellers_where(crowd, |activity| matches!(activity, Activity::Waiting | Activity::Walking)) {
            // Its group may have gone on with an earlier member.
            let stage = self.traveller(id).and_then(|own| self.stage_of(own));
            match self.activity(id) {
                _ if !matches!(stage, Some(Stage::Wait(_, wait)) if has_changed(wait)) => {}
                Activity::Waiting if is_over => self.next_stage(crowd, id),
                Activity::Walking => self.resume(crowd, id),
                _ => {}
            }
        }
    }

    /// One who cannot get to its spot in a full waiting area waits where it is.
    pub(super) fn give_up_spot(&mut self, crowd: &mut Crowd, id: AgentId) {
        /// In metres.
        const NEAR: f64 = 2.0;
        let stage = self.traveller(id).and_then(|own| self.stage_of(own));
        if let (Some(Stage::Wait(Some(place), _)), Some(agent)) = (stage, crowd.glance(id))
            && self.activity(id) == Activity::Walking
            && place.distance_from(agent.place()) < NEAR
        {
            self.begin_wait(crowd, id);
        }
    }
}
