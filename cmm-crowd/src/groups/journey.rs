//! Takes each group through the stages of its goal.

use cmm_map::{Location, Position};
use cmm_query::internal::{nearest_fit, scramble};
use cmm_query::{Planner, Query};
use glam::DVec2;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::kinds::Kind;
use super::member::Tie;
use super::squad::{Phase, Squad};
use super::track::Track;
use crate::api::agent::Event;
use crate::api::goal::{Goal, Stage, Target};
use crate::routing::blockade::Passer;
use crate::routing::{Planning, nearest, point_in, random_place};
use crate::store::itinerary::Milestone;
use crate::world::World;

/// A group goes round gaps that are narrower than twice this, in metres, if it is wider itself...
const ROOMY: f64 = 0.65;
/// ...unless that is longer by this share and so many metres.
const DETOUR: [f64; 2] = [1.3, 20.0];

/// A group's way as far as it is walked in one piece.
struct Way {
    points: Vec<DVec2>,
    beyond_link: Option<Position>,
    cost: f64,
    end: Position,
}

/// Moves each bend that is in the open outwards, so that a group's inner side keeps off the dear or excluded ground there.
fn swing_wide(planner: &Planner, query: &Query, points: &mut [DVec2], [radius, half_width]: [f64; 2]) {
    let map = planner.map();
    if map.areas().is_empty() || map.floors().is_some() {
        return;
    }
    for index in 1..points.len().saturating_sub(1) {
        let [before, bend, after] = [points[index - 1], points[index], points[index + 1]];
        let Some(outward) = ((bend - before).normalize_or_zero() - (after - bend).normalize_or_zero()).try_normalize()
        else {
            continue;
        };
        let Some(place) = map.locate(bend).filter(|place| place.clearance() > 2.0 * half_width) else { continue };
        let rate = |from: DVec2, to: DVec2| planner.rate_along((from, place.half()), to, query.clone());
        let is_no_worse = |wide: &Location| {
            let start = (wide.point(), wide.half());
            [before, after]
                .into_iter()
                .all(|end| planner.is_free(start, end, radius) && rate(start.0, end) <= 1.01 * rate(bend, end))
        };
        if rate(bend, bend - outward * half_width) > rate(bend, bend + outward * half_width) {
            let wide = [1.0, 0.5]
                .into_iter()
                .filter_map(|share| map.locate(bend + outward * share * half_width))
                .find(is_no_worse);
            points[index] = wide.map_or(bend, |wide| wide.point());
        }
    }
}

impl Squad {
    /// Gives a group a track for its present stage, or sets it to rest.
    pub(super) fn plan(&mut self, world: &mut World) {
        self.see_members(&world.map, &world.roster, &world.columns);
        let mean = self.members.iter().map(|member| member.now.position).sum::<DVec2>() / self.members.len() as f64;
        let nearest = self
            .members
            .iter()
            .map(|member| member.now)
            .min_by(|a, b| a.position.distance(mean).total_cmp(&b.position.distance(mean)));
        let Some(middle) = nearest else { return };
        let radius = self.members.iter().map(|member| f64::from(member.now.radius)).fold(0.0, f64::max);
        let Some(here) = world.map.locate_near(world.columns.walls[middle.index].half, middle.position) else { return };
        let start = nearest_fit(&world.map, middle.place(), radius, 4.0 * radius, None).unwrap_or(here);
        let (width, from) = (self.width(), world.map.position_of(&start));

        let mut best: Option<(Way, Position, u32)> = None;
        for (place, target) in self.places_for(world, &start, radius) {
            let way = self.way_for(world, [from, place], radius, f64::from(width));
            if let Some(way) = way.filter(|way| best.as_ref().is_none_or(|best| way.cost < best.0.cost)) {
                best = Some((way, place, target));
                if self.stage() == Some(&Stage::Roam) {
                    break;
                }
            }
        }
        self.is_cut_short = false;
        if best.is_none() {
            best = self.come_near(world, &start, radius, width.into());
        }
        if best.is_none() && self.stage().is_some() {
            world.events.extend(self.members.iter().map(|member| Event::NoRoute(member.id)));
        }
        self.phase = if best.is_some() { Phase::Walking } else { Phase::Resting };
        self.destination = best.as_ref().map(|best| (best.1, best.2));
        self.beyond_link = best.as_ref().and_then(|best| best.0.beyond_link);
        // A formation that has nowhere to go forms up where it is.
        let in_place = (matches!(self.group.kind, Kind::Formation(_)) && self.stops()).then(|| vec![start.point()]);
        let way = self.track.as_ref().map_or(glam::Vec2::X, |track| track.sample(track.last()).way);
        self.members.iter().for_each(|member| world.take_charge(member.id.slot));
        match best.map(|best| best.0.points).or(in_place) {
            Some(points) => self.take_track(&world.map, Track::new(&world.map, &start, points, self.girth(), way)),
            None => {
                self.track = None;
                self.members.iter_mut().for_each(|member| member.tie = Tie::Led);
            }
        }
        (self.last_turn, self.next_turn) = (world.clock, world.clock);
    }

    /// Where the group's present stage may end, and the index of each target.
    fn places_for(&self, world: &World, start: &Location, radius: f64) -> Vec<(Position, u32)> {
        let planner = &world.planning.planner;
        const ROAMING_TRIES: usize = 8;
        match self.stage() {
            Some(Stage::Reach(targets)) => {
                let place = |target: &Target| match target {
                    Target::Point(point) => Some(*point),
                    Target::Path(points) => points.last().copied(),
                    Target::Near(point) => {
                        Some(world.map.position_of(&nearest_fit(&world.map, *point, radius, f64::INFINITY, None)?))
                    }
                    Target::Area(ring, height) => {
                        let middle = ring.iter().sum::<DVec2>() / ring.len().max(1) as f64;
                        let edge = point_in(&world.map, (ring, *height), start.point(), radius)?;
                        let inside = edge.point().move_towards(middle, f64::from(self.width()));
                        Some(
                            world
                                .map
                                .position_of(&point_in(&world.map, (ring, *height), inside, radius).unwrap_or(edge)),
                        )
                    }
                };
                targets.iter().zip(0..).filter_map(|(target, index)| Some((place(target)?, index))).collect()
            }
            Some(Stage::Roam) => {
                let seed = world.options.seed ^ scramble(u64::from(self.id.0) << 32 | u64::from(self.itinerary.trips));
                let mut random = Pcg64Mcg::seed_from_u64(seed);
                let place = |tries| random_place(planner, start, radius, tries >= ROAMING_TRIES / 2, &mut random);
                let fresh = (0..ROAMING_TRIES).map(place).map(|place| (world.map.position_of(&place), 0));
                self.destination.into_iter().chain(fresh).collect()
            }
            Some(&Stage::Follow(leader)) => {
                Vec::from_iter(world.roster.find(leader).map(|index| (world.columns.position(&world.map, index), 0)))
            }
            _ => Vec::new(),
        }
    }

    /// For a goal that is only to be come near, and cannot be reached: the way of its first member, as far as that gets.
    fn come_near(
        &mut self,
        world: &mut World,
        start: &Location,
        radius: f64,
        width: f64,
    ) -> Option<(Way, Position, u32)> {
        let Some(Stage::Reach(targets)) = self.stage() else { return None };
        let (point, target) = targets.iter().zip(0..).find_map(|(target, index)| match target {
            Target::Near(point) => Some((*point, index)),
            _ => None,
        })?;
        let (from, goal) =
            (world.map.position_of(start), nearest::within_walls(&world.planning.planner, point, start, radius)?);
        let way = self.way_for(world, [from, world.map.position_of(&goal)], radius, width).or_else(|| {
            let query = world.planning.blockade.obstruct(
                self.query(world).radius(radius),
                &world.map,
                self.passer(world, radius),
            );
            let end = nearest::reached(&mut world.planning.planner, [start, &goal], &query, radius)?;
            self.is_cut_short =
                !world.planning.planner.is_excluded((goal.point(), goal.half()), goal.point(), &self.query(world));
            self.way_for(world, [from, world.map.position_of(&end)], radius, width)
        })?;
        let end = way.end;
        Some((way, end, target))
    }

    fn query(&self, world: &World) -> Query {
        let profile = world.roster.slots[self.members[0].id.index()].profile;
        world.doors.query_of(&world.planning.profiles, profile)
    }

    fn passer(&self, world: &World, radius: f64) -> Passer {
        Passer::new(&world.controls, self.members[0].id.slot, radius)
    }

    /// Round the walls of held agents, if it would run into one.
    fn way_for(&self, world: &mut World, ends: [Position; 2], radius: f64, width: f64) -> Option<Way> {
        let (query, passer) = (self.query(world), self.passer(world, radius));
        let Planning { planner, blockade, .. } = &mut world.planning;
        let way = Self::roomy_way(planner, &query, ends, radius, width)?;
        let at = |point: DVec2| Position::new(point, ends[0].height());
        let mut posts = way.points.windows(2).filter_map(|pair| blockade.first_on([at(pair[0]), at(pair[1])], passer));
        if blockade.is_empty() || posts.next().is_none() {
            return Some(way);
        }
        let ends = ends.map(|end| Position::new(blockade.clear_of(end, passer), end.height()));
        Self::roomy_way(planner, &blockade.obstruct(query, &world.map, passer), ends, radius, 0.0)
    }

    fn roomy_way(
        planner: &mut Planner,
        query: &Query,
        [from, to]: [Position; 2],
        radius: f64,
        width: f64,
    ) -> Option<Way> {
        let mut way_of = |size: f64| {
            let roomy = query.clone().radius(size).clearance((width / 2.0 - size).max(0.0)).snap(size + radius);
            // An end may be moved off a wall, but not through it.
            let stays_in_sight = |end| {
                let moved = planner.nearest_valid(end, size, size + radius).ok().flatten();
                moved.is_some_and(|moved| planner.cast(end, moved.point(), 0.0).is_ok_and(|hit| hit.is_none()))
            };
            (size == radius || stays_in_sight(from) && stays_in_sight(to)).then_some(())?;
            let path = planner.rough_path(from, to, roomy).ok()?;
            let end = path.links().first().map_or(path.points().len(), |link| link.point + 1);
            let mut way = Way {
                points: path.points()[..end].to_vec(),
                beyond_link: path.positions().nth(end),
                cost: path.cost(),
                end: to,
            };
            // The size that was planned for may not fit at the end, where the members do.
            let last = path.positions().last()?;
            if size > radius && way.beyond_link.is_none() && *last != *to {
                planner.cast(last, *to, 0.99 * radius).ok()?.is_none().then_some(())?;
                way.points.push(*to);
            }
            swing_wide(planner, query, &mut way.points, [size, width / 2.0]);
            Some(way)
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
    pub(crate) fn last_leg(&self) -> Goal {
        match (self.beyond_link, self.stage(), self.destination) {
            (Some(point), ..) => Goal::point(point),
            (_, Some(Stage::Reach(targets)), Some((_, target))) => {
                Goal::of([Stage::Reach(Vec::from_iter(targets.get(target as usize).cloned()))])
            }
            _ => Goal::stand(),
        }
    }

    /// Moves a group that is at the end of its track on to what comes next.
    pub(super) fn finish_track(&mut self, world: &mut World) {
        self.phase = Phase::Planning;
        if self.beyond_link.is_some() {
            return;
        }
        if self.is_cut_short {
            // It keeps its goal, and plans again when something changes.
            world.events.extend(self.members.iter().map(|member| Event::NoRoute(member.id)));
            self.phase = Phase::Resting;
            return;
        }
        let (stops, scatters) = (self.stops(), self.scatters());
        let milestone = if stops { self.itinerary.finish() } else { self.itinerary.finish_stage() };
        // Those who were let go have each told of their own arrival.
        world.events.extend(self.members.iter().filter(|_| !scatters).filter_map(|member| milestone.event(member.id)));
        if matches!(milestone, Milestone::End | Milestone::Arrival) {
            world.events.push(Event::GroupArrived(self.id));
        }
        (self.destination, self.has_arrived) = (None, milestone == Milestone::End);
        if stops {
            if scatters {
                self.track = None;
                self.members.iter_mut().for_each(|member| member.tie = Tie::Led);
            }
            self.phase = Phase::Resting;
        }
    }

    /// Whether the agent that a group follows has gone too far from where the track ends.
    pub(super) fn has_lost_its_quarry(&self, world: &World) -> bool {
        let (Some(&Stage::Follow(leader)), Some((aimed, _))) = (self.stage(), self.destination) else { return false };
        let distance = aimed.distance(self.members[0].now.position);
        world
            .roster
            .find(leader)
            .map_or(true, |index| world.columns.positions[index].distance(*aimed) > 1.0 + 0.2 * distance)
    }
}
