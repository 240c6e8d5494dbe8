//! What a glTF file says of its geometry. The `gltf` crate refuses files that leave optional fields out, and knows neither
//! quantised positions nor meshopt.

use std::collections::BTreeMap;

use glam::{DMat4, DQuat, DVec3};
use serde::Deserialize;
use serde_json::Value;

use crate::error::LevelError;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Document {
    pub extensions_required: Vec<String>,
    scene: Option<usize>,
    scenes: Vec<SceneNodes>,
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    pub materials: Vec<Label>,
    pub accessors: Vec<Accessor>,
    pub buffer_views: Vec<View>,
    pub buffers: Vec<Buffer>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SceneNodes {
    nodes: Vec<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Label {
    pub name: Option<String>,
    pub extras: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    #[serde(flatten)]
    pub label: Label,
    pub children: Vec<usize>,
    pub mesh: Option<usize>,
    matrix: Option<[f64; 16]>,
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
    pub extensions: NodeExtensions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
    #[serde(rename = "KHR_node_visibility")]
    pub visibility: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Instancing {
    pub attributes: BTreeMap<String, usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Mesh {
    #[serde(flatten)]
    pub label: Label,
    pub primitives: Vec<Primitive>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Primitive {
    pub attributes: BTreeMap<String, usize>,
    pub indices: Option<usize>,
    pub material: Option<usize>,
    pub mode: Option<u32>,
}

/// Where some numbers start, and what they are.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Run {
    pub buffer_view: Option<usize>,
    pub byte_offset: usize,
    pub component_type: u32,
    pub normalized: bool,
}

#[derive(Deserialize)]
pub struct Accessor {
    #[serde(flatten)]
    pub run: Run,
    pub count: usize,
    #[serde(rename = "type")]
    pub shape: String,
    pub sparse: Option<Sparse>,
}

#[derive(Deserialize)]
pub struct Sparse {
    pub count: usize,
    pub indices: Run,
    pub values: Run,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Slice {
    pub buffer: usize,
    pub byte_offset: usize,
    pub byte_length: usize,
    pub byte_stride: Option<usize>,
}

#[derive(Deserialize)]
pub struct View {
    #[serde(flatten)]
    pub slice: Slice,
    #[serde(default)]
    pub extensions: Meshopt<Compressed>,
}

#[derive(Deserialize)]
pub struct Meshopt<T> {
    #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
    pub meshopt: Option<T>,
}

impl<T> Default for Meshopt<T> {
    fn default() -> Self {
        Self { meshopt: None }
    }
}

#[derive(Deserialize)]
pub struct Compressed {
    #[serde(flatten)]
    pub slice: Slice,
    pub count: usize,
    pub mode: String,
    pub filter: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Buffer {
    pub uri: Option<String>,
    pub byte_length: usize,
    pub extensions: Meshopt<Value>,
}

pub fn item<'a, T>(list: &'a [T], index: usize, kind: &str) -> Result<&'a T, LevelError> {
    list.get(index).ok_or_else(|| LevelError::new(format!("there is no {kind} {index}")))
}

pub fn transform(translation: [f64; 3], rotation: [f64; 4], scale: [f64; 3]) -> DMat4 {
    let rotation = glam::DVec4::from(rotation).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4);
    DMat4::from_scale_rotation_translation(scale.into(), rotation, DVec3::from(translation))
}

impl Node {
    pub fn transform(&self) -> DMat4 {
        let of_parts = || {
            transform(
                self.translation.unwrap_or_default(),
                self.rotation.unwrap_or_default(),
                self.scale.unwrap_or([1.0; 3]),
            )
        };
        self.matrix.as_ref().map_or_else(of_parts, DMat4::from_cols_array)
    }
}

impl Document {
    /// Those of the default scene, or else of the first that has any, or else all that are nobody's children.
    pub fn roots(&self) -> Result<Vec<usize>, LevelError> {
        let chosen = self.scene.map(|scene| item(&self.scenes, scene, "scene")).transpose()?;
        if let Some(scene) = chosen.into_iter().chain(&self.scenes).find(|scene| !scene.nodes.is_empty()) {
            return Ok(scene.nodes.clone());
        }
        let mut is_root = vec![true; self.nodes.len()];
        let children = self.nodes.iter().flat_map(|node| &node.children).filter(|&&child| child < self.nodes.len());
        children.for_each(|&child| is_root[child] = false);
        Ok((0..self.nodes.len()).filter(|&node| is_root[node]).collect())
    }
}
