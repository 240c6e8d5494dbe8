//! What a program may do to a run between two steps.

use std::collections::BTreeSet;

use cmm_build::{BuildError, Editor};
use cmm_crowd::internal::Glance;
use cmm_crowd::{AgentId, Crowd, Goal};
use cmm_levels::internal::quote;

use super::Simulation;
use crate::error::{StudyError, suggestion};
use crate::journeys::state::Activity;
use crate::scenario::Ending;
use crate::scenario::edits::Works;

impl Simulation {
    /// Turns one of the scenario's signals on or off.
    pub fn set_signal(&mut self, name: &str, is_on: bool) -> Result<(), StudyError> {
        let known = || self.scenario.0.signals.iter().map(String::as_str);
        if known().all(|other| other != name) {
            return Err(StudyError::new(format!("there is no signal {}; {}", quote(name), suggestion(name, known()))));
        }
        self.journeys.set_signal(&mut self.crowd, name, is_on);
        Ok(())
    }

    /// Opens or closes a door. If it `will_open`, or the scenario opens it later, those with no other way wait at it.
    pub fn set_door(&mut self, name: &str, is_open: bool, will_open: bool) -> Result<(), StudyError> {
        let will_open = will_open || self.doors_to_open().iter().any(|other| other == name);
        self.journeys.set_door(&mut self.crowd, name, is_open, will_open)
    }

    /// Opens or closes an exit.
    pub fn set_exit(&mut self, name: &str, is_open: bool) -> Result<(), StudyError> {
        self.journeys.set_exit(&mut self.crowd, name, is_open)
    }

    /// Sends a person, with its group, straight to an exit. It drops its delay, its stages and its waypoints.
    pub fn send_to_exit(&mut self, id: AgentId, exit: &str) -> Result<(), StudyError> {
        self.redirect(id, Ok(self.journeys.exit_named(exit)?))
    }

    /// The same, to a goal at which it stays.
    pub fn go_to(&mut self, id: AgentId, goal: impl Into<Goal>) -> Result<(), StudyError> {
        self.redirect(id, Err(goal.into()))
    }

    fn redirect(&mut self, id: AgentId, to: Result<u32, Goal>) -> Result<(), StudyError> {
        self.crowd.agent(id).map_err(StudyError::new)?;
        self.journeys.redirect(&mut self.crowd, id, to).map_err(StudyError::new)?;
        self.note_start(id);
        Ok(())
    }
}

/// A run that has been given agents or edits in these ways has no valid snapshot.
#[doc(hidden)]
impl Simulation {
    /// Lets the caller add agents, groups and orders, but not remove any.
    pub fn intervene<R>(&mut self, change: impl FnOnce(&mut Crowd) -> R) -> R {
        let known = BTreeSet::from_iter(self.crowd.glances().map(|agent| agent.id()));
        let result = change(&mut self.crowd);
        let guests = Vec::from_iter(self.crowd.glances().map(|agent| agent.id()).filter(|id| !known.contains(id)));
        guests.into_iter().for_each(|id| self.register(id, u64::MAX, usize::MAX, None));
        result
    }

    /// For the controls of single agents. The caller must add and remove none.
    pub fn crowd_mut(&mut self) -> &mut Crowd {
        &mut self.crowd
    }

    /// Changes the level, and gives the crowd the new map.
    pub fn edit<R>(&mut self, change: impl FnOnce(&mut Editor) -> Result<R, BuildError>) -> Result<R, StudyError> {
        let works = match &mut self.works {
            Some(works) => works,
            none => none.insert(Works::new(self.scenario.map()).map_err(StudyError::new)?),
        };
        let result = change(&mut works.editor).map_err(StudyError::new)?;
        self.crowd.set_map(works.editor.commit().map_err(StudyError::new)?).map_err(StudyError::new)?;
        Ok(result)
    }

    pub fn scenario(&self) -> &crate::Scenario {
        &self.scenario
    }

    /// For each exit: how many have left by it, and whether it is open.
    pub fn exits_now(&self) -> impl Iterator<Item = (u64, bool)> {
        self.state.by_exit.iter().enumerate().map(|(exit, outcomes)| (outcomes.count, self.journeys.is_exit_open(exit)))
    }

    pub fn line_counts(&self) -> impl Iterator<Item = u64> {
        self.state.lines.iter().map(|line| line.count)
    }

    /// How many of its people have an exit to go to, those to come included. None if a source has no end.
    pub fn leavers_in_all(&self) -> Option<u64> {
        let leavers = self.scenario.0.populations.iter().filter(|population| population.route.ending == Ending::Exit);
        leavers.map(|population| Some(population.total()).filter(|&total| total < u64::MAX)).sum()
    }

    /// Whether it has no way on for now.
    pub fn is_trapped(&self, agent: Glance) -> bool {
        self.journeys.activity_at(agent.index()) == Activity::Blocked || agent.is_cut_off()
    }

    pub fn why_trapped(&mut self, id: AgentId) -> String {
        self.journeys.why_blocked(&mut self.crowd, id)
    }
}
