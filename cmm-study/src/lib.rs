//! Crowd studies: scenario files, measurements, trajectories and sweeps.
//!
//! ```
//! use cmm_study::{Scenario, Simulation};
//!
//! let scenario = Scenario::parse(
//!     r#"
//!     wkt = "POLYGON ((0 0, 20 0, 20 4, 0 4))"
//!     seconds = 60
//!
//!     [[population]]
//!     count = 30
//!     area = [0, 0, 6, 4]
//!     exits = [[19, 0, 20, 4]]
//!     "#,
//! )?;
//! let report = Simulation::new(&scenario)?.run()?;
//! assert!(report.evacuation_time.is_some_and(|seconds| seconds < 30.0));
//! # Ok::<(), cmm_study::StudyError>(())
//! ```

mod decimal;
mod density;
mod distribution;
mod error;
mod heat;
mod journeys;
mod measures;
mod outcomes;
mod presets;
mod quality;
mod reach;
mod report;
mod scenario;
mod shape;
mod simulation;
mod spawn;
mod squares;
mod streets;
mod sweep;
mod trajectories;

pub use density::{DensityMap, DensitySquare, Fruin};
pub use distribution::Distribution;
pub use error::StudyError;
pub use heat::HeatMap;
pub use journeys::facilities::{Counter, Escalator, Exit, Facilities, Gate, Lift};
pub use journeys::journey::{ExitChoice, Journey, Wait};
pub use journeys::{JourneyEvent, JourneyId, Journeys};
pub use quality::overlapping_share;
pub use report::{Cohort, LineReport, PersonRecord, Quality, QueueReport, Report, Sample, Spread, ZoneReport};
pub use scenario::Scenario;
pub use shape::{Region, Shape};
pub use simulation::Simulation;
pub use streets::{Street, StreetFlows};
pub use sweep::{Estimate, SweepRow, SweepRun, sweep};
pub use trajectories::{TrajectoryFormat, TrajectoryRow, TrajectoryWriter};

/// For the command line. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::journeys::blocked::first_closed_door;
    pub use crate::scenario::spreadsheet::number;
    pub use crate::shape::height_of;
}
