//! The plugin in an app without a window.

use std::time::{Duration, Instant};

use bevy::gizmos::{GizmoAsset, GizmoPlugin};
use bevy::mesh::MeshPlugin;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use cmm_bevy::*;
use cmm_build::{Level, Role};

struct Game {
    app: App,
    folder: tempfile::TempDir,
}

#[derive(Resource, Default)]
struct Heard(Vec<(Entity, NavEventKind)>);

/// A hall 6 m wide.
fn save_hall(folder: &tempfile::TempDir, length: f64) {
    let mut level = Level::new();
    level.add_ring(Role::Walkable, [[0.0, 0.0], [length, 0.0], [length, 6.0], [0.0, 6.0]]);
    cmm_build::bake(&level).unwrap().save(folder.path().join("hall.cmm")).unwrap();
}

impl Game {
    fn new(frame_ms: u64) -> Self {
        let (mut app, folder) = (App::new(), tempfile::tempdir().unwrap());
        save_hall(&folder, 20.0);
        let assets = AssetPlugin {
            file_path: folder.path().display().to_string(),
            watch_for_changes_override: Some(true),
            ..default()
        };
        app.add_plugins((MinimalPlugins, assets, MeshPlugin, GizmoPlugin, NavPlugin::new(Plane::XZ), NavGizmosPlugin))
            .insert_resource(Time::<Fixed>::from_hz(10.0))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(frame_ms)))
            .init_resource::<Heard>()
            .add_systems(Update, |mut events: MessageReader<NavEvent>, mut heard: ResMut<Heard>| {
                heard.0.extend(events.read().map(|event| (event.entity, event.kind.clone())));
            });
        let map = app.world().resource::<AssetServer>().load("hall.cmm");
        app.insert_resource(ActiveMap(map));
        let mut game = Self { app, folder };
        game.wait_for_length(20.0);
        game
    }

    fn wait_for_length(&mut self, length: f64) {
        let start = Instant::now();
        while self
            .app
            .world()
            .get_resource::<Navigation>()
            .is_none_or(|navigation| navigation.map().bounds()[1].x != length)
        {
            assert!(start.elapsed().as_secs() < 60, "the map did not load");
            std::thread::sleep(Duration::from_millis(5));
            self.app.update();
        }
    }

    fn spawn(&mut self, bundle: impl Bundle, x: f32, z: f32) -> Entity {
        self.app.world_mut().spawn((bundle, Transform::from_xyz(x, 0.9, z))).id()
    }

    fn run(&mut self, frames: u32) -> Vec<(Entity, NavEventKind)> {
        (0..frames).for_each(|_| self.app.update());
        std::mem::take(&mut self.app.world_mut().resource_mut::<Heard>().0)
    }

    fn place(&self, entity: Entity) -> Vec3 {
        self.app.world().get::<Transform>(entity).unwrap().translation
    }
}

const EAST: Vec3 = Vec3::new(18.0, 0.0, 3.0);

#[test]
fn an_agent_arrives_is_followed_and_can_be_teleported_and_despawned() {
    let mut game = Game::new(100);
    let leader = game.spawn((NavAgent::new(0.4), NavGoal::Point(EAST)), 3.0, 3.0);
    let follower = game.spawn((NavAgent::new(0.3), NavGoal::Follow(leader)), -5.0, 3.0);
    assert!(game.run(200).contains(&(leader, NavEventKind::Arrived)));
    assert!(
        game.place(leader).distance(EAST.with_y(0.9)) < 0.5 && game.place(follower).distance(game.place(leader)) < 3.0
    );

    game.app.world_mut().entity_mut(leader).insert((Transform::from_xyz(2.0, 0.0, 1.0), NavGoal::Stand));
    game.run(200);
    assert!(game.place(leader).x < 2.5 && game.place(follower).x < 5.0);
    game.app.world_mut().despawn(leader);
    game.run(2);
    assert_eq!(game.app.world_mut().resource_mut::<Navigation>().crowd().len(), 1);
}

#[test]
fn the_frame_rate_changes_nothing() {
    let places = [20, 200].map(|frame_ms| {
        let mut game = Game::new(frame_ms);
        let agent = game.spawn((NavAgent::new(0.4), NavGoal::Point(EAST)), 3.0, 3.0);
        game.run(4000 / frame_ms as u32);
        (game.place(agent), **game.app.world().get::<NavVelocity>(agent).unwrap())
    });
    assert!(places[0] == places[1] && places[0].0.x > 7.0 && places[0].1.x > 1.2, "{places:?}");
}

#[test]
fn an_obstacle_bars_the_way_until_it_is_moved_and_a_bad_one_is_refused_once() {
    let mut game = Game::new(100);
    let gate = game.spawn(NavObstacle::rectangle(1.0, 8.0), 10.0, 3.0);
    let (flood, giant) =
        (game.spawn(NavObstacle::rectangle(99.0, 99.0), 0.0, 0.0), game.spawn(NavAgent::new(9.0), 5.0, 3.0));
    let agent = game.spawn((NavAgent::new(0.4), NavGoal::Point(EAST)), 3.0, 3.0);
    let heard = game.run(30);
    let refused =
        Vec::from_iter(heard.iter().filter(|event| matches!(event.1, NavEventKind::Refused(_))).map(|event| event.0));
    assert!(refused == [flood, giant] && heard.contains(&(agent, NavEventKind::NoRoute)), "{heard:?}");
    game.app.world_mut().get_mut::<Transform>(gate).unwrap().rotate_y(std::f32::consts::FRAC_PI_2);
    assert_eq!(game.run(200), [(agent, NavEventKind::Arrived)]);
    // The map can take this one, but the agent would have no room.
    let slab = game.spawn(NavObstacle::rectangle(99.0, 5.6), 10.0, 3.0);
    assert!(matches!(game.run(3)[..], [(entity, NavEventKind::Refused(_))] if entity == slab));
    game.app.world_mut().despawn(gate);
    game.run(1);
    assert_eq!(game.app.world().resource::<Navigation>().map().summary().walkable_area, 120.0);
}

#[test]
fn a_changed_file_is_reloaded_under_agents_and_obstacles() {
    let mut game = Game::new(100);
    game.spawn(NavObstacle::rectangle(1.0, 1.0), 10.0, 3.0);
    let agent = game.spawn((NavAgent::new(0.4), NavGoal::Point(EAST.with_x(28.0))), 3.0, 3.0);
    assert_eq!(game.run(5), [(agent, NavEventKind::NoRoute)]);
    save_hall(&game.folder, 30.0);
    game.wait_for_length(30.0);
    assert!(game.run(250).contains(&(agent, NavEventKind::Arrived)));
    assert_eq!(game.app.world().resource::<Navigation>().map().summary().walkable_area, 179.0);
}

#[test]
fn gizmos_draw_the_walls_and_the_agents() {
    let mut game = Game::new(100);
    game.spawn(NavAgent::new(0.5), 3.0, 2.0);
    game.run(3);
    let gizmos = game.app.world().resource::<Assets<GizmoAsset>>();
    let points = Vec::from_iter(gizmos.iter().flat_map(|(_, gizmo)| gizmo.buffer().buffer().strip_positions.clone()));
    let on_body =
        |point: &&Vec3| (point.distance(Vec3::new(3.0, 0.9, 2.0)) - 0.5).abs() < 1e-4 && (point.y - 0.9).abs() < 1e-4;
    assert!(points.contains(&Vec3::new(20.0, 0.0, 6.0)) && points.iter().filter(on_body).count() >= 12);
}
