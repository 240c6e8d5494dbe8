//! The files that a command will write: checked before its work, and each written even if another fails.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cmm_levels::internal::counted;
use cmm_map::internal::AtomicFile;

use crate::output::{named, note};

/// Outputs that can be written, and that are all different files.
pub struct Destinations<'a>(Vec<Destination<'a>>);

struct Destination<'a> {
    path: &'a Path,
    identity: PathBuf,
}

/// What every name of a file comes to, whether or not it exists yet. A device or a pipe has none,
/// because writing to it replaces nothing.
fn identity(path: &Path) -> Option<PathBuf> {
    let whole = match path.canonicalize() {
        Ok(whole) => whole.is_file().then_some(whole)?,
        Err(_) if path.exists() => return None,
        Err(_) => Path::new(".").join(path.parent()?).canonicalize().ok()?.join(path.file_name()?),
    };
    let ignores_case = cfg!(any(windows, target_os = "macos"));
    Some(if ignores_case { whole.to_string_lossy().to_lowercase().into() } else { whole })
}

impl<'a> Destinations<'a> {
    pub fn check<P: AsRef<Path> + ?Sized + 'a>(paths: impl IntoIterator<Item = &'a P>) -> Result<Self> {
        let mut checked: Vec<Destination> = Vec::new();
        for path in paths.into_iter().map(AsRef::as_ref) {
            AtomicFile::check(path).with_context(|| format!("{}: cannot be written", path.display()))?;
            let Some(identity) = identity(path) else { continue };
            let is_new = checked.iter().all(|other| other.identity != identity);
            ensure!(is_new, "{}: two outputs would be written to this file", path.display());
            checked.push(Destination { path, identity });
        }
        Ok(Self(checked))
    }

    /// Fails if one of them is one of the `inputs`.
    pub fn protect(&self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
        for input in inputs.into_iter().filter_map(|input| identity(input.as_ref())) {
            for output in &self.0 {
                ensure!(output.identity != input, "{}: the output would replace the input", output.path.display());
            }
        }
        Ok(())
    }
}

/// Counts the outputs that failed, so that the others can still be written.
#[derive(Default)]
#[must_use]
pub struct Failures(usize);

impl Failures {
    /// Tells of a failure at once, as the run may have hours to go.
    pub fn record(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            note(format_args!("cmm: {error:#}"));
            self.0 += 1;
        }
    }

    /// Writes to an output that is open, and gives it up if that fails.
    pub fn attempt<W, E: Into<anyhow::Error>>(
        &mut self,
        output: &mut Option<(&Path, W)>,
        write: impl FnOnce(&mut W) -> Result<(), E>,
    ) {
        if let Some(Err(error)) = output.as_mut().map(|(path, writer)| named(path, write(writer))) {
            self.record(Err(error));
            *output = None;
        }
    }

    pub fn include(&mut self, others: Self) {
        self.0 += others.0;
    }

    pub fn check(self) -> Result<()> {
        ensure!(self.0 == 0, "{} could not be written", counted(self.0, "output"));
        Ok(())
    }
}
