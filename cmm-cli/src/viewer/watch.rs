//! Notices when files have changed.

use std::path::PathBuf;
use std::time::SystemTime;

type Stamps = Vec<Option<(SystemTime, u64)>>;

fn stamps_of(files: &[PathBuf]) -> Stamps {
    files.iter().map(|file| file.metadata().and_then(|data| Ok((data.modified()?, data.len()))).ok()).collect()
}

pub struct Watch {
    files: Vec<PathBuf>,
    /// As they were read, and at the last look.
    read: Stamps,
    seen: Stamps,
}

impl Watch {
    pub fn new(files: Vec<PathBuf>) -> Self {
        Self { read: stamps_of(&files), seen: stamps_of(&files), files }
    }

    /// Those of an earlier watch were taken before the files were read, so a change during the reading is not missed.
    pub fn keep_stamps_of(&mut self, earlier: &Self) {
        for (file, stamp) in self.files.iter().zip(&mut self.read) {
            *stamp = earlier.files.iter().position(|known| known == file).map_or(*stamp, |index| earlier.seen[index]);
        }
    }

    /// True once for each change, when two looks in a row agree: a file may be half written at the first.
    pub fn has_changed(&mut self) -> bool {
        let last = std::mem::replace(&mut self.seen, stamps_of(&self.files));
        last == self.seen && std::mem::replace(&mut self.read, last) != self.seen
    }
}
