//! What can be walked on, in metres.

/// Heights that a modeller meant to be equal differ by less than this.
pub const SLACK: f64 = 1e-3;

#[derive(Clone, Copy)]
pub struct Walker {
    /// The rise of the steepest ground for each metre.
    pub slope: f64,
    /// The highest step, with the slack.
    pub step: f64,
    /// The lowest ceiling, less the slack. It is at least the step.
    pub headroom: f64,
    pub gap: f64,
}
