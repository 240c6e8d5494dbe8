//! Maps as assets.

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext};
use bevy::prelude::*;
use cmm_map::CorridorMap;

/// A `.cmm` file from `cmm build`, or a map that was baked in the game.
#[derive(Asset, TypePath, Clone, Debug, Deref)]
pub struct MapAsset(pub CorridorMap);

/// The map that agents walk on. When it is replaced or its file is reloaded, they go on from where they are.
#[derive(Resource, Clone, Debug)]
pub struct ActiveMap(pub Handle<MapAsset>);

#[derive(TypePath)]
pub struct MapLoader;

impl AssetLoader for MapLoader {
    type Asset = MapAsset;
    type Settings = ();
    type Error = BevyError;

    async fn load(&self, reader: &mut dyn Reader, (): &(), _: &mut LoadContext<'_>) -> Result<MapAsset> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        Ok(MapAsset(CorridorMap::from_bytes(&bytes)?))
    }

    fn extensions(&self) -> &[&str] {
        &["cmm"]
    }
}
