//! Who waits for a route, and how many get one in a step. The numbers are counts and not times, so that runs repeat.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::store::roster::{Need, Roster};

/// In seconds. Everyone who has an order gets a route within this, however many they are.
const DEADLINE: f64 = 0.8;
/// For each need, the routes in a simulated second: so many, and one more for each so many agents.
const RATES: [(f64, f64); 3] = [(320.0, 30.0), (640.0, 40.0), (20.0, 100.0)];
/// A route under a profile counts as so many plain ones.
const PROFILE_WEIGHT: usize = 8;
/// So many new requests at once are served in the order of their places, which spares the cache.
const WORTH_SORTING: usize = 2000;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Requests {
    /// Of slots, by need.
    queues: [VecDeque<u32>; 3],
    /// How long each queue was after the last step.
    served_lengths: [usize; 3],
    /// The orders a second that keep the deadline.
    least_rate: f64,
}

impl Requests {
    pub fn add(&mut self, roster: &mut Roster, slot: u32, need: Need) {
        let own = &mut roster.slots[slot as usize].need;
        if own.is_none_or(|own| need < own) {
            *own = Some(need);
            self.queues[need as usize].push_back(slot);
        }
    }

    /// Whether those who only think of a better way are being served as they come.
    pub fn has_room_for_reviews(&self, agents: usize) -> bool {
        (self.queues[Need::Review as usize].len() as f64) < rate_for(Need::Review, agents)
    }

    /// Whether so many wait with an order that they had better share searches.
    pub fn is_crowded(&self) -> bool {
        const FEW: usize = 24;
        self.queues[Need::Order as usize].len() > FEW
    }

    pub fn slots(&self) -> impl Iterator<Item = u32> {
        self.queues.iter().flatten().copied()
    }

    /// Visits those whose turn it is in the `dt` seconds from `clock`. A visit returns how many it has served.
    pub fn take_due(
        &mut self,
        roster: &mut Roster,
        [clock, dt]: [f64; 2],
        mut visit: impl FnMut(&mut Roster, u32) -> usize,
    ) {
        let (agents, orders) = (roster.slots.len() - roster.vacant.len(), self.queues[Need::Order as usize].len());
        self.least_rate = if orders == 0 { 0.0 } else { self.least_rate.max(orders as f64 / DEADLINE) };
        for need in [Need::Order, Need::Whim, Need::Review] {
            let (queue, rate) = (&mut self.queues[need as usize], rate_for(need, agents));
            let old = self.served_lengths[need as usize].min(queue.len());
            if queue.len() - old > WORTH_SORTING {
                queue.make_contiguous()[old..].sort_by_cached_key(|&slot| roster.indices[slot as usize]);
            }
            let mut budget = ((clock + dt) * rate).ceil() as usize - (clock * rate).ceil() as usize;
            let mut overdue = if need == Need::Order { (self.least_rate * dt).ceil() as usize } else { 0 };
            while (budget > 0 || overdue > 0)
                && let Some(slot) = queue.pop_front()
            {
                let state = &mut roster.slots[slot as usize];
                if state.need.take_if(|own| *own == need).is_some() {
                    budget = budget.saturating_sub(if state.profile.is_some() { PROFILE_WEIGHT } else { 1 });
                    overdue = overdue.saturating_sub(visit(roster, slot));
                }
            }
            self.served_lengths[need as usize] = queue.len();
        }
    }
}

fn rate_for(need: Need, agents: usize) -> f64 {
    let (base, agents_for_each) = RATES[need as usize];
    base + agents as f64 / agents_for_each
}
