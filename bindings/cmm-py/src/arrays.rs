//! Between NumPy's arrays and the library's types.

use cmm_map::Position;
use numpy::ndarray::Array2;
use numpy::{AllowTypeChange, IntoPyArray, PyArray2, PyArrayLikeDyn};
use pyo3::prelude::*;

use crate::error;

pub type Given<'py, T = f64> = PyArrayLikeDyn<'py, T, AllowTypeChange>;
pub type Table<'py> = Bound<'py, PyArray2<f64>>;

/// One point, or a row for each.
pub fn positions(given: &Given, name: &str) -> PyResult<Vec<Position>> {
    let array = given.as_array();
    let width = match *array.shape() {
        [0] => return Ok(Vec::new()),
        [width @ (2 | 3)] | [_, width @ (2 | 3)] => width,
        ref shape => {
            return Err(error(format!("`{name}` must be points of 2 or 3 numbers, and has the shape {shape:?}")));
        }
    };
    let numbers = Vec::from_iter(array.iter().copied());
    Ok(numbers.chunks(width).map(|row| Position::new([row[0], row[1]], row.get(2).copied())).collect())
}

/// A single item stands for all.
pub fn spread<T: Copy>(items: impl IntoIterator<Item = T>, count: usize, name: &str) -> PyResult<Vec<T>> {
    match Vec::from_iter(items) {
        items if items.len() == count => Ok(items),
        items if items.len() == 1 => Ok(vec![items[0]; count]),
        items => Err(error(format!("`{name}` must have 1 or {count} items, and has {}", items.len()))),
    }
}

pub fn position(given: &Given, name: &str) -> PyResult<Position> {
    Ok(spread(positions(given, name)?, 1, name)?[0])
}

/// It has a third column if they have heights.
pub fn table<'py>(py: Python<'py>, points: impl IntoIterator<Item = Position>) -> Table<'py> {
    let points = Vec::from_iter(points);
    let width = 2 + usize::from(points.iter().any(|point| point.height().is_some()));
    let number =
        |(row, column): (usize, usize)| [points[row].x, points[row].y, points[row].height().unwrap_or(0.0)][column];
    Array2::from_shape_fn((points.len(), width), number).into_pyarray(py)
}
