//! Baking, and edits.

use cmm_build::{DVec3, FillRule, Role, Scene, ShapeId};
use cmm_map::{Door, Floor, OffMapLink, TaggedArea};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::map::NavMap;
use crate::{Result, flattened, invalid, place};

#[wasm_bindgen]
#[derive(Default)]
pub struct Level(cmm_build::Level);

#[wasm_bindgen]
pub struct Editor {
    editor: cmm_build::Editor,
    /// JavaScript knows a shape by its index here.
    shapes: Vec<ShapeId>,
}

fn ring(numbers: &[f64]) -> impl Iterator<Item = [f64; 2]> {
    numbers.as_chunks().0.iter().copied()
}

fn role(is_walkable: bool) -> Role {
    if is_walkable { Role::Walkable } else { Role::Obstacle }
}

#[wasm_bindgen]
impl Level {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add_ring(&mut self, is_walkable: bool, numbers: &[f64]) {
        self.0.add_rings(role(is_walkable), FillRule::EvenOdd, [ring(numbers)]);
    }

    pub fn add_wall(&mut self, numbers: &[f64]) {
        self.0.add_wall(ring(numbers));
    }

    pub fn bake(&self) -> Result<NavMap> {
        cmm_build::bake(&self.0).map(NavMap).map_err(invalid)
    }
}

/// `settings` are the slope, step, headroom and gap. One that is not a number keeps its default.
#[wasm_bindgen]
pub fn bake_triangles(
    positions: &[f64],
    indices: &[u32],
    settings: &[f64],
    seeds: &[f64],
    is_nav_mesh: bool,
) -> Result<NavMap> {
    let (vertices, mut scene) = (positions.as_chunks().0, Scene::new());
    let corner = |&index: &u32| {
        let corner = vertices.get(index as usize).map(|&vertex| DVec3::from(vertex));
        corner
            .ok_or_else(|| invalid(format!("the index {index} is not that of one of the {} vertices", vertices.len())))
    };
    scene.add_triangles(indices.iter().map(corner).collect::<Result<Vec<_>>>()?.as_chunks().0.iter().copied());
    (scene.y_up, scene.is_nav_mesh) = (true, is_nav_mesh);
    scene.seeds.extend(seeds.as_chunks().0.iter().map(|&seed| DVec3::from(seed)));
    for (setting, &value) in
        [&mut scene.slope, &mut scene.step, &mut scene.headroom, &mut scene.gap].into_iter().zip(settings)
    {
        *setting = if value.is_nan() { *setting } else { value };
    }
    cmm_build::bake(&scene.level().map_err(invalid)?).map(NavMap).map_err(invalid)
}

/// Three corners for each triangle, which faces up.
#[wasm_bindgen]
pub fn triangles(map: &NavMap, radius: f64) -> Vec<f32> {
    let mesh = cmm_build::nav_mesh(&map.0, radius);
    flattened(mesh.triangles.iter().flat_map(|&[a, b, c]| [a, c, b]).map(|vertex| mesh.position(vertex)))
}

impl Editor {
    fn keep(&mut self, shape: ShapeId) -> usize {
        self.shapes.push(shape);
        self.shapes.len() - 1
    }

    fn shape(&self, number: usize) -> Result<ShapeId> {
        self.shapes.get(number).copied().ok_or_else(|| invalid(format!("there is no shape {number}")))
    }

    fn ends(&self, numbers: &[f64]) -> [cmm_map::Position; 2] {
        [0, 3].map(|first| place(self.editor.map(), [numbers[first], numbers[first + 1], numbers[first + 2]]))
    }
}

#[wasm_bindgen]
impl Editor {
    #[wasm_bindgen(constructor)]
    pub fn new(map: &NavMap) -> Result<Editor> {
        Ok(Self { editor: cmm_build::Editor::new(&map.0).map_err(invalid)?, shapes: Vec::new() })
    }

    pub fn add_ring(&mut self, is_walkable: bool, numbers: &[f64], height: Option<f64>) -> usize {
        let shape = self.editor.insert_on(height.map_or(Floor::Every, Floor::At), role(is_walkable), ring(numbers));
        self.keep(shape)
    }

    pub fn add_area(&mut self, tag: &str, numbers: &[f64], height: Option<f64>) -> usize {
        let shape =
            self.editor.insert_area(TaggedArea::new(tag, ring(numbers)).on(height.map_or(Floor::Every, Floor::At)));
        self.keep(shape)
    }

    pub fn add_door(&mut self, name: &str, ends: &[f64]) -> usize {
        let [from, to] = self.ends(ends);
        let shape = self.editor.insert_door(Door::new(name, from, to));
        self.keep(shape)
    }

    pub fn add_link(&mut self, tag: &str, ends: &[f64], is_one_way: bool, cost: Option<f64>) -> usize {
        let [from, to] = self.ends(ends);
        let link = cost.into_iter().fold(OffMapLink::new(tag, from, to), OffMapLink::cost);
        let shape = self.editor.insert_link(if is_one_way { link.one_way() } else { link });
        self.keep(shape)
    }

    pub fn translate(&mut self, shape: usize, x: f64, z: f64) -> Result<()> {
        self.editor.translate(self.shape(shape)?, [x, z]).map_err(invalid)
    }

    pub fn remove(&mut self, shape: usize) -> Result<()> {
        self.editor.remove(self.shape(shape)?).map_err(invalid)
    }

    pub fn commit(&mut self) -> Result<NavMap> {
        self.editor.commit().cloned().map(NavMap).map_err(invalid)
    }
}
