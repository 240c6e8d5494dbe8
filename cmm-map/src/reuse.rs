//! Reuses numbers and memory from edit to edit, so that tables are seldom moved or copied.

use std::ops::Range;

/// Of the spare copies that no one holds. With two, a reader may fall a whole edit behind.
pub(crate) const MOST_FREE: usize = 2;

/// Hands out runs of numbers, and hands the released ones out again.
#[derive(Clone, Default)]
pub struct Pool {
    end: u32,
    /// The starts of the released runs, by their length.
    free: Vec<Vec<u32>>,
}

impl Pool {
    /// For a table in which single numbers may be free.
    pub fn of(is_in_use: impl ExactSizeIterator<Item = bool>) -> Self {
        let mut pool = Self { end: is_in_use.len() as u32, free: Vec::new() };
        is_in_use.zip(0..).filter(|entry| !entry.0).for_each(|(_, number)| pool.release_one(number));
        pool
    }

    /// One more than the highest number so far.
    #[inline]
    pub fn end(&self) -> usize {
        self.end as usize
    }

    #[inline]
    pub fn take(&mut self, length: usize) -> u32 {
        self.free.get_mut(length).and_then(Vec::pop).unwrap_or_else(|| {
            self.end += length as u32;
            self.end - length as u32
        })
    }

    /// Takes a run of a table, and fills it.
    #[inline]
    pub fn store<T: Copy>(&mut self, table: &mut Vec<T>, items: &[T]) -> u32 {
        let first = self.take(items.len());
        match table.get_mut(first as usize..first as usize + items.len()) {
            Some(run) => run.copy_from_slice(items),
            None => table.extend_from_slice(items),
        }
        first
    }

    pub fn release(&mut self, run: Range<u32>) {
        if !run.is_empty() {
            self.free.resize_with(self.free.len().max(run.len() + 1), Vec::new);
            self.free[run.len()].push(run.start);
        }
    }

    pub fn release_one(&mut self, number: u32) {
        self.release(number..number + 1);
    }
}

/// A capacity at which edits can lengthen a table without moving it.
pub fn room_for(length: usize) -> usize {
    length + length / 4
}

/// Lengthens a table, with room to lengthen it further.
pub fn lengthen<T: Clone>(table: &mut Vec<T>, length: usize, gap: T) {
    if length > table.capacity() {
        table.reserve_exact(room_for(length) - table.len());
    }
    table.resize(length.max(table.len()), gap);
}

/// Takes a free one out of some spare copies, the oldest first, and drops those that are too many.
pub fn take_spare<T>(spares: &mut Vec<T>, is_free: impl Fn(&T) -> bool) -> Option<T> {
    let surplus = spares.iter().filter(|spare| is_free(spare)).count().saturating_sub(MOST_FREE);
    spares.extract_if(.., |spare| is_free(spare)).nth(surplus)
}
