//! Scenarios, and their runs.

use std::path::PathBuf;

use cmm_study::Estimate;
use pyo3::prelude::*;

use crate::error;
use crate::map::Map;

pub type Figures = Vec<(String, f64)>;

/// A level with its people, doors and measurements. It pickles with its map, and needs no file after that.
#[pyclass(module = "cmm", frozen)]
pub struct Scenario(pub cmm_study::Scenario);

#[pyfunction]
pub fn estimates(runs: Vec<Figures>) -> Vec<(String, usize, f64, Option<f64>)> {
    Estimate::of_runs(runs.iter().flatten())
        .into_iter()
        .map(|figure| (figure.name, figure.runs, figure.mean, figure.margin))
        .collect()
}

#[pymethods]
impl Scenario {
    /// Reads a scenario file, and bakes its level.
    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        py.detach(|| cmm_study::Scenario::load(path)).map(Self).map_err(error)
    }

    /// Reads the TOML of a scenario. Given a map, it need not name a level.
    #[staticmethod]
    #[pyo3(signature = (text, map = None))]
    fn parse(py: Python, text: &str, map: Option<&Map>) -> PyResult<Self> {
        let parse =
            || map.map_or_else(|| cmm_study::Scenario::parse(text), |map| cmm_study::Scenario::on_map(&map.0, text));
        py.detach(parse).map(Self).map_err(error)
    }

    #[staticmethod]
    fn _from_bytes(py: Python, data: &[u8]) -> PyResult<Self> {
        py.detach(|| cmm_study::Scenario::from_bytes(data)).map(Self).map_err(error)
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<(Bound<'py, PyAny>, (Vec<u8>,))> {
        Ok((this.getattr("_from_bytes")?, (this.get().0.to_bytes(),)))
    }

    fn _with_toml(&self, py: Python, key: &str, value: &str) -> PyResult<Self> {
        py.detach(|| self.0.with(key, value)).map(Self).map_err(error)
    }

    /// The baked level.
    #[getter]
    fn map(&self) -> Map {
        Map(self.0.map().clone())
    }

    /// The seed of all its random choices.
    #[getter]
    fn seed(&self) -> u64 {
        self.0.seed()
    }

    /// The time step, in seconds.
    #[getter]
    fn dt(&self) -> f64 {
        self.0.dt()
    }

    /// What its author should know, such as a place that was moved out of a building.
    #[getter]
    fn notes(&self) -> Vec<String> {
        self.0.notes().to_vec()
    }
}
