//! The threads that a step runs on.

use std::sync::{Arc, Mutex};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::api::error::CrowdError;

#[derive(Clone)]
pub enum Workers {
    Caller,
    CurrentPool,
    OwnPool(Arc<ThreadPool>),
}

impl Workers {
    pub fn new(threads: usize) -> Result<Self, CrowdError> {
        Ok(match threads {
            0 => Self::CurrentPool,
            1 => Self::Caller,
            _ => Self::OwnPool(Arc::new(
                ThreadPoolBuilder::new()
                    .num_threads(threads)
                    .build()
                    .map_err(|error| CrowdError::Threads(error.to_string()))?,
            )),
        })
    }

    /// Runs a whole step inside the pool, which wakes it once and not at each stage.
    pub fn enter(&self, agents: usize, step: impl FnOnce(Team) + Send) {
        /// Waking a pool takes longer than stepping so few.
        const FEW_AGENTS: usize = 500;
        let pool_team = || Team { size: rayon::current_num_threads() };
        match self {
            Self::CurrentPool if agents > FEW_AGENTS => rayon::scope(|_| step(pool_team())),
            Self::OwnPool(pool) => pool.install(|| step(pool_team())),
            _ => step(Team::ALONE),
        }
    }
}

/// The threads at hand during a step.
#[derive(Clone, Copy)]
pub struct Team {
    pub size: usize,
}

impl Team {
    pub const ALONE: Self = Self { size: 1 };

    /// Each thread takes the next item when it is free. Unlike a parallel iterator's bridge, this
    /// allocates nothing.
    pub fn for_each<T: Send>(self, items: impl Iterator<Item = T> + Send, work: impl Fn(T) + Sync) {
        let items = Mutex::new(items);
        let next = || items.lock().ok()?.next();
        on_threads(self.size, &|| std::iter::from_fn(next).for_each(&work));
    }
}

fn on_threads(count: usize, work: &(dyn Fn() + Sync)) {
    if count > 1 {
        rayon::join(|| on_threads(count / 2, work), || on_threads(count - count / 2, work));
    } else {
        work();
    }
}
