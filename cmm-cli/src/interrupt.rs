//! Ctrl-C, SIGTERM and SIGHUP. They leave no temporary file, and a long run may finish its files first.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};

use cmm_map::internal::AtomicFile;

/// As a shell reports a program that was interrupted.
pub const EXIT_STATUS: u8 = 130;

static IS_DEFERRED: AtomicBool = AtomicBool::new(false);
static HAS_COME: AtomicBool = AtomicBool::new(false);

#[derive(Debug)]
pub struct Interrupted;

impl fmt::Display for Interrupted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("interrupted; the results and files cover the run so far")
    }
}

impl std::error::Error for Interrupted {}

#[cfg(unix)]
pub fn catch() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    let hangup = (!is_under_nohup()).then_some(SIGHUP);
    // Without the handler a run still works, and no file is ever half written.
    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM].into_iter().chain(hangup)) else {
        return;
    };
    std::thread::spawn(move || {
        for signal in &mut signals {
            if must_end_now(signal == SIGINT) {
                let _no_more_files = AtomicFile::abandon_all();
                // A shell leaves its loop only if the program dies of the signal.
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        }
    });
}

#[cfg(not(unix))]
pub fn catch() {
    let _ = ctrlc::set_handler(|| {
        if must_end_now(true) {
            let _no_more_files = AtomicFile::abandon_all();
            std::process::exit(EXIT_STATUS.into());
        }
    });
}

/// Linux tells which signals are ignored. Elsewhere, `nohup` shows in taking the terminal away.
#[cfg(unix)]
fn is_under_nohup() -> bool {
    use std::io::IsTerminal;

    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    ignored.map_or_else(|| !std::io::stderr().is_terminal(), |mask| mask & 1 != 0)
}

/// Only a second Ctrl-C insists, because `timeout` and a closing terminal send their signal twice.
fn must_end_now(is_ctrl_c: bool) -> bool {
    let is_repeated = HAS_COME.swap(true, Ordering::Relaxed);
    !IS_DEFERRED.load(Ordering::Relaxed) || (is_repeated && is_ctrl_c)
}

/// From now on the command asks [`has_come`], and ends by itself.
pub fn defer() {
    IS_DEFERRED.store(true, Ordering::Relaxed);
}

pub fn has_come() -> bool {
    IS_DEFERRED.load(Ordering::Relaxed) && HAS_COME.load(Ordering::Relaxed)
}

pub fn check() -> anyhow::Result<()> {
    if has_come() { Err(Interrupted.into()) } else { Ok(()) }
}
