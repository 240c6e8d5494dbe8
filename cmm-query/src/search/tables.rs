//! The tables of tangents that a planner keeps, one for each radius.

use std::sync::Arc;

use super::tangents::{Tangents, has_long_views};
use crate::atlas::{Aftermath, Atlas, Girth, Look};

/// How many radii keep their tables without having been prepared.
const MOST_CASUAL_RADII: usize = 8;

#[derive(Clone, Default)]
pub struct Tables {
    /// The most recently used comes first.
    list: Vec<Arc<Tangents>>,
    /// If so, only a prepared radius has a table. It is found out when the first is asked for.
    has_long_views: Option<bool>,
}

impl Tables {
    /// Brings the table for a radius to the front. If there is none, it starts one that fills as it is used.
    pub fn select(&mut self, atlas: &Atlas, radius: f64) {
        let girth = Girth::new(&atlas.map, radius);
        if let Some(index) = self.list.iter().position(|table| table.girth == girth) {
            self.list[..=index].rotate_right(1);
        } else if !*self.has_long_views.get_or_insert_with(|| has_long_views(atlas)) {
            let casual = self.list.iter().enumerate().filter(|entry| entry.1.preparation.is_none());
            if let Some(oldest) = casual.map(|entry| entry.0).nth(MOST_CASUAL_RADII - 1) {
                self.list.remove(oldest);
            }
            self.list.insert(0, Arc::new(Tangents::lazy(atlas, girth)));
        }
    }

    pub fn selected(&self, girth: Girth) -> Option<&Tangents> {
        self.list.first().map(Arc::as_ref).filter(|table| table.girth == girth)
    }

    /// Returns the size of the table.
    pub fn prepare(&mut self, atlas: &Atlas, radius: f64) -> usize {
        let girth = Girth::new(&atlas.map, radius);
        let is_current = |table: &Arc<Tangents>| {
            table.preparation.is_some_and(|(_, generation)| generation == atlas.map.generation())
        };
        let old = self.list.extract_if(.., |table| table.girth == girth).next();
        self.list.insert(0, old.filter(is_current).unwrap_or_else(|| Arc::new(Tangents::prepared(atlas, radius))));
        self.list[0].bytes()
    }

    pub fn prepared_radii(&self) -> impl Iterator<Item = f64> {
        self.list.iter().filter_map(|table| Some(table.preparation?.0))
    }

    pub fn repair(&mut self, atlas: &Atlas, aftermath: impl FnOnce() -> Aftermath, look: &mut Look) {
        if !self.list.is_empty() {
            let aftermath = aftermath();
            self.list.iter_mut().for_each(|table| Arc::make_mut(table).repair(atlas, &aftermath, look));
        }
    }
}
