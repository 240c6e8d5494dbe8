//! The verification tests of IMO MSC.1/Circ.1533, RiMEA 4.1.1 and ISO 20414, on the scenarios in data/verification.

mod choices;
mod flows;
mod individuals;
mod runs;

pub use runs::Runs;

/// What a test measured, in words, and whether that is what was expected.
pub struct Finding {
    /// With the range over the seeds, or their mean.
    pub measured: String,
    /// Whether the expectation holds.
    pub holds: bool,
}

/// One row of the table.
pub struct Test {
    /// In a few words.
    pub name: &'static str,
    /// Its numbers in ISO 20414, IMO 1533 and RiMEA 4.1.1.
    pub numbers: [&'static str; 3],
    /// What must hold.
    pub expected: &'static str,
    /// How it differs from the standards' own, as far as that is known.
    pub deviation: &'static str,
    /// Runs it.
    pub run: fn(&Runs) -> anyhow::Result<Finding>,
}

/// The tests that the default model does not pass. The table says so, and why.
pub const SHORTFALLS: [&str; 1] = ["single file"];

/// Every test.
pub fn suite() -> impl Iterator<Item = Test> {
    individuals::TESTS.into_iter().chain(flows::TESTS).chain(choices::TESTS)
}
