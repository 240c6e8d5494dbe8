//! The plugin in an app without a window.

use std::time::{Duration, Instant};

use bevy::ecs::component::Mutable;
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

impl Game {
    fn navigation(&mut self) -> Mut<'_, Navigation> {
        self.app.world_mut().resource_mut::<Navigation>()
    }

    fn change<C: Component<Mutability = Mutable>>(&mut self, entity: Entity, change: impl FnOnce(&mut C)) {
        change(&mut self.app.world_mut().get_mut::<C>(entity).unwrap());
    }

    fn state(&self, entity: Entity) -> NavState {
        *self.app.world().get::<NavState>(entity).unwrap()
    }
}

#[test]
fn a_written_transform_and_a_new_radius_keep_the_agent_and_its_group() {
    let mut game = Game::new(100);
    let entity = game.spawn(NavAgent::new(0.4), 3.0, 1.0);
    game.run(1);
    let id = game.navigation().agent(entity).unwrap();
    let group = game.navigation().crowd().add_group(crowd::Group::social(), [id]).unwrap();
    game.change(entity, |agent: &mut NavAgent| agent.radius = 2.0);
    assert!(matches!(game.run(3)[..], [(_, NavEventKind::Refused(_))]));
    game.change(entity, |transform: &mut Transform| transform.translation.x = f32::NAN);
    assert!(matches!(game.run(3)[..], [(_, NavEventKind::Refused(_))]) && game.place(entity).x == 3.0);
    game.change(entity, |transform: &mut Transform| transform.translation = EAST.with_x(15.0));
    game.change(entity, |agent: &mut NavAgent| agent.radius = 2.5);
    game.run(1);
    let state = game.navigation().crowd().agent(id).unwrap();
    assert!(state.group == Some(group) && state.radius == 2.5 && state.position.distance([15.0, 3.0].into()) < 0.1);
}

#[test]
fn controls_reach_the_crowd_and_the_state_comes_back() {
    let (mut game, mut control) = (Game::new(100), NavControl::default());
    (control.is_manual, control.facing, control.stopping_distance) = (true, Some(Vec3::Z), 3.0);
    let entity =
        game.spawn((NavAgent::new(0.4), NavGoal::Near(EAST.with_x(25.0)), control, NavState::default()), 3.0, 3.0);
    game.run(10);
    let state = game.state(entity);
    assert!(game.place(entity).x == 3.0 && state.desired_velocity.x > 0.1 && state.facing.distance(Vec3::Z) < 1e-3);
    assert!((game.navigation().route(entity)[1].x - 19.6).abs() < 0.05 && state.remaining_distance > 13.0);
    game.change(entity, |transform: &mut Transform| transform.translation.z = 9.0);
    game.run(1);
    assert!((game.place(entity).z - 5.6).abs() < 0.02);

    game.change(entity, |control: &mut NavControl| control.is_manual = false);
    assert!(game.run(150) == [(entity, NavEventKind::Arrived)] && (16.0..17.5).contains(&game.place(entity).x));
    game.change(entity, |control: &mut NavControl| control.is_paused = true);
    let (id, before) = (game.navigation().agent(entity).unwrap(), game.place(entity));
    game.navigation().add_impulse(id, Vec3::NEG_Z * 8.0).unwrap();
    game.run(8);
    assert!(game.place(entity).z < before.z - 1.5);

    let path = NavPath(vec![Vec3::new(10.0, 0.0, 1.0), Vec3::new(5.0, 0.0, 5.0)]);
    game.app.world_mut().entity_mut(entity).remove::<NavControl>().insert((NavGoal::Path, path));
    assert!(
        game.run(150) == [(entity, NavEventKind::Arrived)] && game.place(entity).xz().distance(Vec2::splat(5.0)) < 0.3
    );
}

/// A closed door across the hall, a link over it, some mud, and an agent that is bound for the far side.
fn furnish(game: &mut Game) -> [Entity; 3] {
    let door = NavDoor::new("gate", Vec2::NEG_Y * 3.0, Vec2::Y * 3.0).closed();
    let mud = NavArea::new("mud", [Vec2::ZERO, Vec2::X, Vec2::Y]);
    [
        game.spawn((door, mud), 10.0, 3.0),
        game.spawn(NavLink::new("jump", Vec2::NEG_X, Vec2::X).one_way().cost(3.0), 10.0, 1.0),
        game.spawn((NavAgent::new(0.4), NavGoal::Point(EAST)), 3.0, 3.0),
    ]
}

#[test]
fn a_loaded_game_goes_on_as_the_saved_one_through_edits() {
    let (mut first, mut second) = (Game::new(100), Game::new(100));
    let saved = furnish(&mut first);
    first.run(20);
    let (bytes, keys) = (first.navigation().save().unwrap(), Vec::from_iter(first.navigation().keys()));
    second.spawn((), 0.0, 0.0);
    let loaded = furnish(&mut second);
    let renamed = keys.iter().map(|&(entity, key)| (loaded[saved.iter().position(|&own| own == entity).unwrap()], key));
    assert!(second.navigation().load(&bytes[1..], []).is_err());
    second.navigation().load(&bytes, renamed).unwrap();

    let hashes = [(&mut first, saved), (&mut second, loaded)].map(|(game, [_, link, agent])| {
        game.run(2);
        game.change(link, |transform: &mut Transform| transform.translation.z = 5.0);
        assert_eq!(game.run(200), [(agent, NavEventKind::AtLink(0)), (agent, NavEventKind::Arrived)]);
        let map = game.navigation().map().clone();
        assert!([map.areas().len(), map.links().len(), map.doors().len()] == [1; 3] && map.links()[0].ends[0].y == 5.0);
        game.navigation().crowd().state_hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

/// The area that a mesh shows from a direction.
fn area_facing(mesh: &Mesh, up: Vec3) -> f32 {
    let triangles = mesh.triangles().unwrap().map(|triangle| triangle.vertices);
    triangles.map(|[a, b, c]| (b - a).cross(c - a).dot(up) / 2.0).sum()
}

#[test]
fn the_mesh_covers_the_room_of_a_disc_and_faces_up() {
    let mut game = Game::new(100);
    assert!((area_facing(&game.navigation().mesh(0.5).unwrap(), Vec3::Y) - 95.0).abs() < 0.1);
    assert!(game.navigation().mesh(f32::NAN).is_err());
}

#[test]
fn a_map_whose_y_points_down_is_the_right_way_up_in_2d() {
    let (mut app, mut level) = (App::new(), Level::new());
    level.add_ring(Role::Walkable, [[0.0, 0.0], [20.0, 0.0], [20.0, 6.0], [0.0, 6.0]]);
    level.set_y_down(true);
    app.add_plugins((MinimalPlugins, AssetPlugin::default(), NavPlugin::new(Plane::XY)))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(100)));
    let map = app.world_mut().resource_mut::<Assets<MapAsset>>().add(MapAsset(cmm_build::bake(&level).unwrap()));
    let (world, goal) = (app.insert_resource(ActiveMap(map)).world_mut(), Vec3::new(5.0, -5.0, 0.0));
    let agent = world.spawn((NavAgent::new(0.4), NavGoal::Point(goal), Transform::from_xyz(1.0, -1.0, 0.0))).id();
    world.spawn((
        NavObstacle::polygon([Vec2::ZERO, Vec2::X * 2.0, Vec2::Y * 2.0]),
        Transform::from_xyz(10.0, -3.0, 0.0),
    ));
    (0..80).for_each(|_| app.update());
    assert!(app.world().get::<Transform>(agent).unwrap().translation.distance(goal) < 0.2);
    let navigation = app.world().resource::<Navigation>();
    assert!(navigation.map().locate([10.5, 2.5]).is_none() && navigation.map().locate([10.5, 3.5]).is_some());
    assert!((area_facing(&navigation.mesh(0.0).unwrap(), Vec3::Z) - 118.0).abs() < 0.1);
}

/// Runs statements, and checks that the manual has them word for word.
macro_rules! as_in_the_manual {
    ($($code:tt)*) => {
        let without_spaces = |text: &str| String::from_iter(text.split_whitespace());
        assert!(without_spaces(include_str!("../../../docs/bevy.md")).contains(&without_spaces(stringify!($($code)*))));
        $($code)*
    };
}

#[test]
fn the_manuals_snippet_moves_an_agent() {
    use MinimalPlugins as DefaultPlugins;

    let (mut app, folder, goal) = (App::new(), tempfile::tempdir().unwrap(), EAST);
    save_hall(&folder, 20.0);
    std::fs::rename(folder.path().join("hall.cmm"), folder.path().join("courtyard.cmm")).unwrap();
    let assets = AssetPlugin { file_path: folder.path().display().to_string(), ..default() };
    app.add_plugins((assets, MeshPlugin, GizmoPlugin)).init_resource::<Heard>();
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(100)));
    as_in_the_manual! { app.add_plugins((DefaultPlugins, NavPlugin::new(Plane::XZ), NavGizmosPlugin)); }
    app.add_systems(Startup, move |mut commands: Commands, asset_server: Res<AssetServer>| {
        as_in_the_manual! {
            commands.insert_resource(ActiveMap(asset_server.load("courtyard.cmm")));
            commands.spawn((NavAgent::new(0.4), NavGoal::Point(goal), Transform::from_xyz(1.0, 0.0, 1.0)));
            commands.spawn((NavObstacle::rectangle(2.0, 1.0), Transform::from_xyz(15.0, 0.0, 3.0)));
        }
    });
    let mut game = Game { app, folder };
    game.wait_for_length(20.0);
    game.run(300);
    let mut agents = game.app.world_mut().query_filtered::<&Transform, With<NavAgent>>();
    assert!(agents.single(game.app.world()).unwrap().translation.distance(goal) < 0.5);
}
