//! The run that the viewer shows. It keeps time by the clock, whoever is watching.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cmm_crowd::AgentId;
use cmm_levels::{ReadOptions, read_level_with};
use cmm_map::{CorridorMap, MapErrorKind};
use cmm_query::Planner;
use cmm_study::{Scenario, Simulation};

use super::api::Errand;
use super::watch::Watch;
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
    /// Why the last step or reload failed.
    pub fault: Option<String>,
    pub step_ms: f64,
    /// Counts every change, and those of the map.
    pub frame_number: u64,
    pub map_number: u64,
    pub frame: Option<Arc<[u8]>>,
    shown_map: CorridorMap,
    planner: Option<Planner>,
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
            fault: None,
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
        match Self::open(&self.path) {
            Ok(fresh) => {
                let Self { is_paused, speed, frame_number, map_number, .. } = *self;
                *self = Self { is_paused, speed, frame_number, map_number: map_number + 1, ..fresh };
            }
            Err(error) => self.fail(format!("{error:#}")),
        }
        self.note_change();
    }

    fn fail(&mut self, cause: String) {
        note(format_args!("cmm: {cause}"));
        self.fault = Some(cause);
    }

    pub fn note_change(&mut self) {
        let map = self.simulation.crowd().map();
        if !map.is_same(&self.shown_map) {
            self.planner.iter_mut().for_each(|planner| planner.set_map(map));
            (self.shown_map, self.map_number) = (map.clone(), self.map_number + 1);
        }
        (self.frame_number, self.frame) = (self.frame_number + 1, None);
    }

    pub fn planner(&mut self) -> &mut Planner {
        self.planner.get_or_insert_with(|| Planner::new(&self.shown_map))
    }

    pub fn is_running(&self) -> bool {
        !self.is_paused && (self.has_guests || !self.simulation.is_over())
    }

    pub fn step(&mut self) {
        let (outcome, time) = timed(|| self.simulation.step());
        self.step_ms += (milliseconds(time) - self.step_ms) / 4.0;
        if let Err(error) = outcome {
            self.is_paused = true;
            self.fail(error.to_string());
        }
        self.note_change();
    }

    pub fn run(mut self, inbox: &Receiver<Errand>) {
        let (mut next_step, mut next_look) = (Instant::now(), Instant::now());
        loop {
            if Instant::now() >= next_look {
                next_look = Instant::now() + LOOK_PERIOD;
                if self.watch.has_changed() {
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
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }
}
