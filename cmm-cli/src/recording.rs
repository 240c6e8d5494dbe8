//! The files that a crowd's run writes as it goes.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use cmm_crowd::Crowd;
use cmm_map::CorridorMap;
use cmm_study::{HeatMap, TrajectoryRow};

use crate::destinations::Failures;
use crate::output::{extension, named, note};
use crate::picture::{Animation, Encoding, Picture, Storey, Trails};
use crate::trajectories::{Run, Trajectories};

/// A longer run is shown faster, to keep to this many frames.
const MOST_FRAMES: u64 = 600;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Outputs {
    /// Write each agent's position at each step: `id,frame,x,y` as CSV or Parquet, or PedPy's text
    #[arg(long, value_name = "OUT.csv|parquet|txt")]
    trajectories: Option<PathBuf>,
    /// Write only every Nth frame
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    every: u64,
    /// Draw the mean density
    #[arg(long, value_name = "OUT.svg|png")]
    heat_map: Option<PathBuf>,
    /// Draw the agents' trails, and where they were at a few times
    #[arg(long, value_name = "OUT.svg|png")]
    trails: Option<PathBuf>,
    /// Film the run
    #[arg(long, value_name = "OUT.gif")]
    animation: Option<PathBuf>,
    /// Show only this floor in the maps, the trails and the film: a layer's name, or a height
    #[arg(long, value_name = "NAME|HEIGHT", allow_hyphen_values = true)]
    pub floor: Option<String>,
}

pub struct Recorder<'a> {
    map: CorridorMap,
    trajectories: Option<(&'a Path, Trajectories)>,
    trails: Option<(&'a Path, Encoding, Trails)>,
    /// With the steps between its frames.
    animation: Option<(&'a Path, Animation, u64)>,
    heat_map: Option<(&'a Path, Encoding, Storey)>,
    failures: Failures,
}

impl Outputs {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.trajectories, &self.heat_map, &self.trails, &self.animation].into_iter().flatten()
    }

    pub fn open(&self, map: &CorridorMap, run: Run) -> Result<Recorder<'_>> {
        let storey = Storey::of(map, self.floor.as_deref())?;
        let heat_map = self
            .heat_map
            .as_deref()
            .map(|path| Encoding::of(path).map(|encoding| (path, encoding, storey.clone())))
            .transpose()?;
        let trails = self
            .trails
            .as_deref()
            .map(|path| Encoding::of(path).map(|encoding| (path, encoding, Trails::new(run.steps, storey.clone()))));
        let mut recorder = Recorder {
            map: map.clone(),
            trajectories: None,
            trails: trails.transpose()?,
            animation: None,
            heat_map,
            failures: Failures::default(),
        };
        if let Some(path) = &self.trajectories {
            recorder.trajectories = Some((path, named(path, Trajectories::create(path, run, self.every))?));
        }
        if let Some(path) = &self.animation {
            ensure!(extension(path) == "gif", "{}: an animation is a .gif file", path.display());
            let every = run.steps.div_ceil(MOST_FRAMES).max((0.2 / run.dt).round() as u64).max(1);
            recorder.animation = Some((path, named(path, Animation::create(path, map, storey))?, every));
        }
        Ok(recorder)
    }
}

impl Recorder<'_> {
    pub fn wants_heat(&self) -> bool {
        self.heat_map.is_some()
    }

    /// A file that fails is given up, and the run goes on for the others.
    pub fn frame(&mut self, step: u64, crowd: &Crowd, rows: impl Iterator<Item = TrajectoryRow>) {
        self.failures.attempt(&mut self.trajectories, |trajectories| trajectories.add(step, rows));
        self.map = crowd.map().clone();
        self.trails.iter_mut().for_each(|(.., trails)| trails.add(step, crowd));
        if let Some((path, animation, every)) = &mut self.animation
            && step.is_multiple_of(*every)
            && let Err(error) = named(path, animation.add(crowd))
        {
            self.failures.record(Err(error));
            self.animation = None;
        }
    }

    pub fn finish(self, heat: &HeatMap) -> Failures {
        let mut failures = self.failures;
        if let Some((path, trajectories)) = self.trajectories {
            failures.record(named(path, trajectories.finish()));
        }
        if let Some((path, encoding, trails)) = self.trails {
            failures.record(trails.picture(&self.map).and_then(|picture| picture.save(path, encoding)));
        }
        if let Some((path, animation, _)) = self.animation {
            failures.record(named(path, animation.finish()));
        }
        if let Some((path, encoding, storey)) = self.heat_map {
            failures.record(draw_heat(&self.map, heat, storey, path, encoding));
        }
        failures
    }
}

fn draw_heat(map: &CorridorMap, heat: &HeatMap, storey: Storey, path: &Path, encoding: Encoding) -> Result<()> {
    let mut picture = Picture::of_storey(map, map.bounds(), 1400, storey)?;
    let most = picture.add_heat(map, heat);
    note(format_args!("{}: the darkest colour is {most:.2} agents a square metre", path.display()));
    picture.save(path, encoding)
}
