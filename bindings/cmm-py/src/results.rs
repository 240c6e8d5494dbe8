//! A run's results, as columns.

use cmm_map::Position;
use cmm_study::{DensityMap, Fruin, PersonRecord, Simulation};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Table, table};

pub type Column<'py> = Bound<'py, PyArray1<i64>>;

/// A row for each person.
#[derive(Clone, Default)]
pub struct People {
    ids: Vec<i64>,
    /// The population, the exit and the origin.
    names: [Vec<Option<String>>; 3],
    numbers: [Vec<f64>; 6],
}

/// A row for each agent in every so many steps.
#[derive(Default)]
pub struct Frames {
    ids: Vec<i64>,
    frames: Vec<i64>,
    places: Vec<Position>,
}

impl People {
    pub fn add<'a>(&mut self, people: impl Iterator<Item = PersonRecord<'a>>) {
        for person in people {
            self.ids.push(person.id as i64);
            for (column, name) in self.names.iter_mut().zip([Some(person.population), person.exit, person.origin]) {
                column.push(name.map(str::to_owned));
            }
            let numbers = [
                person.start,
                person.end,
                person.time(),
                Some(person.distance),
                Some(person.queuing),
                Some(person.appeared),
            ];
            self.numbers.iter_mut().zip(numbers).for_each(|(column, number)| column.push(number.unwrap_or(f64::NAN)));
        }
    }

    pub fn into_columns(self, py: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
        let columns = PyDict::new(py);
        columns.set_item("id", PyArray1::from_vec(py, self.ids))?;
        for (name, column) in ["population", "exit", "origin"].into_iter().zip(self.names) {
            columns.set_item(name, column)?;
        }
        for (name, column) in ["start", "end", "time", "distance", "queuing", "appeared"].into_iter().zip(self.numbers)
        {
            columns.set_item(name, PyArray1::from_vec(py, column))?;
        }
        Ok(columns)
    }
}

impl Frames {
    pub fn add(&mut self, simulation: &Simulation, frame: u64) {
        let scenario = simulation.scenario();
        let has_heights = !scenario.map().layers().is_empty() || scenario.has_flights();
        for row in simulation.trajectory_rows() {
            self.ids.push(row.id as i64);
            self.frames.push(frame as i64);
            self.places.push(Position::new(row.position, has_heights.then_some(row.height)));
        }
    }

    pub fn columns<'py>(&self, py: Python<'py>) -> (Column<'py>, Column<'py>, Table<'py>) {
        (
            PyArray1::from_slice(py, &self.ids),
            PyArray1::from_slice(py, &self.frames),
            table(py, self.places.iter().copied()),
        )
    }
}

pub fn squares<'py>(py: Python<'py>, densities: &DensityMap, fruin: Fruin) -> PyResult<Bound<'py, PyDict>> {
    let (squares, columns) = (Vec::from_iter(densities.squares()), PyDict::new(py));
    let centres = || squares.iter().map(|square| square.corners[0].midpoint(square.corners[1]));
    columns.set_item("x", PyArray1::from_iter(py, centres().map(|centre| centre.x)))?;
    columns.set_item("y", PyArray1::from_iter(py, centres().map(|centre| centre.y)))?;
    columns.set_item("layer", PyArray1::from_iter(py, squares.iter().map(|square| square.layer as i64)))?;
    columns.set_item("density", PyArray1::from_iter(py, squares.iter().map(|square| square.density)))?;
    columns.set_item("speed", PyArray1::from_iter(py, squares.iter().map(|square| square.speed)))?;
    columns.set_item("level", Vec::from_iter(squares.iter().map(|square| fruin.level(square.density))))?;
    Ok(columns)
}
