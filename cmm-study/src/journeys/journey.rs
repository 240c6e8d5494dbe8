//! What a person is to do, stage by stage.

use cmm_crowd::Goal;
use cmm_levels::internal::quote;
use glam::DVec2;

use super::facilities::{DURATIONS, Facilities};
use crate::distribution::Distribution;
use crate::error::{StudyError, suggestion};
use crate::shape::Shape;

/// What a person waits for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Wait {
    /// So many seconds, from when it gets there.
    For(Distribution),
    /// A time on the journeys' clock.
    Until(f64),
    /// The [signal](crate::Journeys::set_signal) of this name.
    Signal(String),
}

/// How people choose among exits.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum ExitChoice {
    /// The one that takes the least time, queues included. They may change their minds.
    #[default]
    Quickest,
    /// So many take each, in any unit.
    Shares(Vec<f64>),
    /// The chance that a person knows each. It takes the quickest that it knows. All know at least one.
    Familiarity(Vec<f64>),
}

#[derive(Clone, Debug)]
pub enum Stage {
    /// Without a place, it waits where it is.
    Wait(Option<Shape>, Wait),
    Counter(String),
}

/// Stages, and then an exit or a goal. With neither, the person stands after the last stage.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Journey {
    pub(crate) stages: Vec<Stage>,
    /// They are passed after the stages, without a stop.
    pub(crate) waypoints: Vec<Shape>,
    pub(crate) repeats: bool,
    pub(crate) exit_names: Vec<String>,
    pub(crate) choice: ExitChoice,
    pub(crate) goal: Option<Shape>,
    /// For an ending that is no place, such as roaming.
    pub(crate) behaviour: Goal,
    /// Of a formation.
    pub(crate) facing: Option<DVec2>,
}

impl Journey {
    /// Walk to a place, and wait there. In an area, each finds a spot of its own.
    pub fn wait_at(mut self, place: impl Into<Shape>, wait: Wait) -> Self {
        self.stages.push(Stage::Wait(Some(place.into()), wait));
        self
    }

    /// Wait wherever the person is.
    pub fn wait(mut self, wait: Wait) -> Self {
        self.stages.push(Stage::Wait(None, wait));
        self
    }

    /// Queue at the quickest counter with this name, and be served. Those in a group go past it.
    pub fn queue_at(mut self, counter: impl Into<String>) -> Self {
        self.stages.push(Stage::Counter(counter.into()));
        self
    }

    /// End at one of the exits with these names.
    pub fn leave_by(self, exits: impl IntoIterator<Item = impl Into<String>>, choice: ExitChoice) -> Self {
        Self { exit_names: exits.into_iter().map(Into::into).collect(), choice, goal: None, ..self }
    }

    /// End at a place, and stay in the crowd.
    pub fn stop_at(self, place: impl Into<Shape>) -> Self {
        Self { exit_names: Vec::new(), choice: ExitChoice::Quickest, goal: Some(place.into()), ..self }
    }

    pub(crate) fn check(&self, facilities: &Facilities) -> Result<(), StudyError> {
        for stage in &self.stages {
            stage.check(facilities).map_err(StudyError::new)?;
        }
        self.choice.check(self.exit_names.len()).map_err(StudyError::new)
    }
}

impl Stage {
    pub fn check(&self, facilities: &Facilities) -> Result<(), String> {
        match self {
            Self::Wait(Some(place), _) if !place.is_sound() => {
                Err("a stage needs a finite point, or an area with some size".into())
            }
            Self::Wait(_, Wait::For(seconds)) => seconds.check("wait", DURATIONS),
            Self::Wait(_, Wait::Until(time)) => Distribution::from(*time).check("until", DURATIONS),
            Self::Wait(_, Wait::Signal(_)) => Ok(()),
            Self::Counter(name) if facilities.counters.iter().any(|counter| counter.name == *name) => Ok(()),
            Self::Counter(name) => {
                let names = facilities.counters.iter().map(|counter| counter.name.as_str());
                Err(format!("there is no counter {}; {}", quote(name), suggestion(name, names)))
            }
        }
    }
}

impl ExitChoice {
    pub(crate) fn check(&self, exits: usize) -> Result<(), String> {
        let (key, numbers, most) = match self {
            Self::Quickest => return Ok(()),
            Self::Shares(shares) => ("shares", shares, 1e9),
            Self::Familiarity(chances) => ("familiarity", chances, 1.0),
        };
        if numbers.len() != exits {
            return Err(format!("`{key}` needs one number for each of the {exits} exits, and has {}", numbers.len()));
        }
        if numbers.iter().all(|&number| number == 0.0) {
            return Err(format!("`{key}` needs a number above 0"));
        }
        Distribution::InTurn(numbers.clone()).check(key, 0.0..=most)
    }
}
