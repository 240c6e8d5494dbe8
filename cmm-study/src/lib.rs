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

mod error;
mod heat;
mod measures;
mod quality;
mod report;
mod scenario;
mod simulation;
mod spawn;
mod sweep;
mod trajectories;

pub use error::StudyError;
pub use heat::HeatMap;
pub use quality::overlapping_share;
pub use report::{LineReport, Quality, Report, Sample, ZoneReport};
pub use scenario::Scenario;
pub use simulation::Simulation;
pub use sweep::{Estimate, SweepRow, sweep};
pub use trajectories::{TrajectoryFormat, TrajectoryRow, TrajectoryWriter};
