//! Which exit each person takes.

use cmm_crowd::{AgentId, Crowd, Goal};
use rand::Rng;

use super::journey::ExitChoice;
use super::state::{Activity, Traveller};
use super::{JourneyId, Journeys, party};
use crate::distribution::pick;

/// One who is on its way to an exit with a limit.
#[derive(Clone, Copy)]
struct Bound {
    id: AgentId,
    /// In seconds, in a straight line.
    walk: f64,
}

impl Journeys {
    /// The exits of the next person on a journey. Empty if it has them all.
    pub(crate) fn choose_exits(&mut self, journey: JourneyId) -> Vec<u32> {
        let itinerary = &self.itineraries[journey.0 as usize];
        match &itinerary.journey.choice {
            ExitChoice::Quickest => Vec::new(),
            ExitChoice::Shares(shares) => {
                // Sainte-Laguë's rule keeps the counts as near to the shares as whole numbers can be.
                let given = &mut self.state.exits_given[journey.0 as usize];
                let claim = |exit: usize| shares[exit] / (given[exit] as f64 + 0.5);
                let next = (0..shares.len()).rev().max_by(|&a, &b| claim(a).total_cmp(&claim(b))).unwrap_or(0);
                given[next] += 1;
                vec![itinerary.exits[next]]
            }
            ExitChoice::Familiarity(chances) => {
                let known = itinerary.exits.iter().zip(chances).filter(|entry| self.random.random_bool(*entry.1));
                let known = Vec::from_iter(known.map(|entry| *entry.0));
                if known.is_empty() {
                    vec![itinerary.exits[pick(chances.iter().copied(), &mut self.random)]]
                } else {
                    known
                }
            }
        }
    }

    pub(super) fn any_of(&self, exits: &[u32]) -> Goal {
        Goal::any_of(exits.iter().map(|&exit| self.facilities.exits[exit as usize].place.goal()))
    }

    /// Those that it is making for.
    pub(super) fn exits_of(&self, traveller: &Traveller) -> Vec<u32> {
        let chosen = traveller.chosen_exit.filter(|&exit| self.is_exit_open(exit as usize));
        chosen.map_or_else(|| self.options_of(traveller), |exit| vec![exit])
    }

    /// Its own that are open, or else its journey's that are, or else its own.
    fn options_of(&self, traveller: &Traveller) -> Vec<u32> {
        let all = &self.itineraries[traveller.journey as usize].exits;
        let own = if traveller.exits.is_empty() { all } else { &traveller.exits };
        let open =
            |exits: &Vec<u32>| Vec::from_iter(exits.iter().copied().filter(|&exit| self.is_exit_open(exit as usize)));
        [own, all].into_iter().map(open).find(|exits| !exits.is_empty()).unwrap_or_else(|| own.clone())
    }

    /// The one that it is walking to, on the last part of its journey.
    fn exit_ahead(&self, crowd: &Crowd, id: AgentId) -> Option<u32> {
        let (traveller, goal) =
            (self.traveller(id).filter(|own| self.stage_of(own).is_none())?, crowd.agent(id).ok()?.goal?);
        self.exits_of(traveller)
            .into_iter()
            .find(|&exit| self.facilities.exits[exit as usize].place.distance_from(goal) < 1e-6)
    }

    /// Settles it on the exit that it is walking to, so that it does not choose one behind it after a queue.
    pub(super) fn keep_exit(&mut self, crowd: &Crowd, id: AgentId) {
        let exit = self.exit_ahead(crowd, id);
        self.traveller_mut(id).into_iter().for_each(|traveller| traveller.chosen_exit = exit.or(traveller.chosen_exit));
    }

    /// For one who cannot get to its own exits. Says whether it now has others to try.
    pub(super) fn learn_more_exits(&mut self, crowd: &Crowd, id: AgentId) -> bool {
        let Some(own) = self.traveller(id).filter(|own| self.stage_of(own).is_none()) else { return false };
        let had_settled = own.chosen_exit.is_some();
        let has_others = !own.exits.is_empty() && !self.itineraries[own.journey as usize].exits.is_empty();
        for member in party(crowd, id) {
            if let Some(traveller) = self.traveller_mut(member) {
                traveller.chosen_exit = None;
                traveller.exits.retain(|_| had_settled || !has_others);
            }
        }
        had_settled || has_others
    }

    /// Now and then, sends the last in the queue of a limited exit to others that would let them out sooner. The crowd's
    /// own choice knows nothing of limits.
    pub(super) fn balance_exits(&mut self, crowd: &mut Crowd, dt: f64) {
        /// In seconds.
        const PERIOD: f64 = 3.0;
        /// Of each exit, in one go.
        const MOST_SEARCHES: usize = 200;
        let flows = || self.facilities.exits.iter().map(|exit| exit.flow.unwrap_or(f64::INFINITY));
        if !self.has_ticked(PERIOD, dt)
            || self.itineraries.iter().all(|own| own.exits.len() < 2)
            || flows().all(f64::is_infinite)
        {
            return;
        }
        let (flows, mut bound) = (Vec::from_iter(flows()), vec![Vec::new(); self.facilities.exits.len()]);
        for id in self.travellers_where(crowd, |activity| activity == Activity::Walking) {
            if let Some((exit, agent)) = self.exit_ahead(crowd, id).zip(crowd.glance(id)) {
                let distance = agent.position().distance(*self.facilities.exits[exit as usize].place.centre());
                bound[exit as usize].push(Bound { id, walk: distance / self.own_speed(agent) });
            }
        }
        bound.iter_mut().for_each(|all| all.sort_by(|a, b| a.walk.total_cmp(&b.walk)));
        for exit in (0..flows.len()).filter(|&exit| flows[exit].is_finite()) {
            let mut searches = MOST_SEARCHES;
            for rank in (0..bound[exit].len()).rev() {
                let (Bound { id, walk }, wait) = (bound[exit][rank], rank as f64 / flows[exit]);
                if wait <= walk || searches == 0 || self.exit_ahead(crowd, id) != Some(exit as u32) {
                    continue;
                }
                let time_by = |other: usize, walk: f64| {
                    walk.max(bound[other].partition_point(|own| own.walk < walk) as f64 / flows[other])
                };
                // It changes only for a clear gain, so that it does not waver.
                if let Some((other, walk)) = self.quicker_exit(crowd, id, 0.8 * wait - PERIOD, time_by, &mut searches) {
                    for member in party(crowd, id) {
                        self.traveller_mut(member).into_iter().for_each(|own| own.chosen_exit = Some(other as u32));
                        let place = bound[other].partition_point(|own| own.walk < walk);
                        bound[other].insert(place, Bound { id: member, walk: walk.next_down() });
                    }
                    self.resume(crowd, id);
                }
            }
        }
    }

    /// The quickest of its other exits, if that takes less than so many seconds, and the seconds of walking there.
    fn quicker_exit(
        &self,
        crowd: &mut Crowd,
        id: AgentId,
        mut limit: f64,
        time_by: impl Fn(usize, f64) -> f64,
        searches: &mut usize,
    ) -> Option<(usize, f64)> {
        let (agent, own, mut best) = (crowd.glance(id)?, self.exit_ahead(crowd, id)?, None);
        let (start, radius, speed) = (agent.place(), agent.radius(), self.own_speed(agent));
        let query = crowd.query_of(agent).snap(radius);
        for other in
            self.options_of(self.traveller(id)?).into_iter().filter(|&other| other != own).map(|other| other as usize)
        {
            let Some(goal) = self.facilities.exits[other].place.samples(&self.map, radius).next() else { continue };
            if time_by(other, goal.point().distance(*start) / speed) >= limit {
                continue;
            }
            *searches = searches.saturating_sub(1);
            let Ok(path) = crowd.planner().rough_path(start, self.map.position_of(&goal), query.clone()) else {
                continue;
            };
            let walk = path.length() / speed;
            if time_by(other, walk) < limit {
                (limit, best) = (time_by(other, walk), Some((other, walk)));
            }
        }
        best
    }
}
