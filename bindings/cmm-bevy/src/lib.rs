//! cmm in Bevy. Add [`NavPlugin`], name a map in [`ActiveMap`], and give entities a [`NavAgent`].
//!
//! ```no_run
//! use bevy::prelude::*;
//! use cmm_bevy::{ActiveMap, NavAgent, NavGoal, NavPlugin, Plane};
//!
//! fn setup(mut commands: Commands, assets: Res<AssetServer>) {
//!     commands.insert_resource(ActiveMap(assets.load("courtyard.cmm")));
//!     commands.spawn((NavAgent::new(0.4), NavGoal::Point(Vec3::new(29.0, 0.0, 19.0)), Transform::from_xyz(1.0, 0.0, 1.0)));
//! }
//!
//! App::new().add_plugins((DefaultPlugins, NavPlugin::new(Plane::XZ))).add_systems(Startup, setup).run();
//! ```

mod agents;
mod asset;
#[cfg(feature = "gizmos")]
mod gizmos;
mod navigation;
#[cfg(feature = "obstacles")]
mod obstacles;
mod plane;
mod plugin;

pub use agents::{NavAgent, NavEvent, NavEventKind, NavGoal, NavVelocity};
pub use asset::{ActiveMap, MapAsset};
#[cfg(feature = "gizmos")]
pub use gizmos::{NavGizmos, NavGizmosPlugin};
pub use navigation::Navigation;
#[cfg(feature = "obstacles")]
pub use obstacles::NavObstacle;
pub use plane::Plane;
pub use plugin::{NavPlugin, NavSystems};
pub use {cmm_crowd as crowd, cmm_map as map, cmm_query as query};
