//! Counts what could block and is left out.

use std::collections::{BTreeMap, BTreeSet};

use crate::layers::listed;
use crate::text::counted;

/// A kind of thing that is left out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Omission {
    pub noun: &'static str,
    /// What follows the noun.
    pub why: &'static str,
    /// What would bring it in.
    pub remedy: &'static str,
}

#[derive(Default)]
pub struct Omissions(BTreeMap<Omission, (usize, BTreeSet<String>)>);

impl Omissions {
    /// `name` is that of its layer or its class, and may be empty.
    pub fn add(&mut self, kind: Omission, name: &str, count: usize) {
        if count == 0 {
            return;
        }
        let (total, names) = self.0.entry(kind).or_default();
        *total += count;
        if !name.is_empty() && !names.contains(name) {
            names.insert(name.to_owned());
        }
    }

    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(Omission { noun, why, remedy }, (count, names))| {
            let names = if names.is_empty() {
                String::new()
            } else {
                format!(": {}", listed(names.iter().map(String::as_str)))
            };
            format!("{} {why} left out{names} ({remedy})", counted(*count, noun))
        })
    }
}
