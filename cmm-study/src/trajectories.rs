//! Writes positions as they come, so that memory stays flat.

use std::io::{self, Write};

use cmm_crowd::AgentState;
use glam::DVec2;

/// The layout of a trajectory file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TrajectoryFormat {
    /// `id,frame,x,y`, where a frame is a step.
    Csv {
        /// A column `z` follows.
        heights: bool,
        /// A column `group` comes last. It is empty for an agent that is in none.
        groups: bool,
    },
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
    /// Of the ground under it, and 0 on a flat map.
    pub height: f64,
    /// The number of its group.
    pub group: Option<u32>,
}

impl TrajectoryRow {
    /// The row of an agent that goes by a number.
    pub fn new(id: u64, agent: &AgentState) -> Self {
        Self {
            id,
            position: agent.position,
            height: agent.height.unwrap_or(0.0),
            group: agent.group.map(|group| group.index() as u32),
        }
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
            TrajectoryFormat::Csv { heights, groups } => {
                writeln!(out, "id,frame,x,y{}{}", if heights { ",z" } else { "" }, if groups { ",group" } else { "" })
            }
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
        for TrajectoryRow { id, position: DVec2 { x, y }, height, group } in
            rows.take_while(|_| step.is_multiple_of(self.every))
        {
            let TrajectoryFormat::Csv { heights, groups } = self.format else {
                writeln!(self.out, "{id} {frame} {x:.digits$} {y:.digits$} {}", (height * 1e4).round() / 1e4)?;
                continue;
            };
            write!(self.out, "{id},{step},{x:.digits$},{y:.digits$}")?;
            if heights {
                write!(self.out, ",{height:.4}")?;
            }
            match group.filter(|_| groups) {
                Some(group) => writeln!(self.out, ",{group}"),
                None => writeln!(self.out, "{}", if groups { "," } else { "" }),
            }?;
        }
        Ok(())
    }

    /// What it was writing to.
    pub fn into_inner(self) -> W {
        self.out
    }
}
