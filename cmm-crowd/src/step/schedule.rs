//! Which chunks move, and which decide, in a substep. They take turns in bands, so that every step costs the same.

use glam::DVec2;

use crate::store::chunk::{DECISION_PERIOD, Turn};
use crate::store::focus::Focus;

pub struct Schedule<'a> {
    pub focus: &'a Focus,
    pub clock: f64,
    pub dt: f64,
    pub agents: usize,
}

impl Schedule<'_> {
    /// Of the chunk that starts at `first`.
    pub fn turn(&self, first: usize, positions: &[DVec2]) -> Turn {
        let (period, decision_period) = (self.focus.period, f64::from(DECISION_PERIOD));
        if period <= self.dt || self.focus.covers_any(positions) {
            let decides_for = if self.is_due(first, decision_period, 0.0) { DECISION_PERIOD } else { 0.0 };
            return Turn { dt: self.dt as f32, decides_for };
        }
        if !self.is_due(first, period, 0.0) {
            return Turn::default();
        }
        // It decides on the first of its moves in each period of decisions.
        let decides = period >= decision_period || self.is_due(first, decision_period, period - self.dt);
        Turn { dt: period as f32, decides_for: if decides { period.max(decision_period) as f32 } else { 0.0 } }
    }

    /// Whether the turn of an agent's band comes in this step, or in the `more` seconds after it.
    fn is_due(&self, first: usize, period: f64, more: f64) -> bool {
        let bands = (period / self.dt).round().max(1.0);
        // The half step keeps a turn clear of the border between two steps.
        let phase = (self.clock + self.dt / 2.0) / period + (first as f64 / self.agents as f64 * bands).floor() / bands;
        phase.floor() != (phase + (self.dt + more) / period).floor()
    }
}
