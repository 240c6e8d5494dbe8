//! How agents, groups and flyers look, at one time and over a run.

use std::collections::BTreeMap;

use anyhow::Result;
use cmm_crowd::{AgentId, AgentState, Crowd};
use cmm_map::CorridorMap;
use glam::{DVec2, DVec3};

use super::layers::{BACKBONE, HEADINGS, blend};
use super::{Colour, Picture, Storey};

const GROUPS: [Colour; 8] = [
    [214, 48, 49, 255],
    [20, 110, 210, 255],
    [20, 160, 110, 255],
    [230, 140, 0, 255],
    [150, 70, 190, 255],
    [0, 160, 180, 255],
    [220, 70, 150, 255],
    [130, 140, 20, 255],
];
/// A flyer on the ground, and one at `HIGH` metres or more.
const FLYERS: [[u8; 3]; 2] = [[230, 110, 0], [60, 170, 255]];
const HIGH: f64 = 20.0;

/// By group, where there are groups, and otherwise by heading.
fn colour_of(agent: &AgentState, has_groups: bool) -> Colour {
    match (agent.group, agent.velocity.try_normalize()) {
        (Some(group), _) => GROUPS[group.index() % GROUPS.len()],
        (None, Some(way)) if !has_groups => {
            blend(HEADINGS.into_iter().zip([way.x, way.y, -way.x, -way.y].map(|part| part * part.max(0.0))))
        }
        _ => BACKBONE,
    }
}

/// A centre, a radius and a colour.
type Dot = (DVec2, f64, Colour);

fn flyer_dot(position: DVec3) -> Dot {
    let share = (position.z / HIGH).min(1.0);
    (position.truncate(), 0.3, blend(FLYERS.into_iter().zip([1.0 - share, share])))
}

/// Flyers have no id.
fn dots<'a>(crowd: &'a Crowd, storey: &'a Storey) -> impl Iterator<Item = (Option<AgentId>, Dot)> + 'a {
    let has_groups = crowd.groups().next().is_some();
    let walkers = crowd
        .agents()
        .filter(|agent| storey.shows(crowd.map(), agent.place()))
        .map(move |agent| (Some(agent.id), (agent.position, agent.radius, colour_of(&agent, has_groups))));
    walkers.chain(crowd.flights().flat_map(|flight| flight.1).map(|flyer| (None, flyer_dot(flyer.position))))
}

impl Picture {
    pub fn add_crowd(&mut self, crowd: &Crowd) {
        // Dots large enough to see one by one would hide each other in a large crowd.
        let least = if crowd.len() > 50_000 { 0.5 } else { 1.3 };
        dots(crowd, &self.storey.clone())
            .for_each(|(_, (centre, radius, colour))| self.disc(centre, radius, least, colour));
    }
}

/// Where the first agents of a run have been.
pub struct Trails {
    /// Steps between the points of a trail, and between the times at which the agents are drawn.
    every: [u64; 2],
    /// By agent, or else by the number of the flyer.
    lines: BTreeMap<Result<AgentId, usize>, (Vec<DVec2>, Colour)>,
    poses: Vec<Dot>,
    storey: Storey,
}

impl Trails {
    const MOST_AGENTS: usize = 2000;

    pub fn new(steps: u64, storey: Storey) -> Self {
        Self {
            every: [steps.div_ceil(400), steps / 5].map(|every| every.max(1)),
            lines: BTreeMap::new(),
            poses: Vec::new(),
            storey,
        }
    }

    pub fn add(&mut self, step: u64, crowd: &Crowd) {
        let [is_point, is_pose] = self.every.map(|every| step.is_multiple_of(every));
        for (number, (id, dot)) in
            dots(crowd, &self.storey).take(if is_point || is_pose { Self::MOST_AGENTS } else { 0 }).enumerate()
        {
            let key = id.ok_or_else(|| number.wrapping_sub(crowd.len()));
            if self.lines.len() < Self::MOST_AGENTS || self.lines.contains_key(&key) {
                self.lines.entry(key).or_insert((Vec::new(), dot.2)).0.push(dot.0);
                self.poses.extend(is_pose.then_some(dot));
            }
        }
    }

    pub fn picture(self, map: &CorridorMap) -> Result<Picture> {
        let mut picture = Picture::of_storey(map, map.bounds(), 1200, self.storey)?;
        picture.add_features(map);
        self.lines
            .into_values()
            .for_each(|(line, [red, green, blue, _])| picture.stroke([line], 1.0, [red, green, blue, 40]));
        self.poses.into_iter().for_each(|(centre, radius, colour)| picture.disc(centre, radius, 1.3, colour));
        Ok(picture)
    }
}
