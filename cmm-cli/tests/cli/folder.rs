//! Where the tests run the binary.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// A scratch folder that holds the sample levels, and two-rooms.wkt baked as rooms.cmm.
pub struct Folder(pub TempDir);

pub struct Outcome {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for data in ["../data", "../data/scenarios"].map(|data| Path::new(env!("CARGO_MANIFEST_DIR")).join(data)) {
            for sample in fs::read_dir(data).unwrap().map(Result::unwrap).filter(|sample| sample.path().is_file()) {
                fs::copy(sample.path(), folder.0.path().join(sample.file_name())).unwrap();
            }
        }
        folder.ok("build two-rooms.wkt -o rooms.cmm");
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// The names of its files, hidden ones too.
    pub fn names(&self) -> BTreeSet<String> {
        fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cmm"));
        command.args(words.split_whitespace()).current_dir(&self.0);
        command
    }

    pub fn run(&self, words: &str) -> Outcome {
        let output = self.command(words).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome {
            status: output.status.code().unwrap_or_else(|| panic!("{words}: {}: {err}", output.status)),
            out,
            err,
        }
    }

    pub fn ok(&self, words: &str) -> String {
        let outcome = self.run(words);
        assert_eq!(outcome.status, 0, "{words}: {}", outcome.err);
        outcome.out
    }

    pub fn json(&self, words: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{words} --json"))).unwrap()
    }

    pub fn fails(&self, words: &str, status: i32, message: &str) {
        let outcome = self.run(words);
        assert!(
            outcome.status == status && outcome.err.contains(message),
            "{words}: {} {}",
            outcome.status,
            outcome.err
        );
    }
}
