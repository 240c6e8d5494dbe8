//! Picks the layers that hold the walls and the ground.

use cmm_build::Role;

use crate::error::LevelError;
use crate::names::{is_fixture, usual_role};
use crate::options::ReadOptions;
use crate::text::quote;

/// Names for a message, each once.
pub fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const MOST: usize = 20;
    let names: std::collections::BTreeSet<&str> = names.into_iter().filter(|name| !name.is_empty()).collect();
    let shown: Vec<String> = names.iter().take(MOST).map(|name| quote(name)).collect();
    match names.len() {
        0 => "none".into(),
        1..=MOST => shown.join(", "),
        count => format!("{} and {} more", shown.join(", "), count - MOST),
    }
}

/// The layers that the caller named or, failing that, those with the usual names.
pub struct Layers<'a> {
    options: &'a ReadOptions,
    pub has_walls: bool,
    pub has_ground: bool,
}

fn is_among(name: &str, names: &[String]) -> bool {
    names.iter().any(|other| other.trim().to_lowercase() == name.trim().to_lowercase())
}

/// Whether a flag names it. It then counts even if it is hidden.
pub fn is_asked_for(name: &str, options: &ReadOptions) -> bool {
    is_among(name, &options.wall_layers) || is_among(name, &options.walkable_layers)
}

impl<'a> Layers<'a> {
    /// `shown` are the names of what counts, and `hidden` those of the rest.
    pub fn choose(
        shown: &[&str],
        hidden: &[&str],
        options: &'a ReadOptions,
        notes: &mut Vec<String>,
    ) -> Result<Self, LevelError> {
        let all = || shown.iter().chain(hidden).copied();
        for wanted in options.wall_layers.iter().chain(&options.walkable_layers) {
            if !all().any(|name| is_among(name, std::slice::from_ref(wanted))) {
                return Err(LevelError::new(format!(
                    "there is no layer {}; the layers are {}",
                    quote(wanted),
                    listed(all())
                )));
            }
        }
        let mut layers = Self { options, has_walls: false, has_ground: false };
        [layers.has_walls, layers.has_ground] =
            [Role::Obstacle, Role::Walkable].map(|role| shown.iter().any(|name| layers.role(name) == Some(role)));
        for (role, what, flag) in [(Role::Obstacle, "walls", "layer"), (Role::Walkable, "ground", "walkable-layer")] {
            let chosen: Vec<&str> = shown.iter().copied().filter(|name| layers.role(name) == Some(role)).collect();
            if !chosen.is_empty() {
                notes.push(format!("{what} from {} (--{flag})", listed(chosen)));
            }
        }
        Ok(layers)
    }

    pub fn any_chosen(&self) -> bool {
        self.has_walls || self.has_ground
    }

    #[cfg(any(feature = "svg", feature = "tiled"))]
    pub fn are_walls_named(&self) -> bool {
        !self.options.wall_layers.is_empty()
    }

    /// Naming the ground leaves the walls to their usual names, and the other way round.
    pub fn role(&self, name: &str) -> Option<Role> {
        let ReadOptions { wall_layers, walkable_layers, .. } = self.options;
        if is_among(name, wall_layers) {
            return Some(Role::Obstacle);
        } else if is_among(name, walkable_layers) {
            return Some(Role::Walkable);
        }
        let usual = usual_role(name).or_else(|| (self.has_walls && is_fixture(name)).then_some(Role::Obstacle));
        usual.filter(|&role| if role == Role::Obstacle { wall_layers.is_empty() } else { walkable_layers.is_empty() })
    }
}
