//! Baking, and the map.

use std::path::PathBuf;

use cmm_build::{FillRule, Level, Role, Scene};
use cmm_map::CorridorMap;
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::arrays::{Given, positions};
use crate::error;

type Ring = Vec<[f64; 2]>;

/// A baked level. It serves every radius, and never changes.
#[pyclass(module = "cmm", frozen)]
pub struct Map(pub CorridorMap);

#[pyfunction]
pub fn bake_file(py: Python, path: PathBuf) -> PyResult<Map> {
    py.detach(|| {
        cmm_build::bake(&cmm_levels::read_level(&path).map_err(error)?)
            .map(Map)
            .map_err(|cause| error(format!("{}: {cause}", path.display())))
    })
}

#[pyfunction]
pub fn bake_rings(py: Python, walkable: Vec<Vec<Ring>>, obstacles: Vec<Vec<Ring>>, walls: Vec<Ring>) -> PyResult<Map> {
    let mut level = Level::new();
    for (role, polygons) in [(Role::Walkable, walkable), (Role::Obstacle, obstacles)] {
        polygons.into_iter().for_each(|rings| level.add_rings(role, FillRule::EvenOdd, rings));
    }
    walls.into_iter().for_each(|line| level.add_wall(line));
    py.detach(|| cmm_build::bake(&level)).map(Map).map_err(error)
}

/// Bakes a 3D scene from its vertices and its faces, which are rows of three indices. With `up="y"`, the scene's x, z and y
/// are the map's x, y and height.
#[pyfunction]
#[pyo3(signature = (vertices, faces, *, up="z", slope=45.0, step=0.4, headroom=1.8, gap=0.2, navmesh=false, seeds=None))]
#[expect(clippy::too_many_arguments, reason = "they are keywords")]
pub fn bake_triangles(
    py: Python,
    vertices: Given,
    faces: Given<i64>,
    up: &str,
    slope: f64,
    step: f64,
    headroom: f64,
    gap: f64,
    navmesh: bool,
    seeds: Option<Given>,
) -> PyResult<Map> {
    let in_space = |given: &Given, name: &str| {
        let points = positions(given, name)?.into_iter().map(|at| Some(at.extend(at.height()?)));
        points.collect::<Option<Vec<_>>>().ok_or_else(|| error(format!("`{name}` must be points of 3 numbers")))
    };
    let (vertices, faces, mut scene) = (in_space(&vertices, "vertices")?, faces.as_array(), Scene::new());
    if !matches!(faces.shape(), [_, 3]) || !["y", "z"].contains(&up) {
        return Err(error("`faces` must be rows of 3 indices, and `up` must be \"y\" or \"z\""));
    }
    let corner = |&index: &i64| {
        let corner = usize::try_from(index).ok().and_then(|index| vertices.get(index).copied());
        corner.ok_or_else(|| error(format!("the index {index} is not that of one of the {} vertices", vertices.len())))
    };
    scene.add_triangles(faces.iter().map(corner).collect::<PyResult<Vec<_>>>()?.as_chunks().0.iter().copied());
    (scene.slope, scene.step, scene.headroom, scene.gap) = (slope, step, headroom, gap);
    (scene.y_up, scene.is_nav_mesh) = (up == "y", navmesh);
    scene.seeds = seeds.map_or(Ok(Vec::new()), |seeds| in_space(&seeds, "seeds"))?;
    py.detach(|| cmm_build::bake(&scene.level()?)).map(Map).map_err(error)
}

#[pymethods]
impl Map {
    /// Opens a .cmm file.
    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        py.detach(|| CorridorMap::load(path)).map(Self).map_err(error)
    }

    /// Opens the contents of a .cmm file.
    #[staticmethod]
    fn from_bytes(py: Python, data: &[u8]) -> PyResult<Self> {
        py.detach(|| CorridorMap::from_bytes(data)).map(Self).map_err(error)
    }

    /// Writes a .cmm file, whole or not at all.
    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).map_err(error)
    }

    /// The contents of its .cmm file.
    fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<(Bound<'py, PyAny>, (Vec<u8>,))> {
        Ok((this.getattr("from_bytes")?, (this.get().to_bytes(),)))
    }

    /// The least x and y, and the greatest.
    #[getter]
    fn bounds(&self) -> (f64, f64, f64, f64) {
        let [min, max] = self.0.bounds();
        (min.x, min.y, max.x, max.y)
    }

    /// The walkable area.
    #[getter]
    fn area(&self) -> f64 {
        self.0.summary().walkable_area
    }

    /// The distance from each point to the nearest wall, and NaN off the walkable area.
    fn clearance<'py>(&self, py: Python<'py>, points: Given) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let points = positions(&points, "points")?;
        let clearance = |point| self.0.locate(point).map_or(f64::NAN, |place| place.clearance());
        Ok(PyArray1::from_vec(py, py.detach(|| points.into_iter().map(clearance).collect())))
    }
}
