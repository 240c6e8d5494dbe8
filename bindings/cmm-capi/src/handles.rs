//! A handle is a number that is never used twice, so one that is stale can be told.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::status::{CmmStatus, Failure, Outcome};

/// Shared by all kinds, so a handle of one kind is stale as any other.
static NEXT_ID: AtomicU64 = AtomicU64::new(1);

type Objects<T> = BTreeMap<u64, Arc<Mutex<T>>>;

pub struct Registry<T> {
    kind: &'static str,
    objects: Mutex<Objects<T>>,
}

impl<T> Registry<T> {
    pub const fn new(kind: &'static str) -> Self {
        Self { kind, objects: Mutex::new(BTreeMap::new()) }
    }

    fn objects(&self) -> MutexGuard<'_, Objects<T>> {
        self.objects.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn stale(&self) -> Failure {
        Failure(CmmStatus::CmmStaleHandle, format!("the {} has been freed, or was never made", self.kind))
    }

    pub fn insert(&self, object: T) -> u64 {
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        self.objects().insert(id, Arc::new(Mutex::new(object)));
        id
    }

    /// Only this object is locked meanwhile.
    pub fn with<R>(&self, id: u64, work: impl FnOnce(&mut T) -> Outcome<R>) -> Outcome<R> {
        let object = self.objects().get(&id).cloned().ok_or_else(|| self.stale())?;
        let broken =
            |_| Failure(CmmStatus::CmmInternalError, format!("an earlier internal error broke the {}", self.kind));
        work(&mut *object.lock().map_err(broken)?)
    }

    pub fn remove(&self, id: u64) -> Outcome {
        let object = self.objects().remove(&id);
        object.map(drop).ok_or_else(|| self.stale())
    }
}
