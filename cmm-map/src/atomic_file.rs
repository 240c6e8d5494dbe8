//! A file that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The drafts that this process has on disk.
fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Writes beside the target and renames on [`commit`](Self::commit). Dropped before that, it
/// leaves the target as it was.
pub struct AtomicFile {
    writer: BufWriter<File>,
    /// The draft and its target. A device or pipe has neither: it is written directly.
    rename: Option<(PathBuf, PathBuf)>,
}

impl AtomicFile {
    pub fn create(path: &Path) -> io::Result<Self> {
        static SERIAL: AtomicU32 = AtomicU32::new(0);

        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|found| !found.is_file()) {
            let writer = BufWriter::new(File::create(path)?);
            return Ok(Self { writer, rename: None });
        }
        // Follow a symbolic link, so that the rename replaces the file and not the link.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
        let draft = target.with_file_name(format!(".cmm-{}-{serial}.tmp", std::process::id()));
        let mut drafts = drafts();
        let writer = BufWriter::new(File::create(&draft)?);
        drafts.push(draft.clone());
        drop(drafts);
        let file = Self { writer, rename: Some((draft, target)) };
        if let Some(found) = existing {
            file.writer.get_ref().set_permissions(found.permissions())?;
        }
        Ok(file)
    }

    pub fn commit(mut self) -> io::Result<()> {
        self.writer.flush()?;
        if let Some((draft, target)) = &self.rename {
            self.writer.get_ref().sync_all()?;
            let mut drafts = drafts();
            fs::rename(draft, target)?;
            drafts.retain(|other| other != draft);
        }
        self.rename = None;
        Ok(())
    }

    /// Replaces the file at `path` with `bytes`.
    pub fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
        let mut file = Self::create(path)?;
        file.write_all(bytes)?;
        file.commit()
    }

    /// Fails if a file could not be written at `path`, and changes nothing.
    pub fn check(path: &Path) -> io::Result<()> {
        match fs::metadata(path) {
            Ok(found) if found.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
            // A pipe's reader would take a trial for the whole file.
            Ok(found) if !found.is_file() => Ok(()),
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            Err(error) if path.to_string_lossy().ends_with(std::path::is_separator) => Err(error),
            _ => Self::create(path).map(drop),
        }
    }

    /// Removes every draft, for a process that is about to end without unwinding. Other threads can
    /// neither start nor commit a file while the result is held.
    #[must_use]
    pub fn abandon_all() -> impl Sized {
        let drafts = drafts();
        for draft in drafts.iter() {
            let _ = fs::remove_file(draft);
        }
        drafts
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.writer.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

impl Drop for AtomicFile {
    fn drop(&mut self) {
        if let Some((draft, _)) = &self.rename {
            // The error that ended the write is the one worth reporting.
            let _ = fs::remove_file(draft);
            drafts().retain(|other| other != draft);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_commit_replaces_the_target() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out");
        AtomicFile::write_whole(&path, b"old").unwrap();

        let mut abandoned = AtomicFile::create(&path).unwrap();
        abandoned.write_all(b"half").unwrap();
        drop(abandoned);
        assert_eq!(fs::read(&path).unwrap(), b"old");

        AtomicFile::write_whole(&path, b"new").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"new");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
