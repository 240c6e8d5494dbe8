//! What the labels of a layer, an object or a tile make of it.

use cmm_build::Role;

use super::attributes::Labels;
use crate::layers::{Layers, is_asked_for};
use crate::names::{is_door, is_passability, is_trigger, usual_role};
use crate::options::{ReadOptions, is_yes};

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Is(Role),
    /// It is a trigger or the like, or says that it does not collide.
    NoWall,
    /// It stands open, unless it has collision shapes.
    Door,
}

fn is_set(value: &str) -> bool {
    is_yes(value) && value != "0"
}

impl Labels {
    /// All that `--layer` can name.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let flags = self
            .properties
            .iter()
            .filter(|property| ["true", "1"].contains(&&*property.1))
            .map(|property| &*property.0);
        let kinds = ["type", "class"].into_iter().filter_map(|key| self.property(key));
        [&*self.class].into_iter().chain(flags).chain(kinds).chain([&*self.name]).filter(|name| !name.is_empty())
    }

    pub fn is_asked_for(&self, options: &ReadOptions) -> bool {
        self.names().any(|name| is_asked_for(name, options)) || options.meets(true, |key| self.value(key))
    }

    fn value(&self, key: &str) -> Option<&str> {
        let own =
            [("name", &self.name), ("class", &self.class), ("type", &self.class)].into_iter().find(|own| own.0 == key);
        self.property(key).or(own.map(|own| &**own.1))
    }

    pub fn meaning(&self, layers: &Layers, options: &ReadOptions) -> Option<Meaning> {
        if options.meets(false, |key| self.value(key)) {
            return Some(Meaning::NoWall);
        } else if options.meets(true, |key| self.value(key)) {
            return Some(Meaning::Is(Role::Obstacle));
        } else if let Some(name) = self.names().find(|name| is_asked_for(name, options)) {
            return layers.role(name).map(Meaning::Is);
        }
        let is_denied = |is_meant: fn(&str) -> bool| {
            self.properties.iter().any(|(name, value)| !value.is_empty() && !is_set(value) && is_meant(name))
        };
        let is_static = self.property("bodyType") == Some("static");
        let is_sensor =
            ["sensor", "isSensor", "trigger", "isTrigger"].iter().any(|key| self.property(key).is_some_and(is_set));
        // One tile or object that says it can be walked on does not make all else a wall.
        let is_flag = |name: &str| self.property(name).is_some();
        let role = self.names().find_map(|name| match layers.role(name)? {
            Role::Walkable if is_flag(name) => Some(Meaning::NoWall),
            role => Some(Meaning::Is(role)),
        });
        let is_obstacle = (is_denied(is_passability) || is_static) && !layers.are_walls_named();
        if is_sensor || is_denied(|name| usual_role(name) == Some(Role::Obstacle)) {
            Some(Meaning::NoWall)
        } else {
            role.or(is_obstacle.then_some(Meaning::Is(Role::Obstacle)))
                .or_else(|| self.names().any(is_trigger).then_some(Meaning::NoWall))
                .or_else(|| self.names().any(is_door).then_some(Meaning::Door))
        }
    }
}
