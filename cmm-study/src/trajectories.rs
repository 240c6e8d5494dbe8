//! Writes positions as they come, so that memory stays flat.

use std::io::{self, Write};

use cmm_crowd::AgentState;
use glam::DVec2;

/// The layout of a trajectory file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TrajectoryFormat {
    /// `id,frame,x,y`, where a frame is a step.
    Csv,
    /// `id,frame,x,y,group`, where the last is empty for an agent that is in none.
    CsvWithGroups,
    /// The text that PedPy loads, where the frames that are written are numbered without gaps.
    PedPy,
}

/// Where an agent is in one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TrajectoryRow {
    /// The agent's number.
    pub id: u64,
    /// Its centre.
    pub position: DVec2,
    /// The number of its group.
    pub group: Option<u32>,
}

impl TrajectoryRow {
    /// The row of an agent that goes by a number.
    pub fn new(id: u64, agent: &AgentState) -> Self {
        Self { id, position: agent.position, group: agent.group.map(|group| group.index() as u32) }
    }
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
            TrajectoryFormat::CsvWithGroups => writeln!(out, "id,frame,x,y,group"),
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

    /// Writes the rows, if this step's frame is one to be written.
    pub fn write(&mut self, step: u64, rows: impl Iterator<Item = TrajectoryRow>) -> io::Result<()> {
        let (digits, frame) = (self.digits, step / self.every);
        rows.take_while(|_| step.is_multiple_of(self.every)).try_for_each(
            |TrajectoryRow { id, position: DVec2 { x, y }, group }| match (self.format, group) {
                (TrajectoryFormat::Csv, _) => writeln!(self.out, "{id},{step},{x:.digits$},{y:.digits$}"),
                (TrajectoryFormat::CsvWithGroups, None) => writeln!(self.out, "{id},{step},{x:.digits$},{y:.digits$},"),
                (TrajectoryFormat::CsvWithGroups, Some(group)) => {
                    writeln!(self.out, "{id},{step},{x:.digits$},{y:.digits$},{group}")
                }
                (TrajectoryFormat::PedPy, _) => writeln!(self.out, "{id} {frame} {x:.digits$} {y:.digits$} 0"),
            },
        )
    }

    /// What it was writing to.
    pub fn into_inner(self) -> W {
        self.out
    }
}
