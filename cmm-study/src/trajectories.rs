//! Writes positions as they come, so that memory stays flat.

use std::io::{self, Write};

use cmm_crowd::AgentState;
use cmm_crowd::internal::Glance;
use glam::DVec2;

use crate::decimal;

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
    /// The number of a run's first flyer. The others count up from it.
    pub const FIRST_FLYER: u64 = 1_000_000_000;

    #[doc(hidden)]
    #[inline(always)]
    pub fn at_a_glance(id: u64, agent: Glance) -> Self {
        let (place, group) = (agent.place(), agent.group().map(|group| group.index() as u32));
        Self { id, position: *place, height: place.height().unwrap_or(0.0), group }
    }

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
        /// So many bytes are gathered before they are written.
        const CHUNK: usize = 1 << 16;
        let (separator, frame) = match self.format {
            TrajectoryFormat::Csv { .. } => (b',', step),
            TrajectoryFormat::PedPy => (b' ', step / self.every),
        };
        let (frame, mut text) = (format!("{0}{frame}{0}", char::from(separator)), Vec::new());
        for TrajectoryRow { id, position, height, group } in rows.take_while(|_| step.is_multiple_of(self.every)) {
            decimal::push_whole(&mut text, id);
            text.extend_from_slice(frame.as_bytes());
            decimal::push_fixed(&mut text, position.x, self.digits);
            text.push(separator);
            decimal::push_fixed(&mut text, position.y, self.digits);
            match self.format {
                TrajectoryFormat::PedPy if height == 0.0 => text.extend_from_slice(b" 0"),
                TrajectoryFormat::PedPy => write!(text, " {}", (height * 1e4).round() / 1e4)?,
                TrajectoryFormat::Csv { heights, groups } => {
                    if heights {
                        text.push(b',');
                        decimal::push_fixed(&mut text, height, 4);
                    }
                    if groups {
                        text.push(b',');
                        group.into_iter().for_each(|group| decimal::push_whole(&mut text, group.into()));
                    }
                }
            }
            text.push(b'\n');
            if text.len() > CHUNK {
                self.out.write_all(&text)?;
                text.clear();
            }
        }
        self.out.write_all(&text)
    }

    /// What it was writing to.
    pub fn into_inner(self) -> W {
        self.out
    }
}
