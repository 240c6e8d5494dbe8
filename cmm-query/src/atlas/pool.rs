//! Hands out runs of numbers, and hands the released ones out again.

use std::ops::Range;

#[derive(Clone, Default)]
pub struct Pool {
    end: u32,
    /// The starts of the released runs, by their length.
    free: Vec<Vec<u32>>,
}

impl Pool {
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
}

/// Lengthens a table, with room for edits to lengthen it further without moving it.
pub fn lengthen<T: Clone>(table: &mut Vec<T>, length: usize, gap: T) {
    if length > table.capacity() {
        table.reserve_exact(length + length / 4 - table.len());
    }
    table.resize(length.max(table.len()), gap);
}
