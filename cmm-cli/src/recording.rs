//! The files that a crowd's run writes as it goes.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cmm_crowd::Crowd;
use cmm_map::CorridorMap;
use cmm_map::internal::AtomicFile;
use cmm_study::{HeatMap, TrajectoryFormat, TrajectoryWriter};
use glam::DVec2;

use crate::coordinates::Coordinates;
use crate::output::{extension, note};
use crate::picture::{Animation, Encoding, Picture};

/// A longer run is shown faster, to keep to this many frames.
const MOST_FRAMES: u64 = 600;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Outputs {
    /// Write each agent's position at each step: `id,frame,x,y`, or PedPy's text if the name ends in .txt
    #[arg(long, value_name = "OUT.csv|txt")]
    trajectories: Option<PathBuf>,
    /// Write only every Nth frame
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    every: u64,
    /// Draw the mean density
    #[arg(long, value_name = "OUT.svg|png")]
    heat_map: Option<PathBuf>,
    /// Film the run
    #[arg(long, value_name = "OUT.gif")]
    animation: Option<PathBuf>,
}

pub struct Recorder<'a> {
    map: CorridorMap,
    coordinates: Coordinates,
    trajectories: Option<(&'a Path, TrajectoryWriter<AtomicFile>)>,
    /// With the steps between its frames.
    animation: Option<(&'a Path, Animation, u64)>,
    heat_map: Option<(&'a Path, Encoding)>,
}

fn named<T, E: Into<anyhow::Error>>(path: &Path, outcome: Result<T, E>) -> Result<T> {
    outcome.map_err(Into::into).with_context(|| path.display().to_string())
}

impl Outputs {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.trajectories, &self.heat_map, &self.animation].into_iter().flatten()
    }

    pub fn open(&self, map: &CorridorMap, coordinates: Coordinates, dt: f64, steps: u64) -> Result<Recorder<'_>> {
        let heat_map =
            self.heat_map.as_deref().map(|path| Encoding::of(path).map(|encoding| (path, encoding))).transpose()?;
        let mut recorder = Recorder { map: map.clone(), coordinates, trajectories: None, animation: None, heat_map };
        if let Some(path) = &self.trajectories {
            let format = if extension(path) == "txt" { TrajectoryFormat::PedPy } else { TrajectoryFormat::Csv };
            ensure!(
                format == TrajectoryFormat::Csv || coordinates.0.is_none(),
                "PedPy's text is in metres, so --lonlat does not apply"
            );
            let writer = named(
                path,
                AtomicFile::create(path).and_then(|file| TrajectoryWriter::new(file, format, dt, self.every)),
            )?;
            recorder.trajectories = Some((path, writer.digits(if coordinates.0.is_some() { 9 } else { 4 })));
        }
        if let Some(path) = &self.animation {
            ensure!(extension(path) == "gif", "{}: an animation is a .gif file", path.display());
            let every = steps.div_ceil(MOST_FRAMES).max((0.2 / dt).round() as u64).max(1);
            recorder.animation = Some((path, named(path, Animation::create(path, map))?, every));
        }
        Ok(recorder)
    }
}

impl Recorder<'_> {
    pub fn wants_heat(&self) -> bool {
        self.heat_map.is_some()
    }

    pub fn frame(&mut self, step: u64, crowd: &Crowd, positions: impl Iterator<Item = (u64, DVec2)>) -> Result<()> {
        if let Some((path, writer)) = &mut self.trajectories {
            named(path, writer.write(step, positions.map(|(id, at)| (id, self.coordinates.write(at).into()))))?;
        }
        match &mut self.animation {
            Some((path, animation, every)) if step.is_multiple_of(*every) => named(path, animation.add(crowd)),
            _ => Ok(()),
        }
    }

    pub fn finish(self, heat: &HeatMap) -> Result<()> {
        self.trajectories.map_or(Ok(()), |(path, writer)| named(path, writer.into_inner().commit()))?;
        self.animation.map_or(Ok(()), |(path, animation, _)| named(path, animation.finish()))?;
        let Some((path, encoding)) = self.heat_map else { return Ok(()) };
        let mut picture = Picture::of_level(&self.map, self.map.bounds(), 1400)?;
        let most = picture.add_heat(&self.map, heat);
        note(format_args!("{}: the darkest colour is {most:.2} agents a square metre", path.display()));
        picture.save(path, encoding)
    }
}
