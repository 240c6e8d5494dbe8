//! What a name or some extras make of a part of a scene.

use serde_json::Value;

use crate::error::LevelError;
use crate::options::is_yes;

#[derive(Clone, PartialEq)]
pub enum Marking {
    Ignored,
    Area { tag: String },
    Door { name: String, is_open: bool },
    Link { tag: String, is_one_way: bool, cost: Option<f64> },
}

/// The kind and the rest of `kind:rest` or `cmm_kind_rest`. A bare `Door_01` is only what a modeller calls a door.
fn split_name(name: &str) -> Option<(&str, &str)> {
    // Editors number their copies: `.001`, or ` (1)`.
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let name = name.rsplit_once('.').filter(|parts| is_number(parts.1)).map_or(name, |parts| parts.0);
    let name = name
        .strip_suffix(')')
        .and_then(|rest| rest.rsplit_once(" ("))
        .filter(|parts| is_number(parts.1))
        .map_or(name, |parts| parts.0);
    match name.split_at_checked(4).filter(|parts| parts.0.eq_ignore_ascii_case("cmm_")) {
        Some((_, rest)) => Some(rest.split_once('_').unwrap_or((rest, ""))),
        None => name.split_once(':'),
    }
}

impl Marking {
    /// The extras have the keys of a GeoJSON feature's properties, and count before the name.
    pub fn of(name: &str, extras: &Value) -> Result<Option<Self>, LevelError> {
        let text = |key: &str| match &extras[key] {
            Value::Null => None,
            Value::String(text) => Some(text.trim().to_owned()),
            other => Some(other.to_string()),
        };
        let flag = |key: &str| text(key).map(|value| is_yes(&value) && value != "0");
        let (named_kind, rest) = split_name(name.trim()).unwrap_or(("", name));
        let called = |key: &str| text(key).or_else(|| Some(rest.trim().to_owned()).filter(|rest| !rest.is_empty()));
        let needed =
            |kind: &str, key: &str| called(key).ok_or_else(|| LevelError::new(format!("this {kind} needs a {key}")));
        for kind in text("kind").as_deref().into_iter().chain([named_kind]) {
            return Ok(Some(match kind.trim().to_ascii_lowercase().as_str() {
                "ignore" => Self::Ignored,
                "area" => Self::Area { tag: needed("area", "tag")? },
                "door" => Self::Door { name: needed("door", "name")?, is_open: flag("open").unwrap_or(true) },
                "link" => {
                    let cost = text("cost").map(|cost| cost.parse()).transpose();
                    let cost = cost.map_err(|_| LevelError::new("the link's cost is not a number"))?;
                    Self::Link {
                        tag: called("tag").unwrap_or("link".into()),
                        is_one_way: flag("one_way").unwrap_or(false),
                        cost,
                    }
                }
                _ => continue,
            }));
        }
        Ok(None)
    }
}
