//! How much a search may do before it pauses.

/// A *step* takes up one gate or one corner. *Work* counts what that led to, in units of about one
/// passage tried, so it bounds the time. Neither depends on the machine.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    steps: u64,
    work: u64,
    /// The work so far.
    pub spent: u64,
}

impl Budget {
    pub const UNLIMITED: Self = Self { steps: u64::MAX, work: u64::MAX, spent: 0 };

    pub fn of_steps(steps: u64) -> Self {
        Self { steps, ..Self::UNLIMITED }
    }

    pub fn of_work(work: u64) -> Self {
        Self { work, ..Self::UNLIMITED }
    }

    #[inline]
    pub fn is_spent(&self) -> bool {
        self.steps == 0 || self.spent >= self.work
    }

    #[inline]
    pub fn take_step(&mut self, work: u64) {
        (self.steps, self.spent) = (self.steps - 1, self.spent + work);
    }
}
