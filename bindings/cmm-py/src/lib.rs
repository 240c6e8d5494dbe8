//! The native half of the Python package. `python/cmm/_native.pyi` describes it.

mod arrays;
mod crowd;
mod editor;
mod map;
mod planner;
mod results;
mod simulation;
mod study;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

pyo3::create_exception!(cmm, Error, PyValueError, "Bad input. The message has the place and the cause.");
pyo3::create_exception!(cmm, NoPath, Error, "There is no path for that radius.");

fn error(cause: impl ToString) -> PyErr {
    Error::new_err(cause.to_string())
}

/// Calls `work` without the GIL until it returns false. It looks for Ctrl-C ten times a second.
fn repeat(py: Python, mut work: impl FnMut() -> PyResult<bool> + Send) -> PyResult<()> {
    let mut for_a_while = || -> PyResult<bool> {
        let start = std::time::Instant::now();
        while work()? {
            if start.elapsed().as_millis() > 100 {
                return Ok(true);
            }
        }
        Ok(false)
    };
    while py.detach(&mut for_a_while)? {
        py.check_signals()?;
    }
    Ok(())
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        Error, NoPath, crowd::Crowd, editor::Editor, map::Map, map::bake_file, map::bake_rings, map::bake_triangles,
        planner::Planner, simulation::Simulation, study::Scenario, study::estimates,
    };
}
