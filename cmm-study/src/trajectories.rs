//! Writes positions as they come, so that memory stays flat.

use std::io::{self, Write};

use glam::DVec2;

/// The layout of a trajectory file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TrajectoryFormat {
    /// `id,frame,x,y`, where a frame is a step.
    Csv,
    /// The text that PedPy loads, where the frames that are written are numbered without gaps.
    PedPy,
}

/// Writes every so many frames of a run.
pub struct TrajectoryWriter<W> {
    out: W,
    format: TrajectoryFormat,
    every: u64,
    digits: usize,
}

impl<W: Write> TrajectoryWriter<W> {
    /// Writes the header. `dt` is the length of a step.
    pub fn new(mut out: W, format: TrajectoryFormat, dt: f64, every: u64) -> io::Result<Self> {
        let every = every.max(1);
        match format {
            TrajectoryFormat::Csv => writeln!(out, "id,frame,x,y"),
            TrajectoryFormat::PedPy => {
                writeln!(out, "# framerate: {} fps\n# id frame x/m y/m z/m", 1.0 / (dt * every as f64))
            }
        }?;
        Ok(Self { out, format, every, digits: 4 })
    }

    /// Sets the digits after the point. The default is 4.
    #[must_use]
    pub fn digits(self, digits: usize) -> Self {
        Self { digits: digits.min(17), ..self }
    }

    /// Writes each agent's id and position, if this step's frame is one to be written.
    pub fn write(&mut self, step: u64, agents: impl Iterator<Item = (u64, DVec2)>) -> io::Result<()> {
        let (digits, frame) = (self.digits, step / self.every);
        agents.take_while(|_| step.is_multiple_of(self.every)).try_for_each(|(id, DVec2 { x, y })| match self.format {
            TrajectoryFormat::Csv => writeln!(self.out, "{id},{step},{x:.digits$},{y:.digits$}"),
            TrajectoryFormat::PedPy => writeln!(self.out, "{id} {frame} {x:.digits$} {y:.digits$} 0"),
        })
    }

    /// What it was writing to.
    pub fn into_inner(self) -> W {
        self.out
    }
}
