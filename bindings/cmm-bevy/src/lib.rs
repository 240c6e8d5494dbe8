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
mod components;
#[cfg(feature = "obstacles")]
mod edits;
#[cfg(feature = "gizmos")]
mod gizmos;
#[cfg(feature = "mesh")]
mod mesh;
mod navigation;
mod plane;
mod plugin;
#[cfg(feature = "obstacles")]
mod saves;
#[cfg(feature = "obstacles")]
mod shapes;

pub use asset::{ActiveMap, MapAsset};
pub use components::{NavAgent, NavControl, NavEvent, NavEventKind, NavGoal, NavPath, NavState, NavVelocity};
#[cfg(feature = "gizmos")]
pub use gizmos::{NavGizmos, NavGizmosPlugin};
pub use navigation::Navigation;
pub use plane::Plane;
pub use plugin::{NavPlugin, NavSystems};
#[cfg(feature = "obstacles")]
pub use saves::NavKey;
#[cfg(feature = "obstacles")]
pub use shapes::{NavArea, NavDoor, NavLink, NavObstacle};
pub use {cmm_crowd as crowd, cmm_map as map, cmm_query as query};
