//! A crowd on a plaza, with a cart that jumps to a new place every few seconds.
//!
//! `cargo run --release --features window --example plaza`

use bevy::camera::ScalingMode;
use bevy::prelude::*;
use cmm_bevy::{
    ActiveMap, MapAsset, NavAgent, NavEvent, NavEventKind, NavGizmosPlugin, NavGoal, NavObstacle, NavPlugin, Plane,
};
use cmm_build::{Level, Role};

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, NavPlugin::new(Plane::XY), NavGizmosPlugin))
        .add_systems(Startup, setup)
        .add_systems(Update, (move_cart, turn_back))
        .run();
}

fn square(x: f64, y: f64, half: f64) -> [[f64; 2]; 4] {
    [[x - half, y - half], [x + half, y - half], [x + half, y + half], [x - half, y + half]]
}

fn setup(mut commands: Commands, mut maps: ResMut<Assets<MapAsset>>) -> Result {
    // A game would load what `cmm build` has baked: ActiveMap(asset_server.load("plaza.cmm")).
    let mut level = Level::new();
    level.add_ring(Role::Walkable, square(0.0, 0.0, 20.0));
    square(0.0, 0.0, 8.0).into_iter().for_each(|[x, y]| level.add_ring(Role::Obstacle, square(x, y, 3.0)));
    commands.insert_resource(ActiveMap(maps.add(MapAsset(cmm_build::bake(&level)?))));

    let scaling_mode = ScalingMode::AutoMin { min_width: 42.0, min_height: 42.0 };
    commands.spawn((
        Camera2d,
        Projection::from(OrthographicProjection { scaling_mode, ..OrthographicProjection::default_2d() }),
    ));
    commands.spawn(NavObstacle::rectangle(4.0, 2.0));
    for index in 0..120_u8 {
        let start = (Rot2::degrees(3.0 * f32::from(index)) * Vec2::X * 18.0).extend(0.0);
        commands.spawn((
            NavAgent::new(0.25 + 0.05 * f32::from(index % 4)),
            NavGoal::Point(-start),
            Transform::from_translation(start),
        ));
    }
    Ok(())
}

fn move_cart(time: Res<Time>, mut cart: Single<&mut Transform, With<NavObstacle>>) {
    let turn = Rot2::degrees(100.0 * (time.elapsed_secs() / 4.0).floor());
    cart.translation = (turn * Vec2::X * 3.0).extend(0.0);
}

fn turn_back(mut events: MessageReader<NavEvent>, mut goals: Query<&mut NavGoal>) -> Result {
    for event in events.read().filter(|event| event.kind == NavEventKind::Arrived) {
        if let NavGoal::Point(point) = &mut *goals.get_mut(event.entity)? {
            *point = -*point;
        }
    }
    Ok(())
}
