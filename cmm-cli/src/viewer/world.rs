//! The run that the viewer shows. It keeps time by the clock, whoever is watching.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cmm_crowd::{AgentId, Model};
use cmm_levels::{ReadOptions, read_level_with};
use cmm_map::{CorridorMap, MapErrorKind};
use cmm_query::Planner;
use cmm_study::{Scenario, Simulation};

use super::api::Errand;
use super::blocks::Blocks;
use super::watch::Watch;
use crate::interrupt;
use crate::output::{extension, milliseconds, note, timed};

const LOOK_PERIOD: Duration = Duration::from_millis(200);
/// A run that cannot keep up still answers for this long between two steps.
const LEAST_ATTENTION: Duration = Duration::from_millis(2);

pub struct World {
    pub path: PathBuf,
    pub simulation: Simulation,
    pub dt: f64,
    pub is_paused: bool,
    /// Simulated seconds for each real one.
    pub speed: f64,
    /// With agents of the user's, it goes on past the scenario's end.
    pub has_guests: bool,
    pub inspected: Option<AgentId>,
    pub blocks: Blocks,
    /// In place of the scenario's.
    pub chosen_model: Option<Model>,
    /// When the scenario did.
    pub ended_at: Option<f64>,
    /// Why the last reload failed, and any step since.
    pub faults: Vec<String>,
    /// After a reload has failed. What mends it may be a file that is not known yet.
    retry_at: Option<Instant>,
    pub step_ms: f64,
    /// Counts every change, and those of the map.
    pub frame_number: u64,
    pub map_number: u64,
    pub frame: Option<Arc<[u8]>>,
    shown_map: CorridorMap,
    pub planner: Option<Planner>,
    watch: Watch,
}

/// A map or a level is a scenario with nobody in it.
fn read(path: &Path) -> Result<(Scenario, Watch)> {
    let mut files = vec![path.to_owned()];
    let scenario = if extension(path) == "toml" {
        Scenario::load(path).inspect(|scenario| files.extend_from_slice(scenario.files()))?
    } else {
        let map = match CorridorMap::load(path) {
            Err(error) if matches!(error.kind(), MapErrorKind::NotAMap) && extension(path) != "cmm" => {
                let imported = read_level_with(path, &ReadOptions::default())?;
                files.extend(imported.files);
                cmm_build::bake(&imported.level).with_context(|| path.display().to_string())?
            }
            loaded => loaded?,
        };
        Scenario::on_map(&map, "seconds = 1e7")?
    };
    Ok((scenario, Watch::new(files)))
}

impl World {
    pub fn open(path: &Path) -> Result<Self> {
        let (scenario, watch) = read(path)?;
        Ok(Self {
            path: path.to_owned(),
            simulation: Simulation::new(&scenario)?,
            dt: scenario.dt(),
            is_paused: false,
            speed: 1.0,
            has_guests: false,
            inspected: None,
            blocks: Blocks::default(),
            chosen_model: None,
            ended_at: None,
            faults: Vec::new(),
            retry_at: None,
            step_ms: 0.0,
            frame_number: 1,
            map_number: 1,
            frame: None,
            shown_map: scenario.map().clone(),
            planner: None,
            watch,
        })
    }

    /// A file that cannot be read leaves the old run going.
    pub fn reload(&mut self) {
        let (outcome, time) = timed(|| Self::open(&self.path));
        match outcome {
            Ok(mut fresh) => {
                fresh.watch.keep_stamps_of(&self.watch);
                let Self { is_paused, speed, frame_number, map_number, chosen_model, .. } = *self;
                let blocks = std::mem::take(&mut self.blocks);
                *self =
                    Self { is_paused, speed, frame_number, map_number: map_number + 1, chosen_model, blocks, ..fresh };
                chosen_model.into_iter().for_each(|model| self.simulation.crowd_mut().set_model(model));
                if let Err(error) = self.blocks.carry_over(&mut self.simulation) {
                    self.fail(format!("the blocks do not fit the new level: {error:#}"));
                }
            }
            Err(error) => {
                let cause = format!("{error:#}");
                if !self.faults.contains(&cause) {
                    self.faults.clear();
                    self.fail(cause);
                }
                // A large level is tried less often, so that the old run keeps most of the time.
                self.retry_at = Some(Instant::now() + (10 * time).max(Duration::from_secs(1)));
            }
        }
        self.note_change();
    }

    fn fail(&mut self, cause: String) {
        note(format_args!("cmm: {cause}"));
        self.faults.push(cause);
    }

    pub fn is_scenario(&self) -> bool {
        extension(&self.path) == "toml"
    }

    /// A scenario with the blocks as edits. It belongs in the folder of the file that is shown.
    pub fn scenario_text(&self) -> String {
        let scenario = self.simulation.scenario();
        let name = serde_json::Value::from(self.path.file_name().unwrap_or_default().to_string_lossy());
        let start = if self.is_scenario() { scenario.text().into() } else { format!("level = {name}\nseconds = 60") };
        format!("{}\n\n{}", start.trim_end(), self.blocks.to_toml(scenario))
    }

    pub fn note_change(&mut self) {
        let map = self.simulation.crowd().map();
        if !map.is_same(&self.shown_map) {
            self.planner.iter_mut().for_each(|planner| planner.set_map(map));
            (self.shown_map, self.map_number) = (map.clone(), self.map_number + 1);
        }
        (self.frame_number, self.frame) = (self.frame_number + 1, None);
    }

    pub fn can_go_on(&self) -> bool {
        self.has_guests || !self.simulation.is_over()
    }

    pub fn is_running(&self) -> bool {
        !self.is_paused && self.can_go_on()
    }

    pub fn people_who_left(&self) -> u64 {
        self.simulation.exits_now().map(|exit| exit.0).sum()
    }

    pub fn step(&mut self) {
        let (outcome, time) = timed(|| self.simulation.step());
        self.step_ms += (milliseconds(time) - self.step_ms) / 4.0;
        if let Err(error) = outcome {
            self.is_paused = true;
            self.fail(error.to_string());
        }
        let have_all_left = self.has_guests && self.simulation.leavers_in_all() == Some(self.people_who_left().max(1));
        if self.is_scenario() && (self.simulation.is_over() || have_all_left) {
            self.ended_at.get_or_insert(self.simulation.time());
        }
        self.note_change();
    }

    /// Until Ctrl-C.
    pub fn run(mut self, inbox: &Receiver<Errand>) -> Result<()> {
        interrupt::defer();
        let (mut next_step, mut next_look) = (Instant::now(), Instant::now());
        while !interrupt::has_come() {
            if Instant::now() >= next_look {
                next_look = Instant::now() + LOOK_PERIOD;
                if self.watch.has_changed() || self.retry_at.is_some_and(|time| time <= Instant::now()) {
                    self.reload();
                }
            }
            if self.is_running() && Instant::now() >= next_step {
                self.step();
                next_step =
                    (next_step + Duration::from_secs_f64(self.dt / self.speed)).max(Instant::now() + LEAST_ATTENTION);
            }
            let wake = if self.is_running() { next_step.min(next_look) } else { next_look };
            match inbox.recv_timeout(wake.saturating_duration_since(Instant::now())) {
                // The page may have gone by now.
                Ok(Errand { request, reply }) => drop(reply.send(self.answer(request))),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        if self.blocks.are_unsaved() {
            let edits = self.blocks.to_toml(self.simulation.scenario());
            note(format_args!("The blocks were not saved. Add them to a scenario with these lines:\n\n{edits}"));
        }
        std::process::exit(interrupt::EXIT_STATUS.into())
    }
}
