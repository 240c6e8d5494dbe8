//! Changes to a baked map.

use cmm_build::{Role, ShapeId};
use cmm_map::{DVec2, Door, Floor};
use pyo3::prelude::*;

use crate::arrays::{Given, positions};
use crate::error;
use crate::map::Map;

/// Python knows a shape by its index here.
#[derive(Default)]
pub struct Shapes(Vec<ShapeId>);

impl Shapes {
    pub fn add(&mut self, id: ShapeId) -> usize {
        self.0.push(id);
        self.0.len() - 1
    }

    pub fn get(&self, number: usize) -> PyResult<ShapeId> {
        self.0.get(number).copied().ok_or_else(|| error(format!("there is no shape {number}")))
    }
}

pub fn floor_at(height: Option<f64>) -> Floor {
    height.map_or(Floor::Every, Floor::At)
}

pub fn ring(given: &Given) -> PyResult<Vec<DVec2>> {
    let points = Vec::from_iter(positions(given, "ring")?.into_iter().map(|point| point.xy()));
    let is_a_ring = points.len() >= 3 && points.iter().all(|point| point.is_finite());
    if is_a_ring { Ok(points) } else { Err(error("`ring` needs three or more finite points")) }
}

/// Adds, moves and removes shapes on a map. Each `commit` gives a new map, and the old ones stay as they are.
#[pyclass(module = "cmm")]
pub struct Editor {
    editor: cmm_build::Editor,
    shapes: Shapes,
}

#[pymethods]
impl Editor {
    #[new]
    fn new(map: &Map) -> PyResult<Self> {
        Ok(Self { editor: cmm_build::Editor::new(&map.0).map_err(error)?, shapes: Shapes::default() })
    }

    /// Blocks a ring, and gives the shape's number. `z` is the height of its floor.
    #[pyo3(signature = (ring, *, z = None))]
    fn add_obstacle(&mut self, ring: Given, z: Option<f64>) -> PyResult<usize> {
        Ok(self.shapes.add(self.editor.insert_on(floor_at(z), Role::Obstacle, self::ring(&ring)?)))
    }

    /// Makes a ring walkable.
    #[pyo3(signature = (ring, *, z = None))]
    fn add_ground(&mut self, ring: Given, z: Option<f64>) -> PyResult<usize> {
        Ok(self.shapes.add(self.editor.insert_on(floor_at(z), Role::Walkable, self::ring(&ring)?)))
    }

    /// Adds an open door on a line of two points.
    fn add_door(&mut self, name: &str, line: Given) -> PyResult<usize> {
        let [from, to] = positions(&line, "line")?[..] else { return Err(error("`line` needs two points")) };
        Ok(self.shapes.add(self.editor.insert_door(Door::new(name, from, to))))
    }

    /// Moves a shape by an offset.
    fn r#move(&mut self, shape: usize, offset: [f64; 2]) -> PyResult<()> {
        self.editor.translate(self.shapes.get(shape)?, offset).map_err(error)
    }

    /// Takes a shape away.
    fn remove(&mut self, shape: usize) -> PyResult<()> {
        self.editor.remove(self.shapes.get(shape)?).map_err(error)
    }

    /// The map with the changes so far. `Crowd.set_map` takes it.
    fn commit(&mut self, py: Python) -> PyResult<Map> {
        py.detach(|| self.editor.commit().cloned()).map(Map).map_err(error)
    }
}
