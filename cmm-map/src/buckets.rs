//! A flat grid that lists the cells near each place, for locating a point with no hint.

use glam::DVec2;

use crate::axis::Axis;

pub struct Buckets {
    pub layout: Layout,
    /// Where each bucket's cells start in `cells`, and where the last one's end.
    starts: Vec<u32>,
    cells: Vec<u32>,
}

#[derive(Clone, Copy)]
pub struct Layout {
    min: DVec2,
    per_unit: f64,
    columns: usize,
    rows: usize,
    /// A cell is also listed in the buckets this near to it, in buckets.
    margin: f64,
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
        Self { min: bounds[0], per_unit, columns, rows, margin: margin * per_unit }
    }

    pub fn count(&self) -> usize {
        self.columns * self.rows
    }

    pub fn side(&self) -> f64 {
        1.0 / self.per_unit
    }

    /// The first and last bucket that a line passes in each row, from its start on.
    #[inline]
    pub fn rows_along(&self, from: DVec2, to: DVec2) -> impl Iterator<Item = [usize; 2]> {
        let [from, to] = [from, to].map(|point| (point - self.min) * self.per_unit);
        let (first, last, slope) = (self.row(from.y), self.row(to.y), (to.x - from.x) / (to.y - from.y));
        let mut entry = self.column(from.x);
        (0..first.abs_diff(last) + 1).map(move |step| {
            let (row, border) =
                if first < last { (first + step, first + step + 1) } else { (first - step, first - step) };
            let exit = self.column(if row == last { to.x } else { from.x + (border as f64 - from.y) * slope });
            let entry = std::mem::replace(&mut entry, exit);
            [entry.min(exit), entry.max(exit)].map(|column| row * self.columns + column)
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

    /// Calls `visit` with each bucket that the convex hull of `outline` may touch.
    fn cover(&self, outline: [DVec2; 6], mut visit: impl FnMut(usize)) {
        let outline = outline.map(|point| (point - self.min) * self.per_unit);
        let min = outline.into_iter().fold(outline[0], DVec2::min) - self.margin;
        let max = outline.into_iter().fold(outline[0], DVec2::max) + self.margin;
        let small = (max - min).min_element() < 2.0;
        for row in self.row(min.y)..=self.row(max.y) {
            let (left, right) = if small { (min.x, max.x) } else { self.span_in_row(&outline, row) };
            for column in self.column(left)..=self.column(right) {
                visit(row * self.columns + column);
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
        for (index, cell) in axis.cells().enumerate() {
            let [[r0, r1, to, from], [l1, l0, ..]] = cell.quads();
            layout.cover([r0, r1, to, l1, l0, from], |bucket| {
                entries.push([bucket as u32, index as u32]);
                starts[bucket] += 1;
            });
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut cells = vec![0; entries.len()];
        for &[bucket, cell] in entries.iter().rev() {
            starts[bucket as usize] -= 1;
            cells[starts[bucket as usize] as usize] = cell;
        }
        Self { layout, starts, cells }
    }

    /// Every cell that holds `point` or nearly does, and some more.
    pub(crate) fn near(&self, point: DVec2) -> &[u32] {
        let at = (point - self.layout.min) * self.layout.per_unit;
        self.cells_in(self.layout.row(at.y) * self.layout.columns + self.layout.column(at.x))
    }

    /// Every cell within `reach` of a point, some more, and some more than once.
    pub fn cells_within(&self, point: DVec2, reach: f64) -> impl Iterator<Item = u32> {
        let layout = &self.layout;
        let [min, max] = [point - reach, point + reach].map(|corner| (corner - layout.min) * layout.per_unit);
        let rows = (layout.row(min.y)..=layout.row(max.y)).map(move |row| row * layout.columns);
        rows.flat_map(move |row| row + layout.column(min.x)..=row + layout.column(max.x))
            .flat_map(|bucket| self.cells_in(bucket))
            .copied()
    }

    pub fn cells_in(&self, bucket: usize) -> &[u32] {
        &self.cells[self.starts[bucket] as usize..self.starts[bucket + 1] as usize]
    }
}
