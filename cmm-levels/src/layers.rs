//! Picks the layers that hold the walls and the ground.

use cmm_build::Role;

use crate::error::LevelError;
use crate::options::ReadOptions;
use crate::text::quote;

const WALL_WORDS: [&str; 12] = [
    "collision",
    "collider",
    "collide",
    "wall",
    "obstacle",
    "unwalkable",
    "nonwalkable",
    "solid",
    "blocked",
    "blocker",
    "building",
    "hole",
];
const GROUND_WORDS: [&str; 5] = ["nav", "walkable", "walkablearea", "navmesh", "navigation"];

/// The role that a name such as `A-WALL`, `CollisionLayer` or `jupedsim_walkablearea` stands for.
pub fn usual_role(name: &str) -> Option<Role> {
    let mut spaced = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(letter);
    }
    let lower = spaced.to_lowercase();
    let words: Vec<&str> =
        lower.split(|c: char| !c.is_alphabetic()).map(|word| word.strip_suffix('s').unwrap_or(word)).collect();
    let has = |list: &[&str]| words.iter().any(|word| list.contains(word));
    match (has(&WALL_WORDS), has(&GROUND_WORDS), has(&["no", "non", "not"])) {
        (true, _, false) | (false, true, true) => Some(Role::Obstacle),
        (false, true, false) => Some(Role::Walkable),
        _ => None,
    }
}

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
    pub any_chosen: bool,
}

fn is_among(name: &str, names: &[String]) -> bool {
    names.iter().any(|other| other.trim().to_lowercase() == name.trim().to_lowercase())
}

impl<'a> Layers<'a> {
    pub fn choose(names: &[&str], options: &'a ReadOptions, notes: &mut Vec<String>) -> Result<Self, LevelError> {
        for wanted in options.wall_layers.iter().chain(&options.walkable_layers) {
            if !names.iter().any(|name| is_among(name, std::slice::from_ref(wanted))) {
                let found = listed(names.iter().copied());
                return Err(LevelError::new(format!("there is no layer {}; the layers are {found}", quote(wanted))));
            }
        }
        let mut layers = Self { options, any_chosen: false };
        for (role, what, flag) in [(Role::Obstacle, "walls", "layer"), (Role::Walkable, "ground", "walkable-layer")] {
            let chosen: Vec<&str> = names.iter().copied().filter(|name| layers.role(name) == Some(role)).collect();
            if !chosen.is_empty() {
                notes.push(format!("{what} from {} (--{flag})", listed(chosen)));
                layers.any_chosen = true;
            }
        }
        Ok(layers)
    }

    pub fn role(&self, name: &str) -> Option<Role> {
        if is_among(name, &self.options.wall_layers) {
            Some(Role::Obstacle)
        } else if is_among(name, &self.options.walkable_layers) {
            Some(Role::Walkable)
        } else if self.options.wall_layers.is_empty() {
            // Naming the ground leaves the walls to their usual names.
            usual_role(name).filter(|&role| role == Role::Obstacle || self.options.walkable_layers.is_empty())
        } else {
            usual_role(name).filter(|&role| role == Role::Walkable && self.options.walkable_layers.is_empty())
        }
    }

    /// The error for a file in which nothing looks like a wall.
    pub fn none_found(names: &[&str]) -> LevelError {
        LevelError::new(format!(
            "no layer is named like collision, walls, obstacles or walkable; choose with --layer from {}",
            listed(names.iter().copied())
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_words_decide() {
        for name in ["Collisions", "A-WALL", "wallsLayer2", "non-walkable", "NotWalkable", "0 obstacles"] {
            assert_eq!(usual_role(name), Some(Role::Obstacle), "{name}");
        }
        for name in ["jupedsim_walkablearea", "NavMesh", "Walkable Area"] {
            assert_eq!(usual_role(name), Some(Role::Walkable), "{name}");
        }
        for name in ["Wallpaper", "no collision", "whole", "Events"] {
            assert_eq!(usual_role(name), None, "{name}");
        }
    }
}
