//! Lets a long run finish its files after Ctrl-C.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};

/// As a shell reports a program that was interrupted.
pub const EXIT_STATUS: u8 = 130;

static HAS_COME: AtomicBool = AtomicBool::new(false);

#[derive(Debug)]
pub struct Interrupted;

impl fmt::Display for Interrupted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("interrupted; the results and files cover the run so far")
    }
}

impl std::error::Error for Interrupted {}

/// A second Ctrl-C ends the program at once.
pub fn catch() {
    // Without the handler a run still works, and no file is ever half written.
    let _ = ctrlc::set_handler(|| {
        if HAS_COME.swap(true, Ordering::Relaxed) {
            std::process::exit(EXIT_STATUS.into());
        }
    });
}

pub fn has_come() -> bool {
    HAS_COME.load(Ordering::Relaxed)
}

pub fn check() -> anyhow::Result<()> {
    if has_come() { Err(Interrupted.into()) } else { Ok(()) }
}
