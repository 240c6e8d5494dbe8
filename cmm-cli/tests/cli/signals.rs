//! Ctrl-C, SIGTERM and SIGHUP.

use std::collections::BTreeSet;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::folder::Folder;

const ENDLESS: &str = "sim gathering.toml --seconds 9999999 --trajectories t.csv --every 50 --snapshot s.bin";

fn send(signal: &str, child: &Child) {
    assert!(Command::new("sh").arg("-c").arg(format!("kill -{signal} {}", child.id())).status().unwrap().success());
}

/// The size of the largest temporary file.
fn draft_size(folder: &Folder) -> u64 {
    let drafts = folder.names().into_iter().filter(|name| name.ends_with(".tmp"));
    drafts.filter_map(|name| folder.path(&name).metadata().ok()).map(|found| found.len()).max().unwrap_or(0)
}

/// Waits until the child has written more than `size` bytes to a temporary file.
fn wait_for_draft(folder: &Folder, child: &mut Child, size: u64) {
    let start = Instant::now();
    while draft_size(folder) <= size {
        assert_eq!(child.try_wait().unwrap(), None);
        if start.elapsed() > Duration::from_secs(120) {
            child.kill().unwrap();
            panic!("nothing is being written");
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// `nohup` is inherited, and a run under it rightly takes no notice of a hangup.
fn hangups_are_ignored() -> bool {
    Command::new("sh").args(["-c", "kill -HUP $$"]).status().unwrap().success()
}

#[test]
fn a_signal_ends_a_run_with_valid_files() {
    // Only on Linux can the command tell a test's pipes from `nohup`.
    let hangup = (cfg!(target_os = "linux") && !hangups_are_ignored()).then_some("HUP");
    for signal in ["INT", "TERM"].into_iter().chain(hangup) {
        let folder = Folder::new();
        let before = folder.names();
        let mut child = folder.command(&format!("{ENDLESS} --animation a.gif")).stdout(Stdio::null()).spawn().unwrap();
        wait_for_draft(&folder, &mut child, 0);
        send(signal, &child);
        assert_eq!(child.wait().unwrap().code(), Some(130), "{signal}");
        assert_eq!(&folder.names() - &before, BTreeSet::from(["a.gif", "s.bin", "t.csv"].map(String::from)));
        assert_eq!(folder.text("t.csv").lines().count() % 500, 1);
        folder.ok("sim gathering.toml --seconds 0 --resume s.bin");
    }
}

#[test]
fn a_run_under_nohup_outlives_a_hangup() {
    let folder = Folder::new();
    let mut command = Command::new("nohup");
    command.arg(env!("CARGO_BIN_EXE_cmm")).args("sim gathering.toml --seconds 9999999 --trajectories t.csv".split(' '));
    let mut child = command.current_dir(&folder.0).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_for_draft(&folder, &mut child, 0);
    send("HUP", &child);
    // More than the batches that were on their way to the disk.
    wait_for_draft(&folder, &mut child, draft_size(&folder) + 12_000_000);
    send("TERM", &child);
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
fn a_signal_that_ends_a_command_at_once_leaves_no_temporary_file() {
    const SIGTERM: i32 = 15;
    let folder = Folder::new();
    folder.ok("generate city -o city.geojson --size 1500");
    folder.ok("build city.geojson");
    let before = folder.names();
    let mut child = folder.command("export city.cmm -o out.geojson").spawn().unwrap();
    wait_for_draft(&folder, &mut child, 0);
    send("TERM", &child);
    assert_eq!((child.wait().unwrap().signal(), folder.names()), (Some(SIGTERM), before));
}
