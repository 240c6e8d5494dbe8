//! When doors and exits open and close, and signals go on and off.

use cmm_levels::internal::quote;
use cmm_map::CorridorMap;
use serde_spanned::Spanned;

use super::file::File;
use super::{LONGEST, Source};
use crate::error::{StudyError, suggestion};

#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Door,
    Exit,
    Signal,
}

pub struct Change {
    pub time: f64,
    pub subject: Subject,
    pub name: String,
    /// Or open.
    pub is_on: bool,
}

/// In order of time.
pub fn of(source: &Source, file: &File, map: &CorridorMap) -> Result<Vec<Change>, StudyError> {
    let mut changes = Vec::new();
    let mut add = |subject, name: &Spanned<String>, at_first: Option<bool>, lists: [(&str, &[Spanned<f64>]); 2]| {
        let change = |time, is_on| Change { time, subject, name: name.get_ref().clone(), is_on };
        changes.extend(at_first.map(|is_on| change(0.0, is_on)));
        for ((key, times), is_on) in lists.into_iter().zip([true, false]) {
            for time in times {
                changes.push(change(source.within(key, time, 0.0..=LONGEST)?, is_on));
            }
        }
        Ok(())
    };
    for door in &file.door {
        let (name, known) = (door.name.get_ref(), map.doors().iter().map(|door| door.name.as_str()));
        if map.door(name).is_none() {
            let hint = suggestion(name, known);
            let cause = format!("the level has no door {}, and no `line` makes one; {hint}", quote(name));
            return Err(source.at(&door.name, cause));
        }
        add(Subject::Door, &door.name, door.open, [("opens", &door.opens), ("closes", &door.closes)])?;
    }
    for exit in &file.exit {
        add(Subject::Exit, &exit.name, exit.open, [("opens", &exit.opens), ("closes", &exit.closes)])?;
    }
    for signal in &file.signal {
        add(Subject::Signal, &signal.name, None, [("on", &signal.on), ("off", &signal.off)])?;
    }
    changes.sort_by(|a, b| a.time.total_cmp(&b.time));
    Ok(changes)
}
