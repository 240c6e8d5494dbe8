//! The blocks that the user has dropped. They outlive a restart and a change of the file.

use anyhow::{Context, Result, ensure};
use cmm_build::{Role, ShapeId};
use cmm_map::Floor;
use cmm_study::{Scenario, Simulation};
use glam::DVec2;
use serde::Serialize;

const MOST_UNDOS: usize = 200;

#[derive(Clone, Copy, PartialEq, Serialize)]
pub struct Block {
    id: u32,
    centre: DVec2,
    side: f64,
    /// Of its floor.
    height: Option<f64>,
}

#[derive(Default)]
pub struct Blocks {
    pub list: Vec<Block>,
    /// Those that the run's map has.
    placed: Vec<(Block, ShapeId)>,
    history: Vec<Vec<Block>>,
    saved: Vec<Block>,
    last_id: u32,
}

impl Block {
    fn corners(self) -> [DVec2; 4] {
        [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]].map(|corner| self.centre + DVec2::from(corner) * self.side)
    }

    /// As an edit of a scenario.
    fn to_toml(self, scenario: &Scenario) -> String {
        let point = |corner: DVec2| match scenario.projection().map(|projection| projection.to_lonlat(corner)) {
            Some(DVec2 { x, y }) => format!("[{x:.8}, {y:.8}]"),
            None => format!("[{:.3}, {:.3}]", corner.x, corner.y),
        };
        let ring = format!("[{}]", self.corners().map(point).join(", "));
        let place = self.height.map_or(ring.clone(), |z| format!("{{ at = {ring}, z = {z:.3} }}"));
        format!("[[edit]]\nobstacle = {place}\n")
    }
}

impl Blocks {
    pub fn add(&mut self, simulation: &mut Simulation, centre: DVec2, side: f64, height: Option<f64>) -> Result<()> {
        let [min, max] = simulation.crowd().map().bounds();
        ensure!(side > 0.0 && side < 2.0 * (max - min).max_element(), "a block must be smaller than the level");
        self.last_id += 1;
        self.change(simulation, [&self.list[..], &[Block { id: self.last_id, centre, side, height }]].concat())
    }

    pub fn move_to(&mut self, simulation: &mut Simulation, id: u32, centre: DVec2) -> Result<()> {
        let mut list = self.list.clone();
        list.iter_mut().find(|block| block.id == id).context("that block is gone")?.centre = centre;
        self.change(simulation, list)
    }

    /// Without an id, it removes all.
    pub fn remove(&mut self, simulation: &mut Simulation, id: Option<u32>) -> Result<()> {
        self.change(simulation, self.list.iter().copied().filter(|block| id.is_some_and(|id| block.id != id)).collect())
    }

    pub fn undo(&mut self, simulation: &mut Simulation) -> Result<()> {
        self.list = self.history.pop().context("there is nothing to undo")?;
        self.place(simulation)
    }

    pub fn can_undo(&self) -> bool {
        !self.history.is_empty()
    }

    pub fn are_unsaved(&self) -> bool {
        !self.list.is_empty() && self.list != self.saved
    }

    pub fn mark_saved(&mut self) {
        self.saved.clone_from(&self.list);
    }

    /// One that the map refuses is taken back.
    fn change(&mut self, simulation: &mut Simulation, list: Vec<Block>) -> Result<()> {
        let before = std::mem::replace(&mut self.list, list);
        if let Err(error) = self.place(simulation) {
            self.list = before;
            return self.place(simulation).and(Err(error));
        }
        self.history.extend((before != self.list).then_some(before));
        self.history.drain(..self.history.len().saturating_sub(MOST_UNDOS));
        Ok(())
    }

    /// Makes the run's map have the blocks of the list, and no others.
    fn place(&mut self, simulation: &mut Simulation) -> Result<()> {
        let Self { list, placed, .. } = self;
        if placed.iter().map(|entry| &entry.0).eq(&*list) {
            return Ok(());
        }
        Ok(simulation.edit(|editor| {
            for (_, shape) in placed.extract_if(.., |entry| !list.contains(&entry.0)) {
                editor.remove(shape)?;
            }
            for &block in list.iter() {
                if placed.iter().all(|entry| entry.0 != block) {
                    let floor = block.height.map_or(Floor::Every, Floor::At);
                    placed.push((block, editor.insert_on(floor, Role::Obstacle, block.corners())));
                }
            }
            Ok(())
        })?)
    }

    /// Puts them on a new run, but for those that have been saved into its scenario.
    pub fn carry_over(&mut self, simulation: &mut Simulation) -> Result<()> {
        let scenario = simulation.scenario();
        self.list.retain(|block| !scenario.text().contains(&block.to_toml(scenario)));
        self.placed.clear();
        self.place(simulation)
    }

    pub fn to_toml(&self, scenario: &Scenario) -> String {
        Vec::from_iter(self.list.iter().map(|block| block.to_toml(scenario))).join("\n")
    }
}
