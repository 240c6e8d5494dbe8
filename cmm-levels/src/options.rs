//! What a caller may say about a level file. None of it is needed.

use std::str::FromStr;

use cmm_build::{DVec3, Role};

use crate::error::LevelError;
use crate::formats::Format;

/// Overrides for the rules by which a file is read. docs/levels.md states the rules.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The format, where neither the content nor the extension shows it.
    pub format: Option<Format>,
    /// What a polygon is when the file does not say.
    pub polygons: Option<Role>,
    /// The layers that hold the walls.
    pub wall_layers: Vec<String>,
    /// The layers that hold the walkable ground.
    pub walkable_layers: Vec<String>,
    /// Keeps the features that meet any wanted condition and no unwanted one.
    pub filter: Vec<Condition>,
    /// The size of one of the file's units, in the map's.
    pub scale: Option<f64>,
    /// The ground round obstacles that have no boundary, in the map's units.
    pub margin: Option<f64>,
    /// Whether the coordinates are longitude and latitude.
    pub lonlat: Option<bool>,
    /// Straightens the staircases of a grid or image, moving no wall further than this many of the
    /// map's units.
    pub smooth: Option<f64>,
    /// A pixel is free if its darkness, from 0 to 1, is below this.
    pub threshold: Option<f64>,
    /// The one level to read from a project that has several.
    pub level: Option<String>,
    /// More levels to read with it, joined as they lie.
    pub levels: Vec<String>,
    /// What blocks in a street map, besides what the filter picks. The default is buildings alone.
    pub preset: Option<Preset>,
    /// The axis that points up in a 3D scene. The default is y.
    pub up: Option<Up>,
    /// The steepest walkable slope of a 3D scene, in degrees. The default is 45.
    pub slope: Option<f64>,
    /// The highest step. The default is 0.4 in a 3D scene, and 0.3 between layers.
    pub step: Option<f64>,
    /// The least free height over walkable ground. The default is 1.8.
    pub headroom: Option<f64>,
    /// A 3D scene is a navigation mesh, all of which can be walked on.
    pub nav_mesh: bool,
    /// The widest gap in a 3D scene that a foot steps across. The default is 0.2, and 0.01 in a navigation mesh.
    pub gap: Option<f64>,
    /// Points in a 3D scene's own axes, after scaling. If there are any, only the ground that they reach is kept.
    pub seeds: Vec<DVec3>,
}

/// A set of rules for a street map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preset {
    /// Buildings, water, railways, fences and motorways block. Roads and parks are areas with the tags `road` and `park`.
    Pedestrian,
}

/// The axis that points up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Up {
    /// As in glTF, Unity and Godot.
    Y,
    /// As in Blender and Unreal.
    Z,
}

impl ReadOptions {
    pub(crate) fn check(&self) -> Result<(), LevelError> {
        let require = |name: &str, value: Option<f64>, valid: fn(f64) -> bool, expected: &str| match value {
            Some(value) if !(value.is_finite() && valid(value)) => {
                Err(LevelError::new(format!("the {name} is {value}, but must be {expected}")))
            }
            _ => Ok(()),
        };
        require("scale", self.scale, |scale| scale > 0.0, "above 0")?;
        require("margin", self.margin, |margin| margin >= 0.0, "0 or more")?;
        require("smoothing", self.smooth, |smooth| smooth >= 0.0, "0 or more")?;
        require("slope", self.slope, |slope| (0.0..90.0).contains(&slope), "from 0 to under 90")?;
        require("step", self.step, |step| (0.0..=100.0).contains(&step), "from 0 to 100")?;
        require("headroom", self.headroom, |headroom| (0.0..=100.0).contains(&headroom), "from 0 to 100")?;
        require("gap", self.gap, |gap| (0.0..=10.0).contains(&gap), "from 0 to 10")?;
        require("threshold", self.threshold, |threshold| (0.0..=1.0).contains(&threshold), "from 0 to 1")
    }

    pub(crate) fn names_layers(&self) -> bool {
        !(self.wall_layers.is_empty() && self.walkable_layers.is_empty())
    }

    /// Whether the filter keeps a feature, whose properties `value_of` looks up.
    pub(crate) fn keeps<V: AsRef<str>>(&self, value_of: impl Fn(&str) -> Option<V>) -> bool {
        (!self.picks_features() || self.meets(true, &value_of)) && !self.meets(false, &value_of)
    }

    /// Whether a feature meets any wanted condition, or any unwanted one.
    pub(crate) fn meets<V: AsRef<str>>(&self, wanted: bool, value_of: impl Fn(&str) -> Option<V>) -> bool {
        let holds = |condition: &Condition| match (value_of(&condition.key), &condition.value) {
            (Some(found), Some(value)) => found.as_ref().to_lowercase() == value.to_lowercase(),
            (Some(found), None) => is_yes(found.as_ref()),
            (None, _) => false,
        };
        self.filter.iter().filter(|condition| condition.wanted == wanted).any(holds)
    }

    pub(crate) fn level_names(&self) -> impl Iterator<Item = &String> {
        self.level.iter().chain(&self.levels)
    }

    /// Whether the filter says what to keep, and not only what to leave out.
    pub(crate) fn picks_features(&self) -> bool {
        self.filter.iter().any(|condition| condition.wanted)
    }
}

/// `building=no` is no building.
pub(crate) fn is_yes(value: &str) -> bool {
    !["", "no", "false"].iter().any(|no| value.eq_ignore_ascii_case(no))
}

/// A test of a feature's properties, parsed from `KEY`, `KEY=VALUE`, `KEY!=VALUE` or `!KEY`.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    key: String,
    value: Option<String>,
    wanted: bool,
}

impl FromStr for Condition {
    type Err = LevelError;

    fn from_str(text: &str) -> Result<Self, LevelError> {
        let (key, value) = text.split_once('=').map_or((text, None), |(key, value)| (key, Some(value.trim().into())));
        let bare = key.trim().trim_matches('!').trim();
        if bare.is_empty() {
            return Err(LevelError::new("a condition is KEY, KEY=VALUE, KEY!=VALUE or !KEY"));
        }
        Ok(Self { key: bare.into(), value, wanted: bare == key.trim() })
    }
}
