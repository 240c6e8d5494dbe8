//! A flat grid that lists the cells near each place, for locating a point with no hint.

use glam::DVec2;

use crate::axis::Axis;

pub(crate) struct Buckets {
    layout: Layout,
    /// Where each bucket's cells start in `cells`, and where the last one's end.
    starts: Vec<u32>,
    cells: Vec<u32>,
}

struct Layout {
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

    fn column(&self, x: f64) -> usize {
        (x as usize).min(self.columns - 1)
    }

    fn row(&self, y: f64) -> usize {
        (y as usize).min(self.rows - 1)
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
        let bucket = self.layout.row(at.y) * self.layout.columns + self.layout.column(at.x);
        &self.cells[self.starts[bucket] as usize..self.starts[bucket + 1] as usize]
    }
}
