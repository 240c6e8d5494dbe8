//! What the viewer adds to a run that its scenario does not have. Such a run has no valid snapshot.

use std::collections::BTreeSet;

use cmm_crowd::Crowd;
use glam::DVec2;

use super::{Person, Simulation};
use crate::error::StudyError;
use crate::scenario::edits::Works;

#[doc(hidden)]
impl Simulation {
    /// Lets the caller add agents, groups and orders, but not remove any.
    pub fn intervene<R>(&mut self, change: impl FnOnce(&mut Crowd) -> R) -> R {
        let known = BTreeSet::from_iter(self.crowd.agents().map(|agent| agent.id));
        let (result, people) = (change(&mut self.crowd), &mut self.state.people);
        for agent in self.crowd.agents().filter(|agent| !known.contains(&agent.id)) {
            people.resize_with(people.len().max(agent.id.index() + 1), Person::default);
            people[agent.id.index()] =
                Person { number: u64::MAX, population: usize::MAX, position: agent.place(), ..Person::default() };
        }
        result
    }

    pub fn add_obstacle(&mut self, ring: &[DVec2]) -> Result<(), StudyError> {
        let works = match &mut self.works {
            Some(works) => works,
            none => none.insert(Works::new(self.scenario.map()).map_err(StudyError::new)?),
        };
        self.crowd.set_map(works.add_unscheduled(ring).map_err(StudyError::new)?).map(drop).map_err(StudyError::new)
    }
}
