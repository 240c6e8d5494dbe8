//! The properties and the points of a feature.

use std::borrow::Cow;

use geojson::{Feature, Position};
use glam::DVec2;
use serde_json::Value;

use crate::drawing::Ring;
use crate::error::LevelError;

pub fn property<'a>(feature: &'a Feature, key: &str) -> Option<Cow<'a, str>> {
    let properties = feature.properties.as_ref()?;
    let in_any_case = || properties.iter().find(|entry| entry.0.eq_ignore_ascii_case(key)).map(|entry| entry.1);
    let Some(value) = properties.get(key).or_else(in_any_case).or_else(|| properties.get("tags")?.get(key)) else {
        // GDAL writes the tags that have no column of their own as `"key"=>"value",…`.
        let after = properties.get("other_tags")?.as_str()?.split_once(&format!(r#""{key}"=>""#))?.1;
        return after.split('"').next().map(Cow::from);
    };
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.trim().into()),
        other => Some(other.to_string().into()),
    }
}

pub fn line(positions: &[Position]) -> Result<Ring, LevelError> {
    let point = |position: &Position| match *position.as_slice() {
        [x, y, ..] => Ok(DVec2::new(x, y)),
        _ => Err(LevelError::new("a position has fewer than two numbers")),
    };
    positions.iter().map(point).collect()
}

pub fn rings(rings: &[Vec<Position>]) -> Result<Vec<Ring>, LevelError> {
    rings.iter().map(|ring| line(ring)).collect()
}
