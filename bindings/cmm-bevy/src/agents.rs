//! Keeps the crowd in step with the entities.

use bevy::prelude::*;
use cmm_crowd::{Agent, AgentId, Crowd, CrowdError, Event, Goal};
use cmm_map::{CorridorMap, Position};

use crate::components::{NavAgent, NavControl, NavEvent, NavEventKind, NavGoal, NavPath, NavState, NavVelocity};
use crate::navigation::{Enrolled, Navigation, Settings};
use crate::plane::Plane;

/// By bits, so that a NaN is refused only once.
fn differ(a: f32, b: f32) -> bool {
    a.to_bits() != b.to_bits()
}

fn has_moved(plane: Plane, [before, now]: [Vec3; 2]) -> bool {
    let [before, now] = [before, now].map(|point| plane.to_map(point));
    // A change of height is a teleport only if it may be to another floor.
    now.rise_to(before) >= CorridorMap::HEIGHT_TOLERANCE
        || before.to_array().map(f64::to_bits) != now.to_array().map(f64::to_bits)
}

/// Makes a call for each field that has changed, and gives the refusals.
fn adjust(
    crowd: &mut Crowd,
    plane: Plane,
    id: AgentId,
    [old, new]: [&NavControl; 2],
) -> impl Iterator<Item = CrowdError> + use<> {
    let facing_bits = |control: &NavControl| control.facing.map(|facing| facing.to_array().map(f32::to_bits));
    let outcomes = [
        differ(old.acceleration, new.acceleration).then(|| crowd.set_acceleration(id, new.acceleration.into())),
        differ(old.priority, new.priority).then(|| crowd.set_priority(id, new.priority.into())),
        (old.profile != new.profile).then(|| crowd.assign_profile(id, new.profile)),
        differ(old.stopping_distance, new.stopping_distance)
            .then(|| crowd.set_stopping_distance(id, new.stopping_distance.into())),
        differ(old.turn_rate, new.turn_rate).then(|| crowd.set_turn_rate(id, new.turn_rate.into())),
        (facing_bits(old) != facing_bits(new))
            .then(|| crowd.face(id, new.facing.map(|facing| plane.to_map(facing).xy()))),
        ([old.layers, old.mask] != [new.layers, new.mask])
            .then(|| crowd.set_avoidance_layers(id, new.layers, new.mask)),
        (old.is_paused != new.is_paused).then(|| crowd.pause(id, new.is_paused)),
        (old.is_held != new.is_held).then(|| crowd.hold(id, new.is_held)),
        (old.is_manual != new.is_manual).then(|| crowd.set_manual(id, new.is_manual)),
    ];
    outcomes.into_iter().flatten().filter_map(Result::err)
}

impl Navigation {
    fn nearest_fit(&mut self, translation: Vec3, radius: f64) -> Result<Position, CrowdError> {
        let wanted = self.plane.to_map(translation);
        let place = self.planner.nearest_valid(wanted, radius, f64::INFINITY)?;
        Ok(place.map_or(wanted, |place| self.map().position_of(&place)))
    }

    fn admit(&mut self, settings: &Settings) -> Result<AgentId, CrowdError> {
        let NavAgent { radius, speed } = settings.agent;
        let place = self.nearest_fit(settings.translation, radius.into())?;
        self.crowd.add(Agent::at(place).radius(radius.into()).speed(speed.into()))
    }

    fn relocate(&mut self, id: AgentId, settings: &Settings) -> Result<(), CrowdError> {
        if settings.control.is_manual {
            return self.crowd.move_to(id, self.plane.to_map(settings.translation)).map(drop);
        }
        let place = self.nearest_fit(settings.translation, self.crowd.agent(id)?.radius)?;
        self.crowd.teleport(id, place)
    }

    /// Tells the crowd what has changed, and gives the refusals.
    fn update(&mut self, id: AgentId, old: &Settings, new: &Settings) -> Vec<CrowdError> {
        let outcomes = [
            has_moved(self.plane, [old.translation, new.translation]).then(|| self.relocate(id, new)),
            differ(old.agent.radius, new.agent.radius).then(|| self.crowd.set_radius(id, new.agent.radius.into())),
            differ(old.agent.speed, new.agent.speed).then(|| self.crowd.set_speed(id, new.agent.speed.into())),
        ];
        let adjustments = adjust(&mut self.crowd, self.plane, id, [&old.control, &new.control]);
        outcomes.into_iter().flatten().filter_map(Result::err).chain(adjustments).collect()
    }

    fn enrol(&mut self, entity: Entity, new: Settings) -> Vec<CrowdError> {
        if let Some(enrolled) = self.agents.get_mut(&entity) {
            match (enrolled.id, enrolled.settings.replace(new)) {
                (Some(id), Some(old)) => return self.update(id, &old, &new),
                (None, Some(old))
                    if has_moved(self.plane, [old.translation, new.translation])
                        || differ(old.agent.radius, new.agent.radius)
                        || differ(old.agent.speed, new.agent.speed) => {}
                _ => return Vec::new(),
            }
        }
        let admitted = self.admit(&new);
        self.bind(entity, Enrolled::new(admitted.as_ref().ok().copied(), Some(new)));
        match admitted {
            Ok(id) => self.update(id, &Settings { control: NavControl::default(), ..new }, &new),
            Err(refusal) => vec![refusal],
        }
    }

    fn dismiss(&mut self, entity: Entity) {
        if let Some(id) = self.agents.remove(&entity).and_then(|enrolled| enrolled.id) {
            self.entities.remove(&id);
            // The game may have removed it from the crowd itself.
            self.crowd.remove(id).ok();
        }
    }
}

pub fn enrol(
    mut navigation: ResMut<Navigation>,
    agents: Query<(Entity, &NavAgent, &Transform, Option<&NavControl>)>,
    mut events: MessageWriter<NavEvent>,
) {
    for entity in Vec::from_iter(navigation.agents.keys().copied().filter(|&entity| !agents.contains(entity))) {
        navigation.dismiss(entity);
    }
    for (entity, &agent, transform, control) in &agents {
        let settings =
            Settings { agent, translation: transform.translation, control: control.copied().unwrap_or_default() };
        events
            .write_batch(navigation.enrol(entity, settings).into_iter().map(|cause| NavEvent::refusal(entity, cause)));
    }
}

pub fn give_orders(
    mut navigation: ResMut<Navigation>,
    goals: Query<(Entity, &NavGoal, Option<Ref<NavPath>>)>,
    mut events: MessageWriter<NavEvent>,
) {
    let (plane, navigation) = (navigation.plane, &mut *navigation);
    for (entity, &goal, path) in &goals {
        let leader = if let NavGoal::Follow(leader) = goal { navigation.agent(leader) } else { None };
        let Some(Enrolled { id: Some(id), goal: given, is_barred, keeps_goal, .. }) =
            navigation.agents.get_mut(&entity)
        else {
            continue;
        };
        let has_new_path = goal == NavGoal::Path && path.as_ref().is_some_and(Ref::is_changed);
        let is_as_given = given.replace((goal, leader)) == Some((goal, leader)) && !has_new_path;
        if std::mem::take(keeps_goal) || is_as_given {
            continue;
        }
        let goal = match goal {
            NavGoal::Stand | NavGoal::Follow(_) => leader.map_or(Goal::stand(), Goal::follow),
            NavGoal::Point(point) => Goal::point(plane.to_map(point)),
            NavGoal::Near(point) => Goal::near(plane.to_map(point)),
            NavGoal::Path => {
                path.map_or(Goal::stand(), |path| Goal::path(path.0.iter().map(|&point| plane.to_map(point))))
            }
            NavGoal::Roam => Goal::roam(),
            NavGoal::Wander => Goal::wander(),
            NavGoal::Drive(velocity) => Goal::drive(plane.to_map(velocity).xy()),
        };
        let outcome =
            navigation.crowd.go_to(*id, goal).inspect_err(|_| drop(navigation.crowd.go_to(*id, Goal::stand())));
        *is_barred = matches!(&outcome, Err(CrowdError::Query(cause)) if cause.is_no_path());
        events.write_batch(outcome.err().map(|cause| {
            if *is_barred { NavEvent { entity, kind: NavEventKind::NoRoute } } else { NavEvent::refusal(entity, cause) }
        }));
    }
}

pub fn step(
    mut navigation: ResMut<Navigation>,
    time: Res<Time>,
    mut bodies: Query<(Entity, &mut Transform, &mut NavVelocity, Option<&mut NavState>)>,
    mut events: MessageWriter<NavEvent>,
) -> Result {
    let Navigation { crowd, plane, agents, entities, .. } = &mut *navigation;
    crowd.step(time.delta_secs_f64())?;
    for (entity, mut transform, mut velocity, report) in &mut bodies {
        let Some(Enrolled { id: Some(id), settings: Some(settings), .. }) = agents.get_mut(&entity) else { continue };
        let Ok(state) = crowd.agent(*id) else { continue };
        // On a flat map the height is the game's own.
        let height = state.height.or(plane.to_map(transform.translation).height());
        settings.translation = plane.to_world(Position::new(state.position, height));
        transform.reborrow().map_unchanged(|transform| &mut transform.translation).set_if_neq(settings.translation);
        velocity.set_if_neq(NavVelocity(plane.to_world(state.velocity)));
        if let Some(mut report) = report {
            let now = crowd.navigation(*id)?;
            report.set_if_neq(NavState {
                status: now.status,
                next_corner: now
                    .next_corner
                    .map(|corner| plane.to_world(Position::new(*corner, corner.height().or(height)))),
                remaining_distance: now.remaining_distance as f32,
                desired_velocity: plane.to_world(now.desired_velocity),
                facing: plane.to_world(now.facing),
            });
        }
    }
    events.write_batch(crowd.events().iter().filter_map(|event| {
        let (id, kind) = match *event {
            Event::Arrived(id) => (id, NavEventKind::Arrived),
            Event::Stuck(id) => (id, NavEventKind::Stuck),
            Event::AtLink(id, link) => (id, NavEventKind::AtLink(link)),
            Event::NoRoute(id) => (id, NavEventKind::NoRoute),
            _ => return None,
        };
        Some(NavEvent { entity: *entities.get(&id)?, kind })
    }));
    Ok(())
}
