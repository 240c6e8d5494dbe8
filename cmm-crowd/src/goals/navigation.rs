//! Tells the host how an agent is getting on.

use cmm_map::Position;
use glam::{DVec2, Vec2};

use crate::api::goal::Stage;
use crate::api::navigation::{Navigation, Status};
use crate::store::intent::Mode;
use crate::store::roster::{Activity, Slot};
use crate::store::route::{Ending, origin};
use crate::world::World;

impl World {
    pub(crate) fn navigation_at(&self, index: usize) -> Navigation {
        let (body, aim) = (&self.columns.bodies[index], &self.columns.aims[index]);
        let (state, control) = (&self.roster.slots[body.slot as usize], self.controls.get(&body.slot));
        let (is_paused, is_held, is_manual) =
            control.map_or((false, false, false), |own| (own.pause.is_some(), own.is_held, own.is_manual));
        let desired_velocity = if is_manual {
            self.columns.velocities[index]
        } else {
            aim.heading() * aim.speed * f32::from(!is_paused && !is_held)
        };
        let (mut from, mut remaining_distance) = (self.columns.positions[index], 0.0);
        for to in self.known_way(index) {
            remaining_distance += std::mem::replace(&mut from, *to).distance(*to);
        }
        if matches!(state.activity, Activity::Walking | Activity::AtLink) && state.has_destination {
            remaining_distance += f64::from(state.route.beyond);
        }
        Navigation {
            status: self.status_at(index),
            next_corner: self.crossing_of(body.slot).map(|own| own.far_end).or_else(|| self.known_way(index).next()),
            remaining_distance,
            desired_velocity: desired_velocity.into(),
            facing: self.facing_at(index).into(),
            speed: body.speed.into(),
            acceleration: body.acceleration.into(),
            priority: body.priority.into(),
            profile: state.profile,
            is_paused,
            is_held,
            is_manual,
        }
    }

    fn status_at(&self, index: usize) -> Status {
        let slot = self.columns.bodies[index].slot;
        let state = &self.roster.slots[slot as usize];
        if let Some(crossing) = self.crossing_of(slot) {
            return self.link_status(crossing, index);
        }
        match state.activity {
            Activity::Barred => Status::Blocked,
            Activity::Beside => Status::Arrived,
            _ if state.has_arrived => Status::Arrived,
            _ if self.columns.presses[index].mode == Mode::Walking && state.guide().progress.is_stuck() => {
                Status::Blocked
            }
            _ if matches!(state.stage(), None | Some(Stage::Drive(_))) => Status::Idle,
            Activity::Walking if state.route.shortfall.is_some() => Status::Partial,
            Activity::Walking | Activity::Closing => Status::Walking,
            _ => Status::Planning,
        }
    }

    pub(super) fn facing_at(&self, index: usize) -> Vec2 {
        let (slot, aim) = (self.columns.bodies[index].slot, &self.columns.aims[index]);
        let of_its_way = || {
            let last = self.roster.slots[slot as usize].last_heading();
            let is_standing = self.columns.presses[index].mode == Mode::Standing;
            if is_standing { last } else { self.columns.velocities[index].normalize_or(aim.offset.normalize_or(last)) }
        };
        self.controls.get(&slot).map_or_else(of_its_way, |control| control.facing)
    }

    /// The corners that it has yet to pass, and its goal if that comes next.
    pub(crate) fn known_way(&self, index: usize) -> impl Iterator<Item = Position> {
        let (body, here) = (&self.columns.bodies[index], self.columns.position(&self.map, index));
        let state: &Slot = &self.roster.slots[body.slot as usize];
        let (origin, is_walking) = (origin(&self.map), state.activity == Activity::Walking);
        let corners = state.route.corners.get(state.guide().next as usize..).filter(|_| is_walking).unwrap_or_default();
        let point_of = move |corner: usize| corners.get(corner).map_or(state.goal_point, |own| own.point(origin));
        let mut half = self.columns.walls[index].half;
        let passed = corners.iter().enumerate().map(move |(number, corner)| {
            let before = number.checked_sub(1).map_or(*here, point_of);
            let point: DVec2 = corner.passed_at(origin, [before, point_of(number + 1)], body.radius);
            if here.height().is_some() {
                half = self.map.locate_near(half, point).map_or(half, |place| place.half());
            }
            self.map.position_at(half, point)
        });
        let ends = is_walking && state.route.ending == Ending::Goal || state.activity == Activity::Closing;
        passed.chain(ends.then(|| state.goal()))
    }

    /// From its place to the end of its route. What lies beyond the corners that it knows is planned here.
    pub(crate) fn route_at(&self, index: usize) -> Vec<Position> {
        let body = &self.columns.bodies[index];
        let state = &self.roster.slots[body.slot as usize];
        let mut route =
            Vec::from_iter([self.columns.position(&self.map, index)].into_iter().chain(self.known_way(index)));
        let goes_on = matches!(state.route.ending, Ending::Link | Ending::Horizon) && state.has_destination;
        if !(matches!(state.activity, Activity::Walking | Activity::AtLink) && goes_on) {
            return if route.len() > 1 { route } else { Vec::new() };
        }
        route.extend(state.crossing.as_ref().map(|crossing| crossing.far_end));
        let query = self.doors.query_of(&self.planning.profiles, state.profile);
        let query = query.radius(body.radius.into()).snap(body.radius.into());
        let mut planner = self.planning.planner.clone();
        if let Ok(rest) = planner.path(route[route.len() - 1], state.goal(), query) {
            route.extend(rest.positions().skip(1));
        }
        route
    }
}
