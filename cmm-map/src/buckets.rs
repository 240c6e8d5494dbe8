//! A flat grid that lists the cells near each place, for locating a point with no hint.

use glam::DVec2;

use crate::axis::{Axis, HalfId};
use crate::listing::{Listing, Span};

#[derive(Clone)]
pub struct Buckets {
    pub layout: Layout,
    /// Each list is sorted.
    pub(crate) cells: Listing,
}

#[derive(Clone, Copy, Default)]
pub struct Layout {
    min: DVec2,
    per_unit: f64,
    columns: usize,
    rows: usize,
    /// A cell is also listed in the buckets this near to it, in buckets.
    margin: f64,
    /// The number of cells that it was chosen for.
    pub(crate) cell_count: u32,
}

impl Layout {
    fn new(axis: &Axis, bounds: [DVec2; 2], margin: f64) -> Self {
        /// Long cells widen the buckets until each spans about this many, so that the index
        /// stays linear in size on any map.
        const MEAN_SPAN: f64 = 4.0;
        let size = bounds[1] - bounds[0];
        let count = f64::from(axis.cell_count());
        let spans: f64 = axis
            .cells()
            .map(|cell| cell.from.point.distance(cell.to.point) + cell.from.clearance.max(cell.to.clearance))
            .sum();
        let side =
            (2.0 * size.x * size.y / count).sqrt().max(spans / count / MEAN_SPAN).max(size.max_element() / count);
        let per_unit = 1.0 / side;
        let (columns, rows) = ((size.x * per_unit) as usize + 1, (size.y * per_unit) as usize + 1);
        Self { min: bounds[0], per_unit, columns, rows, margin: margin * per_unit, cell_count: axis.cell_count() }
    }

    /// The columns and the rows.
    pub fn size(&self) -> [usize; 2] {
        [self.columns, self.rows]
    }

    pub fn side(&self) -> f64 {
        1.0 / self.per_unit
    }

    /// The buckets that a line passes in each row, from its start on.
    #[inline]
    pub fn rows_along(&self, from: DVec2, to: DVec2) -> impl Iterator<Item = Span> {
        let [from, to] = [from, to].map(|point| (point - self.min) * self.per_unit);
        let (first, last, slope) = (self.row(from.y), self.row(to.y), (to.x - from.x) / (to.y - from.y));
        let mut entry = self.column(from.x);
        (0..first.abs_diff(last) + 1).map(move |step| {
            let (row, border) =
                if first < last { (first + step, first + step + 1) } else { (first - step, first - step) };
            let exit = self.column(if row == last { to.x } else { from.x + (border as f64 - from.y) * slope });
            let entry = std::mem::replace(&mut entry, exit);
            Span { row, first: entry.min(exit), last: entry.max(exit) }
        })
    }

    #[inline]
    fn column(&self, x: f64) -> usize {
        (x as u32 as usize).min(self.columns - 1)
    }

    #[inline]
    fn row(&self, y: f64) -> usize {
        (y as u32 as usize).min(self.rows - 1)
    }

    /// Calls `visit` with the buckets that a cell may touch, row by row.
    fn cover(&self, axis: &Axis, cell: u32, mut visit: impl FnMut(Span)) {
        let cell = axis.cell(HalfId::along(cell));
        let [[r0, r1, to, from], [l1, l0, ..]] = cell.quads();
        let outline = [r0, r1, to, l1, l0, from].map(|point| (point - self.min) * self.per_unit);
        let min = outline.into_iter().fold(outline[0], DVec2::min) - self.margin;
        let max = outline.into_iter().fold(outline[0], DVec2::max) + self.margin;
        let small = (max - min).min_element() < 2.0;
        for row in self.row(min.y)..=self.row(max.y) {
            let (left, right) = if small { (min.x, max.x) } else { self.span_in_row(&outline, row) };
            if left <= right {
                visit(Span { row, first: self.column(left), last: self.column(right) });
            }
        }
    }

    fn span_in_row(&self, outline: &[DVec2; 6], row: usize) -> (f64, f64) {
        let (bottom, top) = (row as f64 - self.margin, row as f64 + 1.0 + self.margin);
        let (mut left, mut right) = (f64::INFINITY, f64::NEG_INFINITY);
        for (index, &a) in outline.iter().enumerate() {
            let b = outline[(index + 1) % 6];
            if a.y.max(b.y) < bottom || a.y.min(b.y) > top {
                continue;
            }
            for end in [a, b] {
                let y = end.y.clamp(bottom, top);
                let x = if y == end.y { end.x } else { a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y) };
                (left, right) = (left.min(x), right.max(x));
            }
        }
        (left - self.margin, right + self.margin)
    }
}

impl Buckets {
    pub(crate) fn new(axis: &Axis, bounds: [DVec2; 2], margin: f64) -> Self {
        let layout = Layout::new(axis, bounds, margin);
        let mut entries: Vec<[u32; 2]> = Vec::with_capacity(4 * axis.cell_count() as usize);
        let mut starts = vec![0; layout.columns * layout.rows + 1];
        for cell in axis.cell_ids() {
            layout.cover(axis, cell, |Span { row, first, last }| {
                for bucket in (first..last + 1).map(|column| row * layout.columns + column) {
                    entries.push([bucket as u32, cell]);
                    starts[bucket] += 1;
                }
            });
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut cells = vec![0; entries.len()];
        for [bucket, cell] in entries.into_iter().rev() {
            starts[bucket as usize] -= 1;
            cells[starts[bucket as usize] as usize] = cell;
        }
        Self { layout, cells: Listing::from_packed(layout.size(), &starts, &cells) }
    }

    /// Takes out some cells of one axis, which are sorted, and lists some of another. Returns the spans that it rewrote.
    pub(crate) fn replace(&mut self, gone: (&Axis, &[u32]), added: (&Axis, &[u32])) -> Vec<Span> {
        let mut entries = Vec::with_capacity(4 * (gone.1.len() + added.1.len()));
        for ((axis, cells), is_added) in [(gone, false), (added, true)] {
            cells.iter().for_each(|&cell| self.layout.cover(axis, cell, |span| entries.push((span, is_added, cell))));
        }
        entries.sort_unstable_by_key(|entry| (entry.0.row as u64) << 32 | entry.0.first as u64);
        let (mut spans, mut rest) = (Vec::new(), &entries[..]);
        while let Some(&(mut span, ..)) = rest.first() {
            let joins = |entry: &&(Span, bool, u32)| {
                let is_next = entry.0.row == span.row && entry.0.first <= span.last + 1;
                span.last = if is_next { span.last.max(entry.0.last) } else { span.last };
                is_next
            };
            let own;
            (own, rest) = rest.split_at(rest.iter().take_while(joins).count());
            self.cells.rewrite(span, |at, old, list| {
                let (start, begun) = (list.len(), own.iter().take_while(|entry| entry.0.first <= at.first));
                list.extend(old.iter().filter(|cell| gone.1.binary_search(cell).is_err()));
                list.extend(begun.filter(|entry| entry.1 && entry.0.last >= at.first).map(|entry| entry.2));
                list[start..].sort_unstable();
            });
            spans.push(span);
        }
        spans
    }

    /// Every cell that holds `point` or nearly does, and some more.
    pub(crate) fn near(&self, point: DVec2) -> &[u32] {
        let at = (point - self.layout.min) * self.layout.per_unit;
        let column = self.layout.column(at.x);
        self.cells_in(Span { row: self.layout.row(at.y), first: column, last: column })
    }

    /// Every cell within `reach` of a point, some more, and some more than once.
    pub fn cells_within(&self, point: DVec2, reach: f64) -> impl Iterator<Item = u32> {
        let layout = &self.layout;
        let [min, max] = [point - reach, point + reach].map(|corner| (corner - layout.min) * layout.per_unit);
        let (first, last) = (layout.column(min.x), layout.column(max.x));
        (layout.row(min.y)..=layout.row(max.y)).flat_map(move |row| self.cells_in(Span { row, first, last })).copied()
    }

    /// Every cell that a line touches, some more, and some more than once.
    pub fn cells_along(&self, [from, to]: [DVec2; 2]) -> impl Iterator<Item = u32> {
        self.layout.rows_along(from, to).flat_map(|span| self.cells_in(span)).copied()
    }

    #[inline]
    pub fn cells_in(&self, span: Span) -> &[u32] {
        self.cells.within(span)
    }
}
