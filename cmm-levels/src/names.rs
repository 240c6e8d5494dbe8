//! What the names of layers, classes and properties usually mean.

use cmm_build::Role;

/// What is named so is there to block, whatever else its name says.
const COLLISION: &[&str] = &[
    "blocked",
    "blocker",
    "collide",
    "collidable",
    "collider",
    "collision",
    "impassable",
    "nonwalkable",
    "obstacle",
    "solid",
    "unreachable",
    "unwalkable",
];
const WALL: &[&str] = &["building", "hole", "mur", "muren", "muro", "muur", "pared", "parede"];
/// These block too, but a drawing that names only them has its walls elsewhere.
const FIXTURE: &[&str] =
    &["col", "column", "fence", "fenc", "glaz", "glazing", "hral", "partition", "pillar", "railing", "window"];
const GROUND: &[&str] = &["nav", "navigation", "navmesh", "walkable", "walkablearea"];
/// What a plan shows below or above the floor, what is to go, what opens, and what is only written on it. The short
/// ones are codes of the AIA's layer names.
const NOT_ON_THE_FLOOR: &[&str] = &[
    "above",
    "anno",
    "annotation",
    "below",
    "ceiling",
    "clng",
    "cntr",
    "demolished",
    "demolition",
    "dim",
    "dimension",
    "door",
    "fndn",
    "footing",
    "foundation",
    "iden",
    "label",
    "overhead",
    "ovhd",
    "roof",
    "shadow",
    "swing",
    "tag",
    "text",
];
/// Places in a game that one walks into.
const TRIGGER: &[&str] = &[
    "camera",
    "checkpoint",
    "entrance",
    "event",
    "exit",
    "ladder",
    "npc",
    "path",
    "patrol",
    "pickup",
    "portal",
    "route",
    "sensor",
    "spawn",
    "spawner",
    "start",
    "teleport",
    "trigger",
    "warp",
    "waypoint",
    "zone",
];

/// Kinds of ground that are painted beside the walls, on the same layer.
const UNDERFOOT: &[&str] =
    &["air", "carpet", "empty", "floor", "free", "gras", "ground", "road", "room", "space", "stair"];
/// A word that ends so is a kind of wall.
const WALL_ENDINGS: &[&str] = &["mauer", "waende", "wall", "wand", "wände", "стена", "стены"];

/// In lower case, and with no plural ending.
struct Words(Vec<String>);

impl Words {
    fn of(name: &str) -> Self {
        let mut spaced = String::new();
        for letter in name.chars() {
            if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
                spaced.push(' ');
            }
            spaced.push(letter);
        }
        let singular = |word: &str| word.strip_suffix('s').unwrap_or(word).to_owned();
        Self(spaced.to_lowercase().split(|c: char| !c.is_alphabetic()).map(singular).collect())
    }

    fn has(&self, list: &[&str]) -> bool {
        self.0.iter().any(|word| list.contains(&word.as_str()))
    }

    fn has_wall(&self) -> bool {
        self.has(WALL) || self.0.iter().any(|word| WALL_ENDINGS.iter().any(|ending| word.ends_with(ending)))
    }

    fn is_denied(&self) -> bool {
        self.has(&["no", "non", "not"])
    }

    fn is_off_the_floor(&self) -> bool {
        // Alone, `demo` is as likely to be a drawing's title.
        let is_to_go = self.has(&["demo"]) && self.0.len() > 1 && (self.has_wall() || self.0[0].len() <= 1);
        (self.has(NOT_ON_THE_FLOOR) || is_to_go) && !self.has(COLLISION) && !self.has(&["and", "with"])
    }
}

/// The role that a name such as `A-WALL`, `CollisionLayer` or `jupedsim_walkablearea` stands for.
pub fn usual_role(name: &str) -> Option<Role> {
    let words = Words::of(name);
    let blocks = (words.has(COLLISION) || words.has_wall() && !words.is_off_the_floor()) && !words.has(&["trigger"]);
    match (blocks, words.has(GROUND), words.is_denied()) {
        (true, _, false) | (false, true, true) => Some(Role::Obstacle),
        (false, true, false) => Some(Role::Walkable),
        _ => None,
    }
}

pub fn is_fixture(name: &str) -> bool {
    let words = Words::of(name);
    words.has(FIXTURE) && !words.is_off_the_floor() && !words.is_denied()
}

#[cfg(any(feature = "dxf", feature = "svg"))]
pub fn is_off_the_floor(name: &str) -> bool {
    Words::of(name).is_off_the_floor()
}

pub fn is_underfoot(name: &str) -> bool {
    let words = Words::of(name);
    (words.has(UNDERFOOT) || words.has(&["door"])) && usual_role(name).is_none()
}

#[cfg(feature = "tiled")]
pub fn is_door(name: &str) -> bool {
    Words::of(name).has(&["door", "doorway"])
}

/// For a property that is false on a wall.
#[cfg(feature = "tiled")]
pub fn is_passability(name: &str) -> bool {
    let words = Words::of(name);
    words.has(&["passable", "traversable", "walk", "walkable"]) && !words.is_denied()
}

pub fn is_trigger(name: &str) -> bool {
    Words::of(name).has(TRIGGER) && usual_role(name).is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_words_decide() {
        for name in [
            "Collisions",
            "A-WALL",
            "wallsLayer2",
            "non-walkable",
            "NotWalkable",
            "0 obstacles",
            "WÄNDE",
            "door_collision",
            "Walls and doors",
        ] {
            assert_eq!(usual_role(name), Some(Role::Obstacle), "{name}");
        }
        for name in ["jupedsim_walkablearea", "NavMesh", "Walkable Area"] {
            assert_eq!(usual_role(name), Some(Role::Walkable), "{name}");
        }
        for name in [
            "Wallpaper",
            "no collision",
            "whole",
            "Events",
            "S-FOUNDATION-WALL",
            "A-WALL-DEMO",
            "A-WALL-IDEN",
            "TriggerCollider",
        ] {
            assert_eq!(usual_role(name), None, "{name}");
        }
    }
}
