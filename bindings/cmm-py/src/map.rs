//! Baking, and the map.

use std::path::PathBuf;

use cmm_build::{FillRule, Level, Role, Scene};
use cmm_map::{CorridorMap, Position};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::arrays::{Given, Table, positions, table};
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

    /// The walkable area as shapely geometry, which PedPy takes. A map with floors needs the index of a `layer`.
    #[pyo3(signature = (layer = None))]
    fn polygon<'py>(&self, py: Python<'py>, layer: Option<usize>) -> PyResult<Bound<'py, PyAny>> {
        let layers = self.0.layers().len().max(1);
        let layer = layer.or((layers == 1).then_some(0)).filter(|&layer| layer < layers);
        let layer =
            layer.ok_or_else(|| error(format!("`layer` must be the index of one of the map's {layers} layers")))?;
        let ring = |ring: Vec<cmm_map::DVec2>| Vec::from_iter(ring.iter().map(|point| point.to_array()));
        let polygons =
            cmm_build::internal::polygons_with_slits(&self.0).into_iter().filter(|polygon| polygon.layer == layer);
        let shapely = py.import("shapely")?;
        let shape = |own: cmm_map::WalkablePolygon| {
            shapely.call_method1("Polygon", (ring(own.exterior), Vec::from_iter(own.holes.into_iter().map(ring))))
        };
        let mut shapes: Vec<_> = polygons.map(shape).collect::<PyResult<_>>()?;
        if shapes.len() == 1 { Ok(shapes.remove(0)) } else { shapely.call_method1("MultiPolygon", (shapes,)) }
    }

    /// The names of its layers. A flat map has none.
    #[getter]
    fn layers(&self) -> Vec<String> {
        self.0.layers().iter().map(|layer| layer.name.clone()).collect()
    }

    /// The names of its doors.
    #[getter]
    fn doors(&self) -> Vec<String> {
        self.0.doors().iter().map(|door| door.name.clone()).collect()
    }

    /// The coordinate system of its metres, as pyproj and GeoPandas take it. None unless it is geographic.
    #[getter]
    fn projection(&self) -> Option<String> {
        let centre = self.0.projection()?.centre();
        Some(format!("+proj=ortho +lon_0={} +lat_0={} +ellps=WGS84 +units=m +type=crs", centre.x, centre.y))
    }

    /// The longitude and latitude of points of the map.
    fn to_lonlat<'py>(&self, py: Python<'py>, points: Given) -> PyResult<Table<'py>> {
        let projection = self.0.projection().ok_or_else(|| error("the map is not geographic"))?;
        Ok(table(
            py,
            positions(&points, "points")?.into_iter().map(|at| Position::new(projection.to_lonlat(*at), at.height())),
        ))
    }

    /// Where longitudes and latitudes are on the map, and NaN for those that are far from it.
    #[expect(clippy::wrong_self_convention, reason = "it converts the points")]
    fn from_lonlat<'py>(&self, py: Python<'py>, points: Given) -> PyResult<Table<'py>> {
        let projection = self.0.projection().ok_or_else(|| error("the map is not geographic"))?;
        let project = |at: Position| Position::new(projection.to_map(*at).unwrap_or(cmm_map::DVec2::NAN), at.height());
        Ok(table(py, positions(&points, "points")?.into_iter().map(project)))
    }

    /// The distance from each point to the nearest wall, and NaN off the walkable area.
    fn clearance<'py>(&self, py: Python<'py>, points: Given) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let points = positions(&points, "points")?;
        let clearance = |point| self.0.locate(point).map_or(f64::NAN, |place| place.clearance());
        Ok(PyArray1::from_vec(py, py.detach(|| points.into_iter().map(clearance).collect())))
    }
}
