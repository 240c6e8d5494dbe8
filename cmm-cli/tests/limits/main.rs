//! The limits of docs/levels.md, held by the `cmm` binary under a cap on memory and processor time.
#![cfg(target_os = "linux")]

mod compressed;
mod stated;

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

const MEMORY_MIB: usize = 700;
const PROCESSOR_SECONDS: usize = 30;

/// Bakes the level into a map beside it.
fn build_capped(level: &Path) -> Output {
    let script = format!(
        r#"ulimit -v {} && ulimit -t {PROCESSOR_SECONDS} && exec "$0" build "$1" -o "$1.cmm""#,
        MEMORY_MIB * 1024
    );
    // Each thread and each arena takes address space, so their numbers must not follow the machine.
    let same_everywhere = [("RAYON_NUM_THREADS", "2"), ("MALLOC_ARENA_MAX", "1")];
    Command::new("sh")
        .args(["-c", &script, env!("CARGO_BIN_EXE_cmm")])
        .arg(level)
        .envs(same_everywhere)
        .output()
        .unwrap()
}

#[track_caller]
fn assert_file_refused(level: &Path, cause: &str) {
    let output = build_capped(level);
    let message = String::from_utf8_lossy(&output.stderr);
    let names_the_file = message.contains(level.to_str().unwrap());
    assert!(
        output.status.code() == Some(1) && names_the_file && message.contains(cause),
        "{}: {message}",
        output.status
    );
}

#[track_caller]
fn assert_refused(name: &str, contents: impl AsRef<[u8]>, cause: &str) {
    let folder = tempfile::tempdir().unwrap();
    let level = folder.path().join(name);
    fs::write(&level, contents).unwrap();
    assert_file_refused(&level, cause);
}

/// The bytes of the level's map.
#[track_caller]
fn baked(name: &str, contents: impl AsRef<[u8]>) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let level = folder.path().join(name);
    fs::write(&level, contents).unwrap();
    let output = build_capped(&level);
    assert!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
    fs::read(folder.path().join(format!("{name}.cmm"))).unwrap()
}
