//! The plugin, and the order of its systems.

use bevy::prelude::*;
use cmm_crowd::CrowdOptions;

use crate::asset::{MapAsset, MapLoader};
use crate::navigation::{Navigation, follow_active_map};
use crate::plane::Plane;
use crate::{NavEvent, agents};

/// Moves every [`NavAgent`](crate::NavAgent) in `FixedUpdate`. Add it after `AssetPlugin`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NavPlugin {
    /// Where the map lies in the world.
    pub plane: Plane,
    /// The crowd's model, seed and threads.
    pub options: CrowdOptions,
}

impl NavPlugin {
    /// With the default options.
    pub fn new(plane: Plane) -> Self {
        Self { plane, options: CrowdOptions::default() }
    }
}

#[derive(Resource, Deref)]
pub struct Options(NavPlugin);

/// All of the plugin's systems in `FixedUpdate`. Give orders before it, and read events after it.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct NavSystems;

impl Plugin for NavPlugin {
    fn build(&self, app: &mut App) {
        let step = (
            #[cfg(feature = "obstacles")]
            crate::edits::apply,
            agents::enrol,
            agents::give_orders,
            agents::step,
        );
        app.insert_resource(Options(self.clone()))
            .init_asset::<MapAsset>()
            .register_asset_loader(MapLoader)
            .add_message::<NavEvent>()
            .add_systems(
                FixedUpdate,
                (follow_active_map, step.chain().run_if(resource_exists::<Navigation>)).chain().in_set(NavSystems),
            );
    }
}
