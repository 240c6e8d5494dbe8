//! The WebAssembly half of the JavaScript package. It takes only numbers, strings and typed arrays; `package/src` checks
//! the caller's values, and documents the calls. Its points have y up, and the map's plan is their x and z.

#![expect(missing_docs, reason = "the package's own classes are its interface")]

#[cfg(feature = "builder")]
pub mod builder;
pub mod crowd;
pub mod map;
pub mod planner;

use cmm_map::Position;
use cmm_query::QueryError;
use wasm_bindgen::JsError;

type Result<T> = std::result::Result<T, JsError>;

/// The package takes an error's code from before the colon.
fn invalid(cause: impl std::fmt::Display) -> JsError {
    JsError::new(&format!("invalid: {cause}"))
}

fn of_query(error: QueryError) -> JsError {
    let code = match error {
        QueryError::Outside { .. } | QueryError::TooNearWall { .. } => "outside",
        QueryError::Unreachable | QueryError::TooWide { .. } | QueryError::Blocked => "unreachable",
        _ => "invalid",
    };
    JsError::new(&format!("{code}: {error}"))
}

fn place(map: &cmm_map::CorridorMap, [x, y, z]: [f64; 3]) -> Position {
    Position::new([x, z], (!map.layers().is_empty()).then_some(y))
}

fn places(map: &cmm_map::CorridorMap, numbers: &[f64]) -> Vec<Position> {
    numbers.as_chunks().0.iter().map(|&point| place(map, point)).collect()
}

fn numbers(place: Position) -> [f64; 3] {
    [place.x, place.height().unwrap_or(0.0), place.y]
}

fn flattened(places: impl IntoIterator<Item = Position>) -> Vec<f32> {
    places.into_iter().flat_map(|place| numbers(place).map(|number| number as f32)).collect()
}
