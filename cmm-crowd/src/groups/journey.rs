//! Takes each group through the stages of its goal.

use cmm_map::{Location, Position};
use cmm_query::Planner;
use cmm_query::internal::{nearest_fit, scramble};
use glam::DVec2;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::kinds::Kind;
use super::member::Tie;
use super::squad::{Phase, Squad};
use super::track::Track;
use crate::api::agent::Event;
use crate::api::goal::{Goal, Stage, Target};
use crate::crowd::Crowd;
use crate::routing::point_in;

/// A group goes round gaps that are narrower than twice this, in metres, if it is wider itself...
const ROOMY: f64 = 0.65;
/// ...unless that is longer by this share and so many metres.
const DETOUR: [f64; 2] = [1.3, 20.0];

/// A group's way as far as it is walked in one piece.
struct Way {
    points: Vec<DVec2>,
    beyond_link: Option<Position>,
    cost: f64,
}

impl Crowd {
    /// Gives a group a track for its present stage, or sets it to rest.
    pub(super) fn plan_group(&mut self, squad: &mut Squad, planner: &mut Planner) {
        squad.see_members(&self.map, &self.roster, &self.columns);
        let mean = squad.members.iter().map(|member| member.now.position).sum::<DVec2>() / squad.members.len() as f64;
        let nearest = squad
            .members
            .iter()
            .map(|member| member.now)
            .min_by(|a, b| a.position.distance(mean).total_cmp(&b.position.distance(mean)));
        let Some(middle) = nearest else { return };
        let radius = squad.members.iter().map(|member| f64::from(member.now.radius)).fold(0.0, f64::max);
        let Some(here) = self.map.locate_near(self.columns.walls[middle.index].half, middle.position) else { return };
        let start = nearest_fit(&self.map, middle.place(), radius, 4.0 * radius, None).unwrap_or(here);
        let width = squad.width();

        let mut best: Option<(Way, Position, u32)> = None;
        for (place, target) in self.places_for(squad, &start, radius) {
            let way = self.way_for(squad, planner, [self.map.position_of(&start), place], radius, f64::from(width));
            if let Some(way) = way.filter(|way| best.as_ref().is_none_or(|best| way.cost < best.0.cost)) {
                best = Some((way, place, target));
                if squad.stage() == Some(&Stage::Roam) {
                    break;
                }
            }
        }
        if best.is_none() && squad.stage().is_some() {
            self.events.extend(squad.members.iter().map(|member| Event::NoRoute(member.id)));
        }
        squad.phase = if best.is_some() { Phase::Walking } else { Phase::Resting };
        squad.destination = best.as_ref().map(|best| (best.1, best.2));
        squad.beyond_link = best.as_ref().and_then(|best| best.0.beyond_link);
        // A formation that has nowhere to go forms up where it is.
        let in_place = (matches!(squad.group.kind, Kind::Formation(_)) && squad.stops()).then(|| vec![start.point()]);
        let way = squad.track.as_ref().map_or(glam::Vec2::X, |track| track.sample(track.last()).way);
        squad.members.iter().for_each(|member| self.take_charge(member.id.slot));
        match best.map(|best| best.0.points).or(in_place) {
            Some(points) => squad.take_track(&self.map, Track::new(&self.map, &start, points, width / 2.0, way)),
            None => {
                squad.track = None;
                squad.members.iter_mut().for_each(|member| member.tie = Tie::Led);
            }
        }
        (squad.last_turn, squad.next_turn) = (self.clock, self.clock);
    }

    /// Where the group's present stage may end, and the index of each target.
    fn places_for(&self, squad: &Squad, start: &Location, radius: f64) -> Vec<(Position, u32)> {
        const ROAMING_TRIES: usize = 8;
        match squad.stage() {
            Some(Stage::Reach(targets)) => {
                let place = |target: &Target| match target {
                    Target::Point(point) => Some(*point),
                    Target::Area(ring, height) => {
                        let middle = ring.iter().sum::<DVec2>() / ring.len().max(1) as f64;
                        let edge = point_in(&self.map, (ring, *height), start.point(), radius)?;
                        let inside = edge.point().move_towards(middle, f64::from(squad.width()));
                        Some(
                            self.map.position_of(&point_in(&self.map, (ring, *height), inside, radius).unwrap_or(edge)),
                        )
                    }
                };
                targets.iter().zip(0..).filter_map(|(target, index)| Some((place(target)?, index))).collect()
            }
            Some(Stage::Roam) => {
                let seed = self.options.seed ^ scramble(u64::from(squad.id.0) << 32 | u64::from(squad.trips));
                let mut random = Pcg64Mcg::seed_from_u64(seed);
                let fresh = (0..ROAMING_TRIES).map(|_| {
                    (
                        self.map.position_of(
                            &self.prepared.sampler().reachable_from(start, radius, &mut || random.random()),
                        ),
                        0,
                    )
                });
                squad.destination.into_iter().chain(fresh).collect()
            }
            Some(&Stage::Follow(leader)) => {
                Vec::from_iter(self.roster.find(leader).map(|index| (self.columns.position(&self.map, index), 0)))
            }
            _ => Vec::new(),
        }
    }

    fn way_for(
        &self,
        squad: &Squad,
        planner: &mut Planner,
        [from, to]: [Position; 2],
        radius: f64,
        width: f64,
    ) -> Option<Way> {
        let profile = self.roster.slots[squad.members[0].id.index()].profile;
        let query = self.doors.apply(
            profile.and_then(|profile| self.planning.profiles.get(usize::from(profile.0))).cloned().unwrap_or_default(),
        );
        let mut way_of = |size: f64| {
            let query = query.clone().radius(size).clearance((width / 2.0 - size).max(0.0)).snap(size + radius);
            // An end may be moved off a wall, but not through it.
            let stays_in_sight = |end| {
                let moved = planner.nearest_valid(end, size, size + radius).ok().flatten();
                moved.is_some_and(|moved| planner.cast(end, moved.point(), 0.0).is_ok_and(|hit| hit.is_none()))
            };
            (size == radius || stays_in_sight(from) && stays_in_sight(to)).then_some(())?;
            let path = planner.path(from, to, query).ok()?;
            let end = path.links().first().map_or(path.points().len(), |link| link.point + 1);
            Some(Way {
                points: path.points()[..end].to_vec(),
                beyond_link: path.positions().nth(end),
                cost: path.cost(),
            })
        };
        let is_short = |way: &Way, least: f64| way.cost <= least * DETOUR[0] + DETOUR[1];
        // With only this size, one more table serves every group.
        let mut tight = None;
        if radius < ROOMY
            && ROOMY < width / 2.0
            && let Some(roomy) = way_of(ROOMY)
            && (is_short(&roomy, from.distance(*to)) || is_short(&roomy, tight.insert(way_of(radius)).as_ref()?.cost))
        {
            return Some(roomy);
        }
        tight.unwrap_or_else(|| way_of(radius))
    }

    /// What a member who is let go makes for.
    pub(crate) fn last_leg(squad: &Squad) -> Goal {
        match (squad.beyond_link, squad.stage(), squad.destination) {
            (Some(point), ..) => Goal::point(point),
            (_, Some(Stage::Reach(targets)), Some((_, target))) => {
                Goal::of([Stage::Reach(Vec::from_iter(targets.get(target as usize).cloned()))])
            }
            _ => Goal::stand(),
        }
    }

    /// Moves a group that is at the end of its track on to what comes next.
    pub(super) fn finish_track(&mut self, squad: &mut Squad) {
        squad.phase = Phase::Planning;
        if squad.beyond_link.is_some() {
            return;
        }
        let members = squad.members.iter().map(|member| member.id);
        if squad.stops() || squad.stage() == Some(&Stage::Roam) {
            self.events.extend(members.filter(|_| !squad.scatters()).map(Event::Arrived));
            self.events.push(Event::GroupArrived(squad.id));
        } else {
            self.events.extend(members.map(|id| Event::Passed(id, squad.stage as usize)));
            squad.stage = (squad.stage + 1) % squad.group.goal.stages.len() as u32;
            (squad.destination, squad.trips) = (None, squad.trips.wrapping_add(1));
            return;
        }
        (squad.destination, squad.trips) = (None, squad.trips.wrapping_add(1));
        if squad.stops() {
            if squad.scatters() {
                squad.track = None;
                squad.members.iter_mut().for_each(|member| member.tie = Tie::Led);
            }
            (squad.group.goal, squad.stage, squad.phase) = (Goal::stand(), 0, Phase::Resting);
        }
    }

    /// Whether the agent that a group follows has gone too far from where the track ends.
    pub(super) fn has_lost_its_quarry(&self, squad: &Squad) -> bool {
        let (Some(&Stage::Follow(leader)), Some((aimed, _))) = (squad.stage(), squad.destination) else { return false };
        let distance = aimed.distance(squad.members[0].now.position);
        self.roster
            .find(leader)
            .map_or(true, |index| self.columns.positions[index].distance(*aimed) > 1.0 + 0.2 * distance)
    }
}
