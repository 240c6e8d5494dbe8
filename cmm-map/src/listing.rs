//! A list of numbers for each bucket of a grid.

/// Neighbouring buckets of one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub row: usize,
    pub first: usize,
    pub last: usize,
}

/// The lists of a row lie end to end, so a span is one slice, and a change moves only its own row.
#[derive(Clone, Default)]
pub struct Listing {
    columns: usize,
    /// Each has where every list starts and where the last one ends, and then the lists.
    rows: Vec<Vec<u32>>,
}

impl Listing {
    /// `fill` appends the list of one bucket.
    pub fn new([columns, rows]: [usize; 2], mut fill: impl FnMut(Span, &mut Vec<u32>)) -> Self {
        let mut words = Vec::new();
        let make_row = |row| {
            words.clear();
            words.resize(columns + 1, columns as u32 + 1);
            for column in 0..columns {
                fill(Span { row, first: column, last: column }, &mut words);
                words[column + 1] = words.len() as u32;
            }
            words.clone()
        };
        Self { columns, rows: (0..rows).map(make_row).collect() }
    }

    /// From all lists end to end, with where each starts and where the last one ends.
    pub(crate) fn from_packed([columns, rows]: [usize; 2], starts: &[u32], lists: &[u32]) -> Self {
        let make_row = |row: usize| {
            let starts = &starts[row * columns..=(row + 1) * columns];
            let lists = &lists[starts[0] as usize..starts[columns] as usize];
            let mut words = Vec::with_capacity(starts.len() + lists.len());
            words.extend(starts.iter().map(|start| start - starts[0] + starts.len() as u32));
            words.extend_from_slice(lists);
            words
        };
        Self { columns, rows: (0..rows).map(make_row).collect() }
    }

    #[inline]
    pub fn within(&self, span: Span) -> &[u32] {
        let words = &self.rows[span.row];
        &words[words[span.first] as usize..words[span.last + 1] as usize]
    }

    /// `fill` is given each bucket of the span with its old list, and appends the new one.
    pub fn rewrite(&mut self, span: Span, mut fill: impl FnMut(Span, &[u32], &mut Vec<u32>)) {
        let words = &mut self.rows[span.row];
        let start = words[span.first];
        let (mut lists, mut old_end) = (Vec::with_capacity(64), start);
        for column in span.first..=span.last {
            let old_start = std::mem::replace(&mut old_end, words[column + 1]);
            fill(
                Span { first: column, last: column, ..span },
                &words[old_start as usize..old_end as usize],
                &mut lists,
            );
            words[column + 1] = start + lists.len() as u32;
        }
        let growth = words[span.last + 1].wrapping_sub(old_end);
        words[span.last + 2..self.columns + 1].iter_mut().for_each(|start| *start = start.wrapping_add(growth));
        words.splice(start as usize..old_end as usize, lists);
    }

    pub(crate) fn copy_row(&mut self, other: &Self, row: usize) {
        self.rows[row].clone_from(&other.rows[row]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rewritten_span_leaves_its_neighbours_as_they_were() {
        let mut listing = Listing::new([4, 2], |at, list| list.extend(vec![10 * at.row as u32 + at.first as u32; 2]));
        let span = |row, first, last| Span { row, first, last };
        listing.rewrite(span(1, 1, 2), |at, old, list| list.extend(&old[..at.first - 1]));
        listing.rewrite(span(1, 3, 3), |_, old, list| list.extend(old.iter().chain(&[7])));
        let lists = [0, 1, 2, 3].map(|column| listing.within(span(1, column, column)));
        assert_eq!(lists, [&[10, 10][..], &[], &[12], &[13, 13, 7]]);
        assert_eq!(listing.within(span(0, 2, 3)), [2, 2, 3, 3]);
    }
}
