//! Reorders an array in place, when few entries move far.
//!
//! A second copy of every column would double a crowd's memory, and what a step moves through it.

/// Entries are gathered this many at a time, and written back one block late. So those that move
/// forwards by less than a block are still there to be read.
const BLOCK: usize = 2048;

#[derive(Clone, Default)]
pub struct Reordering {
    /// The old index of each entry.
    pub order: Vec<u32>,
    /// The new indices of those whose old place has been overwritten by the time that they are read.
    late: Vec<u32>,
}

#[derive(Default)]
pub struct Buffer<T> {
    blocks: [Vec<T>; 2],
    saved: Vec<T>,
}

/// A first sort moves everything, and what it needs is not worth keeping.
fn trim<T>(list: &mut Vec<T>) {
    list.clear();
    list.shrink_to(2 * BLOCK);
    list.reserve(BLOCK);
}

impl Reordering {
    /// To be called when `order` has changed.
    pub fn prepare(&mut self) {
        trim(&mut self.late);
        for (block, first) in self.order.chunks(BLOCK).zip((0_u32..).step_by(BLOCK)) {
            let overwritten = first.saturating_sub(BLOCK as u32);
            if block.iter().fold(u32::MAX, |least, &old| least.min(old)) < overwritten {
                self.late.extend(block.iter().zip(first..).filter(|entry| *entry.0 < overwritten).map(|entry| entry.1));
            }
        }
    }

    pub fn apply<T: Copy>(&self, column: &mut [T], Buffer { blocks: [held, next], saved }: &mut Buffer<T>) {
        saved.extend(self.late.iter().map(|&new| column[self.order[new as usize] as usize]));
        held.clear();
        let mut written = 0;
        for block in self.order.chunks(BLOCK).chain([&[][..]]) {
            next.clear();
            next.reserve(self.order.len().min(BLOCK));
            next.extend(block.iter().map(|&old| column[old as usize]));
            column[written..written + held.len()].copy_from_slice(held);
            written += held.len();
            std::mem::swap(held, next);
        }
        self.late.iter().zip(&*saved).for_each(|(&new, &entry)| column[new as usize] = entry);
        trim(saved);
    }
}

#[cfg(test)]
mod tests {
    use cmm_query::internal::scramble;

    use super::*;

    #[test]
    fn it_agrees_with_gathering_into_a_copy() {
        let mut buffer = Buffer::default();
        for (count, stray) in [(0, 1), (5, 9), (3 * BLOCK, 100), (5 * BLOCK + 7, 3000), (4 * BLOCK + 1, 1 << 30)] {
            let mut reordering = Reordering { order: (0..count as u32).collect(), late: Vec::new() };
            reordering.order.sort_by_key(|&index| u64::from(index) + scramble(index.into()) % stray);
            reordering.prepare();
            let mut column: Vec<u32> = (0..count as u32).collect();
            reordering.apply(&mut column, &mut buffer);
            assert_eq!(column, reordering.order);
        }
    }
}
