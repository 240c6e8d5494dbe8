//! Draws the map and the agents, for debugging.

use bevy::prelude::*;
use cmm_map::{CorridorMap, DVec2, Position};

use crate::components::{NavAgent, NavVelocity};
use crate::navigation::Navigation;

/// Draws what [`NavGizmos`] asks for. Add it after `GizmoPlugin`.
#[derive(Clone, Copy, Debug, Default)]
pub struct NavGizmosPlugin;

/// What is drawn. Change it through the `GizmoConfigStore`.
#[derive(GizmoConfigGroup, Reflect, Clone, Debug)]
#[non_exhaustive]
pub struct NavGizmos {
    /// The borders of the walkable area.
    pub walls: bool,
    /// The medial axis, from red where it is narrow to blue where it is wide.
    pub axis: bool,
    /// Each agent's body and velocity.
    pub agents: bool,
}

impl Default for NavGizmos {
    fn default() -> Self {
        Self { walls: true, axis: true, agents: true }
    }
}

impl Plugin for NavGizmosPlugin {
    fn build(&self, app: &mut App) {
        app.init_gizmo_group::<NavGizmos>().add_systems(Update, draw.run_if(resource_exists::<Navigation>));
    }
}

/// The lines of one map.
struct Drawing {
    map: CorridorMap,
    walls: Vec<Vec<Vec3>>,
    axis: Vec<Vec<(Vec3, Color)>>,
}

impl Drawing {
    fn of(navigation: &Navigation) -> Self {
        let (map, outline, most) =
            (navigation.map(), navigation.map().outline(), navigation.map().summary().max_clearance);
        // Of the floors at a point, the one that is meant has the least misfit.
        let lifted = |point: DVec2, misfit: &dyn Fn(&cmm_map::Location) -> f64| {
            let place = map.locate_on_each_floor(point).min_by(|a, b| misfit(a).total_cmp(&misfit(b)));
            navigation.plane.to_world(Position::new(point, place.and_then(|place| map.position_of(&place).height())))
        };
        let rings = outline.polygons.iter().flat_map(|polygon| {
            [&polygon.exterior].into_iter().chain(&polygon.holes).map(|ring| {
                Vec::from_iter(
                    ring.iter()
                        .chain(ring.first())
                        .map(|&at| lifted(at, &|place| (map.layer_of(place) != polygon.layer).into())),
                )
            })
        });
        let thin =
            outline.thin_walls.iter().map(|ends| ends.map(|at| lifted(at, &cmm_map::Location::clearance)).into());
        let coloured = |at: &cmm_map::AxisPoint| {
            let colour = Color::hsla(220.0 * (at.clearance / most).sqrt() as f32, 0.8, 0.55, 0.6);
            (lifted(at.point, &|place| (place.clearance() - at.clearance).abs()), colour)
        };
        let axis = map.axis_lines().iter().map(|line| line.iter().map(coloured).collect()).collect();
        Self { map: map.clone(), walls: rings.chain(thin).collect(), axis }
    }
}

fn draw(
    mut gizmos: Gizmos<NavGizmos>,
    navigation: Res<Navigation>,
    agents: Query<(&NavAgent, &Transform, &NavVelocity)>,
    mut drawing: Local<Option<Drawing>>,
) {
    drawing.take_if(|old| !old.map.is_same(navigation.map()));
    let (drawing, wanted) = (drawing.get_or_insert_with(|| Drawing::of(&navigation)), gizmos.config_ext.clone());
    drawing.walls.iter().filter(|_| wanted.walls).for_each(|line| gizmos.linestrip(line.iter().copied(), Color::WHITE));
    drawing.axis.iter().filter(|_| wanted.axis).for_each(|line| gizmos.linestrip_gradient(line.iter().copied()));
    let (flat, colour) =
        (Quat::from_rotation_arc(Vec3::Z, navigation.plane.to_world([0.0, 0.0, 1.0])), Color::srgb(0.3, 0.9, 0.75));
    for (agent, transform, velocity) in agents.iter().filter(|_| wanted.agents) {
        gizmos.circle(Isometry3d::new(transform.translation, flat), agent.radius, colour).resolution(12);
        gizmos.ray(transform.translation, **velocity / 2.0, colour);
    }
}
