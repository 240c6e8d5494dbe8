//! Those who have no way on: they walk up to a door that will open, and try again when anything does.

use cmm_crowd::internal::are_level;
use cmm_crowd::{AgentId, Crowd, Goal, Position, Status};
use cmm_levels::internal::quote;
use cmm_map::{CorridorMap, Door, Floor};
use cmm_query::QueryError;
use cmm_query::internal::{check_way, crosses};
use glam::DVec2;

use super::state::Activity;
use super::{JourneyEvent, Journeys};

impl Journeys {
    pub(super) fn find_no_route(&mut self, crowd: &mut Crowd, id: AgentId) {
        match self.activity(id) {
            // Its place in a queue, or the ground past a gate, is beyond a closed door.
            Activity::Joining(_) | Activity::Queuing(_) | Activity::Called(_) => {}
            // The way for which it had left a ride has closed.
            Activity::Walking if self.ride_profiles.reset(crowd, id) => self.resume(crowd, id),
            Activity::Walking if self.walk_up_to_door(crowd, id) => {
                self.set_party_activity(crowd, id, Activity::Blocked)
            }
            Activity::Walking if self.learn_more_exits(crowd, id) => self.resume(crowd, id),
            Activity::Blocked => {}
            _ => self.events.push(JourneyEvent::NoRoute(id)),
        }
    }

    /// Says whether there is one.
    fn walk_up_to_door(&mut self, crowd: &mut Crowd, id: AgentId) -> bool {
        self.ground_before_door(crowd, id).is_some_and(|ground| self.send(crowd, id, ground).is_ok())
    }

    /// A strip before the first closed door on the way that it will have once the doors open.
    fn ground_before_door(&self, crowd: &mut Crowd, id: AgentId) -> Option<Goal> {
        self.state.doors_to_open.first()?;
        let (door, side) = self.door_in_the_way(crowd, id, |name| self.state.doors_to_open.contains(name))?;
        Some(strip_before(door.ends, side, crowd.glance(id)?.radius()))
    }

    /// The first closed door on the way that it would have if some were open, and a point on its own side of that.
    fn door_in_the_way(
        &self,
        crowd: &mut Crowd,
        id: AgentId,
        opens: impl Fn(&str) -> bool,
    ) -> Option<(&Door, Position)> {
        let (map, agent, traveller) = (&self.map, crowd.glance(id)?, self.traveller(id)?);
        let (start, radius) = (agent.place(), agent.radius());
        let opening = map.doors().iter().filter(|door| opens(&door.name)).filter_map(|door| map.door(&door.name));
        let query = opening.fold(crowd.query_of(agent).snap(radius), |query, door| query.door(door, true));
        let ways = self.targets_of(traveller).into_iter().filter_map(|target| {
            let goal = map.position_of(&target.samples(map, radius).next()?);
            let path = crowd.planner().rough_path(start, goal, query.clone()).ok()?;
            Some((path.length(), Vec::from_iter(path.positions())))
        });
        let (_, way) = ways.min_by(|a, b| a.0.total_cmp(&b.0))?;
        first_closed_door(map, crowd.open_doors(), &way)
    }

    /// In words, for one who has no way on.
    pub(crate) fn why_blocked(&self, crowd: &mut Crowd, id: AgentId) -> String {
        if let Some((door, _)) = self.door_in_the_way(crowd, id, |_| true) {
            let when = if self.state.doors_to_open.contains(&door.name) { ", and will open" } else { "" };
            return format!("the door {} is closed{when}", quote(&door.name));
        }
        let exits = self.traveller(id).filter(|own| self.stage_of(own).is_none()).map(|own| self.exits_of(own));
        if let Some(&exit) = exits.iter().flatten().find(|&&exit| !self.is_exit_open(exit as usize)) {
            return format!("the exit {} is closed", quote(&self.facilities.exits[exit as usize].name));
        }
        let targets = self.traveller(id).map(|own| self.targets_of(own)).unwrap_or_default();
        let start = crowd.glance(id).and_then(|agent| self.map.locate(agent.place()));
        let widest =
            targets.iter().flat_map(|target| target.samples(&self.map, 0.0)).filter_map(|goal| {
                match check_way(&self.map, &start?, &goal, crowd.glance(id)?.radius()) {
                    Err(QueryError::TooWide { widest, .. }) => Some(widest),
                    _ => None,
                }
            });
        widest.reduce(f64::max).map_or("walls, blocks or excluded ground cut its goal off".into(), |widest| {
            format!("the widest way to its goal is only {:.2} m wide", 2.0 * widest)
        })
    }

    pub(super) fn unblock(&mut self, crowd: &mut Crowd) {
        let expects_doors = !self.state.doors_to_open.is_empty();
        let is_cut_off = |crowd: &Crowd, id| crowd.navigation(id).is_ok_and(|now| now.status == Status::Blocked);
        for id in self.travellers_where(crowd, |activity| matches!(activity, Activity::Blocked | Activity::Walking)) {
            match self.activity(id) {
                Activity::Blocked => self.resume(crowd, id),
                // The crowd tries again by itself, but knows nothing of the doors that will open.
                Activity::Walking if expects_doors && is_cut_off(crowd, id) && self.walk_up_to_door(crowd, id) => {
                    self.set_party_activity(crowd, id, Activity::Blocked);
                }
                _ => {}
            }
        }
    }

    /// Those who may leave by an exit that has opened or closed choose again.
    pub(super) fn reconsider_exit(&mut self, crowd: &mut Crowd, exit: u32) {
        let is_free = |activity| matches!(activity, Activity::Walking | Activity::Blocked);
        for id in self.travellers_where(crowd, is_free) {
            let Some(traveller) = self.traveller(id).filter(|own| self.stage_of(own).is_none()) else { continue };
            if traveller.exits.contains(&exit) || self.itineraries[traveller.journey as usize].exits.contains(&exit) {
                self.traveller_mut(id).into_iter().for_each(|traveller| traveller.chosen_exit = None);
                self.resume(crowd, id);
            }
        }
    }
}

/// The first closed door that a way crosses, and a point on the near side of it.
pub fn first_closed_door<'a>(
    map: &'a CorridorMap,
    are_open: &[bool],
    way: &[Position],
) -> Option<(&'a Door, Position)> {
    way.windows(2).find_map(|leg| {
        let closed = map.doors().iter().zip(are_open).filter(|entry| !entry.1).map(|entry| entry.0);
        let crossings = closed.filter_map(|door| {
            let share = crosses([*leg[0], *leg[1]], door.ends)?;
            let height = leg[0].height().zip(leg[1].height()).map(|(from, to)| from + (to - from) * share);
            let is_on_its_floor = match door.floor {
                Floor::At(own) => are_level(Position::new(*leg[0], height), Position::new(*leg[0], Some(own))),
                _ => true,
            };
            is_on_its_floor.then_some((share, door, height))
        });
        let (_, door, height) = crossings.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some((door, Position::new(*leg[0], height)))
    })
}

/// The same for all of about one size, so that they stop at each other's edge.
fn strip_before([a, b]: [DVec2; 2], side: Position, radius: f64) -> Goal {
    let normal = (b - a).perp().normalize();
    let back = normal * normal.dot(*side - a).signum();
    let depth = (2.0 * radius + 0.5).floor() / 2.0 + 0.8;
    let corners = [a, b, b + back * depth, a + back * depth];
    Goal::area(corners.map(|corner| Position::new(corner, side.height().map(|height| (height * 4.0).round() / 4.0))))
}
