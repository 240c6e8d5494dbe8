//! The parts of LDtk's files that are read.

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Project {
    pub default_grid_size: Option<f64>,
    pub defs: Definitions,
    #[serde(flatten)]
    pub world: World,
    #[serde(default)]
    pub worlds: Vec<World>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct World {
    pub world_layout: Option<String>,
    pub levels: Vec<Room>,
}

#[derive(Deserialize)]
pub struct Definitions {
    pub layers: Vec<LayerDefinition>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LayerDefinition {
    pub identifier: String,
    #[serde(default)]
    pub int_grid_values: Vec<ValueDefinition>,
    #[serde(default)]
    pub int_grid_values_groups: Vec<ValueGroup>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ValueDefinition {
    pub value: u32,
    pub identifier: Option<String>,
    pub group_uid: Option<i64>,
}

#[derive(Deserialize)]
pub struct ValueGroup {
    pub uid: i64,
    pub identifier: Option<String>,
}

impl LayerDefinition {
    /// A value's own name, and then its group's.
    pub fn names_of<'a>(&'a self, value: &'a ValueDefinition) -> impl Iterator<Item = &'a str> {
        let group = self.int_grid_values_groups.iter().find(|group| Some(group.uid) == value.group_uid);
        value.identifier.as_deref().into_iter().chain(group.and_then(|group| group.identifier.as_deref()))
    }
}

/// What LDtk calls a level.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Room {
    pub identifier: String,
    pub world_x: f64,
    pub world_y: f64,
    #[serde(default)]
    pub world_depth: i32,
    pub px_wid: f64,
    pub px_hei: f64,
    pub external_rel_path: Option<String>,
    pub layer_instances: Option<Vec<Layer>>,
}

#[derive(Deserialize)]
pub struct Layer {
    #[serde(rename = "__identifier")]
    pub name: String,
    #[serde(rename = "__cWid")]
    pub columns: u16,
    #[serde(rename = "__cHei")]
    pub rows: u16,
    #[serde(rename = "__gridSize")]
    pub cell_size: f64,
    #[serde(rename = "__pxTotalOffsetX", default)]
    pub offset_x: f64,
    #[serde(rename = "__pxTotalOffsetY", default)]
    pub offset_y: f64,
    #[serde(rename = "intGridCsv", default)]
    pub cells: Vec<u32>,
    #[serde(rename = "gridTiles", default)]
    pub tiles: Vec<Placed>,
    #[serde(rename = "entityInstances", default)]
    pub entities: Vec<Placed>,
    pub visible: Option<bool>,
}

/// A tile, or an entity.
#[derive(Deserialize)]
pub struct Placed {
    #[serde(rename = "__identifier", default)]
    pub name: String,
    #[serde(rename = "__pivot", default)]
    pub pivot: [f64; 2],
    #[serde(rename = "__tags", default)]
    pub tags: Vec<String>,
    pub px: [f64; 2],
    pub width: Option<f64>,
    pub height: Option<f64>,
}
