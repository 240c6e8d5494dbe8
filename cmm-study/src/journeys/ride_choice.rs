//! Turns people from the queue of a lift or an escalator to another one, or to the stairs, when that is quicker. The
//! crowd's router knows nothing of those queues, so a person who turns away gets a profile that excludes some rides.

use std::collections::{BTreeMap, BTreeSet};

use cmm_crowd::{AgentId, Crowd, CrowdError, Position, Profile};
use cmm_map::Tag;
use cmm_query::{Path, Query};

use super::facilities::Facilities;
use super::queues::Server;
use super::rides::{STEPPING_OUT, gap};
use super::state::{Activity, Traveller};
use super::{Journeys, stages};

/// In seconds, between two rounds of choices.
const PERIOD: f64 = 3.0;
/// For each boarding place, in one round.
const MOST_SEARCHES: usize = 200;
/// When so many of one kind gain nothing by leaving a queue, those of their kind before them are not asked.
const MOST_REFUSALS: u32 = 2;

/// The profiles of those who have turned from a ride. Rides are numbered with the lifts first, and then the escalators.
#[derive(Default)]
pub struct RideProfiles {
    /// The sets of rides that one can do without: all, each alone, and all but each.
    exclusions: Vec<BTreeSet<usize>>,
    /// For each profile that a person may have of its own, and for none: a copy with each of those exclusions.
    copies: Vec<(Option<Profile>, Vec<Profile>)>,
}

/// Where people step on to a ride.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Boarding {
    Lift { lift: usize, stop: u32 },
    Escalator { escalator: usize, link: usize, is_reversed: bool },
}

/// For each boarding place, those who are on their way to it or in its queue, each with its seconds of walking there.
/// The nearest is first.
type Comers = BTreeMap<Boarding, Vec<(f64, AgentId)>>;

/// A way to a person's next goal.
#[derive(Clone, Copy)]
struct Estimate {
    /// With the wait for the first ride.
    seconds: f64,
    /// That ride's boarding place, and the seconds of walking to it.
    first_ride: Option<(Boarding, f64)>,
}

impl Estimate {
    fn starts_at(&self, boarding: Boarding) -> bool {
        self.first_ride.is_some_and(|first| first.0 == boarding)
    }
}

impl RideProfiles {
    /// They are all added now, since a snapshot needs a crowd with the same profiles.
    pub fn new(crowd: &mut Crowd, facilities: &Facilities) -> Result<Self, CrowdError> {
        let lifts = facilities.lifts.iter().map(|lift| &lift.name);
        let names = lifts.chain(facilities.escalators.iter().map(|escalator| &escalator.name));
        let tags = Vec::from_iter(names.filter_map(|name| crowd.map().tag(name)));
        if tags.is_empty() || !crowd.options().rerouting {
            return Ok(Self::default());
        }
        let all = BTreeSet::from_iter(0..tags.len());
        let mut exclusions = BTreeSet::from([all.clone()]);
        for one in all.iter().map(|&ride| BTreeSet::from([ride])) {
            exclusions.extend([&all - &one, one].into_iter().filter(|rides| !rides.is_empty()));
        }
        let registered = crowd.profiles().map(|(profile, query)| (Some(profile), query.clone()));
        let mut copies = Vec::new();
        for (own, query) in Vec::from_iter(registered.chain([(None, Query::default())])) {
            let without =
                |rides: &BTreeSet<usize>| rides.iter().map(|&ride| tags[ride]).fold(query.clone(), Query::exclude);
            let profiles = exclusions.iter().map(|rides| crowd.add_profile(without(rides)));
            copies.push((own, profiles.collect::<Result<_, _>>()?));
        }
        Ok(Self { exclusions: exclusions.into_iter().collect(), copies })
    }

    /// The profile that one is a copy of, or itself, with all of its copies.
    fn family_of(&self, profile: Option<Profile>) -> Option<&(Option<Profile>, Vec<Profile>)> {
        self.copies.iter().find(|(own, copies)| *own == profile || profile.is_some_and(|one| copies.contains(&one)))
    }

    /// What one with a profile can change to, so as to do without a ride.
    fn without(&self, profile: Option<Profile>, ride: usize) -> Vec<Profile> {
        let copies = self.family_of(profile).map_or(&[][..], |family| &family.1);
        copies.iter().zip(&self.exclusions).filter(|entry| entry.1.contains(&ride)).map(|entry| *entry.0).collect()
    }

    /// The copy of a profile that has no other ride than one. If there is no other, it is the profile that was copied.
    fn with_only(&self, profile: Option<Profile>, ride: usize) -> Option<Profile> {
        let (own, copies) = self.family_of(profile)?;
        let sparing = copies.iter().zip(&self.exclusions).filter(|entry| !entry.1.contains(&ride));
        sparing.max_by_key(|entry| entry.1.len()).map(|entry| *entry.0).or(*own)
    }

    /// Gives an agent its own profile back. Says whether that is a change.
    pub fn reset(&self, crowd: &mut Crowd, id: AgentId) -> bool {
        let Some(now) = crowd.glance(id).map(|agent| agent.profile()) else { return false };
        self.family_of(now).is_some_and(|&(own, _)| own != now && crowd.assign_profile(id, own).is_ok())
    }
}

impl Journeys {
    pub(super) fn balance_rides(&mut self, crowd: &mut Crowd, dt: f64) {
        if self.ride_profiles.copies.is_empty() || !self.has_ticked(PERIOD, dt) {
            return;
        }
        let mut comers = self.comers(crowd);
        for boarding in Vec::from_iter(comers.keys().copied()) {
            let (mut searches, mut refusals) = (MOST_SEARCHES, BTreeMap::new());
            // The last has the most to gain, and its going changes nothing for those before it.
            for rank in (0..comers[&boarding].len()).rev() {
                let id = comers[&boarding][rank].1;
                let Some(kind) = self.kind_of(crowd, id).filter(|_| searches > 0) else { continue };
                let refused = refusals.entry(kind).or_insert(0);
                if *refused == MOST_REFUSALS {
                    continue;
                }
                let Some((profile, way)) = self.quicker_way(crowd, id, (boarding, rank), &comers, &mut searches) else {
                    *refused += 1;
                    continue;
                };
                comers.entry(boarding).or_default().remove(rank);
                if let Some((other, walk)) = way.first_ride {
                    let others = comers.entry(other).or_default();
                    others.insert(others.partition_point(|own| own.0 <= walk), (walk, id));
                }
                self.leave_queue(crowd, id);
                self.traveller_mut(id).into_iter().for_each(|traveller| traveller.chosen_exit = None);
                drop(crowd.assign_profile(id, Some(profile)));
                self.resume(crowd, id);
            }
        }
    }

    fn comers(&self, crowd: &Crowd) -> Comers {
        let (mut comers, mut way) = (Comers::new(), Vec::new());
        for (queue, state) in self.queues.iter().zip(&self.state.queues) {
            if let Server::Lift { index: lift, stop } = queue.server {
                let waiting = state.called.iter().chain(state.members.iter().map(|member| &member.id));
                comers.insert(Boarding::Lift { lift, stop }, waiting.map(|&id| (0.0, id)).collect());
            }
        }
        for agent in crowd.glances().filter(|agent| self.activity_at(agent.index()) == Activity::Walking) {
            let Some((link, far_end)) = agent.next_link() else { continue };
            let is_reversed = self.is_reversed(link, far_end);
            if let Some(boarding) = self.boarding_of(link, is_reversed) {
                agent.way_ahead(&mut way);
                way.push(self.map.links()[link].positions()[usize::from(is_reversed)]);
                let walk = super::meters::length_of(&way) / self.own_speed(agent);
                comers.entry(boarding).or_default().push((walk, agent.id()));
            }
        }
        comers.values_mut().for_each(|all| all.sort_by(|a, b| a.0.total_cmp(&b.0)));
        comers
    }

    /// Whether one who steps off a link at a place has taken it from its second end to its first.
    fn is_reversed(&self, link: usize, far_end: Position) -> bool {
        let [first, second] = self.map.links()[link].positions();
        gap([far_end, first]) < gap([far_end, second])
    }

    /// None for a link that is no ride.
    fn boarding_of(&self, link: usize, is_reversed: bool) -> Option<Boarding> {
        let (own, facilities) = (&self.map.links()[link], &self.facilities);
        if let Some(lift) = facilities.lifts.iter().position(|lift| lift.name == own.tag) {
            let stop = self.stops[lift].iter().position(|&stop| stop == own.positions()[usize::from(is_reversed)])?;
            return Some(Boarding::Lift { lift, stop: stop as u32 });
        }
        let escalator = facilities.escalators.iter().position(|escalator| escalator.name == own.tag)?;
        Some(Boarding::Escalator { escalator, link, is_reversed })
    }

    /// What those who have the same choices share. There is none for one who has no choice.
    fn kind_of(&self, crowd: &Crowd, id: AgentId) -> Option<impl Ord + use<>> {
        let is_free = matches!(self.activity(id), Activity::Walking | Activity::Joining(_) | Activity::Queuing(_));
        let own =
            self.traveller(id).filter(|own| is_free && own.own_goal.is_none() && !stages::is_in_group(crowd, id))?;
        Some((crowd.glance(id)?.profile().map(Profile::index), own.journey, own.stage, own.exits.clone()))
    }

    /// A profile that saves a clear share of its time, so that it does not waver.
    fn quicker_way(
        &self,
        crowd: &mut Crowd,
        id: AgentId,
        (boarding, rank): (Boarding, usize),
        comers: &Comers,
        searches: &mut usize,
    ) -> Option<(Profile, Estimate)> {
        let traveller = self.traveller(id)?;
        let agent = crowd.glance(id)?;
        let (start, radius, speed, own) = (agent.place(), agent.radius(), self.own_speed(agent), agent.profile());
        let targets = self.targets_of(&Traveller { chosen_exit: None, ..traveller.clone() });
        let goals = targets.iter().filter_map(|target| target.samples(&self.map, radius).next());
        let goals = Vec::from_iter(goals.map(|goal| self.map.position_of(&goal)));
        let ahead_of = |at: Boarding, walk: f64| match comers.get(&at) {
            _ if at == boarding => rank,
            others => others.map_or(0, |others| others.partition_point(|other| other.0 <= walk)),
        };
        let mut estimate_with = |profile: Option<Profile>, free: Option<Tag>| {
            let query = crowd.query_with(profile).radius(radius).snap(radius);
            let query = free.into_iter().fold(query, |query, tag| query.cost(tag, 0.0));
            *searches = searches.saturating_sub(goals.len());
            let estimates = goals.iter().filter_map(|&goal| {
                let path = crowd.planner().rough_path(start, goal, query.clone()).ok()?;
                Some(self.estimate(path, (speed, free), comers, ahead_of))
            });
            // A ride is made free to get a way by it, and no other will do.
            let wanted = estimates.filter(|way| free.is_none() || way.starts_at(boarding));
            wanted.min_by(|a, b| a.seconds.total_cmp(&b.seconds))
        };
        let (ride, name) = match boarding {
            Boarding::Lift { lift, .. } => (lift, &self.facilities.lifts[lift].name),
            Boarding::Escalator { escalator, .. } => {
                (self.facilities.lifts.len() + escalator, &self.facilities.escalators[escalator].name)
            }
        };
        // The shortest way from where it stands may be by the stairs, or by another ride than the one that it waits for.
        let present = (estimate_with(own, None).filter(|way| way.starts_at(boarding)))
            .or_else(|| estimate_with(own, self.map.tag(name)))
            .or_else(|| estimate_with(self.ride_profiles.with_only(own, ride), self.map.tag(name)));
        let limit = 0.8 * present?.seconds;
        let others = self.ride_profiles.without(own, ride).into_iter();
        let others = others.filter_map(|profile| Some((profile, estimate_with(Some(profile), None)?)));
        others.min_by(|a, b| a.1.seconds.total_cmp(&b.1.seconds)).filter(|best| best.1.seconds < limit)
    }

    /// `ahead_of` tells how many come to a boarding place before one who walks there in so many seconds. The
    /// path was planned with no cost for the links of the tag `free`.
    fn estimate(
        &self,
        path: &Path,
        (speed, free): (f64, Option<Tag>),
        comers: &Comers,
        ahead_of: impl Fn(Boarding, f64) -> usize,
    ) -> Estimate {
        let points = Vec::from_iter(path.positions());
        let (mut seconds, mut plain_cost, mut first_ride) = (0.0, 0.0, None);
        for (index, leg) in points.windows(2).enumerate() {
            let [from, to] = [leg[0], leg[1]];
            let Some(step) = path.links().iter().find(|step| step.point == index) else {
                plain_cost += from.distance(*to);
                seconds += from.distance(*to) / (speed * self.pace_between(from, to));
                continue;
            };
            let link = &self.map.links()[step.link];
            plain_cost += if self.map.tag(&link.tag) == free { 0.0 } else { link.cost };
            let Some(boarding) = self.boarding_of(step.link, self.is_reversed(step.link, to)) else {
                seconds += link.cost / speed;
                continue;
            };
            let ride = self.ride_seconds(boarding, link.positions(), speed);
            if first_ride.is_none() {
                first_ride = Some((boarding, seconds));
                seconds = seconds.max(self.wait_behind(ahead_of(boarding, seconds), boarding, ride, comers));
            }
            seconds += ride;
        }
        // What its own costs add or take away is a preference, and counts as time.
        Estimate { seconds: seconds + (path.cost() - plain_cost) / speed, first_ride }
    }

    /// The share of their speed at which people walk a leg of a path.
    fn pace_between(&self, from: Position, to: Position) -> f64 {
        let Some((low, high)) = from.height().zip(to.height()) else { return 1.0 };
        let middle = self.map.locate(Position::new(from.midpoint(*to), Some(low.midpoint(high))));
        middle.map_or(1.0, |place| self.map.layers()[self.map.layer_of(&place)].pace[usize::from(high < low)])
    }

    fn ride_seconds(&self, boarding: Boarding, ends: [Position; 2], speed: f64) -> f64 {
        match boarding {
            Boarding::Lift { lift, .. } => {
                let [from, to] = ends.map(|end| self.stops[lift].iter().position(|&stop| stop == end).unwrap_or(0));
                self.facilities.lifts[lift].dwell + self.facilities.lifts[lift].travel * from.abs_diff(to) as f64
            }
            Boarding::Escalator { escalator, .. } => {
                let own = &self.facilities.escalators[escalator];
                gap(ends) / (own.speed + speed * own.walking.rough_mean())
            }
        }
    }

    /// In seconds from now, until one with so many before it steps on.
    fn wait_behind(&self, ahead: usize, boarding: Boarding, ride: f64, comers: &Comers) -> f64 {
        match boarding {
            Boarding::Escalator { escalator, .. } => ahead as f64 / self.facilities.escalators[escalator].flow,
            Boarding::Lift { lift, stop } => {
                // The car serves the stops in turn, so between two loads from here it takes one from each other stop.
                let capacity = self.facilities.lifts[lift].capacity as usize;
                let (loads_here, car) = (ahead / capacity, &self.state.cars[lift]);
                let loads_before = |other: u32| {
                    let waiting = comers.get(&Boarding::Lift { lift, stop: other }).map_or(0, Vec::len);
                    waiting.div_ceil(capacity).min(loads_here + usize::from(car.turn_of(other) < car.turn_of(stop)))
                };
                let other_stops = (0..self.stops[lift].len() as u32).filter(|&other| other != stop);
                let other_loads: usize = other_stops.map(loads_before).sum();
                // Stepping in takes about as long as stepping out.
                let round_trip = 2.0 * (ride + capacity as f64 * STEPPING_OUT);
                (loads_here + other_loads) as f64 * round_trip + ride
            }
        }
    }
}
